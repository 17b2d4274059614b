"""Real bash is the oracle. The only program on its PATH prints its folder and arguments."""

import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coherence.shell.script import parse

BASH = shutil.which("bash")
SHOW = '#!/bin/sh\nprintf "%s\\0" "$PWD" "$@" END >>"$LOG"\n'


@pytest.fixture
def check(tmp_path, home):
    root = tmp_path.resolve()
    for folder in ("bin", "work/a/b", "work/c d"):
        (root / folder).mkdir(parents=True)
    (root / "bin/show").write_text(SHOW)
    (root / "bin/show").chmod(0o755)
    for program in ("bash", "cat", "env", "xargs", "dirname", "basename"):
        (root / "bin" / program).symlink_to(shutil.which(program))

    def check(line):
        (root / "log").write_text("")
        environment = {"PATH": str(root / "bin"), "HOME": str(home), "LOG": str(root / "log")}
        subprocess.run(
            [BASH, "-c", line], cwd=root / "work", env=environment, input=b"", check=True
        )
        script = parse(line, str(root / "work"))
        shows = [command for command in script.commands if command.program == "show"]
        ours = [text for command in shows for text in (command.cwd, *command.argv[1:], "END")]
        assert ours == (root / "log").read_text().split("\0")[:-1]
        assert ours and script.complete

    return check


@pytest.mark.parametrize(
    "line",
    [
        r"""show a 'b c' "d e" f\ g '' "" a'b'"c" \  \\ "\a\"\$" $'\x41\t\'' $"x" $ a$ a#b # c""",
        "sh\\\now a\\\nb \\\n c 'd\\\ne' \"f\\\ng\"",
        "show a\n\\show b",
        "true | true | show a\nshow b\nshow c > /dev/null",
        "show a > /dev/null b 2>&1 c 0</dev/null; >/dev/null show d",
        "show = == {} {a} [ ] \\; done fi { } ! é a\u00a0b",
        "show {a,b}.{c,'d e'} x{1..3} {a,{b,c}}d '{a,b}' f{,.bak}",
        "show ~ ~/a '~' \"~\"/a a~ ~'/a' $HOME ${PWD}/x ~+",
        'A=\'x  y\' B=; show $A "$A" 1$A\'2\' $B "$B" ${B:-d e} "${B:-d e}" ${A:+z} ${B-q}',
        "A=a B=b D=d; show $A$B/c$D.x; A+=1; show $A; unset A; show x$A",
        "F=a/b.tar.gz; show ${F%.*} ${F%%.*} ${F#*.} ${F##*/} $(dirname $F) `basename $F`",
        'L=(a \'b c\'); L+=(d); show "${L[@]}" ${L[@]} "${L[*]}" $L',
        "IFS=,; A='a b,c'; show $A",
        "A=1; A=2 show $A; show $A; (A=3); A=4 | true; show $A",
        "C='show a'; $C b; eval \"$C 'c d'\"",
        "cd a; show; (cd b; show); show; cd ../'c d' && show; cd -; show; cd; show",
        "pushd a; pushd b; show; popd; show; pushd; show; cd a | true; show; { cd a; }; show",
        "cd a & wait; show; eval cd a; show; bash -c 'cd b'; show; command cd b; show",
        "for x in a 'b c'; do show $x; done; for y in 1 2\ndo\nshow $x$y\ndone",
        'f() { local v=$1; shift; show $v "$@"; }; v=0; f a "b c" d; show $v; g() { show no; }',
        "function f {\n cd a\n}\nf; show",
        'set -- a \'b c\'; show "$@" $2 "$*"; set -euo pipefail; show $1',
        "export A=1; B=2; C=3 bash -c 'show $A $C \"$1\"' zero 'one two'",
        "env A=1 bash -ec 'show $A'",
        'show "$(echo a  b)" $(echo "c  d") `echo e` `echo \\`echo f\\`` "$(pwd)"',
        "show \"$(cat <<'E'\nit's `not` $(run) )\nE\n)\"",
        "cat <<E\n  $(show b) `show c` \\$(show no)\nEx\n E\nE\nshow d",
        "cat <<'A' <<B; show a\nshow no\nA\nshow no\nB\nshow b",
        "A=1; bash <<E\nshow $A '$A'\nE\nbash <<-'E'\n\tshow '$A'\n\tE\nbash <<< 'show c'",
        "cat <<'E' | bash && show b\nshow a\nE\necho 'show c' | bash; show d",
        "printf 'show %s\\n' d e | bash",
        "set -- a b; for x do show $x; done; for ((i = 0; i < 1; i++)) do show c; done",
        "echo a b | xargs show c; printf '%s\\n' 'd e' f | xargs -I % show %.txt",
        "if show a; then show b; fi; ! false && time ( show c ); time { show d; }",
        ": $(case x in x) show a;; esac); case y in\n(x|y) show b\n;;\nesac",
        "[[ a < b && $(show a) == '' ]]; (( 1 < 2 )); : $((1 + 2$(show b))); ((show c) )",
        ': ${UNSET:-$(show a)} "$(show "b $(echo \')\')")" # $(show no)',
        "show a &&\n\n# note\nshow b",
    ],
)
def test_the_same_commands_run_in_the_same_folders(check, line):
    check(line)


PIECES = [
    *("-a", ".b", " ", " ", "'x y'", "''", '"p q"', '""', "\\ ", "\\'", "\\\\", "$A", '"$A"', "$E"),
    *(
        "${A}",
        '"${E:-u v}"',
        "$(echo m n)",
        '"$(echo m n)"',
        "`echo k`",
        "$'\\t'",
        "=",
        "\\\n",
        "/",
    ),
]
FORMS = ["{}; {}", "{}\n{}", "{} && {}", "( {} ); {}", "{{ {}; }} 2>&1; {}", "if {}; then {}; fi"]
commands = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda p: f"show x{''.join(p)} z")
lines = st.recursive(
    commands,
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=5,
)


@settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(line=lines)
def test_drawn_lines_split_as_in_bash(check, line):
    check("A=' 1  2 ' E=; " + line)
