import asyncio
from io import BytesIO

import pytest
from PIL import Image
from support.pages import Reply, desktop_shots, redirect, serving, visits

from coherence.edits.pixels import settling, visit, watch
from coherence.edits.pixels.camera import Camera
from coherence.edits.pixels.compare import compare, decode, encode
from coherence.edits.pixels.model import PageFault
from coherence.model.problems import InputError
from coherence.workspace.ui_settings import Ui

RED = (255, 0, 0)
RED_BAR = '<div style="height: 50px; background: red"></div>'
NO_MARGIN = "<style>body { margin: 0 }</style>"
SAY = "<script>const say = (...all) => document.body.append(all.join(' ') + ' ')</script>"


def bottom_colour(shot):
    picture = decode(shot.png)
    return picture.getpixel((20, picture.height - 10))


def test_each_viewport_has_its_size_zone_and_locale_below_a_base_path(camera):
    page = f"<title>Shop</title>{SAY}<a href=/cart aria-label=Basket></a><script>"
    page += "say(Intl.DateTimeFormat().resolvedOptions().timeZone, (1234.5).toLocaleString())"

    async def inside_a_loop():
        with serving({"/shop/a": redirect("/shop/b"), "/shop/b": page + "</script>"}) as site:
            return camera.shoot(f"{site.url}/shop/", visits("/a", "/a"))

    _, _, desktop, mobile = asyncio.run(inside_a_loop())

    assert (decode(desktop.png).size, decode(mobile.png).size) == ((1440, 900), (390, 844))
    assert desktop.text == "Shop\nPacific/Kiritimati 1.234,5\n/cart\nBasket"
    assert "Pacific/Pago_Pago 1.234,5" in mobile.text
    assert (mobile.viewport, mobile.landed_on, mobile.asks_for_login) == ("mobile", "/b", False)


def test_white_differs_from_off_white(camera):
    pages = {f"/{c}": f"<style>body {{ background: #{c} }}</style>" for c in ("ffffff", "fafaf9")}

    white, off_white = desktop_shots(camera, pages, *pages)

    assert compare(white.png, off_white.png).ratio == 1


def test_a_lively_page_comes_to_the_same_rest_on_any_port(camera):
    frames = [Image.new("RGB", (30, 30), (shade, 0, 0)) for shade in range(0, 250, 10)]
    frames[0].save(gif := BytesIO(), "GIF", save_all=True, append_images=frames[1:], loop=0)
    page = f"""{SAY}<style>@keyframes a {{ from {{ opacity: 0 }} }}</style>
        <h1 style="animation: a 1s infinite">a</h1><h2 id=b>b</h2><input autofocus><img src=/gif>
        <svg><circle r=9><animate attributeName=cx to=99 dur=1s repeatCount=indefinite /></svg>
        <marquee>moving</marquee><progress></progress><iframe src=/frame></iframe><script>
        b.animate({{ translate: ["0", "99px"] }}, {{ duration: 700, iterations: Infinity }});
        say(new Date(), Date(), Intl.DateTimeFormat().format(), Math.random(), crypto.randomUUID());
        say(location.origin);
        setInterval(() => fetch("/poll").then(() => say(performance.now())), 1000);
        setTimeout(() => import("/late.js"), 450);
        for (const end = Date.now() + 5; Date.now() < end; );
        </script>"""
    pages = {
        "/": page,
        "/gif": Reply(gif.getvalue(), kind="image/gif"),
        "/frame": f"{SAY}<script>setTimeout(() => say('framed', Math.random()), 900)</script>",
        "/poll": "",
        "/late.js": Reply("say('imported', performance.now())", kind="text/javascript", delay=0.1),
    }

    [first], [second] = desktop_shots(camera, pages), desktop_shots(camera, pages)

    assert "imported 450 1000 2000 3000" in first.text
    assert "framed" in first.text
    assert (first.faults, first.caveat, first.is_static) == ((), "", False)
    assert first.text == second.text
    assert compare(first.png, second.png).pixels == 0


