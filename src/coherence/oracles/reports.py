"""Reads what a test runner reports: Jest JSON, JUnit XML or pytest-json-report."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, Literal, NamedTuple
from xml.etree import ElementTree

import msgspec

Status = Literal["passed", "failed", "skipped", "error"]
_STATUSES: dict[str, Status] = {"passed": "passed", "xpassed": "passed", "failed": "failed"}
_JUNIT: dict[str, Status] = {"failure": "failed", "error": "error", "skipped": "skipped"}
_REPORT_START = re.compile(r"^(?:\{|<\?xml|<testsuite)", re.MULTILINE)


class Case(NamedTuple):
    titles: tuple[str, ...]  # Outermost first. Empty for a file that failed as a whole.
    file: str  # As the runner gives it.
    status: Status  # error: it never reached its assertions.
    message: str = ""
    ms: float = 0


def read_report(text: str) -> list[Case] | None:
    """None if the text holds no report. A package manager's banner may precede it."""
    start = _REPORT_START.search(text := text.removeprefix("\ufeff"))
    text = text[start.start() :] if start else ""
    try:
        if text.startswith("<"):
            return list(_junit(ElementTree.fromstring(text[: text.rfind(">") + 1]), ()))
        report = msgspec.json.decode(text[: text.rfind("}") + 1])
        return list(_jest(report) if "testResults" in report else _pytest(report))
    except (msgspec.DecodeError, ElementTree.ParseError, LookupError, TypeError, ValueError):
        return None


def _jest(report: Any) -> Iterator[Case]:
    for file in report["testResults"]:
        path, tests = file.get("name", ""), file.get("assertionResults", ())
        for test in tests:
            yield Case(
                (*filter(None, test.get("ancestorTitles", ())), test["title"]),
                path,
                _STATUSES.get(test["status"], "skipped"),
                "\n".join(test.get("failureMessages") or ()),
                test.get("duration") or 0,
            )
        if file.get("status") == "failed" and all(test["status"] != "failed" for test in tests):
            yield Case((), path, "error", file.get("message", ""))


def _pytest(report: Any) -> Iterator[Case]:
    for collector in report.get("collectors", ()):
        if collector["outcome"] == "failed":
            yield Case((), collector["nodeid"], "error", collector.get("longrepr", ""))
    for test in report["tests"]:
        name, bracket, parameters = test["nodeid"].partition("[")
        path, *groups, title = name.split("::")
        stages = [test[stage] for stage in ("setup", "call", "teardown") if stage in test]
        yield Case(
            (*groups, title + bracket + parameters),
            path,
            "error" if test["outcome"] == "error" else _STATUSES.get(test["outcome"], "skipped"),
            "".join(stage.get("crash", {}).get("message", "") for stage in stages),
            sum(stage.get("duration", 0) for stage in stages) * 1000,
        )


def _junit(suite: ElementTree.Element, around: tuple[str, ...]) -> Iterator[Case]:
    for node in suite:
        if node.tag == "testsuite":
            yield from _junit(node, (*around, node.get("name", "")))
        elif node.tag == "testcase":
            yield _junit_case(node, around)


def _junit_case(node: ElementTree.Element, around: tuple[str, ...]) -> Case:
    tag = next((tag for tag in _JUNIT if node.find(tag) is not None), "")
    said = node.find(tag) if tag else None
    message = "" if said is None else said.get("message") or said.text or ""
    name, owner, file = node.get("name", ""), node.get("classname", ""), node.get("file", "")
    name = name.replace("&quot;", '"')  # node:test escapes a quote twice.
    ms = float(node.get("time") or 0) * 1000
    if said is not None and message in ("collection failure", "collection skipped"):
        return Case((), file or name, _JUNIT[tag], said.text or message)
    if said is not None and said.get("type") == "testTimeoutFailure":
        tag = "error"
    if around == ("pytest",) or file.endswith(".py"):
        parts = owner.split(".")
        module = [*takewhile(lambda part: not part[:1].isupper(), parts)]
        if file and (owner + ".").startswith(dotted := file[:-2].replace("/", ".")):
            module = dotted.split(".")[:-1]
        titles, file = (*parts[len(module) :], name), "/".join(module) + ".py"
    else:
        titles, file = (*around, *name.split(" > ")), file or owner
    return Case(titles, file, _JUNIT.get(tag, "passed"), message, ms)
