"""Says in shell what an interpreter's inline script would do, so that the same rules judge it."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from coherence.code.document import Document, parts
from coherence.code.languages import language_of
from coherence.guard.statements import harmful_statement
from coherence.model.limits import INLINE_SCRIPT
from coherence.shell.model import Command
from coherence.shell.options import read_options
from coherence.shell.wrappers import PYTHON

# By the last name of what is called. Ruby and Perl spell their calls enough like Python's.
_AS_COMMAND = {
    **dict.fromkeys(("rmtree", "remove_tree", "rm_rf", "rm_r", "remove_dir", "rimraf"), "rm -r"),
    **dict.fromkeys(
        ("rmSync", "rm", "rmdirSync", "removeSync", "rimrafSync", "emptyDirSync"), "rm -r"
    ),
    **dict.fromkeys(("unlink", "unlinkSync", "rm_f", "os.remove", "File.delete"), "rm"),
    **dict.fromkeys(("truncate", "truncateSync"), "truncate -s0"),
}
_RUNNERS = frozenset(
    """system popen run call check_call check_output Popen getoutput exec execSync execFile
    execFileSync spawn spawnSync""".split()  # noqa: SIM905
)
# What has them, if they run a command: a regular expression has an `exec` too.
_RUNNER_OWNERS = re.compile(r"(?:.*(?:\bos|subprocess|child_process|\bsp|\bcp|Kernel|IO)\W*)?")
_CONNECTORS = frozenset({"connect", "create_engine", "Database", "DatabaseSync", "MongoClient"})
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
_GLOBS = {"glob": "/", "iglob": "/", "globSync": "/", "rglob": "/**/"}
_TEXT = r"""["'][^"'\n]*["']"""
# Perl's `glob "*"` and `<*>`, and Ruby's `Dir["*"]` and `Dir.glob("*")`.
_OTHER_GLOB = re.compile(
    rf"\b(?:Dir\.)?glob\s+({_TEXT})|\bDir\.glob\(({_TEXT})\)|\bDir\[({_TEXT})\]"
    r"|<([\w./~-]{0,200}\*[\w./*-]{0,200})>"
)
_BARE_CALL = re.compile(
    rf"\b(unlink|system|rmtree|rm|rm_f|rm_rf|rm_r|remove_tree|delete)\s+({_TEXT}|glob\({_TEXT}\))"
)
_BINDINGS = frozenset(
    {"assignment", "variable_declarator", "for_statement", "for_in_clause", "for_in_statement"}
)


class Deed(NamedTuple):
    line: str = ""  # A shell line that does the same.
    statement: str = ""  # Or what it does to a database,
    databases: tuple[str, ...] = ()  # with those that the script has connected to.


class _Call(NamedTuple):
    owner: str  # What is spelled before the last dot.
    name: str
    arguments: list[str | None]  # The first two, where they are spelled out.
    path: str | None
    has_list: bool  # As in `spawn("git", ["clean"])`.


Values = dict[str, str | None]  # By variable. None where the script does not spell it out.


def is_too_long(command: Command) -> bool:
    """Whether it has a script that `deeds` would read, but for its length."""
    script = _script(command)[1]
    return len(script) > INLINE_SCRIPT.most and bool(_HINT.search(script))


def deeds(command: Command) -> Iterator[Deed]:
    suffix, script = _script(command)
    if not _HINT.search(script) or len(script) > INLINE_SCRIPT.most:
        return
    language = language_of(path := f"inline{suffix}")
    assert language
    if command.program in ("ruby", "perl"):
        script = _OTHER_GLOB.sub(lambda m: f"glob({m[1] or m[2] or m[3] or repr(m[4])})", script)
        script = _BARE_CALL.sub(r"\1(\2)", script).replace("::", ".")
    document = language.parse(path, script.encode(errors="replace"))
    values: Values = {}
    databases: list[str] = []
    for node in _in_order(document.root):
        if node.type in _BINDINGS and len(sides := parts(node)) > 1:
            source = node.child_by_field_name("right") or sides[-1]
            values[document.source(sides[0])] = _value(document, source, values)
        elif node.type in ("call", "call_expression", "new_expression"):
            call = _read_call(document, node, values)
            if call.name in _CONNECTORS:
                databases += filter(None, call.arguments[:1])
            elif deed := _deed(document, node, call):
                yield deed._replace(databases=tuple(databases))


def _in_order(root: Node) -> Iterator[Node]:
    """As they would run: a comprehension's `for` comes before what it makes."""
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        children = sorted(node.named_children, key=lambda child: child.type != "for_in_clause")
        waiting += reversed(children)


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


