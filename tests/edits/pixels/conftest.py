import pytest
from support.browser import CHROMIUM
from support.pages import desktop_shots

from coherence.edits.pixels.camera import Camera
from coherence.workspace.ui_settings import Ui


@pytest.fixture(autouse=True)
def same_browser(home, monkeypatch):
    monkeypatch.setenv("CHROMIUM", CHROMIUM)


@pytest.fixture(scope="package")
def camera(tmp_path_factory):
    """Shared, so that each test also shows that those before it left no trace."""
    home = tmp_path_factory.mktemp("camera")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(home))
        patch.setenv("CHROMIUM", CHROMIUM)
        camera = Camera(home, Ui()).__enter__()
        desktop_shots(camera, {"/": "launched"})
    yield camera
    camera.__exit__()
