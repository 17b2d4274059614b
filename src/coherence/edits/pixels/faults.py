"""Words a page's errors so that the same error reads the same in every build."""

import re
from typing import Literal

from coherence.edits.pixels.model import PageFault
from coherence.model.quoting import one_line

_REACT = re.compile(r"Minified React error #(\d+)(?:\S* visit \S*?args\[\]=(text|HTML))?")
_MISMATCH = "The server's HTML differs from what the browser renders"
_TEXT_MISMATCH = (
    "The server's text differs from what the browser renders, as when a date, a number or a "
    "random value is formatted while rendering"
)
_HYDRATION = {
    "418": f"{_MISMATCH}, as when tags are wrongly nested or rendering depends on `window`",
    "419": "The server could not finish a Suspense boundary, so the browser rendered it",
    "421": "A Suspense boundary was updated before it had hydrated",
    "422": "Hydrating a Suspense boundary failed, so the browser rendered it anew",
    "423": "Hydration failed, so the browser rendered the whole page anew",
    "424": "The page was updated before it had hydrated, so the browser rendered it anew",
    "425": _TEXT_MISMATCH,
}
# Development builds of React, and Vue and Svelte.
_SPELLED_OUT = re.compile(
    r"hydration (failed|completed but|(\w+ )?mismatch)|hydration_mismatch|error while hydrating"
    r"|(does|did)(n't| not) match(\. Server| (the )?server.rendered)|hydrated but some attributes",
    re.IGNORECASE,
)
_UNSTEADY = [
    (re.compile(pattern), steady)
    for pattern, steady in (
        (r"\n\s+at .*", ""),
        (r"\b(?:https?|wss?)://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?", ""),
        (r"\b(localhost|127\.0\.0\.1):\d+", r"\1"),
        (r"(\.[cm]?js|\.css)(?:\?[^\s:)'\"]*)?(?::\d+){0,2}", r"\1"),
        (r"(/_next/static/)[^\s'\"]+(\.\w+)", r"\1*\2"),
        (r"(/assets/[^\s'\"]+?)-[\w-]{8}(\.\w+)", r"\1-*\2"),
        (r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)[0-9a-f]{8,}\b", "*"),
        (r"\d{4}-\d\d-\d\dT[\d:.]+Z?", "*"),
        (r"([?&]_rsc=)[\w-]+", r"\1*"),
        # The minifier hands out short names afresh in each build.
        (r"(?<![\w$.])[\w$]{1,2}(?=(?:\.[\w$.]+)? is not (?:a |iterable|defined))", "_"),
        (r"(?<=Cannot access ')[\w$]{1,2}(?=')", "_"),
    )
]


def page_fault(kind: Literal["console", "page"], message: str) -> PageFault:
    react = _REACT.search(message)
    if react and react[1] in _HYDRATION:
        words = _TEXT_MISMATCH if react[2] == "text" else _HYDRATION[react[1]]
        return PageFault("hydration", f"{words} (React error {react[1]}).")
    if _SPELLED_OUT.search(message):
        return PageFault("hydration", f"{_MISMATCH}.")
    message = message[:10_000]
    for pattern, steady in _UNSTEADY:
        message = pattern.sub(steady, message)
    return PageFault(kind, one_line(message))
