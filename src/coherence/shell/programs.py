"""What programs do to the paths that they are given. To add one, add a row."""

from enum import Enum, auto

from msgspec import Struct


class Effect(Enum):
    SHOWS = auto()  # Prints all of each operand.
    READS = auto()
    REPLACES = auto()
    CHANGES = auto()  # Writes, and keeps some of what was there.
    DELETES = auto()
    COPIES = auto()  # The last operand is the target, or the folder for the others.
    MOVES = auto()
    LINKS = auto()
    PATCHES = auto()  # Changes the files that its input names.
    NOTHING = auto()


class Program(Struct, frozen=True):
    """Options are listed with spaces between them."""

    effect: Effect
    valued: str = ""
    attached: str = ""  # Options whose value, if any, is in the same word.
    script: str = ""  # Without one of these options, its first operand is a script or pattern.
    instead: tuple[tuple[str, Effect], ...] = ()  # Options that give it another effect.
    recursive: str = ""  # Options that take it into folders; `*` if it needs none.
    inputs: str = ""  # Options that name a file to read,
    outputs: str = ""  # or to replace.


def _each(names: str, program: Program) -> dict[str, Program]:
    return dict.fromkeys(names.split(), program)


_DRY = (("-n --dry-run", Effect.NOTHING),)
_TARGET = "-t -S --target-directory --suffix"
_SEARCH = "-e -f -m -A -B -C --regexp --file --max-count --context --after-context --before-context"
_PATTERN = "-e -f --regexp --file"

PROGRAMS = {
    **_each("cat tac", Program(Effect.SHOWS)),
    "nl": Program(Effect.SHOWS, "-b -s -w -v -n -i"),
    **_each("less more", Program(Effect.SHOWS, "-p -x -n")),
    **_each(
        "bat batcat",
        Program(
            Effect.SHOWS,
            "-l -r --language --line-range --style --paging",
            instead=(("-r --line-range", Effect.READS),),
        ),
    ),
    **_each("head tail", Program(Effect.READS, "-n -c --lines --bytes")),
    **_each("wc cmp comm paste strings od xxd base64 md5sum sha256sum", Program(Effect.READS)),
    **_each("source . uniq rev column", Program(Effect.READS)),
    "cut": Program(Effect.READS, "-b -c -d -f"),
    "diff": Program(Effect.READS, "-U -C -x -I", recursive="-r --recursive"),
    "sort": Program(Effect.READS, "-k -t -o -S -T --output", outputs="-o --output"),
    **_each(
        "grep egrep fgrep",
        Program(
            Effect.READS,
            f"{_SEARCH} -d --include --exclude --exclude-dir",
            script=_PATTERN,
            recursive="-r -R --recursive",
            inputs="-f --file",
        ),
    ),
    "rg": Program(
        Effect.READS,
        f"{_SEARCH} -g -t -T -r -j -M --glob --type --type-not --replace --max-depth",
        script=_PATTERN,
        instead=(("--files", Effect.NOTHING),),
        recursive="*",
        inputs="-f --file",
    ),
    **_each("awk gawk mawk", Program(Effect.READS, "-F -v -f -i", script="-f", inputs="-f")),
    "jq": Program(Effect.READS, "-f --from-file --indent", script="-f --from-file"),
    "yq": Program(Effect.READS, script="--from-file", instead=(("-i --inplace", Effect.CHANGES),)),
    **_each(
        "sed gsed",
        Program(
            Effect.READS,
            "-e -f -l --expression --file",
            attached="-i",
            script="-e -f --expression --file",
            instead=(("-i --in-place", Effect.CHANGES),),
            inputs="-f --file",
        ),
    ),
    **_each(
        "perl ruby",
        Program(
            Effect.NOTHING,
            "-e -E -I -r",
            attached="-i -M -m -F",
            script="-e -E",
            instead=(("-i", Effect.CHANGES), ("-n -p", Effect.READS)),
        ),
    ),
    **_each("tee sponge", Program(Effect.REPLACES, instead=(("-a --append", Effect.CHANGES),))),
    "touch": Program(Effect.CHANGES, "-d -r -t --date --reference"),
    "truncate": Program(Effect.REPLACES, "-s -r --size --reference"),
    "shred": Program(Effect.REPLACES, "-n -s", instead=(("-u --remove", Effect.DELETES),)),
    "rm": Program(Effect.DELETES, recursive="-r -R --recursive"),
    **_each("unlink rmdir", Program(Effect.DELETES)),
    **_each("rimraf trash", Program(Effect.DELETES, recursive="*")),
    "cp": Program(Effect.COPIES, _TARGET, recursive="-r -R -a --recursive --archive"),
    "mv": Program(Effect.MOVES, _TARGET, recursive="*"),
    "ln": Program(Effect.LINKS, _TARGET),
    "install": Program(
        Effect.COPIES,
        f"{_TARGET} -m -o -g --mode --owner --group",
        instead=(("-d --directory", Effect.NOTHING),),
    ),
    "curl": Program(
        Effect.NOTHING, "-o -T -X -H -d -u -F --output", inputs="-T", outputs="-o --output"
    ),
    "wget": Program(Effect.NOTHING, "-O --output-document", outputs="-O --output-document"),
    "patch": Program(
        Effect.PATCHES,
        "-p -i -o -d -r -F --strip --input --output --directory",
        instead=(("--dry-run", Effect.NOTHING),),
        inputs="-i --input",
        outputs="-o --output",
    ),
    "git apply": Program(
        Effect.PATCHES,
        "-p --directory --include --exclude",
        instead=(("--check --stat --numstat --summary --cached", Effect.NOTHING),),
    ),
    "git mv": Program(Effect.MOVES, instead=_DRY, recursive="*"),
    "git rm": Program(
        Effect.DELETES, instead=(*_DRY, ("--cached", Effect.NOTHING)), recursive="-r"
    ),
}
