"""Runs `manage.py` in the project's own Python, and reports as pytest-json-report does.

It listens to unittest's results, so the project's `TEST_RUNNER` stays as it is. It is run as a
script, and may import nothing of ours. Arguments: the report's path, then manage.py and its own.
"""

from __future__ import annotations

import json
import os
import runpy
import sys
import traceback
import unittest
from typing import Any

_OUTCOMES = {
    "addSuccess": "passed",
    "addUnexpectedSuccess": "skipped",
    "addExpectedFailure": "skipped",
    "addSkip": "skipped",
    "addFailure": "failed",
    "addError": "error",
    "addSubTest": "error",
}
_FIXTURES = {"setUp", "asyncSetUp", "tearDown", "asyncTearDown"}
_report: dict[str, list[Any]] = {"tests": [], "collectors": []}


def _file_of(module: str) -> str:
    file = getattr(sys.modules.get(module), "__file__", None)
    return os.path.relpath(file) if file else module.replace(".", "/") + ".py"


def _note(test: Any, outcome: str, error: Any) -> None:
    test = getattr(test, "test_case", test)  # A subtest's.
    message = "".join(traceback.format_exception_only(*error[:2])) if error else ""
    name, kind = getattr(test, "_testMethodName", ""), type(test)
    if kind.__module__.startswith("unittest."):
        # A module that did not load, or a stand-in such as "setUpClass (app.tests.Orders)".
        module = name or str(test).partition("(")[2].rstrip(")")
        module = module if name or module in sys.modules else module.rpartition(".")[0]
        failure = {"nodeid": _file_of(module), "outcome": "failed", "longrepr": message}
        _report["collectors"] += [failure] if error else []
        return
    if error:  # Only what the test's own body raised is an objection.
        frames = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error[2])}
        outcome = "failed" if name in frames else "error" if frames & _FIXTURES else outcome
    nodeid = f"{_file_of(kind.__module__)}::{kind.__name__}::{name}"
    call = {"crash": {"message": message}}
    _report["tests"].append({"nodeid": nodeid, "outcome": outcome, "call": call})


def _listen(method: str, outcome: str) -> None:
    original = getattr(unittest.TestResult, method)

    def listener(result: Any, test: Any, *rest: Any) -> None:
        error = rest[-1] if outcome in ("failed", "error") else None
        if error or method != "addSubTest":
            _note(test, outcome, error)
        original(result, test, *rest)

    setattr(unittest.TestResult, method, listener)


def main() -> None:
    out, sys.argv = sys.argv[1], sys.argv[2:]
    sys.path[0] = os.getcwd()

    def write(result: Any) -> None:
        with open(out, "w", encoding="utf-8") as file:
            json.dump(_report, file)

    for method, outcome in _OUTCOMES.items():
        _listen(method, outcome)
    unittest.TestResult.stopTestRun = write  # type: ignore[method-assign, assignment]
    runpy.run_path(os.path.abspath(sys.argv[0]), run_name="__main__")


if __name__ == "__main__":
    main()
