"""`coherence init --ui` in an empty folder. No test reaches a registry."""

import json
import os
import socket

import pytest
from support.project import Project
from support.ui import install_packages
from support.wiring import write_script

from coherence.adoption.ui.starter import create_starter
from coherence.edits.site.site import Site
from coherence.workspace.ui_settings import Ui

# What the two programs leave behind, as seen at their pinned versions.
NPX = """
case $2 in
create-next-app@[0-9]*)
  mkdir -p "$3/app" "$3/node_modules/next"
  echo '{ "name": "'$3'" }' > "$3/package.json"
  echo '@import "tailwindcss";' > "$3/app/globals.css";;
shadcn@[0-9]*)
  echo '{}' > components.json
  echo '@theme inline { --font-sans: var(--font-sans); }' >> app/globals.css
  echo 'import { Geist } from "next/font/google";' > app/layout.tsx
  SHADCN_ENDS;;
*) exit 1
esac"""


@pytest.fixture
def folder(tmp_path):
    return Project(tmp_path / "My Site", init=False)


def start(folder, monkeypatch, ending):
    npx = write_script(folder.root.parent / "bin/npx", NPX.replace("SHADCN_ENDS", ending))
    monkeypatch.setenv("PATH", f"{npx.parent}{os.pathsep}{os.environ['PATH']}")
    return create_starter(folder.root, ".", print)


def test_the_starter_keeps_shadcns_work_but_not_its_google_font(folder, monkeypatch):
    assert start(folder, monkeypatch, "exit 0") == []

    entries = {".git", "app", "components.json", "node_modules", "package.json"}
    assert set(os.listdir(folder.root)) == entries
    assert json.loads(folder.read("package.json"))["name"] == "my-site"
    assert "Welcome" in folder.read("app/page.tsx")
    assert "next/font" not in folder.read("app/layout.tsx")
    assert "--font-sans: ui-sans-serif" in folder.read("app/globals.css")


def test_when_shadcn_fails_its_half_done_work_is_undone(folder, monkeypatch):
    (owed,) = start(folder, monkeypatch, "echo connect ECONNREFUSED; exit 1")

    assert "shadcn init could not run (it cannot reach its registry" in owed
    assert not (folder.root / "components.json").exists()
    assert "--color-primary" in folder.read("app/globals.css")


def test_a_dry_run_leaves_the_folder_empty(folder):
    done = folder.cli("init", "--ui", "--dry-run", "--json")

    assert json.loads(done.stdout)["starter"] is True
    assert os.listdir(folder.root) == []


@pytest.mark.full
def test_without_npms_registry_it_leaves_a_project_that_builds_once_installed(folder):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        registry = {"npm_config_registry": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        done = folder.cli("init", "--ui", env=registry)

    assert done.returncode == 0, done.stderr
    assert "cannot reach its registry" in done.stdout and "Run `npm install`" in done.stdout
    install_packages("next", folder.root)
    types, build = Site(folder.root, Ui(), "next").check_and_build()
    assert (types.faults, types.not_run, build.failure) == ((), "", "")
