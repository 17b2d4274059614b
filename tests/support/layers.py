"""The table of packages in docs/architecture.md, as the `depends on:` lines of specs."""

import re
import textwrap
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
SOURCE = "src/coherence"
_BOUND = re.compile(r"^(?:\S+\.py )?depends on: (?:.*,\n)*.*\n", re.MULTILINE)


def table():
    """Each package or loose module with its job, from the top layer down."""
    text = (CHECKOUT / "docs/architecture.md").read_text()
    section = text.partition("\n## Packages\n")[2].partition("\n## ")[0]
    rows = [line.split("|")[1:3] for line in section.splitlines() if line.startswith("| `")]
    return {name: job.strip() for names, job in rows for name in re.findall(r"`([\w.]+)`", names)}


def on_disk():
    source = CHECKOUT / SOURCE
    packages = {path.parent.name for path in source.glob("*/*.py")}
    return packages | {path.name for path in source.glob("[!_]*.py")}


def specs():
    """The text that each spec must have. All but its `depends on:` lines is kept."""
    jobs = {name: job for name, job in table().items() if name in on_disk()}
    loose = "".join(f"{name} {_bound(name, [*jobs])}" for name in jobs if name.endswith(".py"))
    wanted = dict([_spec(CHECKOUT / SOURCE, "The program, and its modules of one file.", loose)])
    for name in (name for name in jobs if not name.endswith(".py")):
        intent = re.sub(r"\[(.*?)]\(.*?\)", r"\1", jobs[name]).partition(". ")[0] + "."
        wanted.update([_spec(CHECKOUT / SOURCE / name, intent, _bound(name, [*jobs]))])
    return wanted


def _bound(name, order):
    paths, place = [f"{SOURCE}/{each}" for each in order], order.index(name)
    above, below = paths[:place], paths[place + 1 :]
    if len(below) <= len(above):
        value = ", ".join(below) or "nothing"
    else:
        value = f"anything but {', '.join(above)}" if above else "anything"
    return textwrap.fill(f"depends on: {value}", 90) + "\n"


def _spec(folder, intent, bounds):
    title = folder.name.capitalize()
    file = next(folder.glob("*.spec.md"), folder / f"{title}.spec.md")
    text = file.read_text() if file.exists() else f"# {title}\n\n{textwrap.fill(intent, 100)}\n"
    head, heading, rest = _BOUND.sub("", text).partition("\n## ")
    return file, f"{head.rstrip()}\n{bounds}{heading}{rest}"


if __name__ == "__main__":
    for file, text in specs().items():
        if not file.exists() or file.read_text() != text:
            file.write_text(text)
            print(f"Wrote {file.relative_to(CHECKOUT)}")
