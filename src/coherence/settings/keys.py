"""The config's dotted keys, such as `features.guard` and `tests.0.cwd`."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.settings.meanings import meaning
from coherence.workspace.config import Config
from coherence.workspace.settings_file import Key


class Setting(NamedTuple):
    key: Key
    kind: inspect.Type
    meaning: str = ""
    default: Any = None
    is_named_freely: bool = False  # By the user, as a route or a variable is. Its case counts.

    @property
    def name(self) -> str:
        return ".".join(map(str, self.key))

    @property
    def choices(self) -> list[str]:
        forms = forms_of(self.kind)
        words = [str(v) for f in forms if isinstance(f, inspect.LiteralType) for v in f.values]
        return words + ["true", "false"] * any(isinstance(f, inspect.BoolType) for f in forms)


def as_data(value: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))


def forms_of(kind: inspect.Type) -> tuple[inspect.Type, ...]:
    return kind.types if isinstance(kind, inspect.UnionType) else (kind,)


def leaves(within: Setting | None = None) -> Iterator[Setting]:
    """Each key that has no named keys below it."""
    for setting in _fields(within or _whole()):
        yield from list(leaves(setting)) or [setting]


def find(name: str) -> Setting:
    """In any letter case, as the file is read."""
    setting, rest = _whole(), name.strip()
    while True:
        part, dot, following = rest.partition(".")
        if any(isinstance(form, inspect.DictType) for form in forms_of(setting.kind)):
            part, dot = rest, ""  # A name of the user's own may hold dots.
        if not (part and (inner := _inner(setting, part))):
            near = [each.name for each in (*_fields(setting), *leaves())]
            ending = [each for each in near if each.lower().endswith(f".{name.lower()}")]
            hint = suggest(next(iter(ending), name), near, "`coherence config list` shows them.")
            raise InputError(f"The config has no key {quoted(name)}. {hint}")
        if not dot:
            return inner
        setting, rest = inner, following


@cache
def _whole() -> Setting:
    return Setting((), inspect.type_info(Config))


def _fields(setting: Setting) -> list[Setting]:
    return [
        Setting(
            (*setting.key, field.encode_name),
            field.type,
            meaning(form.cls, field.encode_name),
            _default(field),
        )
        for form in forms_of(setting.kind)
        if isinstance(form, inspect.StructType)
        for field in form.fields
    ]


def _default(field: inspect.Field) -> Any:
    value = field.default_factory() if callable(field.default_factory) else field.default
    return None if field.required else as_data(value)


def _inner(setting: Setting, part: str) -> Setting | None:
    for form in forms_of(setting.kind):
        if isinstance(form, inspect.VarTupleType) and part.isdecimal() and len(part) < 10:
            return Setting((*setting.key, int(part)), form.item_type)
        if isinstance(form, inspect.DictType):
            return Setting((*setting.key, part), form.value_type, is_named_freely=True)
    return next((s for s in _fields(setting) if str(s.key[-1]).lower() == part.lower()), None)