def test_a_visit_leaves_nothing_for_the_next(camera):
    page = f"""{SAY}<a href=/other>link</a><script>
        say(document.cookie, localStorage.length, sessionStorage.length, name, history.length);
        const open = indexedDB.open("kept");
        open.onupgradeneeded = () => say("new database");
        fetch("/cached").then((response) => response.text()).then((t) => (document.title = t));
        const litter = () => (document.cookie = localStorage.a = sessionStorage.a = name = "a=1");
        litter(), addEventListener("pagehide", litter), history.pushState(1, "");
        </script>"""
    cached = Reply("data", headers=(("Cache-Control", "max-age=999"),))

    with serving({"/": page, "/other": page, "/cached": cached}) as site:
        first, _, _, _, last, _ = camera.shoot(site.url, visits("/", "/other", "/"))

    assert "link 0 0 2 new database" in first.text
    assert first == last
    assert site.asked.count("/cached") == 6


@pytest.mark.parametrize(
    "event", ["pagehide", pytest.param("beforeunload", marks=pytest.mark.full)]
)
def test_nor_does_a_static_page_that_writes_as_it_is_left(camera, event):
    page = f"""{SAY}<script>say(document.cookie, localStorage.length, sessionStorage.length, name,
        history.length, history.state, location.hash);
        const litter = () => (document.cookie = localStorage.a = sessionStorage.a = name = "a=1");
        litter(), addEventListener("{event}", litter), history.pushState(1, "");
        </script>"""
    built = Reply(f"<body>{page}", headers=(("ETag", "1"),))

    shots = desktop_shots(camera, {"/": built, "/b": built}, "/", "/b", "/b#c")

    assert [shot.text for shot in shots] == ["0 0 2", "0 0 2", "0 0 2 #c"]
    assert all(shot.is_static for shot in shots)


@pytest.mark.full
def test_a_second_build_at_the_same_address_is_not_taken_from_the_cache(camera):
    lasting = (("Cache-Control", "max-age=999"), ("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT"))
    with serving({"/": Reply("<link rel=stylesheet href=/css>", headers=lasting)}) as site:
        for colour, shown in (("blue", (0, 0, 255)), ("red", RED)):
            site.pages["/css"] = Reply(f"html {{ background: {colour} }}", 200, lasting, "text/css")

            shot, _ = camera.shoot(site.url, visits("/"))

            assert shot.is_static
            assert bottom_colour(shot) == shown


def test_faults_are_reported_and_a_bad_page_spoils_no_other(camera):
    pages = {
        "/faulty": """<img src=/lost.png><script>console.warn("mild"); console.error("Loud");
            setTimeout(() => null.size, 500); Promise.reject(new RangeError("Far"))</script>""",
        "/loop": redirect("/loop"),
    }

    faulty, loop, missing = desktop_shots(camera, pages, *pages, "/missing")

    assert faulty.faults[0].message.startswith("/lost.png: Failed to load resource")
    assert faulty.faults[1:] == (
        PageFault("console", "Loud"),
        PageFault("page", "RangeError: Far"),
        PageFault("page", "TypeError: Cannot read properties of null (reading 'size')"),
    )
    assert (loop.png, loop.failure) == (b"", "It could not be opened: net::ERR_TOO_MANY_REDIRECTS")
    assert (missing.status, missing.faults, missing.text) == (404, (), "missing")


@pytest.mark.full
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(f'<div style="height: 20000px"></div>{RED_BAR}', id="very-tall"),
        pytest.param(
            '<div style="height: 6000px"></div><img loading=lazy src=/red style="display: block">',
            id="lazy-image",
        ),
        pytest.param(
            """<div style="height: 3000px"></div><p id=p style="opacity: 0; margin: 0; height: 50px;
            background: red; transition: 9s"></p><script>new IntersectionObserver(([seen]) =>
            seen.isIntersecting && (p.style.opacity = 1)).observe(p)</script>""",
            id="shown-on-scrolling",
        ),
        pytest.param(
            f'<div style="height: 6000px"></div><div style="content-visibility: auto">{RED_BAR}',
            id="skipped-until-near",
        ),
        pytest.param(
            f'<main style="height: 100vh; overflow: auto"><p style="height: 3000px"></p>{RED_BAR}',
            id="scrolling-pane",
        ),
    ],
)
def test_the_picture_shows_the_end_of_the_page(camera, page):
    red = Reply(encode(Image.new("RGB", (50, 50), RED)), kind="image/png", delay=0.2)

    [shot] = desktop_shots(camera, {"/": NO_MARGIN + page, "/red": red})

    assert (bottom_colour(shot), shot.caveat) == (RED, "")


