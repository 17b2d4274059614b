"""What a runner's answer means for one title. Only a test that ran and objected is red."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from coherence.journal.runs import Verdict
from coherence.model.quoting import counted, quoted
from coherence.oracles.reports import Case
from coherence.oracles.setups import Setup, Whereabouts
from coherence.oracles.titles import selects
from coherence.workspace.processes import Finished

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Each at the start of a line, so that an assertion which quotes one is still red.
_OBSTACLES = {
    "timed out": r"Timeout \(?>|\"?Exceeded timeout of|(Test|Hook|test) timed out"
    r"|testTimeoutFailure|cancelledByParent|STACK_TRACE_ERROR",  # The last is vitest's, in JSON.
    "could not load its code": r"(ModuleNotFound|Import|Indentation|Tab)Error\b"
    r"|SyntaxError\b(?!.*JSON)|Cannot find (module|package)|Failed to (load url|resolve import)"
    r"|(Transform|Parse) fail|Failed to parse source|.*: No module named |ERROR collecting"
    r"|Test suite failed to run",
    "could not reach a service": r"ConnectionRefusedError|connect ECONNREFUSED",
    "could not be set up": r"hookFailed|ERROR at setup|worker '\w+' crashed",
}
_PREFIX = r"^[\s#●_]*(E +)?((Failed|thrown|\w*Error( \[\w+\])?): )*"
_NOTHING_RAN = re.compile(
    r"\bno tests? (ran|found|files found)|\b0 selected|^Ran 0 tests", re.I | re.M
)
_SKIPPED = re.compile(r"\b[1-9]\d* (skipped|xfailed|todo)|\b(skipped|todo)[ =][1-9]")
_PASSED = re.compile(r"^(?!.*Test (Suites|Files)).*(\b[1-9]\d* passed|\bpass [1-9])", re.MULTILINE)
_CAUSE = re.compile(r"^.*(\w*Error\b[^\n]*:|Cannot find|No module named|not found).*", re.MULTILINE)


class Outcome(NamedTuple):
    verdict: Verdict
    reason: str
    is_red: bool = False  # It ran and objected. A title that matches nothing only fails.
    is_unreported: bool = False
    files: tuple[str, ...] = ()
    ms: float = 0
    mode: str = "batched"


def not_run(reason: str) -> Outcome:
    return Outcome(Verdict.NOT_RUN, reason)


def unmatched(title: str) -> Outcome:
    reason = f"No test is titled {quoted(title)}. Restore it, or give `via:` its exact title."
    return Outcome(Verdict.FAIL, reason, is_unreported=True)


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    order = (Verdict.FAIL, Verdict.NOT_RUN, Verdict.PASS)
    return min(outcomes, key=lambda outcome: (not outcome.is_red, order.index(outcome.verdict)))


def from_report(where: Whereabouts, cases: Sequence[Case]) -> Outcome:
    own = [case for case in cases if selects(where.title, case.titles, case.file)]
    files = {*where.files, *(case.file for case in own)}
    # A file that failed whole may hold more tests with this title.
    own += [case for case in cases if not case.titles and case.file in files]
    is_one_case = "[" in where.title and any(path.endswith(".py") for path in where.defined)
    if not own and where.defined and not is_one_case:
        reason = f"The runner did not run {quoted(where.title)}. See that its config selects it."
        return not_run(reason)._replace(is_unreported=True)
    if not own:
        return unmatched(where.title)
    outcome = worst(_of_case(case, where.title) for case in sorted(own, key=lambda c: c.titles))
    if outcome.verdict is Verdict.PASS and where.is_inverted:
        outcome = not_run(f"{quoted(where.title)} is marked as expected to fail. Remove the mark.")
    elif outcome.verdict is Verdict.PASS and len(own) > 1:
        outcome = outcome._replace(
            reason=f"{quoted(where.title)}: {counted(len(own), 'test')} passed."
        )
    return outcome._replace(files=tuple({c.file for c in own}), ms=sum(case.ms for case in own))


def from_exit(where: Whereabouts, setup: Setup, done: Finished) -> Outcome:
    """For a command that writes no report, and so may exit 0 having run nothing."""
    title, output, keys = quoted(where.title), _COLOUR.sub("", done.output), setup.keys
    is_skip = _SKIPPED.search(output) and not _PASSED.search(output)
    if done.status in (126, 127) or (done.status or 0) < 0:
        return not_run(f"The test command could not run: {cause(output)}")
    if done.status and (obstacle := _obstacle(output)):
        return not_run(f"{title} {obstacle}: {cause(output)}")
    is_vouched = keys.test_match and where.title in re.findall(r"[\w.:\[\]-]+", output)
    if _NOTHING_RAN.search(output) or not (where.files or is_vouched):
        return unmatched(where.title)
    if done.status:
        return Outcome(Verdict.FAIL, f"{title} failed: {cause(output)}", is_red=True)
    if re.search(keys.test_skip, output, re.MULTILINE) if keys.test_skip else is_skip:
        return not_run(f"{title} was skipped. Remove the skip, or supply what it needs.")
    if where.is_inverted or (where.is_marked and _SKIPPED.search(output)):
        return not_run(f"{title} is marked to be skipped or to fail. Remove the mark.")
    if keys.test_match and not re.search(keys.test_match, output, re.MULTILINE):
        return Outcome(Verdict.FAIL, f"The output for {title} does not match `testMatch`.")
    return Outcome(Verdict.PASS, f"{title} passed.")


def cause(output: str) -> str:
    """The line that best says what went wrong."""
    output = _COLOUR.sub("", output[-100_000:]).strip()
    lines = [found[0] for found in _CAUSE.finditer(output)] or output.splitlines() or ["no output"]
    return quoted(lines[-1].strip().removeprefix("E "), 200)


def _of_case(case: Case, via: str) -> Outcome:
    title, message = quoted(" ".join(case.titles) or via), _COLOUR.sub("", case.message).strip()
    if case.status == "passed":
        return Outcome(Verdict.PASS, f"{title} passed.")
    if case.status == "skipped":
        return not_run(f"{title} was skipped. Remove the skip, or supply what it needs.")
    if not case.titles:
        return not_run(f"{quoted(case.file)} could not be loaded or set up: {cause(message)}")
    # Later lines may quote the code or a diff, except where Python points at a syntax error.
    said = message if message.startswith("File ") else message.partition("\n")[0]
    if obstacle := _obstacle(said) or ("could not be set up" if case.status == "error" else ""):
        return not_run(f"{title} {obstacle}: {cause(said)}")
    return Outcome(Verdict.FAIL, f"{title} failed: {quoted(said, 200)}", is_red=True)


def _obstacle(text: str) -> str:
    lines = [line[:400] for line in text.splitlines()]
    for what, form in _OBSTACLES.items():
        if any(map(re.compile(f"{_PREFIX}({form})").match, lines)):
            return what
    return ""
