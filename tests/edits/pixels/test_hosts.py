import pytest
from support.pages import Reply, desktop_shots, serving

from coherence.edits.pixels import studio
from coherence.edits.pixels.camera import Camera
from coherence.edits.pixels.hosts import confining_flags
from coherence.workspace.ui_settings import Ui


def test_requests_to_other_hosts_are_held_back_and_are_no_faults(camera):
    page = """<link rel=stylesheet href=https://fonts.invalid/a.css><img src=http://img.invalid/a>
        <iframe src=https://frame.invalid></iframe><img src=/away><script>
        fetch("https://api.invalid/a"); new WebSocket("wss://live.invalid");
        import("https://cdn.invalid/a.js"); console.error("Failed to load /api/ours")</script>"""
    away = Reply(status=302, headers=(("Location", "http://away.invalid/"),))

    [shot] = desktop_shots(camera, {"/": page, "/away": away})

    names = ("api", "away", "cdn", "fonts", "frame", "img", "live")
    assert shot.held_back == tuple(f"{name}.invalid" for name in names)
    assert [fault.message for fault in shot.faults] == ["Failed to load /api/ours"]
    assert (shot.failure, shot.caveat) == ("", "")


@pytest.mark.full
def test_only_a_listed_host_is_reached(tmp_path, monkeypatch):
    def as_if_every_name_were_ours(allowed):
        rules = "--host-resolver-rules=MAP held-back.invalid ~NOTFOUND,MAP * 127.0.0.1"
        return [*confining_flags(allowed), rules]

    monkeypatch.setattr(studio, "confining_flags", as_if_every_name_were_ours)

    with serving({}) as other, Camera(tmp_path, Ui(allowed_hosts=("*.CDN.invalid",))) as camera:
        hosts = ("a.cdn.invalid", "ads.invalid", "localhost")
        page = "".join(f"<img src=http://{host}:{other.server_port}/{host}>" for host in hosts)
        [shot] = desktop_shots(camera, {"/": page})

    assert set(other.asked) == {"/a.cdn.invalid", "/localhost"}
    assert shot.held_back == ("ads.invalid",)
