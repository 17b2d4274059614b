"""Whether the specs can be read and their checks can run. Records nothing."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from coherence.code.languages import declared_names
from coherence.daemon.calls import request_run
from coherence.doctor.symptoms import Symptom
from coherence.enforcement.report import Result
from coherence.journal.runs import Verdict
from coherence.model.quoting import counted, frozen_count, one_line, quoted
from coherence.practices.review import review_project
from coherence.workspace.config import load_config
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.roots import adopted_folders, registry_problems


def examine_checks(root: Path) -> Iterator[Symptom]:
    folders = adopted_folders(root)
    problems = (
        registry_problems(root) if folders else review_project(root, declared_names)[0].problems
    )
    for problem in problems:
        message = f"{one_line(problem.file)}:{problem.line}: {problem.message}"
        yield Symptom("project", "dead", message, problem.fix)
    for folder in folders:
        for symptom in examine_checks(root / folder):
            yield replace(symptom, message=f"{one_line(folder)}: {symptom.message}")
    if not folders:
        yield from _examine_rules(root)


def _examine_rules(root: Path) -> Iterator[Symptom]:
    report = request_run(root)
    yield from (_fault(r) for r in report.results if r.entry.verdict is not Verdict.PASS)
    if passed := sum(result.entry.verdict is Verdict.PASS for result in report.results):
        yield Symptom("project", "ok", f"{counted(passed, 'check')} ran and passed.")
    for result in (result for result in report.results if result.frozen):
        yield Symptom(
            "project", "ok", f"{quoted(result.entry.name)} has {frozen_count(result.frozen)}."
        )
    if not report.results and not report.oracles:
        fix = "declare one with `coherence scaffold invariant`."
        yield Symptom("project", "warning", "No chokepoint is declared, so none is checked.", fix)
    if load_config(root)[0].features.chokepoints == "off":
        message = f"{CONFIG_NAME} turns chokepoints off, so agents hear nothing of them."
        yield Symptom("project", "warning", message, "remove features.chokepoints.")


def _fault(result: Result) -> Symptom:
    rule = f"{one_line(result.file)}:{result.line}: {quoted(result.entry.name)}"
    reason = one_line(result.entry.reason, 500)
    if result.entry.verdict is Verdict.NOT_RUN:
        fix = "mend that cause, then run `coherence run`."
        return Symptom("project", "dead", f"{rule} is not run: {reason}", fix)
    # The check works, so nothing is dead.
    return Symptom("project", "warning", f"{rule} is broken: {reason}", "see `coherence run`.")
