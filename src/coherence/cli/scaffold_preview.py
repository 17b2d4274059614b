"""`coherence scaffold invariant --preview`."""

from collections.abc import Iterator

from coherence.adoption.preview import Preview, preview
from coherence.adoption.scaffold import Draft
from coherence.cli.map_text import caveats, listed
from coherence.cli.query_structure import surveyed
from coherence.cli.run_output import label
from coherence.journal.runs import Verdict
from coherence.model.quoting import counted, one_line
from coherence.structure.model import NO_TRACED_CONTROL

_SITES, _NAMES = 10, 5


def previewed(folder: str, draft: Draft) -> list[str]:
    with surveyed((), (), None, None) as (atlas, _, drawn):
        found = preview(atlas, drawn, folder, draft)
    return [*_lines(found, bool(draft.door)), *caveats(drawn)]


def _lines(found: Preview, has_door: bool) -> Iterator[str]:
    yield f"\nOn the map it would be {found.identifier}, at {one_line(found.component)}."
    if found.bypasses:
        yield f"{label(found.verdict)}  {counted(len(found.bypasses), 'bypass', 'bypasses')} today:"
        for site in found.bypasses[:_SITES]:
            yield f"  {one_line(site.file)}:{site.line}: {one_line(site.symbol)}"
        if len(found.bypasses) > _SITES:
            yield f"  and {len(found.bypasses) - _SITES} more"
    else:
        why = "It holds today." if found.verdict is Verdict.PASS else one_line(found.reason, 600)
        yield f"{label(found.verdict)}  {why}"
    if has_door:
        names = f": {listed(found.meeting, _NAMES, False)}" if found.meeting else ""
        yield f"On the route of {counted(len(found.meeting), 'entrance')}{names}."
    if found.closing:
        yield f'Once it is verified, {len(found.closing)} of them lose "{NO_TRACED_CONTROL}".'
    if found.missing:
        how = "without passing it" if has_door else "and would need to pass it"
        names = listed(found.missing, _NAMES, False)
        yield f"Reaching {one_line(found.component)} from outside {how}: {names}."
    yield "Nothing was written."
