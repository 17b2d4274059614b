import json

import pytest
from support.browser import CHROMIUM
from support.pages import Reply, desktop_shots, redirect, serving

from coherence.edits.pixels import signing_in
from coherence.edits.pixels.camera import Camera
from coherence.edits.pixels.login import is_login_path
from coherence.model.problems import InputError
from coherence.workspace.ui_settings import Ui

FORM = "<form><input name=email><input type=password><button>Continue</button></form>"
CHANGE = "<form><input type=password><button>Delete my account</button></form>"
full = pytest.mark.full


@pytest.mark.parametrize(
    ("path", "page", "asks", "landed_on"),
    [
        pytest.param("/", redirect("/login?next=/"), True, "/login", id="server"),
        pytest.param(
            "/",
            "<script>setTimeout(() => location.assign('/login'), 500)</script>",
            True,
            "/login",
            id="client",
        ),
        pytest.param(
            "/",
            "<script>location.hash = '/sign-in'</script>",
            True,
            "/#/sign-in",
            id="hash-router",
            marks=full,
        ),
        pytest.param(
            "/",
            "<script>location.assign('https://who.invalid/x?client_id=1')</script>",
            True,
            "https://who.invalid/x",
            id="provider",
            marks=full,
        ),
        pytest.param(
            "/",
            redirect("https://shop.invalid/"),
            False,
            "https://shop.invalid/",
            id="elsewhere",
            marks=full,
        ),
        pytest.param("/", Reply("no", 401), True, "", id="401", marks=full),
        pytest.param("/", Reply("", 403), True, "", id="empty-403", marks=full),
        pytest.param("/", FORM, True, "", id="form", marks=full),
        pytest.param("/", CHANGE, False, "", id="confirming-form", marks=full),
        pytest.param("/", f"<dialog>{FORM}</dialog>", False, "", id="hidden-form", marks=full),
        pytest.param("/auth/admin", FORM, False, "", id="second-login-route", marks=full),
        pytest.param("/login", FORM, False, "", id="login-route"),
    ],
)
def test_a_page_that_asks_for_a_login_is_told_apart(camera, path, page, asks, landed_on):
    [shot] = desktop_shots(camera, {"/login": FORM, path: page}, path)

    assert (shot.asks_for_login, shot.landed_on) == (asks, landed_on)
    assert bool(shot.png) != bool(shot.failure)


@pytest.mark.parametrize("path", ["/de/login", "/users/sign_in", "/api/auth/signin", "/Login.html"])
def test_login_paths(path):
    assert is_login_path(path)


@pytest.mark.parametrize(
    "path",
    ["/authors", "/catalogin", "/a?next=/login", "/settings/auth", "/blog/login-tips", "/auth/me"],
)
def test_other_paths(path):
    assert not is_login_path(path)


@full
def test_a_saved_login_applies_on_any_port_to_every_visit_and_is_never_shown(tmp_path):
    token = "token-4f9c2b7d81e6a3"
    state = {
        "cookies": [{"name": "session", "value": "cookie-secret", "domain": "localhost"}],
        "origins": [
            {
                "origin": "http://localhost:3000",
                "localStorage": [{"name": "user", "value": json.dumps({"token": token})}],
            }
        ],
    }
    (tmp_path / "login.json").write_text("\ufeff" + json.dumps(state))
    page = """<script>const { token } = JSON.parse(localStorage.user);
        document.body.append(`Hello ${token}`); console.error(document.cookie);
        localStorage.clear(); document.cookie = "session=; max-age=0"</script>"""
    pages = {"/": lambda request: page if request.headers["Cookie"] else redirect("/login")}

    with Camera(tmp_path, Ui(login_state="login.json")) as camera:
        shots = [*desktop_shots(camera, pages, "/", "/"), *desktop_shots(camera, pages)]

    assert [shot.text for shot in shots] == ["Hello [masked login]"] * 3
    assert {f.message for shot in shots for f in shot.faults} == {"session=[masked login]"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"hunter2", "is not a Playwright storage-state file"),
        (b"\xff\xfehunter2", "is not a Playwright storage-state file"),
        (b'{"cookies": [{"sameSite": "hunter2"}]}', "is not a Playwright storage-state file"),
    ],
)
def test_a_bad_login_file_is_named_but_not_quoted(tmp_path, content, cause):
    if content:
        (tmp_path / "login.json").write_bytes(content)

    with pytest.raises(InputError, match=f"«login.json», which {cause}") as raised:
        Camera(tmp_path, Ui(login_state="login.json"))

    assert "hunter2" not in str(raised.value)


def test_no_login_is_saved_where_git_would_commit_it(project):
    with pytest.raises(InputError, match=r"Add «login.json» to \.gitignore"):
        signing_in.save_login(project.root, Ui(login_state="login.json"), "http://127.0.0.1")


@full
def test_a_login_made_by_hand_is_saved_privately_and_then_applies(project, tmp_path, monkeypatch):
    def log_in_and_close(context):
        context.pages[0].click("button")
        context.pages[0].close()

    (project.root / ".gitignore").write_text(".auth/\n")
    unseen = tmp_path / "browser-without-a-window"
    unseen.write_text(f'#!/bin/sh\nexec "{CHROMIUM}" --headless "$@"\n')
    unseen.chmod(0o755)
    monkeypatch.setenv("CHROMIUM", str(unseen))
    monkeypatch.setattr(signing_in, "_wait_until_closed", log_in_and_close)
    settings = Ui(login_state=".auth/login.json")
    form = "<button onclick=\"document.cookie = 'id=7'; localStorage.who = 'Ada'\">Go</button>"
    greeting = "<script>document.body.append(localStorage.who, ' ', document.cookie)</script>"

    with serving({"/": form}) as site:
        saved = signing_in.save_login(project.root, settings, site.url)
    with Camera(project.root, settings) as camera:
        [shot] = desktop_shots(camera, {"/": greeting})

    assert saved.stat().st_mode & 0o777 == 0o600
    assert shot.text == "Ada id=7"
