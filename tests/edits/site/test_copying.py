"""What reaches the copy and what never leaves it, with shell lines for a framework."""

import os
import shutil

import pytest
from support.project import Project
from support.sites import built, site_of, state_of

from coherence.model.problems import InputError

FILES = {
    ".gitignore": "node_modules\n.env\ngenerated\ndist\n*.log\n",
    "page.txt": "one",
    ".env": "KEY=1",
    "generated/client.js": "old",
    "node_modules/kit/index.js": "kit",
    "node_modules/.prisma/client.js": "client",
}


@pytest.fixture
def app(project):
    return project.write(FILES).commit()


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        pytest.param({"page.txt": "one"}, True, id="saved-again"),
        pytest.param({"dev.log": "x", "dist/a.js": "x", ".next/dev/a": "x"}, True, id="outputs"),
        pytest.param({"node_modules/.vite/deps/a.js": "x"}, True, id="dev-server-cache"),
        pytest.param({"page.txt": "two"}, False, id="tracked"),
        pytest.param({"new/page.txt": "x"}, False, id="untracked"),
        pytest.param({"page.txt": None}, False, id="deleted"),
        pytest.param({".env": "KEY=2"}, False, id="ignored-environment"),
        pytest.param({"generated/client.js": "new"}, False, id="ignored-code"),
        pytest.param({"node_modules/kit/index.js": "patched"}, False, id="package"),
    ],
)
def test_a_build_is_keyed_by_content(app, change, is_same):
    site = site_of(app, build="echo $$ > ran")
    first = built(site)
    ran = (first.folder / "ran").read_text()

    app.write(change)
    second = built(site)

    assert (second.key == first.key) is is_same
    assert ((second.folder / "ran").read_text() == ran) is is_same


def test_settings_and_afresh_give_other_keys(app):
    sites = [site_of(app), site_of(app, env={"A": "1"}), site_of(app, build="exit 0")]

    keys = [built(site).key for site in sites] + [built(sites[0], afresh=True).key]

    assert len(set(keys)) == 4


def test_an_overlay_gives_the_baseline_back_when_the_cache_is_gone(app, home):
    site = site_of(app)
    before = built(site)
    app.write({"page.txt": "two", "new/page.txt": "x"})
    shutil.rmtree(home / ".cache/coherence/projects")

    again = built(site, {"page.txt": b"one", "new/page.txt": None})

    assert again == before
    assert (again.folder / "page.txt").read_text() == "one"
    assert not (again.folder / "new/page.txt").exists()
    with pytest.raises(InputError, match="outside the project"):
        site.build({"../page.txt": b""})


def test_no_write_of_a_build_reaches_the_users_files(app, tmp_path):
    outside = Project(tmp_path / "outside", init=False).write({"a.txt": "a", "lib/b.js": "b"})
    links = {"absolute": app.root / "page.txt", "out": "../outside/a.txt"}
    for name, target in (links | {"node_modules/lib": outside.root / "lib"}).items():
        (app.root / name).symlink_to(target)
    written = [*FILES, *links, "node_modules/lib/b.js"]
    before = state_of(app.root) | state_of(outside.root)

    build = built(site_of(app, build=f"for f in {' '.join(written)}; do echo ! >> $f; done"))

    assert state_of(app.root) | state_of(outside.root) == before
    assert (build.folder / "node_modules/lib/b.js").read_text() == "b!\n"
    assert (build.folder / "page.txt").read_text() == "one!\n!\n"


def test_what_one_build_did_is_gone_for_the_next(app):
    site = site_of(app, build="echo ! >> page.txt; echo ! >> left; rm node_modules/kit/index.js")
    built(site)

    app.write({"generated/client.js": None, "generated/client.js/index.js": "a folder now"})
    folder = built(site).folder

    assert [(folder / name).read_text() for name in ("page.txt", "left")] == ["one!\n", "!\n"]
    assert (folder / "generated/client.js/index.js").exists()


def test_a_damaged_cache_is_built_again(app, home):
    site = site_of(app, build="cp page.txt made")
    (built(site).folder / "made").unlink()
    assert (built(site).folder / "made").read_text() == "one"

    for file in (home / ".cache/coherence/projects").rglob("*"):
        if file.is_file() and not file.is_symlink():
            file.write_bytes(b"\xc1torn")

    assert (built(site).folder / "made").read_text() == "one"


def test_a_failure_is_told_in_the_users_paths_and_not_remembered(app, tmp_path):
    site = site_of(app, build=f'test -e {tmp_path}/up || {{ echo "bad $PWD/page.txt"; exit 3; }}')

    assert site.build().failure == "bad page.txt"
    (tmp_path / "up").touch()
    assert site.build().failure == ""


def test_a_cache_is_dropped_for_a_stylesheet_and_when_it_fails_a_build(app):
    site = site_of(app, build="! test -e .cache/bad && mkdir -p .cache && echo >> .cache/runs")

    def runs(files):
        app.write(files)
        return (built(site).folder / ".cache/runs").read_text().count("\n")

    assert [runs({}), runs({"page.txt": "2"}), runs({"a.css": ""}), runs({"b": ""})] == [1, 2, 1, 2]
    kept = next(built(site).folder.parents[3].glob("build*/tree/*/.cache"))
    (kept / "bad").touch()
    assert runs({"page.txt": "3"}) == 1


def test_only_the_named_builds_are_kept(app):
    site = site_of(app)
    first, *others = (built(site, {f"{name}.txt": b""}) for name in "abc")

    site.keep_only([first.key])
    later = built(site, {"d.txt": b""})

    assert [site.kept(build.key) for build in (first, *others)] == [first, None, None]
    assert not any(build.folder.exists() for build in others)
    assert sorted(path.name for path in later.folder.glob("?.txt")) == ["d.txt"]


def test_a_build_may_ask_git_and_gets_one_answer(app):
    site = site_of(app, build="(git rev-parse HEAD && git describe) > version")
    first = built(site)

    app.write({"page.txt": "two"}).commit()

    assert (built(site).folder / "version").read_text() == (first.folder / "version").read_text()


def test_a_folder_outside_git_with_odd_names_is_copied(tmp_path):
    folder = Project(tmp_path / "a b'c", init=False).write({os.fsdecode(b"caf\xe9"): "x"})
    (folder.root / "loop").symlink_to("..")
    os.mkfifo(folder.root / "pipe")
    site = site_of(folder, build="cat caf* > made")

    assert (built(site).folder / "made").read_text() == "x"
    assert built(site) == built(site)


def test_an_application_folder_that_is_not_there_is_refused(app):
    with pytest.raises(InputError, match=r"ui\.app"):
        site_of(app, app="web")


def test_a_secret_reaches_the_build_and_stays_in_no_copy(app, home):
    site = site_of(app, build="wc -c < .env > size; echo spoiled > .env", typecheck="test -f .env")

    types, build = site.check_and_build()

    assert ((build.folder / "size").read_text().strip(), types.not_run) == ("5", "")
    assert app.read(".env") == "KEY=1"
    assert not list((home / ".cache").rglob(".env"))
