"""Seeded properties of the readers. `make fuzz` puts the first of them to far more input."""

import shlex
from difflib import unified_diff

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st
from support import readers

from coherence.edits.app.css import read_stylesheet
from coherence.hosts.patch import read_patch
from coherence.shell.script import parse

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate, Phase.shrink],
)
COMMON = ["\n", "\r\n", "  ", "\t", "a", "é", "\x1b", "\u202e", "\0", ",", "`", "*", "/", "..", ":"]
BULLETS = ["\n- a: b", "\n- ", "\n* a", "\n```", "\n#", "<x>", " | ", " -> ", " (2024-01-02)"]
SPEC_KEYS = "protects chokepoint from via over crossing entrances refuted kinds checklist handler"
PIECES = {
    "spec": [
        *("# A\n", "\n## invariants", "\n## entrances", "\n## trust levels", "\ndepends on: "),
        *(f"\n  {key}: " for key in SPEC_KEYS.split()),
        *("rows in app/store.py", "none", "\nexposes: ", *BULLETS),
    ],
    "practice": [
        *(f"\n  {key}: " for key in ("when", "step", "leaves", "pitfall", "hold", "invariants")),
        *("edit ", "command ", " adding ", "{a,b}", "[", "'", *BULLETS),
    ],
    "shell": ["cd ", "rm ", " > ", "$(", ")", "'", '"', "<<E\n", "E\n", "$'\\0'", "{a,b}", ";"],
    "patch": [
        *(f"\n*** {word}: " for word in ("Add File", "Update File", "Delete File", "Move to")),
        *("\n@@", "\n+", "\n-", "\n ", "\n====\n", "\n*** End of File"),
    ],
    "css": [":root", "{", "}", ";", "--a:", "/*", "*/", "//", '"', "url(", ")", "\\", "#{"],
}
WORDS = st.sampled_from(["rows", "Café", "a-b", "it's", "50%", "(x)", "日本", "a.b", "#1"])
SENTENCES = st.lists(WORDS, min_size=1, max_size=4).map(lambda words: " ".join(["so", *words]))
NAMES = st.lists(SENTENCES, min_size=1, max_size=3, unique=True)
# One text, as editors and people save it.
SAVED = st.tuples(
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["\n", "\r\n", "\r", "  \n", "\t\r\n"]),
    st.sampled_from(["  ", "\t", "    "]),
    st.sampled_from([str, str.upper, str.title, "**{}**".format]),
)


def written(bullets, saved, above=()):
    mark, end, indent, spell = saved
    lines = list(above)
    for name, keys in bullets:
        lines += [f"- {name}: {name}", *(f"{indent}{spell(key)}: {text}" for key, text in keys)]
    return (mark + end.join(lines)).encode()


@pytest.mark.parametrize("reader", PIECES)
def test_no_text_raises_or_gives_a_problem_without_its_line(reader, tmp_path):
    @seeded
    @given(st.lists(st.sampled_from(COMMON + PIECES[reader] * 2), min_size=8, max_size=40))
    @example(["*** Delete File: d\0"])  # Found by `make fuzz`.
    def holds(pieces):
        getattr(readers, f"check_{reader}")("".join(pieces).encode(), tmp_path)

    holds()


@seeded
@given(NAMES, SENTENCES, SAVED)
def test_a_spec_reads_back_however_it_was_saved(tmp_path, names, reason, saved):
    keys = [("protects", "rows in app/store.py"), ("chokepoint", "door"), ("because", reason)]
    above = ["# App", "", "Sells.", "", "## invariants"]

    specs = readers.specs_of(written([(name, keys) for name in names], saved, above), tmp_path)

    assert specs.problems == ()
    assert [(i.name, i.line, i.because, i.chokepoint.protects.path) for i in specs.invariants] == [
        (name, 6 + 4 * place, reason, "app/store.py") for place, name in enumerate(names)
    ]


