"""Changes one value in a JSON text and leaves every other byte as it is."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

Address = tuple[str | int, ...]

_GAP = re.compile(r"[\ufeff \t\r\n]*")
_INDENT = re.compile(r"\n([ \t]+)\S")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_DECODER = json.JSONDecoder()


def without_comments(text: str) -> str:
    """With spaces in their place, so that everything else keeps its position."""
    if "//" not in text and "/*" not in text:
        return text
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)


class _Item(Struct, frozen=True):
    key: str | int
    start: int  # Of the key, in an object.
    value_start: int
    end: int


class JsonText:
    """JSON, perhaps with comments. `remove` undoes `append`, except for the space inside `{ }`."""

    def __init__(self, text: str, escapes: bool = True) -> None:
        """With `escapes`, what is added is written in ASCII."""
        self.text, self._escapes = text, escapes
        self._line_break = "\r\n" if "\r\n" in text else "\n"
        indent = _INDENT.search(text)
        self._unit = indent[1] if indent else "  "
        self._one_line = "\n" not in text.strip() and bool(self.value())

    @classmethod
    def of_file(cls, path: Path, if_blank: str = "{}\n") -> "JsonText":
        text = path.read_bytes().decode() if path.exists() else ""
        return cls(text if text.strip("\ufeff \t\r\n") else if_blank)

    def spelled(self, address: Address) -> Address:
        """As the text has it, for the config, whose keys are read in any letter case."""
        found: list[str | int] = []
        holder = self.value()
        for part in address:
            names = holder if isinstance(holder, dict) else {}
            alike = [name for name in names if name.strip().lower() == str(part).lower()]
            found.append(alike[-1] if alike and isinstance(part, str) else part)
            inner = dict(enumerate(holder)) if isinstance(holder, list) else names
            holder = inner.get(found[-1])
        return tuple(found)

    @property
    def text(self) -> str:
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        self._text, self._bare = text, without_comments(text)

    def value(self, address: Address = ()) -> Any:
        item = self._find(address)
        return json.loads(self._bare[item.value_start : item.end])

    def source(self, address: Address) -> str:
        item = self._find(address)
        return self.text[item.value_start : item.end]

    def set_source(self, address: Address, source: str) -> None:
        item = self._find(address)
        self._splice(item.value_start, item.end, source)

    def replace(self, address: Address, value: object) -> None:
        self.set_source(address, self._render(value, self._margin(self._find(address).start)))

    def append(self, address: Address, value: object, key: str | None = None) -> None:
        container = self._find(address)
        label = "" if key is None else json.dumps(key) + ": "
        if items := self._items(container):
            before = self.text[: items[-1].start]
            gap = before[len(before.rstrip()) :]
            rendered = self._render(value, self._margin(len(before)))
            self._splice(items[-1].end, items[-1].end, f",{gap}{label}{rendered}")
        else:
            outer = self._margin(container.start)
            inner = outer and outer + self._unit
            content = f"{inner}{label}{self._render(value, inner)}{outer}"
            self._cut(container.value_start + 1, container.end - 1, content)

    def put(self, address: tuple[str, ...], value: object) -> None:
        """Sets a key of the config, in whatever case it has there. Missing objects are made."""
        *holder, last = spelled = self.spelled(address)
        if self.has(spelled):
            self.replace(spelled, value)
        elif self.has(tuple(holder)):
            self.append(tuple(holder), value, str(last))
        else:
            self.put(address[:-1], {last: value})

    def become(self, new: Any) -> None:
        """Changes only the values that differ. New keys and items go at the end."""
        self._change((), self.value(), new)

    def _change(self, address: Address, old: Any, new: Any) -> None:
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict):
            for key, value in new.items():
                if key in old:
                    self._change((*address, key), old[key], value)
                else:
                    self.append(address, value, key)
            for key in old.keys() - new.keys():
                while self.has((*address, key)):  # It may be written twice.
                    self.remove((*address, key))
        elif isinstance(old, list) and isinstance(new, list):
            while len(old) > len(new):
                index = next((i for i, item in enumerate(new) if item != old[i]), len(new))
                self.remove((*address, index))
                old = old[:index] + old[index + 1 :]
            for index, item in enumerate(old):
                self._change((*address, index), item, new[index])
            for item in new[len(old) :]:
                self.append(address, item)
        else:
            self.replace(address, new)

    def has(self, address: Address) -> bool:
        with suppress(KeyError):
            return bool(self._find(address))
        return False

    def remove(self, address: Address) -> None:
        container = self._find(address[:-1])
        items = self._items(container)
        index = items.index(self._find(address))
        if index > 0:
            self._splice(items[index].start, items[index].end, "")
            self._cut(items[index - 1].end, items[index].start)
        elif len(items) > 1:
            self._cut(items[0].end, items[1].start)
            self._splice(items[0].start, items[0].end, "")
        else:
            self._splice(items[0].start, items[0].end, "")
            self._cut(container.value_start + 1, container.end - 1 - items[0].end + items[0].start)

    def _cut(self, start: int, end: int, replacement: str = "") -> None:
        """For what lies between values. Comments there stay, and only a comma goes."""
        pairs = list(zip(self.text[start:end], self._bare[start:end], strict=True))
        has_comment = any(written != bare for written, bare in pairs)
        kept = "".join(written for written, bare in pairs if bare != ",") if has_comment else ""
        self._splice(start, end, kept + replacement)

    def _find(self, address: Address) -> _Item:
        start = self._skip(0)
        item = _Item("", start, start, self._end_of(start))
        for key in address:
            # Of two equal keys, hosts read the last.
            item = {child.key: child for child in self._items(item)}[key]
        return item

    def _items(self, container: _Item) -> list[_Item]:
        items: list[_Item] = []
        position = self._skip(container.value_start + 1)
        while position < container.end - 1:
            key: str | int = len(items)
            value_start = position
            if self.text[container.value_start] == "{":
                key, key_end = _DECODER.raw_decode(self._bare, position)
                value_start = self._skip(self._skip(key_end) + 1)
            items.append(_Item(key, position, value_start, self._end_of(value_start)))
            position = self._skip(self._skip(items[-1].end) + 1)
        return items

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self._bare, position)
        return gap.end() if gap else position

    def _end_of(self, start: int) -> int:
        return _DECODER.raw_decode(self._bare, start)[1]

    def _margin(self, position: int) -> str:
        """The line break and indentation of the line at `position`; nothing in a one-line file."""
        line = self.text[:position].rpartition("\n")[2]
        indent = line[: len(line) - len(line.lstrip(" \t"))]
        return "" if self._one_line else self._line_break + indent

    def _render(self, value: object, margin: str) -> str:
        text = json.dumps(value, indent=self._unit if margin else None, ensure_ascii=self._escapes)
        return text.replace("\n", margin)

    def _splice(self, start: int, end: int, replacement: str) -> None:
        self.text = self.text[:start] + replacement + self.text[end:]
