"""Edits in place that keep nothing of the file."""

import re

from coherence.shell.model import Command
from coherence.shell.options import read_options
from coherence.shell.programs import PROGRAMS

_KEEPS_NO_LINE = re.compile(r"(?:1,\$|/(?:\^|\$|\^?\.\*\$?|\.)/)? ?d|s(\W)\^?\.\*\$?\1\1g?|Q")
_SUBSTITUTION = re.compile(r"s([/|#,:@])(?:(?:\\.|(?!\1).)*+\1){2}")
_SED_WRITES = re.compile(r"[pPlaicrRe=]")
_SCRIPT_WRITES = re.compile(r"print|say|put[sc]|write|\bp\b|<<")
_LONGEST = 2000


def empties_in_place(command: Command) -> bool:
    """As `sed -i d` does, or `sed -ni` and `perl -ni` with a script that never prints."""
    if command.program not in ("sed", "gsed", "perl", "ruby"):
        return False
    program = PROGRAMS[command.program]
    given = read_options(command.words[1:], program.valued, program.attached)
    suffixes = given.values("-i --in-place")
    if not suffixes or suffixes[-1].text or given.has("-f --file"):
        return False
    words = given.values(program.script)
    is_sed = command.program.endswith("sed")
    if is_sed and not words:
        words = [word for word in given.operands if word.text][:1]
    script = ";".join(word.text for word in words).strip("; ")
    if not words or any(word.unknown for word in words) or len(script) > _LONGEST:
        return False
    if not is_sed:
        return given.has("-n") and not given.has("-p") and not _SCRIPT_WRITES.search(script)
    if given.has("-n --quiet --silent"):
        return not _SED_WRITES.search(_SUBSTITUTION.sub("", script))
    return _KEEPS_NO_LINE.fullmatch(script) is not None
