"""What `coherence edit` prints."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from coherence.edits.model import Flaw, Report, RouteResult, Summary, Verdict
from coherence.model.quoting import counted, one_line, quoted

if TYPE_CHECKING:
    from coherence.edits.app.model import Component
    from coherence.edits.begin import Begun
    from coherence.edits.inventory import Inventory
    from coherence.edits.rollback import RolledBack
    from coherence.edits.syncing import Synced

_MOST = 20
_MEANINGS: dict[Verdict, str] = {
    "verified": "every check ran and passed",
    "partially_verified": "nothing that was checked failed, but not everything could be checked",
    "verified_without_visual": "the code and the build pass, and no page was compared",
    "blocked_by_preexisting_failure": "the project was already broken, and no page was compared",
    "failed": "mend what follows and verify again, or roll it back",
}


def inventory(found: "Inventory") -> list[str]:
    lines = [f"Application: {one_line(found.folder)} ({found.framework})"]
    if found.open_edit:
        lines += ["Open edit:", *(f"  {line}" for line in summaries([found.open_edit]))]
    lines += _named("Changed outside an edit", found.changed_outside)
    lines += _named("IDs used twice", found.duplicate_ids)
    lines += _named("Not read", found.problems)
    if not (found.renders and found.has_browser):
        lines += ["No browser was found." if found.renders else "A person switched renders off."]
    pages = (f"{r.pattern}  {r.file}" + "  (no example URL)" * (not r.url) for r in found.pages)
    tokens = (
        f"{t.name}: {t.value}" + f" (dark {t.dark})" * bool(t.dark) + _users(t.components)
        for t in found.tokens
    )
    lines += _section("Pages", pages) + _section("Layouts", found.layouts)
    lines += _section("Components", map(_component, found.components))
    lines += _section(f"Tokens ({_few(sorted({t.file for t in found.tokens}))})", tokens)
    return lines + [f"Next ID: {found.next_id}"] * any(each.id for each in found.components)


def begun(found: "Begun") -> list[str]:
    def routes(expected: str, is_affected: bool = True) -> list[str]:
        fitting = (
            r for r in found.routes if (r.expected, r.is_affected) == (expected, is_affected)
        )
        return [each.route for each in fitting if is_affected or not each.is_left_out]

    lines = [f"Began {found.edit}, scope {found.scope}."]
    lines += _named("Modify", found.modify) + _named("Create", found.create)
    lines += _named("Reached from", found.impacted_files, 5)
    lines += _named("May change", routes("may change")) + _named("New", routes("new"))
    lines += _named("Reached, but must not change", routes("must not change"))
    lines += _named("Must not change", routes("must not change", is_affected=False))
    if found.has_ids and found.scope not in ("tokens", "design-system"):
        lines += [f"For new components: /** @coherent-id {found.free_ids[0]} */, then onward."]
    if found.earlier_type_errors:
        lines += [f"{counted(found.earlier_type_errors, 'earlier type error')} will not count."]
    lines += [f"Warning: {warning}" for warning in found.warnings[:_MOST]]
    lines += _rest(found.warnings)
    return [*lines, "Next: write those files, then verify the edit."]


def report(found: Report) -> list[str]:
    if found.verdict:
        lines = [f"Verdict: {found.verdict} ({_MEANINGS[found.verdict]})."]
        lines += [f"The edit {found.edit} is {found.status}."]
    else:
        lines = [f"The fast checks pass. The edit {found.edit} counts after the final level."]
    lines += _flaws("Problems", found.problems) + _flaws("Warnings", found.warnings)
    if found.unchecked:
        lines += ["Not checked:", *(f"  {each}" for each in found.unchecked[:_MOST])]
        lines += _rest(found.unchecked)
    for outcome in ("changed", "new", "removed", "unchanged", "left out"):
        routes = [_route(each) for each in found.routes if each.outcome == outcome]
        lines += _named(f"Routes {outcome}", routes)
    lines += _named("Masked", sorted({mask for each in found.routes for mask in each.masks}))
    return lines + _named("Changed outside the application", found.outside)


def rolled_back(done: "RolledBack") -> list[str]:
    lines = [
        f"Rolled back {done.edit}: {quoted(done.request, 80)}.",
        *_named("Restored", done.restored),
    ]
    lines += _named("Changed but not declared, so left as they are", done.untouched)
    lines += [f"What it discarded is kept in {done.discarded}"] if done.discarded else []
    return lines + _not_restored(done.unrestorable)


def _not_restored(reasons: dict[str, str]) -> list[str]:
    return _section("Not restored", (f"{path}: {why}" for path, why in reasons.items()))


def synced(found: "Synced") -> list[str]:
    if found.report and not found.report.ok:
        opening = f"Verdict: failed. The edit {found.report.edit} was rolled back."
        return [opening, *report(found.report)[2:], *_not_restored(found.unrestorable)]
    lines = report(found.report) if found.report else ["The design system is up to date."]
    lines += _named("New IDs", [f"{id} {name}" for id, name in found.assigned.items()], 5)
    lines += _named("Without a `<name>.preview.tsx`", found.without_preview, 3)
    return [*lines, f"The section is at {found.url}."]


def summaries(edits: list[Summary]) -> list[str]:
    return [
        f"{each.id}  {each.at[:16]}Z  {each.status}"
        + f", {each.verdict}" * bool(each.verdict)
        + f"  {each.scope}  {quoted(each.request, 80)}  {_few(each.files, 5)}".rstrip()
        for each in edits
    ] or ["No edit has begun here."]


def _component(each: "Component") -> str:
    variants = "".join(f"; {name}: {'|'.join(values)}" for name, values in each.variants.items())
    parts = f"; parts: {_few(each.parts, 8)}" * bool(each.parts)
    return (
        f"{each.id or ''} {each.name}  {each.file}  {each.kind}, "
        f"on {counted(len(each.routes), 'route')}{parts}{variants}"
    )


def _users(components: Collection[str]) -> str:
    return f", used by {_few(components, 5)}" if components else ""


def _route(each: RouteResult) -> str:
    ratio = max((view.ratio or 0 for view in each.views), default=0)
    share = "under 0.1%" if ratio < 0.001 else "another size" if ratio == 1 else f"{ratio:.1%}"
    return f"{each.route} ({share})" if ratio else each.route


def _flaws(title: str, flaws: Collection[Flaw]) -> list[str]:
    lines = [f"{title}:"] if flaws else []
    for flaw in list(flaws)[:_MOST]:
        place = flaw.route or flaw.file + f":{flaw.line}" * bool(flaw.line)
        lines += [f"  {one_line(place)}{': ' * bool(place)}{flaw.message}", f"    Fix: {flaw.fix}"]
    return lines + _rest(flaws)


def _rest(items: Collection[object]) -> list[str]:
    return [f"  and {len(items) - _MOST} more: see --json."] if len(items) > _MOST else []


def _section(title: str, lines: Iterable[str]) -> list[str]:
    shown = [f"  {one_line(line, 400)}" for line in lines]
    return [f"{title}:", *shown] if shown else []


def _named(title: str, names: Collection[str], most: int = 40) -> list[str]:
    return [f"{title}: {_few(names, most)}"] if names else []


def _few(names: Collection[str], most: int = 3) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(one_line(name) for name in list(names)[:most]) + more
