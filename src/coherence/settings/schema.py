"""JSON Schemas, made from the models that read the files. Each stands alone, for use offline."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import inspect

from coherence.lexicon.model import Entries
from coherence.settings.keys import forms_of
from coherence.settings.meanings import MEANINGS, meaning
from coherence.workspace.config import Config

# The models give these a default, so that one bad entry costs only itself. Readers ask for them.
_REQUIRED = {"Entries": ["concepts"], "Concept": ["name", "definition"], "GuardRule": ["command"]}


def config_schema() -> dict[str, Any]:
    return _schema(Config, "Coherence config", takes_any_key=False)


def lexicon_schema() -> dict[str, Any]:
    schema = _schema(Entries, "Coherence lexicon", takes_any_key=True)
    pointer = {"type": "string", "description": MEANINGS["Config"]["$schema"]}
    schema["properties"] = {"$schema": pointer, **schema["properties"]}
    return schema


def _schema(model: type, title: str, takes_any_key: bool) -> dict[str, Any]:
    _, parts = msgspec.json.schema_components([model], ref_template="#/definitions/{name}")
    for struct in set(_models_in(inspect.type_info(model))):
        part = parts[struct.__name__]
        part.pop("description", None)  # The docstring, which is for those who read the code.
        part["additionalProperties"] = takes_any_key
        for key, field in part["properties"].items():
            if "$ref" in field:  # Draft 7 ignores what stands beside a reference.
                field["allOf"] = [{"$ref": field.pop("$ref")}]
            if text := meaning(struct, key):
                field["description"] = text
        for key in _REQUIRED.get(struct.__name__, ()):
            part.setdefault("required", []).append(key)
            field = part["properties"][key]
            field.pop("default", None)
            if field["type"] == "string":
                field["pattern"] = r"\S"
    top = parts.pop(model.__name__) | {"title": title}
    draft = "http://json-schema.org/draft-07/schema#"  # The one that every editor reads.
    return {"$schema": draft, **top, "definitions": parts}


def _models_in(kind: inspect.Type) -> Iterator[type]:
    for form in forms_of(kind):
        if isinstance(form, inspect.StructType):
            yield form.cls
            for field in form.fields:
                yield from _models_in(field.type)
        elif isinstance(form, inspect.VarTupleType):
            yield from _models_in(form.item_type)
        elif isinstance(form, inspect.DictType):
            yield from _models_in(form.value_type)
