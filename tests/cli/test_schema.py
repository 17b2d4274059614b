"""The schemas agree with the readers."""

import json
import re

import pytest
from jsonschema import Draft7Validator
from support.shop import CHECKOUT

from coherence.lexicon.load import load_lexicon
from coherence.settings.schema import config_schema, lexicon_schema
from coherence.workspace.config import Config, load_config

CONFIG, LEXICON = "coherence.config.json", "lexicon.json"
SCHEMAS = {CONFIG: config_schema(), LEXICON: lexicon_schema()}
TERM = {"name": "order", "definition": "What a customer buys."}


def real(path):
    return json.loads((CHECKOUT / path).read_text())


def in_docs(page):
    blocks = re.findall(r"(?s)```json\n(\{.*?)```", (CHECKOUT / "docs" / page).read_text())
    return json.loads(blocks[0])


@pytest.mark.parametrize(
    ("name", "document", "is_valid"),
    [
        (CONFIG, real("examples/shop/coherence.config.json"), True),
        (CONFIG, in_docs("config.md"), True),
        (CONFIG, {"$schema": "./s.json", "references": ["a"], "tests": [{"test": ["x"]}]}, True),
        (CONFIG, {"ui": {"routes": ["/a"], "backend": {"command": "x", "ready": "y"}}}, True),
        (CONFIG, {"denyBypas": True}, False),
        (CONFIG, {"denyBypass": "true"}, False),
        (CONFIG, {"features": {"guard": "on"}}, False),
        (CONFIG, {"tests": [{"file": "x"}]}, False),
        (CONFIG, {"guard": {"rules": [{"because": "x"}]}}, False),
        (CONFIG, {"latencyBudget": 0}, False),
        (CONFIG, {"ui": {"routes": ["a"]}}, False),
        (LEXICON, real("examples/shop/lexicon.json"), True),
        (LEXICON, real("src/coherence/lexicon/tool.json"), True),
        (LEXICON, {"$schema": "./s.json", "version": 2, "concepts": [TERM]}, True),
        (LEXICON, {"project": "x"}, False),
        (LEXICON, {"concepts": [{"name": "order"}]}, False),
        (LEXICON, {"concepts": [TERM | {"name": " "}]}, False),
        (LEXICON, {"concepts": [TERM | {"aliases": "purchase"}]}, False),
    ],
)
def test_the_schema_and_the_reader_agree(tmp_path, name, document, is_valid):
    (tmp_path / name).write_text(json.dumps(document))

    problems = [*load_config(tmp_path)[1], *load_lexicon(tmp_path, Config()).problems]

    assert (Draft7Validator(SCHEMAS[name]).is_valid(document), not problems) == (is_valid,) * 2


@pytest.mark.parametrize("file", ["config", "lexicon"])
def test_each_stands_alone_and_describes_every_key(run, file):
    schema = json.loads(text := run("schema", file))

    Draft7Validator.check_schema(schema)
    assert set(re.findall(r'"\$ref": "(.)', text)) == {"#"}
    parts = {"top": schema, **schema["definitions"]}
    keys = {f"{n}.{k}": v for n, part in parts.items() for k, v in part["properties"].items()}
    bare = [key for key, field in keys.items() if not field.get("description")]
    assert bare == [], "Describe each in settings/meanings.py."
