"""The pages of `docs/`, which the wheel carries."""

from pathlib import Path

from msgspec import Struct

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest

_PACKAGE = Path(__file__).parent.parent
_HOMES = (_PACKAGE / "manual", _PACKAGE.parent.parent / "docs")  # In a wheel, in a clone.


class Page(Struct, frozen=True):
    topic: str
    title: str
    text: str


def pages() -> list[Page]:
    home = next(filter(Path.is_dir, _HOMES))
    texts = {path.stem: path.read_text(encoding="utf-8") for path in sorted(home.glob("*.md"))}
    return [Page(name, text.partition("\n")[0].lstrip("# "), text) for name, text in texts.items()]


def page(topic: str) -> Page:
    """A link's target, such as `specs.md#states`, names its page too."""
    name = topic.strip().lower().partition("#")[0].removeprefix("docs/").removesuffix(".md")
    by_topic = {each.topic: each for each in pages()}
    if name not in by_topic:
        hint = suggest(name, by_topic, "`coherence docs` lists the topics.")
        raise InputError(f"The manual has no page {quoted(topic)}. {hint}")
    return by_topic[name]
