import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coherence.shell.script import parse


def last(line):
    return parse(line, "/p").commands[-1]


@pytest.mark.parametrize(
    "wrapper",
    [
        *("sudo -u root -E", "sudo A=1", "env -i -u B A=1", "time -p", "timeout -s KILL 5s"),
        *("nohup", "nice -n 5", "command", "exec", "flock -n /tmp/lock", "watch -n 1", "eval"),
        *("uv run --with a -q", "uv --quiet run --", "uv tool run", "uvx --from a", "poetry run"),
        *("npx -y", "npm exec --", "pnpm --filter a exec", "python3.12 -u -m", "/usr/bin/env"),
    ],
)
def test_a_wrapper_and_what_it_runs_are_both_commands(wrapper):
    outer, inner = parse(f"{wrapper} bin/tool -n x", "/p").commands

    assert outer.argv == (*wrapper.split(), "bin/tool", "-n", "x")
    assert (inner.argv, inner.program) == (("bin/tool", "-n", "x"), "tool")
    assert inner.wrappers == (outer,)


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("sudo env A=1 bash -lc 'a | b'", "sudo env bash a b"),
        ("a $(b) <(c) || d", "b c a d"),
        ("if a; then b; elif c; then d; else e; fi; until f; do g; done", "a b c d e f g"),
        ("case $x in a) b;; c) d;& *) e;; esac", "b d e"),
        ("for ((i = 0; i < 3; i++)); do a; done; for x; do b; done", "a b"),
        ("find . -exec a {} \\; -execdir sh -c 'b \"$1\"' _ {} +", "find a sh b"),
        ("trap 'a' EXIT; trap - EXIT", "trap a trap"),
        (":() { :|:& }; :", ": : :"),
        ("npx prisma@6 migrate; $VENV/bin/pytest", "npx prisma pytest"),
        ('eval "$(a)"', "a eval"),
        (
            "command -v a; uv add a; python a.py -m b; bash a.sh; bash -n -c a",
            "command uv python bash bash",
        ),
        ("echo 'a; $(b)' \"c | d\" # e", "echo"),
        ("python - <<'E'\nrm a\nE\ncat <<E\nrm b\nE", "python cat"),
        ("\ufeffa x\r\ncat <<E\r\nb\r\nE\r\nc \\\r\n d\r\n", "a cat c"),
        ("", ""),
    ],
)
def test_which_programs_run(line, programs):
    script = parse(line, "/p")

    assert [command.program for command in script.commands] == programs.split()
    assert script.complete


@pytest.mark.parametrize(
    ("line", "cwd"),
    [
        ("cd $DIR && a", None),
        ("cd $DIR; cd /q; a", "/q"),
        ("cd q || exit; a", "/p/q"),
        ("if b; then cd q; fi; a", None),
        ("if b; then cd q; else cd ./q/; fi; a", "/p/q"),
        ("cd app/[id] && a", "/p/app/[id]"),
        ("env -C q sh -c a", "/p/q"),
        ("uv run --directory q a", "/p/q"),
        ("popd; a", None),
        ("ssh host 'a'", None),
    ],
)
def test_the_folder_is_known_or_none(line, cwd):
    assert last(line).cwd == cwd


