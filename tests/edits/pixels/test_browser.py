import pytest
from support.browser import CHROMIUM
from support.pages import desktop_shots, serving

from coherence.edits.pixels import browser
from coherence.edits.pixels.camera import Camera
from coherence.model.problems import UnavailableError
from coherence.workspace.ui_settings import Ui


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\nexit 1\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A machine with no browser. Gives its one folder of programs."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "downloads"))
    monkeypatch.setenv("CHROMIUM", str(tmp_path / "gone"))
    monkeypatch.setattr(browser, "_PLACES", ())
    return tmp_path / "bin"


def test_the_variable_goes_before_the_path_and_the_path_before_downloads(bare, tmp_path):
    assert browser.find_browser() is None
    program(tmp_path / "downloads/chromium-999/chrome-linux/chrome")
    for better in ("downloads/chromium-1200/chrome-linux64/chrome", "bin/google-chrome", "gone"):
        assert program(tmp_path / better) == browser.find_browser()


def test_without_a_browser_the_camera_names_this_systems_command(bare, tmp_path):
    program(bare / "dnf")

    with pytest.raises(UnavailableError, match=r"needs Chromium\. Run: sudo dnf install chromium"):
        Camera(tmp_path, Ui())


def test_without_the_extra_the_camera_names_it(bare, tmp_path, monkeypatch):
    monkeypatch.setattr(browser, "find_spec", lambda name: None)
    program(bare / "brew")
    assert "'.[ui]'" in browser.how_to_get_a_browser()
    assert "brew install" in browser.how_to_get_a_browser()
    monkeypatch.setenv("CHROMIUM", CHROMIUM)

    with pytest.raises(UnavailableError, match=r"`ui` extra\. Run: pip install '\.\[ui\]'[^,]*$"):
        Camera(tmp_path, Ui())


@pytest.mark.full
def test_a_browser_that_does_not_start_is_named(tmp_path, monkeypatch):
    program(tmp_path / "broken").write_text("#!/bin/sh\necho 'No libnss' >&2\nexit 1\n")
    monkeypatch.setenv("CHROMIUM", str(tmp_path / "broken"))

    with Camera(tmp_path, Ui()) as camera, pytest.raises(UnavailableError, match="«No libnss»"):
        desktop_shots(camera, {})


@pytest.mark.full
def test_the_browser_starts_under_a_long_temporary_folder(tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 25)).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))

    with Camera(tmp_path, Ui()) as camera:
        assert desktop_shots(camera, {"/": "<p>Here</p>"})[0].png


@pytest.mark.full
def test_a_download_that_fails_gives_no_browser(bare, monkeypatch):
    with serving({}) as host:
        for name in ("PLAYWRIGHT_DOWNLOAD_HOST", "PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST"):
            monkeypatch.setenv(name, host.url)

        assert browser.install_browser() is None

    assert host.asked
