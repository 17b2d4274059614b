"""Writes rules, and checks them in the test's own process."""

from contextlib import closing

from coherence.enforcement.project import Project as Checker
from coherence.enforcement.report import Request


def spec(*rules):
    """Each rule is (protects, chokepoint, further lines...), named `rule 0`, `rule 1`..."""
    lines = ["# App", "", "An application.", "", "## invariants"]
    for number, (protects, door, *more) in enumerate(rules):
        keys = [f"protects: {protects}", f"chokepoint: {door}", "because: the door checks", *more]
        lines += [f"- rule {number}: One door.", *(f"  {key}" for key in keys)]
    return "\n".join([*lines, ""])


def check(project):
    with closing(Checker(project.root)) as checker:
        report = checker.run(Request())
    assert report.problems == ()
    return [result.entry for result in report.results]


def places(sites):
    return {f"{site.file}:{site.line}" for site in sites}


def marked(project, mark):
    """The lines that end in a comment holding the mark."""
    return {
        f"{path.relative_to(project.root)}:{number}"
        for path in project.root.rglob("*.*")
        if path.is_file() and not path.is_symlink() and ".git" not in path.parts
        for number, line in enumerate(path.read_bytes().splitlines(), 1)
        if line.rstrip().endswith((f"# {mark}".encode(), f"// {mark}".encode()))
    }


def assert_as_marked(project):
    """Exactly the lines marked `bypass` are confirmed, and those marked `possible` are not."""
    (entry,) = check(project)
    assert entry.verdict != "not run", entry.reason
    assert entry.refutation != "missing", entry.reason
    assert places(entry.bypasses) == marked(project, "bypass")
    assert places(entry.possible) == marked(project, "possible")
    return entry
