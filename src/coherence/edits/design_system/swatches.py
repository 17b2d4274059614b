"""Which tokens are colours, and which colours they are."""

import re
from collections.abc import Mapping

_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,\s*([^()]*))?\)")
_FUNCTIONS = "rgba?|hsla?|hwb|lab|lch|oklab|oklch|color|color-mix|light-dark"
_COLOUR = re.compile(
    rf"#[0-9a-f]{{3,8}}|({_FUNCTIONS})\((({_FUNCTIONS}|calc)\(|[\w\s.,%/#+*)-])*\)"
    "|white|black|transparent|red|green|blue|yellow|orange|purple|pink|gr[ae]y|teal|navy|silver",
    re.IGNORECASE,
)
# Themes for Tailwind 3 hold a colour's channels, without the function around them.
_HSL_CHANNELS = re.compile(r"[\d.]+(deg)?,? [\d.]+%,? [\d.]+%( ?/ ?[\d.]+%?)?")
_RGB_CHANNELS = re.compile(r"\d{1,3},? \d{1,3},? \d{1,3}")
_DEEPEST = 8
_LONGEST = 400


def colour_of(value: str, theme: Mapping[str, str]) -> str:
    """With the theme's variables filled in. Empty for anything that is not surely a colour."""
    for _ in range(_DEEPEST):
        value = _VARIABLE.sub(lambda m: theme.get(m[1]) or m[2] or m[0], value[: _LONGEST + 1])
    value = " ".join(value.split())
    if _HSL_CHANNELS.fullmatch(value):
        return f"hsl({value})"
    if _RGB_CHANNELS.fullmatch(value):
        return f"rgb({value})"
    return value if len(value) <= _LONGEST and _COLOUR.fullmatch(value) else ""
