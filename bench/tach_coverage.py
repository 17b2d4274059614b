"""Declares Django to tach, imports that into specs, and compares the lines that each refuses."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench import fetch
from bench.corpora import CORPORA
from bench.sandbox import COHERENCE, Sandbox, sandbox
from coherence.code.python.statements import statements

Place = tuple[str, int]
_LAYERS = {
    "contrib": "apps",
    **dict.fromkeys(["views", "middleware", "templatetags", "forms", "test"], "web"),
    **dict.fromkeys(["db", "template", "http", "urls"], "services"),
    **dict.fromkeys(["core", "conf", "apps", "dispatch", "utils"], "base"),
}
_EXPOSED = {
    "db": ["models", r"models\.[A-Z]\w*", "connections?", "router", "transaction", "[A-Z].*"],
    "http": ["Http.*", "Http404", "QueryDict"],
    "template": ["loader.*", "Library", "Context", "Engine"],
    "urls": ["path", "re_path", "reverse", "reverse_lazy", "include"],
    "contrib.auth": ["models.*", "get_user_model"],
}


def settings(root: Path) -> Iterator[tuple[str, str]]:
    """Model-written, and stricter than Django is, so that there is something to find."""
    markers = [*root.glob("django/*/__init__.py"), *root.glob("django/contrib/*/__init__.py")]
    names = sorted(".".join(path.parent.relative_to(root).parts) for path in markers)
    faces = "".join(
        f"[[interfaces]]\nfrom = ['django.{name}']\nexpose = {json.dumps(patterns)}\n"
        for name, patterns in _EXPOSED.items()
    )

    def modules(option: str) -> str:
        return "".join(
            f"[[modules]]\npath = '{name}'\n"
            + option.format(layer=_LAYERS.get(name.split(".")[1], "services"))
            for name in names
        )

    loose = "[[modules]]\npath = 'django'\ndepends_on = []\n"
    yield "No module may import another", modules("depends_on = []\n") + loose
    order = "layers = ['apps', 'web', 'services', 'base']\n"
    yield "Four layers", order + modules("layer = '{layer}'\n")
    yield "Interfaces on five modules", modules("") + faces


def refused_by_tach(box: Sandbox) -> set[Place]:
    done = box.run(fetch.python_peer("tach"), "check", "--output", "json")
    located = (each["Located"] for each in json.loads(done.out) if "Located" in each)
    return {(e["file_path"], e["line_number"]) for e in located if e["severity"] == "Error"}


def compare(box: Sandbox, text: str) -> tuple[Counter[str], list[Place]]:
    """A statement of several lines counts once, since the two point at different lines of it."""
    box.set_up("git", "clean", "-fdq")
    for spec in box.root.rglob("*.spec.md"):
        spec.unlink()
    (box.root / "tach.toml").write_text(text)
    box.set_up(COHERENCE, "scaffold", "import", "tach", "--all", "--write")
    sites = [site for entry in box.entries() for site in entry["bypasses"]]
    ours = {_statement(box, (site["file"], site["line"])) for site in sites}
    theirs = {_statement(box, place) for place in refused_by_tach(box)}
    counts = Counter({"tach": len(theirs), "both": len(theirs & ours), "ours": len(ours - theirs)})
    if "--show" in sys.argv:
        for file, line in sorted(ours - theirs):
            fetch.say(f"{file}:{line}: {(box.root / file).read_text().splitlines()[line - 1]}")
    return counts, sorted(theirs - ours)


def _statement(box: Sandbox, place: Place) -> Place:
    file, line = place
    written = statements((box.root / file).read_bytes())
    return file, next((each.line for each in written if each.name_line == line), line)


def main() -> None:
    print("| `tach.toml` | tach refuses | Coherence confirms | Missed | Coherence only |")
    print("| --- | --: | --: | --: | --: |")
    missed: list[Place] = []
    with sandbox(CORPORA["django"]) as box:
        for title, text in settings(box.root):
            n, lost = compare(box, text)
            missed += lost
            print(f"| {title} | {n['tach']:,} | {n['both']:,} | {len(lost)} | {n['ours']:,} |")
    sys.exit("\n".join(f"Missed {file}:{line}" for file, line in missed) or 0)


if __name__ == "__main__":
    main()
