"""Says in shell what an interpreter's inline script would do, so that the same rules judge it."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.languages import language_of
from coherence.guard.statements import harmful_statement
from coherence.shell.model import Command
from coherence.shell.options import read_options
from coherence.shell.wrappers import PYTHON

# By the last name of what is called. Ruby and Perl spell their calls enough like Python's.
_AS_COMMAND = {
    **dict.fromkeys(("rmtree", "remove_tree", "rm_rf", "rm_r", "remove_dir", "rimraf"), "rm -r"),
    **dict.fromkeys(
        ("rmSync", "rm", "rmdirSync", "removeSync", "rimrafSync", "emptyDirSync"), "rm -r"
    ),
    **dict.fromkeys(("unlink", "unlinkSync", "os.remove", "File.delete"), "rm"),
    **dict.fromkeys(("truncate", "truncateSync"), "truncate -s0"),
}
_RUNNERS = frozenset(
    """system popen run call check_call check_output Popen getoutput exec execSync execFile
    execFileSync spawn spawnSync""".split()  # noqa: SIM905
)
_WRITERS = frozenset({"writeFileSync", "writeFile", "write_text"})
_QUERIES = frozenset(
    {"execute", "executescript", "exec", "query", "run", "raw", "text", "exec_driver_sql"}
)
_SWEEPS = re.compile(
    r"\.(?:objects\.all\(\)\.delete|drop_all|drop_database|dropDatabase|flushall|flushdb)\(\S{0,40}\)\Z"
    r"|\.(?:deleteMany|delete_many)\((?:\{\})?\)\Z|\.(?:delete_all|destroy_all)\Z"
)
_HINT = re.compile(
    "|".join(name.rpartition(".")[2] for name in (*_AS_COMMAND, *_RUNNERS, *_WRITERS, *_QUERIES))
    + "|drop|flush|destroy|open"
)
_HOME = re.compile(r"(?:[\w.]*Path\.home|.*\bhomedir)\(\)|.*env(?:iron)?\W+HOME\W*|Dir\.home")
_SAME_PATH = frozenset({"Path", "expanduser", "resolve", "abspath", "realpath", "str", "join"})
_BARE_CALL = re.compile(r"""\b(unlink|system|rmtree|rm_rf|rm_r|remove_tree)\s+(["'][^"'\n]*["'])""")
_LONGEST = 200_000


class Deed(NamedTuple):
    line: str = ""  # A shell line that does the same.
    statement: str = ""  # Or what it does to a database.


def deeds(command: Command) -> Iterator[Deed]:
    suffix, script = _script(command)
    if not _HINT.search(script) or len(script) > _LONGEST:
        return
    language = language_of(path := f"inline{suffix}")
    assert language
    if command.program in ("ruby", "perl"):
        script = _BARE_CALL.sub(r"\1(\2)", script).replace("::", ".")
    document = language.parse(path, script.encode(errors="replace"))
    values: dict[str, str | None] = {}
    waiting = [document.root]
    while waiting:
        waiting += reversed((node := waiting.pop()).named_children)
        if node.type in ("assignment", "variable_declarator") and len(sides := parts(node)) > 1:
            values[document.source(sides[0])] = _value(document, sides[-1], values)
        elif node.type in ("call", "call_expression"):
            yield from _of_call(document, node, values)


def _script(command: Command) -> tuple[str, str]:
    program = command.program
    is_django = "shell" in command.argv[1:3] and "manage.py" in " ".join(command.argv[:2])
    if PYTHON.fullmatch(program) or is_django:
        suffix, options = ".py", "-c --command"
    elif program in ("node", "bun", "tsx", "ts-node", "ruby", "perl"):
        is_script = program not in ("ruby", "perl")
        suffix, options = (".js", "-e -p --eval --print") if is_script else (".py", "-e -E")
    else:
        return "", ""
    given = read_options(command.words[1:], f"{options} -r -I")
    reads_stdin = is_django or [word.text for word in given.operands[:1]] in ([], ["-"])
    inline = "\n".join(word.text for word in given.values(options))
    return suffix, inline or (command.stdin if reads_stdin else "") or ""


def _of_call(document: Document, call: Node, values: dict[str, str | None]) -> Iterator[Deed]:
    callee = call.named_children[0]
    spelled = document.source(callee)[-200:]
    name, arguments = spelled.rpartition(".")[2], parts(call.child_by_field_name("arguments"))
    qualified = ".".join(spelled.split(".")[-2:])
    given = [_value(document, each, values) for each in arguments[:2]]
    # `Path("a").unlink()` takes its path from what it is called on.
    owner = _value(document, callee.named_children[0], values) if callee.named_children else None
    path = owner or next(iter(given), None)
    if found := _SWEEPS.search(document.source(call)[-200:]):
        yield Deed(statement=found[0])
    elif name in _QUERIES and given and (statement := harmful_statement(given[0] or "")):
        yield Deed(statement=statement)
    elif name in _RUNNERS and given and given[0]:
        has_list = len(arguments) > 1 and arguments[1].type == "array"
        yield Deed(f"{given[0]} {given[1] or ''}" if has_list else given[0])
    elif path and (verb := _AS_COMMAND.get(name) or _AS_COMMAND.get(qualified)):
        yield Deed(f"{verb} {_word(path)}")
    elif (path and name in _WRITERS and given[-1:] == [""]) or (
        path and name == "open" and given[1:] == ["w"] and _is_left_empty(document, call)
    ):
        yield Deed(f": > {_word(path)}")


def _is_left_empty(document: Document, call: Node) -> bool:
    user = call.parent
    rest = document.text[call.end_byte : call.end_byte + 12]
    return bool(user and user.type == "expression_statement") or rest.startswith(
        (b".close()", b".truncate(", b".write('')", b'.write("")')
    )


def _value(document: Document, node: Node, values: dict[str, str | None]) -> str | None:
    """A path or a command line, if the script spells it out."""
    text, inner = document.source(node), parts(node)
    if _HOME.fullmatch(text[:200]):
        return "~"
    if node.type in ("string", "template_string"):
        is_fixed = not any(
            each.type in ("interpolation", "template_substitution") for each in inner
        )
        return text.lstrip("rbfu").strip("'\"`") if is_fixed else None
    if node.type == "identifier":
        return values.get(text)
    if node.type in ("list", "array"):
        words = [_value(document, each, values) for each in inner]
        return " ".join('"$unknown"' if word is None else _word(word) for word in words)
    if node.type in ("call", "call_expression"):
        name = document.source(inner[0]).rpartition(".")[2]
        if name not in _SAME_PATH:
            return "." if name in ("getcwd", "cwd") else None
        inner, joint = parts(node.child_by_field_name("arguments")) or parts(inner[0])[:1], "/"
    elif node.type in ("binary_operator", "binary_expression"):
        joint = "/" if document.source(node.child_by_field_name("operator")) == "/" else ""
    else:
        return None
    pieces = [_value(document, each, values) for each in inner]
    return None if None in pieces or not pieces else joint.join(filter(None, pieces))


def _word(path: str) -> str:
    is_home = path == "~" or path.startswith("~/")
    return f"~/{shlex.quote(path[2:])}" if is_home else shlex.quote(path)
