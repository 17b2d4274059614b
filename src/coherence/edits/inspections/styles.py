"""Colours and sizes that are written out where a token should stand."""

import re
from collections.abc import Iterator
from functools import partial

from coherence.edits.app.model import App, Token
from coherence.edits.app.roles import is_tailwind_config
from coherence.edits.app.tokens import colour_class
from coherence.edits.app.utilities import COLOURED, theme_names, utility_of
from coherence.edits.inspections.additions import Changed, Spot, added, is_generated
from coherence.edits.inspections.literals import Piece, pieces
from coherence.edits.inspections.measures import measure
from coherence.model.problems import Problem
from coherence.model.quoting import quoted

_HUES = (
    "slate|gray|zinc|neutral|stone|red|orange|amber|yellow|lime|green|emerald|teal|cyan|sky|blue"
    "|indigo|violet|purple|fuchsia|pink|rose"
)
_PALETTE = re.compile(rf"({'|'.join(COLOURED)})-((?:{_HUES})-\d{{2,3}}|white|black)")
_ARBITRARY = re.compile(r"([a-z-]+)-\[(?:\w+:)?(.+)\]|\[([a-z-]+):(.+)\]")
_HEX = r"(?<![^\W_])(?<![&/])#(?:[0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})(?![^\W_]|-)"
_COLOUR = re.compile(rf"{_HEX}|(?<![a-z])(?:rgba?|hsla?|oklch|oklab|lab|lch|hwb)\([\d.-][^()]*\)")
_SIZE = re.compile(r"(?<![^\W_])(?<!\.)(?:\d+\.?\d*|\.\d+)(?:px|rem)(?![^\W_])")
_HAIRLINES = ("0px", "0rem", "1px")
_URL = re.compile(r"url\([^)]*\)")
_PAINTS = re.compile(r"(?i)colou?r|fill|stroke|background|border|shadow|outline|palette|^bg|Bg")
_POINTS = re.compile(r"(?i)href|^to$|id$|hash|anchor|selector|target|link|url|^closest$")
_SIZED = re.compile(
    r"(?i)(?:(?:min|max)-?)?(?:width|height)|(?:margin|padding|inset)[\w-]*|(?:\w+-?)?gap"
    r"|font-?size|border[\w-]*radius|top|right|bottom|left"
)
_SCALE = "Use a step of the spacing or type scale, or a token."


def hardcoded(app: App, changed: Changed) -> list[Problem]:
    own = {
        path: texts
        for path, texts in changed.items()
        if not is_tailwind_config(path) and not is_generated(texts[1])
    }
    return [_problem(app, spot) for spot in added(own, partial(_written_out, app))]


def _written_out(app: App, path: str, text: str) -> Iterator[Spot]:
    for piece in pieces(path, text):
        if piece.kind == "prose" or piece.key.startswith(("--", "$")):
            continue
        rest = _URL.sub(lambda match: re.sub(r".", " ", match[0]), piece.text)
        for word in re.finditer(r"\S+", rest) if piece.kind != "style" else ():
            if _is_fixed_class(app, utility := utility_of(word[0])):
                yield piece.spot(path, word.start(), utility)
                rest = rest[: word.start()] + " " * len(word[0]) + rest[word.end() :]
        for match in _COLOUR.finditer(rest) if piece.kind != "classes" else ():
            if not match[0].startswith("#") or _is_colour(piece, match):
                yield piece.spot(path, match.start(), match[0])
        is_sized = piece.kind == "style" and _SIZED.fullmatch(piece.key) and "var(" not in rest
        for match in _SIZE.finditer(rest) if is_sized else ():
            if match[0] not in _HAIRLINES:
                yield piece.spot(path, match.start(), f"{piece.key}: {match[0]}")


def _is_fixed_class(app: App, utility: str) -> bool:
    if _PALETTE.fullmatch(utility):
        return not any(name in app.theme for name in theme_names(utility))
    match = _ARBITRARY.fullmatch(utility)
    if not match or (match[3] or "").startswith("--"):
        return False
    value = match[2] or match[4]
    sizes = () if "var(" in value else _SIZE.findall(value)
    return bool(_COLOUR.search(value)) or any(size not in _HAIRLINES for size in sizes)


def _is_colour(piece: Piece, hex: re.Match[str]) -> bool:
    """`#add` may be an anchor, and `#1234` an issue."""
    declared = re.search(r"([\w-]+)\s*:[^;:]*$", piece.text[: hex.start()])
    if piece.kind == "style" or _PAINTS.search(declared[1] if declared else piece.key):
        return not (declared and declared[1].startswith("--"))
    is_alone = hex[0] == piece.text and len(hex[0]) >= len("#rrggbb")
    return is_alone and not hex[0][1:].isdigit() and not _POINTS.search(piece.key)


def _problem(app: App, spot: Spot) -> Problem:
    as_class = _PALETTE.fullmatch(spot.text) or _ARBITRARY.fullmatch(spot.text)
    use, value = spot.text.rpartition(": ")[::2]
    if as_class:
        use, value = (group for group in as_class.groups() if group)
    is_colour = bool(_PALETTE.fullmatch(spot.text) or _COLOUR.search(value))
    token = _equal_token(app, measure(value.replace("_", " ")), use)
    fix = "Use a colour token, or add one in the stylesheet." if is_colour else _SCALE
    if token:
        name = colour_class(app.theme, token.name) if as_class and use in COLOURED else None
        instead = f"{use}-{name}" if name else f"var({token.name})"
        if not name and is_colour and token.value[:1].isdigit():
            instead = f"{'hsl' if '%' in token.value else 'rgb'}({instead})"
        in_theme = " in the light theme" if token.dark not in (None, token.value) else ""
        fix = f"Use {quoted(instead)}, which has the same value{in_theme}."
    message = f"{quoted(spot.text)} is a hardcoded {'colour' if is_colour else 'size'}."
    return Problem(spot.file, spot.line, message, fix)


def _equal_token(app: App, wanted: tuple[float, ...] | None, use: str) -> Token | None:
    equal = [token for token in app.tokens if wanted and measure(token.value) == wanted]
    if wanted and len(wanted) == 1:  # A radius is no answer to a width.
        is_corner = "radius" in use.lower() or use.startswith("rounded")
        equal = [token for token in equal if ("radius" in token.name) == is_corner]
    return min(equal, key=lambda t: ("foreground" in t.name) != (use == "text"), default=None)
