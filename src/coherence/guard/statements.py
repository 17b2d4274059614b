"""Finds a statement in SQL, or in a Mongo shell's script, that deletes without saying what."""

import re

_NOT_CODE = re.compile(r"'(?:[^']|'')*+'|--[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
_DROP = re.compile(r"(?:drop (?:table|database|schema|keyspace|owned)|truncate) (?:table )?(.*)")
_DROP_COLUMN = re.compile(r"alter table .* drop (?!constraint|index|default|not |foreign|primary)")
_SWEEP = re.compile(r"delete from |update \S+ (?:\w+ )?set ")
_NAMES_ROWS = re.compile(r" (?:where (?!(?:1|true|(\d+) ?= ?\1)\Z)|limit \d)")
_TEMPORARY = re.compile(r"(?:if exists )?[\"`]?(?:_*te?mp|pg_temp|\w*_test\b|test_)")
_MONGO = re.compile(
    r"\bdb\b[^;\n]{0,200}?\.(?:drop(?:Database)?\(\s*\)|(?:deleteMany|remove)\(\s*(?:\{\s*\})?\s*\))"
    r"|\bdb\.dropDatabase\("
)


def harmful_statement(text: str) -> str:
    """The first, or nothing. What is rolled back at the end does no harm."""
    if found := _MONGO.search(text):
        return found[0]
    statements = [" ".join(each.split()) for each in _NOT_CODE.sub(" ", text).split(";")]
    lowered = [statement.lower() for statement in statements]
    if "rollback" in lowered and "commit" not in lowered:
        return ""
    return next((s for s, lower in zip(statements, lowered, strict=True) if _harms(lower)), "")


def _harms(statement: str) -> bool:
    statement = re.sub(r"\A(?:\\c(?:onnect)? \S+ |explain analy[sz]e )", "", statement[:10_000])
    if dropped := _DROP.match(statement):
        return not _TEMPORARY.match(dropped[1])
    is_sweep = _SWEEP.match(statement) and not _NAMES_ROWS.search(statement)
    return bool(is_sweep or _DROP_COLUMN.match(statement))