@seeded
@given(NAMES, NAMES, SAVED)
def test_a_practice_reads_back_with_one_version_however_it_was_saved(tmp_path, names, steps, saved):
    keys = [("when", "edit app/*.py"), *(("step", step) for step in steps), ("because", "so")]
    bullets = [(name, keys) for name in names]

    found = readers.practices_of(written(bullets, saved), tmp_path)

    assert found == readers.practices_of(written(bullets, ("", "\n", "  ", str)), tmp_path)
    assert [(p.name, [s.text for s in p.steps]) for p in found.own] == [(n, steps) for n in names]


QUOTINGS = [
    shlex.quote,
    lambda word: '"' + "".join("\\" * (c in '$`"\\') + c for c in word) + '"',
    lambda word: "$'" + "".join(f"\\u{ord(c):04x}" for c in word) + "'",
]
WRAPPINGS = [str, "( {} )".format, "x=$( {})".format, lambda line: f"sh -c {shlex.quote(line)}"]


@seeded
@given(
    st.lists(st.text("aé \t\n'\"\\$`*?[]{},;&|<>()#~!=-"), min_size=1, max_size=4),
    st.sampled_from(QUOTINGS),
    st.lists(st.sampled_from(WRAPPINGS), max_size=3),
)
def test_a_command_keeps_its_words_however_it_is_quoted_and_wrapped(words, quote, wrappings):
    line = " ".join(["tool", *map(quote, words)])
    for wrap in wrappings:
        line = wrap(line)

    script = parse(line, "/p")

    assert script.complete
    assert [c.argv for c in script.commands if c.program == "tool"] == [("tool", *words)]


LINES = st.lists(st.sampled_from(["a", "b", " a", "@@", "+c", "-", "*** Add File: x"]), max_size=9)


@seeded
@given(LINES.filter(bool), LINES, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["\n", "\r\n"]))
def test_a_patch_of_two_texts_turns_one_into_the_other(old, new, file_end, patch_end):
    hunk = list(unified_diff(old, [*new, "end"], n=20, lineterm=""))[3:]
    patch = ["*** Begin Patch", "*** Update File: a", "*** Move to: b", "@@", *hunk]

    gone, moved = read_patch(patch_end.join([*patch, "*** End Patch"]), "/p")

    present = file_end.join([*old, ""])
    assert (gone.path, gone.propose(present)) == ("/p/a", None)
    assert (moved.path, moved.propose(present)) == ("/p/b", file_end.join([*new, "end", ""]))


@seeded
@given(
    st.lists(st.sampled_from(["1px", '"a;}"', "url(//a/b;c)", "var(--a, red)"]), min_size=1),
    st.sampled_from(["", " ", "\r\n\t", " /* --no: {; */ ", " // it's\n"]),
)
def test_a_stylesheet_gives_its_properties_however_it_is_laid_out(values, gap):
    body = f";{gap}".join(f"--t{place}:{gap}{value}" for place, value in enumerate(values))

    found = read_stylesheet(f"@layer base {{{gap}:root{gap}{{{gap}{body}{gap}}}}}").properties

    assert [(each.name, each.value) for each in found] == [
        (f"--t{place}", value) for place, value in enumerate(values)
    ]


# Each of these once took time by the square of its length, which here would be minutes.
@pytest.mark.parametrize(
    ("reader", "start", "repeated"),
    [
        ("spec", "# A\n\nB.\n", "*"),
        ("spec", "# A\n\nB.\ndepends on: app,\n", "app,\n"),
        *(("css", "", repeated) for repeated in ("/* ", "url(", '"\\', "<img ")),
    ],
)
def test_a_long_run_of_one_mark_is_read(reader, start, repeated, tmp_path):
    text = start + repeated * (200_000 // len(repeated))

    getattr(readers, f"check_{reader}")(text.encode(), tmp_path)


def test_a_patch_may_update_one_file_any_number_of_times():
    patch = "*** Begin Patch\n" + "*** Update File: a\n@@\n+b\n" * 1200 + "*** End Patch"

    assert read_patch(patch, "/p")[0].propose("a\n") == "a\n" + "b\n" * 1200
