"""Looks at what a `Site` serves, and at what it must leave alone."""

import re
import time
from urllib.parse import urljoin
from urllib.request import urlopen

import psutil

from coherence.edits.site.site import Site
from coherence.workspace.ui_settings import Ui


def site_of(project, framework="other", **settings):
    return Site(project.root, Ui(**settings), framework)


def get(url):
    with urlopen(url, timeout=30) as answer:
        return answer.read().decode()


def assets(url, suffix):
    """The text of all that a page links to with that suffix."""
    links = re.findall(rf'(?:href|src)="([^"]+\.{suffix})[?"]', get(url))
    return "".join(get(urljoin(url, link)) for link in sorted(set(links)))


def built(site, *overlay, **options):
    build = site.build(*overlay, **options)
    assert build.failure == ""
    return build


def edited(project, path, old, new):
    assert old in project.read(path)
    return {path: project.read(path).replace(old, new).encode()}


def state_of(root):
    files = (path for path in root.rglob("*") if ".git" not in path.parts)
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in files}


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
