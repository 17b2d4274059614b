"""The plain-language summary, from a template that is the user's to change."""

from pathlib import Path
from string import Template

from coherence.model.problems import InputError
from coherence.model.quoting import counted, one_line, quoted
from coherence.model.spelling import suggest
from coherence.tasks.model import Report, Task
from coherence.workspace.folders import config_folder

DEFAULT = "$agent $outcome. $changes $tests $invariants $warnings Tokens: $tokens. Cost: $cost.\n"
FIELDS = {
    "id": "the task's id",
    "prompt": "what was asked",
    "agent": "who worked last",
    "outcome": 'such as "finished"',
    "changes": "a sentence on the files",
    "files": "their paths",
    "tests": "a sentence on the tests",
    "invariants": "a sentence on the invariants",
    "warnings": "sentences on denied calls, weakened rules and false claims",
    "tokens": "their number, or unknown",
    "cost": "dollars, or unknown",
}
_OUTCOMES = {
    "done": "finished",
    "killed": "was killed",
    "over budget": "was stopped by the budget",
    "crashed": "was cut off by a crash",
}


def template_path() -> Path:
    return config_folder() / "narrator.txt"


def read_template() -> str:
    path = template_path()
    return path.read_text("utf-8-sig", "replace") if path.exists() else DEFAULT


def check_template(text: str) -> None:
    if not text.strip():
        raise InputError("The template is empty. `coherence narrator reset` restores the default.")
    for name in Template(text).get_identifiers():
        if name not in FIELDS:
            raise InputError(
                f"The summary has no field {quoted(name)}. {suggest(name, list(FIELDS))}"
            )


def narrate(task: Task, report: Report) -> str:
    tokens = task.usage.input + task.usage.output
    values = {
        "id": task.id,
        "prompt": one_line(task.request.prompt),
        "agent": (task.attempts[-1].agent if task.attempts else task.agents[0].name),
        "outcome": _OUTCOMES.get(task.status, task.status),
        "changes": _changes(report),
        "files": ", ".join(one_line(change.path) for change in report.files[:20]),
        "tests": _tests(report),
        "invariants": _invariants(report),
        "warnings": _warnings(task, report),
        "tokens": f"{tokens:,}" if tokens else "unknown",
        "cost": str(task.cost),
    }
    lines = Template(read_template()).safe_substitute(values).strip().splitlines()
    return "\n".join(one_line(line, 4000) for line in lines)


def _changes(report: Report) -> str:
    if not report.files:
        return "No file changed."
    added, removed = (
        sum(getattr(c, key) or 0 for c in report.files) for key in ("added", "removed")
    )
    others = sum(change.by == "unattributed" for change in report.files)
    whose = f", {others} of them unattributed" if others else ""
    return f"{counted(len(report.files), 'file')} changed (+{added} -{removed}){whose}."


def _tests(report: Report) -> str:
    verdicts = {test.verdict for test in report.tests}
    if "fail" in verdicts:
        return "Tests fail."
    if "pass" in verdicts:
        return "Some tests were not run." if "not run" in verdicts else "The tests pass."
    return "No tests were run."


def _invariants(report: Report) -> str:
    if worse := sum(each.is_worse for each in report.invariants):
        return f"{counted(worse, 'invariant')} got worse."
    checked = [each.after for each in report.invariants if each.after]
    held = f"Invariants that hold: {checked.count('pass')} of {len(checked)} checked."
    return held if checked else ""


def _warnings(task: Task, report: Report) -> str:
    counts = (
        (len(task.denials), "call", "Denied: {}."),
        (len(report.weakenings), "rule", "Weakened: {}."),
        (len(report.false_claims), "file", "It claims to have changed {} that it did not."),
        (len(report.not_run), "check", "Not run: {}."),
    )
    return " ".join(form.format(counted(count, noun)) for count, noun, form in counts if count)
