"""Finds a statement in SQL, or in a Mongo shell's script, that deletes without saying what."""

import re

from coherence.guard.kinds import is_for_trials

_NOT_CODE = re.compile(r"'(?:[^']|'')*+'|--[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LEAD_IN = re.compile(r"\A(?:\\c(?:onnect)? \S+ |explain analy[sz]e )")
_CREATE = re.compile(r"create (?:temp\w* )?(?:table|schema|database) (?!if not )([^\s(]+)")
_DROP = re.compile(
    r"(?:drop (?:table|database|schema|keyspace|owned)|truncate(?: table)?) (?:if exists )?(.*)"
)
_DROP_COLUMN = re.compile(
    r"alter table (\S+) (?:.* )?drop (?!constraint|index|default|not |foreign|primary)"
)
_SWEEP = re.compile(r"(?:delete from |update (?=\S+ (?:\w+ )?set ))(\S+)")
_NAMES_ROWS = re.compile(r" (?:where\b(?! (?:1|true|(\d+) ?= ?\1)\Z)|limit \d)")
_MONGO = re.compile(
    r"\bdb\b[^;\n]{0,200}?\.(?:drop(?:Database)?\(\s*\)|(?:deleteMany|remove)\(\s*(?:\{\s*\})?\s*\))"
    r"|\bdb\.dropDatabase\("
)
_LONGEST = 10_000


def harmful_statement(text: str) -> str:
    """The first, or nothing. What the text itself creates, or rolls back, is no loss."""
    if found := _MONGO.search(text):
        return found[0]
    statements = [" ".join(each.split()) for each in _NOT_CODE.sub(" ", text).split(";")]
    lowered = [_LEAD_IN.sub("", statement[:_LONGEST].lower()) for statement in statements]
    if "rollback" in lowered and "commit" not in lowered:
        return ""
    created = set[str]()
    for statement, lower in zip(statements, lowered, strict=True):
        created.update(_CREATE.findall(lower))
        if any(name not in created and not is_for_trials(name) for name in _emptied_by(lower)):
            return statement
    return ""


def _emptied_by(statement: str) -> list[str]:
    """The tables or databases whose data it deletes."""
    if dropped := _DROP.match(statement):
        names = [name for each in dropped[1].split(",") for name in each.split()[:1]]
    elif (swept := _SWEEP.match(statement)) and not _NAMES_ROWS.search(statement):
        names = [swept[1]]
    else:
        names = _DROP_COLUMN.findall(statement) if statement.startswith("alter ") else []
    return [name.strip('"`[]') for name in names]
