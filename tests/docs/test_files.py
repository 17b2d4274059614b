"""Each block that shows a file is read as that kind of file, by the code that reads the user's."""

import ast
import json
import tomllib
from pathlib import Path

import jsonschema
import pytest
import yaml
from support.manual.pages import PAGES, blocks, code_spans
from support.manual.samples import LAYERED, ORDERS
from support.shop import CHECKOUT

from coherence.edits.app.read import read_app
from coherence.lexicon.load import load_lexicon
from coherence.memory.skills import find_skill
from coherence.practices.load import load_practices, read_project
from coherence.settings.schema import config_schema, lexicon_schema
from coherence.tasks.settings import read_settings, settings_path
from coherence.workspace.config import Config, load_config
from coherence.workspace.ui_settings import Ui

FOLLOWED = {"shell", "session", "output"}  # By test_examples.py.
TITLE = "# Orders\n\nServes orders.\n\n"
INVARIANT = "## invariants\n- door: Only so.\n  protects: ROWS\n  chokepoint: load_orders\n\n"


def config(project, text):
    project.write({"coherence.config.json": text})
    assert load_config(project.root)[1] == []
    jsonschema.validate(json.loads(text), config_schema())


def lexicon(project, text):
    found = load_lexicon(project.write({"lexicon.json": text}).root, Config())
    assert found.concepts and not found.problems
    jsonschema.validate(json.loads(text), lexicon_schema())


def tasks(project, text):
    path = Path(settings_path())
    path.parent.mkdir(parents=True)
    path.write_text(text)
    assert read_settings().prices


def spec(project, text):
    """A block may be a whole spec, some of its sections, or a bullet."""
    before = {"# ": "", "##": TITLE + INVARIANT, "- ": TITLE + "## invariants\n"}[text[:2]]
    project.write(LAYERED | ORDERS | {"App.spec.md": before + text})
    specs, _ = read_project(project.root)
    assert specs.components and not specs.problems


def practice(project, text):
    project.write({"db/Db.spec.md": TITLE, "db/Db.practice.md": text, "db/1.sql": ""})
    found = load_practices(project.root, *read_project(project.root))
    assert found.own and not found.problems


def skill(project, text):
    found = find_skill(project.write({".agents/skills/it/SKILL.md": text}).root, "it")
    assert found.description and "my change" in found.applied_to("my change")


def tsx(project, text):
    """A block is the component or its preview."""
    card, preview = "components/price-card.tsx", "components/price-card.preview.tsx"
    files = {card: "/** @coherent-id CID-007 */\nexport const PriceCard = () => <p />"}
    files |= {preview if "Preview" in text else card: text, "app/page.tsx": ""}
    project.write(files | {"package.json": {"dependencies": {"next": "16"}}})
    (found,) = read_app(project.root, Ui()).components
    assert (found.name, found.id) == ("PriceCard", "CID-007")
    assert found.preview == (preview if preview in files else None)


def any_yaml(project, text):
    assert isinstance(yaml.safe_load(text), dict)


def python(project, text):
    assert ast.parse(text).body  # test_examples.py also runs it.


READERS = {each.__name__: each for each in (config, lexicon, tasks, spec, practice, skill, tsx)}
READERS |= {"python": python, "yaml": any_yaml}
FILES = [block for page in PAGES for block in blocks(page) if block.kind not in FOLLOWED]


@pytest.mark.parametrize("block", FILES, ids=str)
def test_it_is_read_without_a_problem(project, block):
    assert block.kind in READERS, f"Mark its fence, or teach this test `{block.language}`."
    READERS[block.kind](project, block.text)


def test_settings_in_the_text_are_valid(project):
    spans = [span for page in PAGES for span in code_spans(page)]
    settings = [span for span in spans if span.startswith(('"features": ', '{"test', '"denyB'))]
    for span in settings:
        config(project, span if span.startswith("{") else f"{{{span}}}")
    assert settings


def test_each_extra_that_is_named_exists():
    extras = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    spans = [span for page in PAGES for span in code_spans(page)]
    named = {span.split("'.[")[1].split("]")[0] for span in spans if "'.[" in span}
    assert named == set(extras["optional-dependencies"]) - {"dev"}
