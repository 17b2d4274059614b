"""Which theme entries a Tailwind class can stand for."""

import re

_SIDES = ("", "-x", "-y", "-t", "-r", "-b", "-l", "-s", "-e")
_CORNERS = (*_SIDES[3:], "", "-tl", "-tr", "-br", "-bl", "-ss", "-se", "-es", "-ee")
COLOURED = (
    *("bg", "text", "ring", "ring-offset", "inset-ring", "outline", "divide", "fill", "stroke"),
    *("from", "via", "to", "shadow", "decoration", "accent", "caret", "placeholder"),
    *(f"border{side}" for side in _SIDES),
)
_SPACED = (
    *("w", "h", "size", "min-w", "min-h", "max-w", "max-h", "gap", "gap-x", "gap-y", "basis"),
    *("space-x", "space-y", "inset", "top", "right", "bottom", "left"),
    *(box + side[1:] for box in "pm" for side in _SIDES),
)
_PREFIXES = {
    "color": COLOURED,
    "spacing": _SPACED,
    "radius": tuple(f"rounded{corner}" for corner in _CORNERS),
    "container": ("w", "max-w", "min-w"),
    "font-weight": ("font",),
    "background-color": ("bg",),
    "background-image": ("bg",),
    "text-color": ("text",),
    "border-color": ("border",),
    **{same: (same,) for same in ("text", "font", "shadow", "tracking", "leading", "ease")},
    **{same: (same,) for same in ("animate", "blur", "drop-shadow")},
}
_SPACES = {
    prefix: [space for space, prefixes in _PREFIXES.items() if prefix in prefixes]
    for listed in _PREFIXES.values()
    for prefix in listed
}
_STARTS = "|".join(sorted({prefix.partition("-")[0] for prefix in _SPACES}))
_WORD = re.compile(rf"(?<![\w-])(?:(?:{_STARTS})-[a-zA-Z][\w-]*|rounded\b|--[\w-]+)")


def token_words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_WORD.findall(text)))


def theme_names(utility: str) -> list[str]:
    """`bg-card-muted` gives `--color-card-muted`, among others."""
    words = utility.split("-")
    cuts = (("-".join(words[:count]), words[count:]) for count in (1, 2))
    return [
        "-".join((f"--{space}", *rest))
        for prefix, rest in cuts
        for space in _SPACES.get(prefix, ())
    ]


def utility_of(word: str) -> str:
    """`hover:!bg-primary/90` without its variants, importance and opacity."""
    depth = start = 0
    for index, letter in enumerate(word):
        depth += (letter in "[(") - (letter in "])")
        if depth == 0 and letter == ":":
            start = index + 1
    bare = word[start:].strip("!").removeprefix("-")
    return re.sub(r"/(?:[\w.]+|\[[^]]*\]|\([^)]*\))$", "", bare)
