"""Build scripts, run with programs that only say that they were called."""

import pytest
from support.sites import built, site_of, state_of


@pytest.fixture
def app(project):
    project.write({".gitignore": "node_modules", "node_modules/kit/index.js": ""})
    for name, status in {"vite": 0, "tsc": 2, "prisma": 0}.items():
        program = f"node_modules/.bin/{name}"
        project.write({program: f'#!/bin/sh\necho {name} "$@" >> calls\nexit {status}\n'})
        (project.root / program).chmod(0o755)
    return project


@pytest.mark.parametrize(
    ("scripts", "calls"),
    [
        ({}, "vite build"),
        ({"build": "tsc -b && vite build --mode x"}, "vite build --mode x"),
        ({"build": "vite build && npx tsc --noEmit -p a.json"}, "vite build"),
        ({"build": "tsc -p server && vite build"}, "tsc -p server,vite build"),
        ({"build": "npm run types && vite build", "types": "tsc"}, "vite build"),
        (
            {"prebuild": "prisma generate && prisma migrate deploy", "build": "vite build"},
            "prisma generate,vite build",
        ),
    ],
)
def test_the_script_runs_without_its_type_check_or_migrations(app, scripts, calls):
    app.write({"package.json": {"scripts": scripts}})

    folder = built(site_of(app, "vite")).folder

    assert (folder / "calls").read_text().splitlines() == calls.split(",")


@pytest.mark.parametrize(
    ("files", "is_linked"),
    [
        ({"vite.config.ts": 'import react from "@vitejs/plugin-react";'}, True),
        ({"vite.config.ts": 'import patch from "patching-plugin";'}, False),
        ({"package.json": {"scripts": {"prebuild": "prisma generate"}}}, False),
    ],
)
def test_packages_are_linked_only_for_the_bare_framework(app, files, is_linked):
    before = state_of(app.write(files).root)

    folder = built(site_of(app, "vite")).folder

    package = "node_modules/kit/index.js"
    assert (folder / package).samefile(app.root / package) is is_linked
    assert state_of(app.root) == before


def test_packages_that_are_not_installed_are_named(project):
    assert "`next` is not in" in site_of(project, "next").build().failure
