"""The command line for a batch of titles. A title is always an argument, never shell text."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from coherence.code.python.environment import program_folders
from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted
from coherence.oracles.setups import PYTHON_RUNNERS, Setup
from coherence.oracles.titles import function_of
from coherence.workspace.registry import top_of
from coherence.workspace.root import ancestors

_SPECIAL = re.compile(r"[\\^$.*+?()\[\]{}|]")
_SHELL_PIECE = re.compile(r"""\{filter\}|\{out\}|\\.|["']""")
_REPORTER = Path(__file__).with_name("node_reporter.mjs")
_DJANGO_REPORTER = Path(__file__).with_name("django_reporter.py")


def configured_command(
    setup: Setup, titles: Sequence[str], out: Path, reports: bool, exact: bool = False
) -> list[str]:
    template = (setup.keys.test_json if reports else setup.keys.test) or ()
    if not titles:
        selection = ""
    elif setup.keys.test_filter_form == "regex":
        selection = f"^{_any_of(titles)}$" if exact else "|".join(map(_escaped, titles))
    else:
        selection = _keywords(titles) if reports else re.sub("^-", " -", titles[0])
    if isinstance(template, str):
        script = template if "{filter}" in template else f"{template.rstrip()} {{filter}}"
        return ["/bin/sh", "-c", _with_parameters(script), "sh", selection, str(out)]
    words = template if any("{filter}" in word for word in template) else (*template, "{filter}")
    return [word.replace("{out}", str(out)).replace("{filter}", selection) for word in words]


def detected_command(
    setup: Setup, program: str, titles: Sequence[str], files: Sequence[str], out: Path, exact: bool
) -> list[str]:
    """Unless `exact`, it may select more than the titles. Without files, it takes all it finds."""
    before, after = ("^", "$") if exact else ("(?:^| )", r"(?:$| |\[)")
    pattern = before + _any_of(titles) + after if titles else ""
    if setup.runner == "pytest":
        options = ["--continue-on-collection-errors", "--maxfail=0"]
        options += ["-k", _keywords(titles)] if titles else []
        options += [f"--junitxml={out}", "-ojunit_family=xunit1", f"-ocache_dir={out.parent}"]
        return [program, "-m", "pytest", *options, *files]
    if setup.runner == "manage.py":
        options = [f"-k={word}" for word in _keywords(titles).split(" or ")] if titles else []
        return [
            program,
            str(_DJANGO_REPORTER),
            str(out),
            "manage.py",
            "test",
            "--noinput",
            *options,
        ]
    if setup.runner == "node:test":
        options = [f"--test-reporter={_REPORTER.as_uri()}", f"--test-reporter-destination={out}"]
        options += [f"--test-name-pattern={pattern}"] if pattern else []
        return [program, "--test", *options, *files]
    options = [f"--outputFile={out}", "--bail=0"]
    options += [f"--testNamePattern={pattern}"] if pattern else []  # vitest refuses an empty one.
    if setup.runner == "vitest":
        return [program, "run", "--reporter=json", "--coverage.enabled=false", *options, *files]
    options += ["--runTestsByPath"] if files else []
    return [program, "--json", "--ci", "--coverage=false", "--passWithNoTests", *options, *files]


def find_program(setup: Setup, homes: Sequence[Path], environment: str | None) -> str:
    """The project's own, from the setup's folder upward in each home. Nothing is downloaded."""
    folders = [Path(folder) for home in homes for folder in ancestors(str(home / setup.cwd))]
    if setup.runner == "node:test":
        return "node"
    if setup.runner not in PYTHON_RUNNERS:
        places = [folder / "node_modules/.bin" / setup.runner for folder in folders]
    else:
        # A registry's `pythonEnvironment` starts at the top of the repository.
        within = [*homes, *map(top_of, homes)] if environment else folders
        places = [folder / "python" for folder in program_folders(within, environment)]
        on_path = () if environment else map(shutil.which, ("python", "python3"))
        places += map(Path, filter(None, on_path))
    if found := next((place for place in places if place.exists()), None):
        return str(found)
    raise UnavailableError(
        f"{setup.runner} is not installed for {quoted(setup.cwd or '.')}. "
        "Install the project's dependencies, or set `testJson` in the config."
    )


def _any_of(titles: Sequence[str]) -> str:
    # A runner joins nested titles with a space or with " > ".
    spaced = (re.sub(" (?:> )?", " (?:> )?", _escaped(title)) for title in titles)
    return f"(?:{'|'.join(spaced)})"


def _escaped(title: str) -> str:
    return re.sub("^-", "[-]", _SPECIAL.sub(r"\\\g<0>", title))  # A leading "-" is an option.


def _keywords(titles: Sequence[str]) -> str:
    """pytest's `-k` cannot quote, so each title gives only its function's name."""
    words = (re.findall(r"\w+", function_of(title))[-1:] for title in titles)
    usable = [word for found in words for word in found if word not in ("and", "or", "not")]
    return " or ".join(dict.fromkeys(usable)) or "no_such_test"


def _with_parameters(script: str) -> str:
    """Each placeholder becomes a positional parameter, quoted as its place in the script needs."""
    quote = ""

    def replaced(piece: re.Match[str]) -> str:
        nonlocal quote
        text = piece[0]
        if text in ("{filter}", "{out}"):
            parameter = "${1}" if text == "{filter}" else "${2}"
            return parameter if quote == '"' else f'{quote}"{parameter}"{quote}'
        mark = text[-1] if quote == "'" else text  # A backslash escapes nothing in single quotes.
        if mark in ("'", '"') and quote in ("", mark):
            quote = "" if quote else mark
        return text

    return _SHELL_PIECE.sub(replaced, script)