@pytest.mark.full
def test_a_page_too_tall_for_a_picture_says_so(camera, monkeypatch):
    monkeypatch.setattr(settling, "TALLEST", 2000)

    [shot] = desktop_shots(camera, {"/": '<div style="height: 3000px"></div>'})

    assert "far end was not compared" in shot.caveat


@pytest.mark.full
def test_open_sockets_and_streams_are_heard_but_not_waited_for(camera):
    page = f"""{SAY}<script>fetch("/events");
        new EventSource("/events").onmessage = ({{ data }}) => (document.title = data);
        new WebSocket(`ws://${{location.host}}/socket`).onmessage = ({{ data }}) => say(data);
        </script>"""
    pages = {
        "/": page,
        "/events": Reply("data: streamed\n\n", kind="text/event-stream", stays_open=True),
        "/socket": Reply(b"\x81\x06pushed", stays_open=True),
    }

    [shot] = desktop_shots(camera, pages)

    assert (shot.text, shot.caveat, shot.faults) == ("streamed\npushed", "", ())


@pytest.mark.full
@pytest.mark.parametrize(
    "script",
    [
        pytest.param('fetch("/endless")', id="long-poll"),
        pytest.param('(async () => { for (;;) await fetch("/") })()', id="polling-without-pause"),
        pytest.param(
            """const { port1, port2 } = new MessageChannel();
            (port1.onmessage = () => port2.postMessage(document.title = Math.random()))()""",
            id="never-quiet",
        ),
    ],
)
def test_a_page_that_never_rests_is_taken_as_it_is(camera, monkeypatch, script):
    monkeypatch.setattr(settling, "SETTLE_SECONDS", 1)
    monkeypatch.setattr(watch, "PATIENCE_SECONDS", 0.5)
    pages = {"/": f"<script>{script}</script>", "/endless": Reply(stays_open=True)}

    [shot] = desktop_shots(camera, pages)

    assert shot.png
    assert "still loading or changing" in shot.caveat


@pytest.mark.full
def test_a_page_that_hangs_fails_alone(camera, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(visit, "VISIT_SECONDS", 1)
        [hung] = desktop_shots(camera, {"/": "<script>for (;;);</script>"})

    [sound] = desktop_shots(camera, {"/": "sound"})

    assert "did not answer" in hung.failure
    assert sound.text == "sound"


@pytest.mark.full
def test_masks_hide_what_the_server_changes_and_nothing_else(tmp_path):
    def page(time, name="Ada"):
        return f"<b class=time>{time}</b> {name}<table><tr><td id=cell>{time}<td>next</table>"

    with Camera(tmp_path, Ui(masks={"*": (".time",), "/": ("#cell",)})) as camera:
        first, first_other = desktop_shots(camera, {"/": page(1), "/b": page(1)}, "/", "/b")
        later, later_other = desktop_shots(camera, {"/": page(888), "/b": page(888)}, "/", "/b")
        [renamed] = desktop_shots(camera, {"/": page(1, "Eve")})

    assert compare(first.png, later.png).pixels == 0
    assert compare(first_other.png, later_other.png).pixels > 0
    assert compare(first.png, renamed.png).pixels > 0


@pytest.mark.full
def test_a_bad_mask_is_named(tmp_path):
    with (
        Camera(tmp_path, Ui(masks={"/other": ("p", "div[")})) as camera,
        pytest.raises(InputError, match=r"«div\[», which is not a CSS selector"),
    ):
        desktop_shots(camera, {"/": ""})
