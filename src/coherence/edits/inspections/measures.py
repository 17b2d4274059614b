"""Tells whether two CSS values are one colour or one length, however they are spelled."""

import colorsys
import math
import re

_NUMBER = r"(-?(?:\d+\.?\d*|\.\d+))(%|deg)?"
_FUNCTION = re.compile(rf"(rgb|hsl|oklch|)a?\(?\s*{_NUMBER}[\s,]+{_NUMBER}[\s,]+{_NUMBER}\s*\)?")
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))(px|rem)")
_NAMED = {"white": "#fff", "black": "#000"}
_PIXELS_PER_REM = 16
# From Björn Ottosson's definition of Oklab.
_TO_CONES = (
    (0.3963377774, 0.2158037573),
    (-0.1055613458, -0.0638541728),
    (-0.0894841775, -1.2914855480),
)
_TO_LINEAR = (
    (4.0767416621, -3.3077115913, 0.2309699292),
    (-1.2684380046, 2.6097574011, -0.3413193965),
    (-0.0041960863, -0.7034186147, 1.7076147010),
)


def measure(value: str) -> tuple[float, ...] | None:
    """Three channels for an opaque colour, and one number of pixels for a length."""
    value = value.strip().lower()
    value = _NAMED.get(value, value)
    if length := _LENGTH.fullmatch(value):
        return (float(length[1]) * (_PIXELS_PER_REM if length[2] == "rem" else 1),)
    if re.fullmatch(r"#[0-9a-f]{3}", value):
        return tuple(int(digit * 2, 16) for digit in value[1:])
    if re.fullmatch(r"#[0-9a-f]{6}(?:ff)?", value):
        return tuple(bytes.fromhex(value[1:7]))
    if not (match := _FUNCTION.fullmatch(value)):
        return None
    # A token for Tailwind 3 holds bare channels.
    space = match[1] or ("hsl" if match[5] else "rgb")
    first, second, third = (float(match[index]) for index in (2, 4, 6))
    if space == "hsl":
        channels = colorsys.hls_to_rgb(first / 360, third / 100, second / 100)
    elif space == "oklch":
        channels = _from_oklch(first / 100 if match[3] else first, second, third)
    else:
        full = 100 if match[3] else 255
        channels = first / full, second / full, third / full
    return tuple(round(255 * min(max(channel, 0), 1)) for channel in channels)


def _from_oklch(lightness: float, chroma: float, hue: float) -> tuple[float, float, float]:
    a, b = chroma * math.cos(math.radians(hue)), chroma * math.sin(math.radians(hue))
    cones = [(lightness + x * a + y * b) ** 3 for x, y in _TO_CONES]
    linear = (sum(w * cone for w, cone in zip(row, cones, strict=True)) for row in _TO_LINEAR)
    red, green, blue = (
        12.92 * c if c < 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055 for c in linear
    )
    return red, green, blue