@pytest.mark.parametrize(
    ("line", "text", "quoted", "pattern", "unknown", "if_empty"),
    [
        ("a b", "b", False, None, False, None),
        ("a '*'", "*", True, None, False, None),
        ("a '[id]'/*.ts", "[id]/*.ts", True, "[[]id]/*.ts", False, None),
        ('for f in *.py; do a "$f"; done', "*.py", True, "*.py", False, None),
        ('a "${D}/usr"', "${D}/usr", True, None, True, "/usr"),
        ("a ${D:?}/usr", "${D:?}/usr", False, None, True, None),
        ("a ${D:-out}/x", "${D:-out}/x", False, None, True, "out/x"),
        ("D=1; sh -c 'a $D/'", "$D/", False, None, True, "/"),
        ("D=1; b || D=2; a $D", "$D", False, None, True, ""),
        ("D=1; read D; a $D", "$D", False, None, True, ""),
        ("D=abc; a ${D/b/x}", "${D/b/x}", False, None, True, None),
        ("b | xargs a", "{}", False, None, True, None),
    ],
)
def test_a_word_says_what_is_known_of_it(line, text, quoted, pattern, unknown, if_empty):
    word = last(line).words[-1]

    assert (word.text, word.quoted, word.pattern) == (text, quoted, pattern)
    assert (word.unknown, word.if_empty) == (unknown, if_empty)


def test_input_is_traced_to_its_source():
    download, sudo, shell = parse("curl x | sudo sh", "/p").commands

    assert shell.piped_from == sudo.piped_from == (download,)
    assert [c.program for c in last('t=$(mktemp -d); rm -r "$t"').words[-1].origins] == ["mktemp"]
    assert last("psql <<E\nDROP $T;\nE").stdin == "DROP $T;\n"
    assert last("echo 'DROP t' | psql").stdin == last("psql <<< 'DROP t'").stdin == "DROP t\n"
    assert last("A=1 env B=2 make").assignments.keys() == {"A", "B"}
    assert last("docker compose exec -T db psql").remote


def test_redirects_reach_the_commands_of_a_group():
    redirects = last("{ cd q; a 2>&1; } >> log").redirects

    assert [(r.descriptor, r.operator, r.target.text, r.cwd) for r in redirects] == [
        (1, ">>", "log", "/p"),
        (2, ">&", "1", "/p/q"),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "rm a; echo 'b",
        "if b; then rm a",
        "fi ) rm a",
        "rm a &&",
        "rm a; do > b () { c; }",
        "( " * 5000 + "rm a" + " )" * 5000,
        "rm a; " + '"$(' * 5000 + "b" + ')"' * 5000,
        "rm a; " + "${a:-" * 5000,
        "rm a; " + "eval " * 5000,
        "rm a; a=b; " + "a=$a$a; " * 100,
        "rm a; " + "for a in {1..99}; do " * 9 + "b; " + "done; " * 9,
    ],
    ids=lambda line: line[:24],
)
def test_a_broken_or_endless_line_gives_what_it_can_and_says_so(line):
    script = parse(line, "/p")

    assert ("rm", "a") in [command.argv for command in script.commands]
    assert not script.complete


@pytest.mark.parametrize(
    ("before", "unit", "after"),
    [
        ("cat > b <<E\n", "some $text here\n", "E\n"),
        ("echo '", "a;b\n", "';"),
        ("echo ", "word ", ";"),
        ("", "git commit -m 'Keep the sessions in one table for the check'\n", ""),
    ],
)
def test_a_megabyte_is_read_to_its_end(before, unit, after):
    script = parse(before + unit * (1_000_000 // len(unit)) + after + "rm a", "/p")

    assert script.commands[-1].argv == ("rm", "a")
    assert script.complete


FRAGMENTS = [
    *" \n;&|(){}<>'\"`\\$#*[]=~,/\0\ud800²",
    *("$(", "${", "((", "<<", "<<E\n", "\nE\n", ";;", "[[ ", "a", "A=", "f()", "$'\\", "..", "1"),
    *(f"{word} " for word in ("if", "then", "fi", "for", "in", "do", "done", "case", "esac", "cd")),
    *(f"{word} " for word in ("sh -c", "eval", "xargs", "find", "-exec", "cp", "git", "export")),
]


@settings(deadline=None, database=None, max_examples=500)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=16).map("".join))
def test_no_text_raises_or_hides_an_earlier_line(text):
    script = parse("rm a\n" + text, "/p")

    assert script.deletes[0].path == "/p/a"
    assert script.names("/p/a")
