"""Fuzzes the readers with atheris: `make fuzz ARGS='shell --seconds 600'`.

What must hold is in `tests/support/readers.py`. An input that breaks it, or that takes over
five seconds, is saved in `.bench/fuzz/<reader>/`. Add it to `tests/readers/test_properties.py`.
"""

import argparse
import subprocess
import sys
from pathlib import Path

TOP = Path(__file__).parent.parent
SEEDS = {
    "spec": [path.read_text() for path in TOP.glob("examples/shop/**/*.spec.md")]
    + ["# A\n\nB.\n\nowners: a\ndepends on: app/**, b\nexposes: x\n\n## mirrors\n- a: b\n"],
    "practice": [path.read_text() for path in TOP.glob("examples/shop/**/*.practice.md")]
    + ["- a: b\n  when: command git push | edit *.py adding x\n  hold: yes\n  step: c\n"],
    "shell": [
        'cd a && for f in {b,c}*.py; do sudo rm -rf "${f%.py}" 2>&1 | tee -a $HOME/x; done',
        "cat > a <<'E'\n$(b)\nE\nsed -i s/a/b/ c; find . -name x -exec sh -c 'mv $0 d' {} \\;",
        "f() { case $1 in a) echo $'\\x41' | xargs -I{} cp {} ~/b;; esac; }; f a; git -C b mv c d",
    ],
    "patch": [
        "a\nb\nc\n\n====\n*** Update File: a\n*** Move to: b\n@@ a\n b\n-c\n+d\n*** End of File",
        "*** Add File: a\n+b\n*** Update File: a\n@@\n-b\n+c\n*** Delete File: d",
    ],
    "css": [
        '@import "a";\n@layer b { :root, .dark { --a: url(b); /* c */ --d: "e;" } }\n// f\n',
        '@theme { --color-a: #{$b} }\n<script src="a"></script><img src=\'b\'> import("c")',
    ],
}


def fuzz(reader: str, seconds: int) -> None:
    """libFuzzer ends the process."""
    import atheris

    with atheris.instrument_imports(include=["coherence"]):
        from support import readers

    kept = TOP / ".bench/fuzz" / reader
    (kept / "corpus").mkdir(parents=True, exist_ok=True)
    (kept / "project").mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[reader]):
        (kept / f"corpus/seed-{number}").write_text(seed)
    check = getattr(readers, f"check_{reader}")
    options = [f"-max_total_time={seconds}", "-timeout=5", "-print_final_stats=1", "-verbosity=0"]
    arguments = [reader, f"{kept}/corpus", f"-artifact_prefix={kept}/", *options]
    atheris.Setup(arguments, lambda content: check(content, kept / "project"))
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", nargs="?", choices=SEEDS)
    parser.add_argument("--seconds", type=int, default=60, help="for each reader")
    given = parser.parse_args()
    if given.reader:
        return fuzz(given.reader, given.seconds)
    command = [sys.executable, "-m", "bench.fuzz", f"--seconds={given.seconds}"]
    failed = [reader for reader in SEEDS if subprocess.run([*command, reader]).returncode]
    sys.exit(f"Found a fault in: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