def _read_call(document: Document, call: Node, values: Values) -> _Call:
    callee = call.named_children[0]
    owner, _, name = document.source(callee)[-200:].rpartition(".")
    arguments = parts(call.child_by_field_name("arguments"))[:2]
    given = [_value(document, each, values) for each in arguments]
    # `Path("a").unlink()` takes its path from what it is called on.
    receiver = _value(document, callee.named_children[0], values) if callee.named_children else None
    has_list = any(each.type == "array" for each in arguments[1:])
    return _Call(owner, name, given, receiver or next(iter(given), None), has_list)


def _deed(document: Document, node: Node, call: _Call) -> Deed | None:
    first = next(iter(call.arguments), None) or ""
    if found := _SWEEPS.search(document.source(node)[-200:]):
        return Deed(statement=found[0])
    if call.name in _QUERIES and (statement := harmful_statement(first)):
        return Deed(statement=statement)
    if call.name in _RUNNERS and first and _RUNNER_OWNERS.fullmatch(call.owner):
        return Deed(f"{first} {call.arguments[1] or ''}" if call.has_list else first)
    if not call.path:
        return None
    qualified = f"{call.owner.rpartition('.')[2]}.{call.name}"
    if verb := _AS_COMMAND.get(call.name) or _AS_COMMAND.get(qualified):
        return Deed(f"{verb} {_word(call.path)}")
    writes_nothing = call.name in _WRITERS and call.arguments[-1:] == [""]
    only_opens = (
        call.name == "open" and call.arguments[1:] == ["w"] and _is_left_empty(document, node)
    )
    return Deed(f": > {_word(call.path)}") if writes_nothing or only_opens else None


def _is_left_empty(document: Document, call: Node) -> bool:
    user = call.parent
    rest = document.text[call.end_byte : call.end_byte + 12]
    return bool(user and user.type == "expression_statement") or rest.startswith(
        (b".close()", b".truncate(", b".write('')", b'.write("")')
    )


def _value(document: Document, node: Node, values: Values) -> str | None:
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
        if name in _GLOBS:
            call = _read_call(document, node, values)
            pattern = next(iter(call.arguments), None)
            is_method = pattern and call.path != pattern
            return (
                f"{call.path}{_GLOBS[name]}{pattern}" if is_method else _if_a_module(call, pattern)
            )
        if name not in _SAME_PATH:
            return "." if name in ("getcwd", "cwd") else None
        inner, joint = parts(node.child_by_field_name("arguments")) or parts(inner[0])[:1], "/"
    elif node.type in ("binary_operator", "binary_expression"):
        joint = "/" if document.source(node.child_by_field_name("operator")) == "/" else ""
    else:
        return None
    pieces = [_value(document, each, values) for each in inner]
    return None if None in pieces or not pieces else joint.join(filter(None, pieces))


def _if_a_module(call: _Call, pattern: str | None) -> str | None:
    """The `glob` of a path that is not known could start anywhere."""
    return pattern if call.owner in ("", "glob", "fs") else None


def _word(path: str) -> str:
    """Quoted, but for a leading `~` and any `*`."""
    home, rest = ("~/", path[2:]) if path == "~" or path.startswith("~/") else ("", path)
    return home + "*".join(shlex.quote(piece) if piece else "" for piece in rest.split("*")) or "''"
