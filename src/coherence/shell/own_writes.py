"""The project's files that a `coherence` command writes without naming them."""

from coherence.shell.model import Command
from coherence.workspace.root import CONFIG_NAME

_SPECS = "*.spec.md"
_BY_VERB = {
    **dict.fromkeys(("track", "untrack", "config set", "config unset", "adopt"), (CONFIG_NAME,)),
    **dict.fromkeys(("lexicon apply", "lexicon recover"), ("*lexicon*.json",)),
    "scaffold component": (_SPECS,),
    "init": (CONFIG_NAME, _SPECS),
}


def own_verb(command: Command) -> str:
    """Such as `baseline` or `lexicon apply`. Empty for another program."""
    words = command.argv[1:3] if command.program == "coherence" else ()
    return " ".join(words if words[:1] in (("lexicon",), ("scaffold",), ("config",)) else words[:1])


def own_writes(command: Command) -> tuple[str, ...]:
    """Patterns for a file's name, in any folder."""
    verb = own_verb(command)
    if not verb or command.remote or not {"--dry-run", "--help", "-h"}.isdisjoint(command.argv):
        return ()
    if verb.startswith("scaffold ") and "--write" in command.argv:
        return ("*.practice.md",) if verb == "scaffold practice" else (_SPECS,)
    return _BY_VERB.get(verb, ())
