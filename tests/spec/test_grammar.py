import re
import time

import pytest

from coherence.spec.checklist import KINDS, SHAPES, shapes_for
from coherence.spec.model import Answer, Crossing, Refuted
from coherence.spec.values import read_thing

SHOP = """\
# Shop

Takes orders
and payments.
owners: team-a, @kim

## trust levels
- visitor (outside): anyone on the web
- books: stored orders

## entrances
- checkout: a visitor pays
  handler: load in app/store.py
- health: a probe asks
  handler: ping
  trust: visitor
  control: none - it returns a constant

## invariants
- one door: Orders are read
  after a session check.
  protects: Store.rows in app/store.py
  chokepoint: load, app/admin/
  from: outside app/admin, outside the component
  because: see
    https://example.com/why and
    #12. A Map<string, Row> leaks.
    Note: it did.
  crossing: visitor -> books
  refuted: read rows in a view -> run failed (2026-02-28)
  kinds: read
  checklist: scoped-reads declared as one door
  checklist: redaction dismissed: orders hold no secret
- all routes: Every route answers.
  over: the routes
  via: answers every route.
  crossing: visitor → books
  entrances: health
  kinds: none
"""
FILES = {"app/admin/panel.py": "", "Shop.spec.md": SHOP}
RULE = "## invariants\n- door: One way in.\n  protects: rows\n  chokepoint: load\n"


def test_reads_the_whole_grammar(load):
    specs = load(FILES)

    door, routes = specs.invariants
    assert specs.problems == specs.unfilled == ()
    assert specs.components[0].intent == "Takes orders and payments."
    assert specs.components[0].owners == ("team-a", "@kim")
    assert [(t.name, t.outside) for t in specs.trust_levels] == [
        ("visitor", True),
        ("books", False),
    ]
    assert [(e.trust, e.uncontrolled) for e in specs.entrances] == [
        ("visitor", ""),
        ("visitor", "it returns a constant"),
    ]
    assert (door.line, door.sentence) == (20, "Orders are read after a session check.")
    assert door.because.endswith("why and #12. A Map<string, Row> leaks. Note: it did.")
    assert [d.kind for d in door.chokepoint.doors] == ["symbol", "package"]
    assert (door.chokepoint.exempt, door.chokepoint.origin_by) == (("app/admin", "."), "bullet")
    assert door.crossing == routes.crossing == Crossing("visitor", "books")
    assert door.refuted == (Refuted("read rows in a view", "run failed", "2026-02-28"),)
    assert door.checklist[0] == Answer("scoped-reads", declared_as="one door")
    assert (routes.via, routes.entrances, routes.kinds) == (
        "answers every route.",
        ("./health",),
        (),
    )


def each_key(replacement):
    return lambda text: re.sub(r"(?m)^  ([a-z]+): ", replacement, text)


@pytest.mark.parametrize(
    "retype",
    [
        pytest.param(lambda text: "\ufeff" + text, id="bom"),
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: text.replace("\n", " \t\n"), id="trailing-space"),
        pytest.param(lambda text: text.replace("  ", "\t").replace(": ", ":\t"), id="tabs"),
        pytest.param(lambda text: text.replace("\n- ", "\n* "), id="stars"),
        pytest.param(lambda text: text.replace("## trust levels", "##  Trust  Levels"), id="case"),
        pytest.param(lambda t: re.sub(r"(protects|via): (.*)", r"\1: `\2`", t), id="backticks"),
        pytest.param(lambda t: re.sub(r"((protects|from|kinds): .*)", r"\1.", t), id="full-stops"),
        pytest.param(each_key(lambda key: f"  {key[1].title()}: "), id="capitals"),
        pytest.param(each_key(r"  - \1: "), id="nested-list"),
        pytest.param(each_key(r"  **\1:** "), id="bold"),
    ],
)
def test_typing_habits_read_the_same(load, retype):
    clean = load(FILES)

    assert load({"Shop.spec.md": retype(SHOP).encode()}) == clean


