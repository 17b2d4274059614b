"""`coherence trust`: risky constructs, and a score for each file and for the whole."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from coherence.cli.common import json_option, print_json, project_or_registry
from coherence.model.problems import InputError, Problem
from coherence.model.quoting import counted, one_line, quoted, with_texts
from coherence.model.secrets import mask
from coherence.trust.model import PENALTIES, Risk, Severity, Trust
from coherence.trust.project import scan_project
from coherence.trust.rules.model import Rule
from coherence.trust.rules.table import BY_ID, RULES
from coherence.workspace.registry import top_of
from coherence.workspace.roots import from_root

_LEVELS = {"high": "error", "medium": "warning", "low": "note"}
_FORMATS = click.Choice(["text", "json", "sarif"], case_sensitive=False)


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--format", "form", type=_FORMATS, help="Default: text.")
@click.option(
    "--fail-on",
    type=click.Choice([*PENALTIES, "never"], case_sensitive=False),
    default="high",
    show_default=True,
    help="Exit 1 on a finding of this severity or above.",
)
@click.option("--strict", is_flag=True, help="Honour no allowance, as for a stranger's code.")
@click.option(
    "--scores", is_flag=True, help="As text, only the scores of risky files and the whole."
)
@click.option("--rules", "lists_rules", is_flag=True, help="List the rules, and scan nothing.")
@json_option
def trust(
    paths: tuple[str, ...],
    form: str | None,
    fail_on: Severity,
    strict: bool,
    scores: bool,
    lists_rules: bool,
    as_json: bool,
) -> None:
    """Find risky code in PATHS (default: the project), and score it from 0 to 100."""
    if as_json and form not in (None, "json"):
        raise InputError(f"Give --json or --format {form}, not both.")
    form = "json" if as_json else form
    if lists_rules:
        _list_rules(form == "json")
        return
    root, within = _place(paths)
    found, problems = scan_project(root, within, strict)
    if form == "json":
        print_json(with_texts(_as_data(found, problems), _encodable))
    elif form == "sarif":
        print_json(_as_sarif(found, root.relative_to(top_of(root))))
    else:
        click.echo("\n".join(_as_text(found, problems, scores)))
    least = PENALTIES.get(fail_on, 101)
    is_risky = any(PENALTIES[risk.severity] >= least for risk in found.risks)
    sys.exit(1 if is_risky or any(each.is_failure for each in found.unread) else 0)


def _place(paths: tuple[str, ...]) -> tuple[Path, list[str]]:
    """A path outside this project is scanned as part of its own."""
    root = project_or_registry()
    first = Path(os.path.realpath(paths[0] if paths else "."))
    if first.exists() and not (first.is_relative_to(root) and top_of(first) == top_of(root)):
        root = project_or_registry(str(first if first.is_dir() else first.parent))
    return root, [from_root(root, path) for path in paths]


def _list_rules(as_json: bool) -> None:
    if as_json:
        keys = ("id", "severity", "cwe", "title", "fix")
        print_json({"rules": [{key: getattr(rule, key) for key in keys} for rule in RULES]})
        return
    for rule in sorted(RULES, key=lambda rule: rule.id):
        click.echo(f"{rule.id:<28}{rule.severity:<8}CWE-{rule.cwe:<6}{rule.title}")


def _as_text(found: Trust, problems: list[Problem], only_scores: bool) -> Iterator[str]:
    risky = sorted((file for file in found.files if file.risks), key=lambda file: file.score)
    for file in risky:
        yield f"{file.grade} {file.score:>3}  {one_line(file.file)}"
        if only_scores:
            continue
        for id in dict.fromkeys(risk.rule for risk in file.risks):
            risks = [risk for risk in file.risks if risk.rule == id]
            yield f"  {risks[0].severity}: {risks[0].title} ({id}, CWE-{risks[0].cwe})"
            yield from (f"    {one_line(r.file)}:{r.line}: {quoted(r.text)}" for r in risks)
            yield f"    Fix: {risks[0].fix}"
        yield ""
    for each in found.unread:
        state = "Not run" if each.is_failure else "Left out"
        yield f"{state}: {one_line(each.file)}: {one_line(each.cause)}."
    yield from (str(msgspec.structs.replace(each, file=one_line(each.file))) for each in problems)
    if not found.files:
        yield "No file was scanned, so there is no score. An ignored path is read if you name it."
        return
    counts = Counter(risk.severity for risk in found.risks)
    told = ", ".join(f"{counts[level]} {level}" for level in PENALTIES if counts[level])
    allowed = sum(len(file.allowed) for file in found.files)
    yield (
        f"Trust: {found.score} ({found.grade}) over {counted(len(found.files), 'file')}. "
        + (f"Findings: {told}, in {counted(len(risky), 'file')}." if told else "No findings.")
        + (f" Allowed with a reason: {allowed}." if allowed else "")
    )


def _as_data(found: Trust, problems: list[Problem]) -> dict[str, object]:
    return {
        "score": found.score,
        "grade": found.grade,
        "files": [{"file": f.file, "score": f.score, "grade": f.grade} for f in found.files],
        "findings": found.risks,
        "allowed": [risk for file in found.files for risk in file.allowed],
        "unread": [
            {"file": u.file, "cause": u.cause, "failed": u.is_failure} for u in found.unread
        ],
        "problems": problems,
    }


def _encodable(text: str) -> str:
    """A file's name may hold any bytes."""
    return mask(os.fsencode(text).decode(errors="replace"))


def _as_sarif(found: Trust, folder: Path) -> dict[str, object]:
    from coherence.review import sarif

    def result(risk: Risk) -> dict[str, object]:
        message = f"{risk.title}: {risk.text}\nFix: {risk.fix}"
        path = (folder / risk.file).as_posix()
        return sarif.result(risk.rule, _LEVELS[risk.severity], message, path, risk.line)

    # GitHub opens an alert even for a result that is marked as suppressed, so those are left out.
    rules = [_described(BY_ID[id]) for id in sorted({risk.rule for risk in found.risks})]
    has_run = not any(each.is_failure for each in found.unread)
    return sarif.log(rules, list(map(result, found.risks)), has_run)


def _described(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.title},
        "help": {"text": rule.fix},
        "properties": {"tags": ["security", f"external/cwe/cwe-{rule.cwe}"]},
    }
