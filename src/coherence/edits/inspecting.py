"""The checks that read the changed files, and need neither a build nor a browser."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from coherence.edits.app.model import App
from coherence.edits.app.roles import is_ui_file
from coherence.edits.changes import Sorted, Timeline, changes_of, sort_out
from coherence.edits.inspections import classes, identity, ids, styles
from coherence.edits.model import Edit, Flaw
from coherence.edits.records import read_records
from coherence.edits.site.model import TypeCheck
from coherence.edits.standing import Check, added_bypasses, standing_of
from coherence.model.problems import UnavailableError
from coherence.model.quoting import counted, one_line, quoted

_SYNTAX = re.compile(r"TS1(\d{3}|7\d{3})\b")


@dataclass
class Inspection:
    app: App
    changes: Sorted
    problems: list[Flaw] = field(default_factory=list)
    warnings: list[Flaw] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def add_types(self, before: TypeCheck, now: TypeCheck) -> None:
        if now.not_run and not before.not_run:
            message = f"The type check was not run: {one_line(now.not_run)}"
            self.problems.append(Flaw("types", message, "It ran before the edit. Make it run."))
        elif cause := now.not_run or (now.faults and before.not_run):
            self.unchecked.append(f"Types could not be compared: {one_line(str(cause))}")
        else:
            self.problems += (new := list(self._new_type_errors(before, now)))
            if earlier := len(now.faults) - len(new):
                old = Counter(f.file for f in now.faults) - Counter(flaw.file for flaw in new)
                files = one_line(", ".join(sorted(old)), 120)
                self.unchecked.append(
                    f"The project already had {counted(earlier, 'type error')}: {files}."
                )

    def _new_type_errors(self, before: TypeCheck, now: TypeCheck) -> Iterator[Flaw]:
        # Among the edit's own files an error may move, as when a component is split off.
        own = {change.path for change in self.changes.own}
        left = Counter(("" if f.file in own else f.file, f.message) for f in before.faults)
        # While any file fails to parse, the compiler reports nothing else.
        was_blind = bool(before.faults) and all(_SYNTAX.match(f.message) for f in before.faults)
        for fault in (fault for fault in now.faults if fault.file in own or not was_blind):
            left[key := ("" if fault.file in own else fault.file, fault.message)] -= 1
            if left[key] < 0:
                message = f"New type error: {quoted(fault.message)}"
                yield Flaw("types", message, "Correct it.", fault.file, fault.line)


def inspect(root: Path, edit: Edit, app: App, check: Check) -> Inspection:
    changes = sort_out(changes_of(root, edit), edit, app.reach)
    found = Inspection(app, changes, list(_against_declaration(root, edit, changes)))
    timeline, own = Timeline(root, edit.past), {change.path for change in changes.own}
    shown = [path for path in own if is_ui_file(path, edit.settings) or path in app.reach]
    texts = {path: timeline.texts(path) for path in sorted(shown) if path not in edit.generated}
    recorded = {id for record in read_records(root) if record.id != edit.id for id in record.ids}
    faults = {
        "identity": identity.leaked(root, texts),
        "ids": ids.faults(app, texts, edit.baseline.ids, recorded - set(edit.baseline.ids)),
    }
    try:
        faults["tokens"] = classes.unknown(root, edit.settings, app, texts)
    except UnavailableError as error:
        found.unchecked.append(f"Classes were not checked against the tokens: {error}")
    found.problems += [Flaw.of(kind, each) for kind, some in faults.items() for each in some]
    found.warnings += [Flaw.of("hardcoded", each) for each in styles.hardcoded(app, texts)]
    found.unchecked += [one_line(problem) for problem in app.problems]
    if edit.baseline.standing.bypasses:
        found.problems += added_bypasses(edit.baseline.standing, results := check(), own)
        not_run = standing_of(results).not_run.items()
        found.unchecked += [f"The invariant {quoted(n)} was not run: {why}" for n, why in not_run]
    return found


def _against_declaration(root: Path, edit: Edit, changes: Sorted) -> Iterator[Flaw]:
    for change in changes.undeclared:
        option = "--create" if change.how == "added" else "--modify"
        fix = f"If it belongs to this edit, declare it with --amend {option}. If it is not your "
        fix += "change, tell the user. Otherwise put it back."
        yield Flaw("undeclared", f"It was {change.how}, but not declared.", fix, change.path)
    for path in (path for path in edit.create if not (root / path).is_file()):
        fix = "Write it, or roll the edit back and begin without it."
        yield Flaw("missing", "It was declared as new, but does not exist.", fix, path)
    is_meant = [change for change in changes.own if change.path in edit.declared]
    if not is_meant and edit.declared:
        yield Flaw("empty", "No declared file has changed.", "Make the edit, or roll it back.")
