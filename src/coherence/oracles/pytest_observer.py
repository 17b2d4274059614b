"""A pytest plugin that writes down which lines each test runs, with coverage.py.

It is copied out and loaded by the project's own Python, so it imports nothing of Coherence.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec

import pytest

_FOLDER, _ROOT = "COHERENCE_OBSERVE_INTO", "COHERENCE_OBSERVE_ROOT"


class Observer:
    def __init__(self, root: str) -> None:
        import coverage

        self._root = root
        self._tests: dict[str, str] = {}  # Node id -> file.
        self._coverage = coverage.Coverage(
            data_file=None,
            config_file=False,
            omit=["*/site-packages/*"],
            # Without this, what runs after a switch of greenlets is laid to the wrong file.
            concurrency=["thread", "greenlet"] if find_spec("greenlet") else ["thread"],
        )

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Iterator[None]:
        # Before any fixture, since a thread that is already running cannot be followed.
        self._coverage.start()
        yield
        self._coverage.stop()
        data = self._coverage.get_data()
        files = [path for path in data.measured_files() if path.startswith(self._root)]
        loaded = [_file_of(module) for module in list(sys.modules.values())]
        tests = []
        for node, file in self._tests.items():
            data.set_query_context(node)
            lines = {path: ran for path in files if (ran := data.lines(path))}
            tests.append({"node": node, "file": file, "lines": lines})
        _write({"tests": tests, "loaded": [*files, *filter(None, loaded)]})

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        self._tests[item.nodeid] = str(item.path)
        self._coverage.switch_context(item.nodeid)
        yield
        self._coverage.switch_context("")


def pytest_configure(config: pytest.Config) -> None:
    if find_spec("coverage"):
        config.pluginmanager.register(Observer(os.environ[_ROOT] + os.sep))
    else:
        _write({"lacking": sys.executable})


def _file_of(module: object) -> str | None:
    """Asked in a way that does not wake a lazy module."""
    try:
        return object.__getattribute__(module, "__dict__").get("__file__")  # type: ignore[no-any-return]
    except AttributeError:
        return None


def _write(found: dict[str, object]) -> None:
    with open(os.path.join(os.environ[_FOLDER], f"{os.getpid()}.json"), "w") as file:
        json.dump(found, file, default=str)
