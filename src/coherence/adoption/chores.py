"""What `init` cannot do for a project, in the order in which it is best done."""

from collections.abc import Iterator

from coherence.adoption.init import Adoption
from coherence.adoption.set_up import hook_chores
from coherence.hosts.locating import USE_THIS_INSTALLATION, locate_script
from coherence.hosts.registry import HOSTS
from coherence.model.quoting import counted


def chores(adoption: Adoption) -> Iterator[str]:
    top, survey, specs = adoption.top, adoption.survey, adoption.project.specs
    if specs.problems:
        yield f"Mend the {counted(len(specs.problems), 'problem')} that `coherence spec` shows."
    yield from hook_chores(top, adoption.hosts)
    if any(locate_script(HOSTS[name], top) is None for name in adoption.hosts):
        yield f"Put coherence-hook on PATH, or {USE_THIS_INSTALLATION}."
    yield (
        "Write the rules that the code does not show, such as who may see what: "
        "`coherence scaffold invariant`."
    )
    yield (
        "Put the real harm in the `because:` of each accepted rule, and give it `kinds:`. "
        "Until then it is a requirement, and is checked all the same: `coherence spec`."
    )
    if len(adoption.entrances) > len(specs.entrances):
        yield "Say who can reach each entrance: `coherence scaffold entrances`."
    if survey.unread:
        yield f"Review {', '.join(survey.unread)} files by hand: no check reads them."
    yield "Check each change in CI: `coherence docs review`."
