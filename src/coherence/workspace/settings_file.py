"""Reads a JSON settings file key by key, so that one bad value costs only itself."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct, inspect

from coherence.model.limits import SETTINGS, TooLargeError, shallow
from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.model.spelling import closest, suggest
from coherence.workspace.bounded import text_within

Settings = TypeVar("Settings", bound=Struct)
Key = tuple[str | int, ...]  # The way from the top of the document to a value.

PATH_PATTERN = r"^/(?![/\\])"  # Of a URL on our own server.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}\n]|[^\s"\[\]{},:]+')
_INVALID: Any = object()
_CONTAINERS: dict[type, str] = {list: "a list", dict: "an object"}
_WORDS: dict[type[inspect.Type], str] = {
    inspect.StrType: "text in double quotes",
    inspect.BoolType: "true or false, without quotes",
    inspect.FloatType: "a number above 0",
    inspect.IntType: "a whole number above 0",
    inspect.VarTupleType: "a list in [ ]",
    inspect.DictType: "an object in { }",
    inspect.StructType: "an object in { }",
}


class SettingsFile:
    def __init__(self, root: Path, name: str, takes_any_key: bool = False) -> None:
        """With `takes_any_key`, an unknown key is a problem only if it looks like a slip."""
        self._takes_any_key = takes_any_key
        self.problems: list[Problem] = []
        self._path, self._name = root / name, name
        self._lines: dict[Key, int] = {}
        self._refused: set[Key] = set()

    def read(self, model: type[Settings], text: str | None = None) -> Settings:
        """Defaults stand in for whatever is absent or reported in `problems`."""
        document = self._parse(text)
        if document is _INVALID:
            return model()
        settings = self._convert(document, inspect.type_info(model), ())
        return model() if settings is _INVALID else settings

    def read_table(self, kind: Any) -> dict[str, Any]:
        """The same for an object that has any keys, and values of one kind."""
        document = self._parse(None)
        if document is not _INVALID:
            document = self._convert(document, inspect.type_info(dict[str, kind]), ())
        return {} if document is _INVALID else dict(document)

    def report(self, key: Key, message: str, fix: str) -> None:
        self.problems.append(Problem(self._name, self.line_of(key), message, fix))

    def keys(self) -> set[str]:
        """Those at the top level, in lower case."""
        return {str(key[0]) for key in self._lines}

    def gives(self, key: Key) -> bool:
        """Whether the file sets it, to a value that could be used."""
        return _folded(key) in self._lines.keys() - self._refused

    def line_of(self, key: Key) -> int:
        return self._lines.get(_folded(key), 1)

    def _parse(self, text: str | None) -> Any:
        try:
            text = text_within(SETTINGS, self._path) if text is None else text
            text = text.removeprefix("\ufeff")
            document = shallow(json.loads, text if text.strip() else "{}")
        except FileNotFoundError:
            return _INVALID
        except json.JSONDecodeError as error:
            message = f"Not valid JSON at column {error.colno} ({error.msg}); none of it applies."
            fix = "Use double quotes and commas between items, with no comment or trailing comma."
            self.problems.append(Problem(self._name, error.lineno, message, fix))
        except TooLargeError as error:
            self.report((), f"None of it applies: {error}.", "Make it smaller.")
        except (OSError, ValueError) as error:
            self.report((), f"Cannot be read: {error}.", "Save it as a readable UTF-8 JSON file.")
        else:
            self._index_lines(text)
            return document
        return _INVALID

    def _index_lines(self, text: str) -> None:
        for key, line in _places(text):
            repeated = key in self._lines
            self._lines[key] = line
            if repeated and len(key) == 1:
                message = f"{quoted(str(key[0]))} is set twice, and only the last value applies."
                self.report(key, message, "Keep one of them.")

    def _convert(self, value: Any, kind: inspect.Type, key: Key) -> Any:
        options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
        for option in options:
            if isinstance(option, inspect.StructType) and isinstance(value, dict):
                return self._struct(value, option, key)
            if isinstance(option, inspect.VarTupleType) and isinstance(value, list):
                items = (self._convert(v, option.item_type, (*key, i)) for i, v in enumerate(value))
                return tuple(item for item in items if item is not _INVALID)
            if isinstance(option, inspect.DictType) and isinstance(value, dict):
                found = {
                    k: self._convert(v, option.value_type, (*key, k)) for k, v in value.items()
                }
                return {name: item for name, item in found.items() if item is not _INVALID}
            if _accepts(option, value):
                return value
        subject = quoted(".".join(p for p in key if isinstance(p, str))) if key else "The file"
        shown = _CONTAINERS.get(type(value)) or quoted(json.dumps(value, ensure_ascii=False), 60)
        self.report(key, f"{subject} cannot hold {shown}.", _advice(value, options))
        self._refused.add(_folded(key))
        return _INVALID

    def _struct(self, values: dict[str, Any], kind: inspect.StructType, key: Key) -> Any:
        fields = self._fields(values, kind, key)
        lacking = [f.encode_name for f in kind.fields if f.required and f.name not in fields]
        for name in lacking:
            self.report(key, f"{quoted(str(key[-1]))} needs `{name}`.", "Add it.")
        return _INVALID if lacking else kind.cls(**fields)

    def _fields(self, values: dict[str, Any], kind: inspect.StructType, key: Key) -> dict[str, Any]:
        fields = {field.encode_name.lower(): field for field in kind.fields}
        converted = {}
        for name, value in values.items():
            if field := fields.get(name.strip().lower()):
                converted[field.name] = self._convert(value, field.type, (*key, name))
            elif not self._takes_any_key or closest(name, fields):
                fix = suggest(name, [field.encode_name for field in kind.fields])
                self.report((*key, name), f"Unknown key {quoted(name)}.", fix)
        return {name: value for name, value in converted.items() if value is not _INVALID}


def _accepts(kind: inspect.Type, value: Any) -> bool:
    match kind:
        case inspect.AnyType():
            return True
        case inspect.LiteralType():
            return value in kind.values
        case inspect.StrType():
            return (
                isinstance(value, str)
                and len(value) >= (kind.min_length or 0)
                and _is_text(value)
                and re.search(kind.pattern or "", value) is not None
            )
        case inspect.IntType():
            return type(value) is int and (kind.ge is None or value >= kind.ge)
        case inspect.FloatType():
            return type(value) in (int, float) and (kind.gt is None or value > kind.gt)
        case inspect.BoolType():
            return isinstance(value, bool)
    return isinstance(kind, inspect.NoneType) and value is None


def _is_text(value: str) -> bool:
    """JSON escapes can spell a NUL or half a surrogate pair, which no path or command holds."""
    return not any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in value)


def _advice(value: Any, options: tuple[inspect.Type, ...]) -> str:
    choices = [str(v) for o in options if isinstance(o, inspect.LiteralType) for v in o.values]
    forms = [f'"{choice}"' for choice in choices]
    forms += [_WORDS[type(option)] for option in options if type(option) in _WORDS]
    if isinstance(value, str) and any(getattr(o, "pattern", "") == PATH_PATTERN for o in options):
        forms = ['a path that starts with one slash, such as "/about"']
    return suggest(value if isinstance(value, str) else "", choices, f"Write {' or '.join(forms)}.")


def _folded(key: Key) -> Key:
    return tuple(part.strip().lower() if isinstance(part, str) else part for part in key)


def _places(text: str) -> Iterator[tuple[Key, int]]:
    """The line of each key and list item in valid JSON, which the parser does not keep."""
    line = 1
    way: list[str | int | None] = []  # Per open bracket: the index, the key, or None before a key.
    for token in _TOKEN.findall(text):
        if token == "\n":
            line += 1
            continue
        if token in ("}", "]"):
            way.pop()
        elif way and way[-1] is None:
            way[-1] = json.loads(token)
            yield _folded(tuple(part for part in way if part is not None)), line
            continue
        else:
            if way and isinstance(way[-1], int):
                way[-1] += 1
                yield _folded(tuple(part for part in way if part is not None)), line
            if token in ("{", "["):
                way.append(None if token == "{" else -1)
                continue
        if way and isinstance(way[-1], str):
            way[-1] = None