@pytest.mark.parametrize(
    ("value", "kind", "name", "path"),
    [
        ("rows", "symbol", "rows", ""),
        ("load()", "symbol", "load", ""),
        ("`rows` in `./a/store.py`.", "symbol", "rows", "a/store.py"),
        ("Store.#rows in store.ts", "symbol", "Store.#rows", "store.ts"),
        ("GET in app/(shop)/[id]/route.ts", "symbol", "GET", "app/(shop)/[id]/route.ts"),
        ("rows in my app/store.py", "symbol", "rows", "my app/store.py"),
        ("store.py", "module", "", "store.py"),
        ("app/store", "module", "", "app/store"),
        ("app\\store.py", "module", "", "app/store.py"),
        ("app/db/", "package", "", "app/db"),
        ("rows In Store.py", "symbol", "rows", "Store.py"),
        ("Store.rows", "symbol", "Store.rows", ""),
        ("cafe\u0301", "symbol", "caf\u00e9", ""),
        ("Store.ts", "module", "", "Store.ts"),
        ("app.store", "prose", "", ""),
        ("/etc/store.py", "prose", "", ""),
        ("rows in ../store.py", "prose", "", ""),
        ("rows in the store", "prose", "", ""),
        ("all reads/writes", "prose", "", ""),
    ],
)
def test_things(value, kind, name, path):
    thing = read_thing(value)

    assert (thing.kind, thing.name, thing.path) == (kind, name, path)


@pytest.mark.parametrize(
    ("extra", "message", "fix"),
    [
        ("  becuase: x", "Unknown key", "«because»"),
        ("  because:", "is empty", "Fill"),
        ("  protects: other", "already set on line 7", "Keep one"),
        ("because: x", "not indented", "Indent"),
        ("  from: outside ap", "not a folder", "«app»"),
        ("  from: outside ../project", "not a folder", "project root"),
        ("  from: inside app", "not a place", "anywhere"),
        ("  via: a test", "no `over:`", "over"),
        ("  crossing: a", "two trust levels", "->"),
        ("  crossing: a -> a", "Unknown trust level", "Declare"),
        ("  refuted: a -> b (2026-02-30)", "real date", "YYYY"),
        ("  kinds: reed", "Unknown kind", "«read»"),
        ("  kinds: none, read", "beside", "Remove"),
        ("  checklist: redaction", "no answer", "dismissed"),
        ("  checklist: redacton dismissed: x", "Unknown shape", "«redaction»"),
        ("  checklist: redaction declared as dor", "No invariant", "«door»"),
        ("Some prose\nthat wraps", "not part of", "- name"),
        ("```\n- a: b\n```", "fenced", "Remove"),
        ("### Notes", "Unexpected heading", "Remove"),
        ("## Works  when\n- a", "retired", "## invariants"),
        ("- no colon here", "lacks a name", "- name"),
        ("- door: Again.", "already used", "own"),
        ("- other: Rule.\r", None, None),
    ],
)
def test_a_fault_is_located_and_the_rule_survives(load, spec, extra, message, fix):
    specs = load({"app/a.py": "", "Shop.spec.md": spec(RULE + extra)})

    found = [(p.line, message in p.message, fix in p.fix) for p in specs.problems]
    assert found == ([(9, True, True)] if message else [])
    assert specs.invariants[0].chokepoint.protects.name == "rows"


@pytest.mark.parametrize(
    ("old", "new", "still_checked"),
    [
        ("## invariants", "## invariant", True),
        ("## invariants", "### invariants", True),
        ("## invariants", "", True),
        ("## invariants", "## rules", False),
        ("- door", "  - door", True),
        ("- door", "1. door", True),
        ("- door", "door", False),
        ("chokepoint:", "chokepiont:", False),
        ("chokepoint: load", "chokepoint: <the door>", False),
        ("protects: rows\n  chokepoint:", "protects rows\n  chokepoint", False),
        ("  chokepoint", "- inserted: Steals a key.\n  chokepoint", False),
    ],
)
def test_a_rule_never_vanishes_quietly(load, spec, old, new, still_checked):
    specs = load({"Shop.spec.md": spec(RULE.replace(old, new))})

    assert specs.problems
    assert any(invariant.chokepoint for invariant in specs.invariants) == still_checked


def test_an_inserted_bullet_names_the_neighbour_it_robbed(load, spec):
    inserted = "- new: Rule.\n  protects: a\n  chokepoint: b\n  protects"

    specs = load({"Shop.spec.md": spec(RULE.replace("  protects", inserted))})

    assert "among the keys of «door»" in specs.problems[0].fix


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# Shop\n", "", "no title"),
        ("Takes orders\nand payments.\n", "", "no intent"),
        ("owners: team-a, @kim", "owners:", "empty"),
        ("(outside)", "(external)", "Unknown marker"),
        ("- books: stored orders", "- books: a\n- books: b", "twice"),
        ("  handler: ping\n", "", "no handler"),
        ("trust: visitor", "trust: vistor", "Unknown trust level"),
        ("in app/store.py\n- health", "in app/store.py\n  trust: books\n- health", "entered from"),
        ("none - it returns a constant", "none", "only says why"),
        ("  control:", "  guard: load\n  control:", "cannot also"),
        ("entrances: health", "entrances: helth", "Unknown entrance"),
        ("  crossing: visitor → books\n", "", "needs a crossing"),
        ("visitor → books", "books → books", "neither side"),
        ("  kinds: read", "  entrances: health in .", "checked by a test"),
    ],
)
def test_faults_across_sections(load, old, new, message):
    specs = load({**FILES, "Shop.spec.md": SHOP.replace(old, new)})

    assert [message in problem.message for problem in specs.problems] == [True]


