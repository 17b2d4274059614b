"""Against a production build of tests/cases/pixels."""

import shutil
import sys

import pytest
from support.pages import visits
from support.project import Project
from support.ui import CASES, install_packages

from coherence.edits.pixels.compare import compare
from coherence.edits.site.site import Site
from coherence.workspace.processes import running_tree
from coherence.workspace.ui_settings import Ui

pytestmark = pytest.mark.full

HYDRATION = {
    "number": {"desktop", "mobile"},
    "afternoon": {"desktop"},
    "day": {"mobile"},
    "nesting": {"desktop", "mobile"},
    "now": {"desktop", "mobile"},
    "year": set(),
    "sound": set(),
}


def test_lively_pages_hold_still_and_hydration_errors_are_caught(camera, tmp_path):
    """One test, because each would need a build of its own."""
    root = shutil.copytree(CASES.parent / "pixels", tmp_path / "lively")
    install_packages("next", root)
    site = Site(Project(root).commit().root, Ui(), "next")
    build = site.build()
    assert not build.failure

    with site.serve(build) as url:
        check_hydration(camera, url)
        check_routing(camera, url)
        check_stillness(camera, url, tmp_path)


def check_hydration(camera, url):
    caught = {row: set() for row in HYDRATION}
    for shot in camera.shoot(url, visits(*(f"/hydration/{row}" for row in HYDRATION))):
        assert {fault.kind for fault in shot.faults} <= {"hydration"}
        assert not shot.is_static
        if shot.faults:
            caught[shot.route.rpartition("/")[2]].add(shot.viewport)
    assert caught == HYDRATION


def check_routing(camera, url):
    guarded, linked = camera.shoot(url, visits("/guarded", "/linked"))[::2]
    assert (guarded.landed_on, guarded.asks_for_login, guarded.faults) == ("/login", True, ())
    assert linked.is_static  # A prefetch of its link would count as data.


def check_stillness(camera, url, folder):
    pages = visits("/", "/streamed")
    first = camera.shoot(url, pages)
    for shot in first:
        assert all(words in shot.text for words in ("data fetched", "timer fired", "imported"))
        assert ("waiting" in shot.text, shot.faults, shot.caveat) == (False, (), "")
    assert "inner part" in first[-1].text

    later = camera.shoot(url, pages * 10)
    with running_tree([sys.executable, "-c", "while True: pass"], folder):
        later += camera.shoot(url, pages * 5)

    for before, after in zip(first * 15, later, strict=True):
        assert after.text == before.text
        assert compare(before.png, after.png).pixels == 0
