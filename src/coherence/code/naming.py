"""Whether a file chooses a name at some place, or only repeats one that was chosen elsewhere."""

from typing import Literal, NamedTuple


class Role(NamedTuple):
    kind: Literal["chosen", "repeated", "prose"]
    # A class member, or its parameter, is repeated if one of these packages declares the member.
    member: str = ""
    packages: tuple[str, ...] = ()


CHOSEN, REPEATED, PROSE = Role("chosen"), Role("repeated"), Role("prose")