def test_a_second_spec_and_a_repeated_name_are_reported_and_still_checked(load, spec):
    specs = load({"a/A.spec.md": spec(RULE), "a/B.spec.md": spec(RULE), "b/B.spec.md": spec(RULE)})

    assert [i.address for i in specs.invariants] == ["a/door", "a/door (2)", "b/door"]
    assert [(p.file, p.line) for p in specs.problems] == [("a/B.spec.md", 1), ("a/B.spec.md", 6)]


@pytest.mark.parametrize(("entry", "problems"), [(".", 1), ("./core/", 0), ("nowhere", 2)])
def test_trust_levels_belong_to_the_entry_spec(load, spec, entry, problems):
    levels = spec("## trust levels\n- a: b")

    specs = load({"coherence.config.json": {"entryDir": entry}, "core/C.spec.md": levels})

    assert len(specs.problems) == problems


def test_the_config_supplies_from(load, spec):
    config = {"chokepointFrom": "outside the component"}

    specs = load({"coherence.config.json": config, "app/A.spec.md": spec(RULE)})

    form = specs.invariants[0].chokepoint
    assert (form.exempt, form.origin_by) == (("app",), "config")


def test_later_syntax_is_read_and_named(load):
    text = (
        "# A\n\nIntent.\nmodel: none — small\n\n"
        "## mirrors\n- NAMES in a.py: the list\n  mirrors: keys of B in b.py\n"
        "## folded\n- vendor/**: not ours\n"
        f"{RULE}  unless: public\n  peer: api src/a.py\n"
    )

    specs = load({"A.spec.md": text})

    assert specs.problems == ()
    assert specs.without_effect == ("## mirrors", "## folded", "model:", "unless:", "peer:")


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_other_encodings_are_one_problem(load, spec, encoding):
    specs = load({"A.spec.md": spec(RULE + "  because: café").encode(encoding)})

    assert [problem.fix for problem in specs.problems] == ["Save it as UTF-8."]


def test_a_deleted_spec_is_absent_and_a_dangling_one_is_a_problem(project, load, spec):
    project.write({"a/A.spec.md": spec(RULE)}).commit()
    (project.root / "B.spec.md").symlink_to("missing")

    specs = load({"a/A.spec.md": None})

    assert [problem.file for problem in specs.problems] == ["B.spec.md"]


@pytest.mark.parametrize("key", ["refuted", "checklist", "from", "crossing", "kinds", "over"])
@pytest.mark.parametrize("unit", [" <a", "a -> ", "(", "a:", "a, ", " ", "\n   a"])
def test_huge_values_take_linear_time(load, spec, key, unit):
    text = spec(f"{RULE}  {key}: x{unit * 50_000}y")
    started = time.process_time()

    load({"A.spec.md": text.encode()})

    assert time.process_time() - started < 2


def test_the_checklist_is_complete():
    assert (len(KINDS), len(SHAPES), len(shapes_for(["queue"]))) == (12, 36, 15)
    assert {kind for shape in SHAPES.values() for kind in shape.kinds} == set(KINDS)


@pytest.mark.parametrize("head", ["**one door**: Rule.", "**one door:** Rule."])
def test_a_bold_name_and_a_nested_list_of_doors(load, spec, head):
    body = f"""
        ## invariants
        - {head}
          protects: rows
          chokepoint:
            - load
            - `save` in store.py
          because: a reason
            - that wraps
    """

    specs = load({"Shop.spec.md": spec(body)})

    (rule,) = specs.invariants
    assert specs.problems == ()
    assert (rule.name, rule.sentence, rule.because) == (
        "one door",
        "Rule.",
        "a reason - that wraps",
    )
    assert [door.text for door in rule.chokepoint.doors] == ["load", "save in store.py"]


def test_a_capitalised_script_is_a_handler_and_no_member(load, spec):
    specs = load({"Shop.spec.md": spec("## entrances\n- ship: Ships.\n  handler: Deploy.sh\n")})

    (entrance,) = specs.entrances
    assert (entrance.handler.kind, entrance.handler.path) == ("module", "Deploy.sh")
