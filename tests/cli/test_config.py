import json

import pytest
from support.session import APP, Session
from support.weakenings import ids_in

from coherence.model.problems import InputError

CONFIG = "coherence.config.json"


def listed(run, cwd="."):
    found = json.loads(run("config", "list", "--json", cwd=cwd))["settings"]
    return {each["key"]: (each["value"], each["sources"]) for each in found}


@pytest.mark.parametrize(
    ("words", "value"),
    [
        (["features.guard", "note"], "note"),
        (["DENYBYPASS", "true"], True),
        (["latencyBudget", "1.5"], 1.5),
        (["name", "123"], "123"),
        (["cwd", "null"], None),
        (["name", "café $(x)"], "café $(x)"),
        (["ignore", "app"], ["app"]),
        (["ignore", "[]"], []),
        (["wellKnown", "SQL", "7"], ["SQL", "7"]),
        (["wellKnown.0", "SQL"], "SQL"),
        (["test", "pytest -k {filter}"], "pytest -k {filter}"),
        (["test", "[ -f x ] && pytest"], "[ -f x ] && pytest"),
        (["test", "--", "pytest", "-k"], ["pytest", "-k"]),
        (["references", "project"], "project"),
        (["references", "app"], ["app"]),
        (["tests.0.cwd", "app"], "app"),
        (["ui.examples./v1.0/[id]", "/v1.0/7"], "/v1.0/7"),
        (["$schema", "./schema.json"], "./schema.json"),
    ],
)
def test_what_is_set_is_got(project, run, words, value):
    project.write(APP)

    run("config", "set", *words)

    assert json.loads(run("config", "get", words[0], "--json", cwd="app"))["value"] == value
    assert json.loads(run("config", "list", "--json"))["problems"] == []


@pytest.mark.parametrize(
    "text",
    [
        b'{"name":"x","features":{"guard":"enforce"}}',
        b'\xef\xbb\xbf{\r\n\t"Features" : {\r\n"GUARD":"enforce"  \r\n}, "name": "\xc3\xa9"\r\n}',
    ],
)
def test_the_rest_stays_byte_for_byte(project, run, text):
    path = project.write({CONFIG: text}).root / CONFIG

    assert run("config", "set", "features.guard", "note") == 'features.guard: "enforce" -> "note"\n'
    assert path.read_bytes() == (changed := text.replace(b"enforce", b"note"))
    for key in ("features.work", "testFilterForm"):
        run("config", "set", key, "off" if "." in key else "pytest")
        assert path.read_bytes() != changed
        run("config", "unset", key)
        assert path.read_bytes() == changed


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["features.gaurd", "off"], "features.guard"),
        (["audit", "off"], "features.audit"),
        (["features.", "off"], "has no key"),
        (["features.guard", "of"], "Did you mean «off»"),
        (["denyBypass", "yes"], "true or false"),
        (["latencyBudget", "0"], "above 0"),
        (["latencyBudget", "1e999"], "above 0"),
        (["name", "a", "b"], "cannot hold a list"),
        (["testMatch", "("], "no regular expression"),
        (["language", "pyton"], "python"),
        (["ignore", "nowhere"], "matches nothing"),
        (["wellKnown", '["a",'], "not a JSON list"),
        (["entryDir", "nowhere"], "not a folder"),
        (["lexicon", "../words.json"], "outside"),
        (["tests.3.cwd", "."], "0 items"),
        (["ui.backend.cwd", "."], "needs `command`"),
    ],
)
def test_a_wrong_key_or_value_writes_nothing(project, run, words, said):
    project.write({CONFIG: b"{ }"})

    with pytest.raises(InputError, match=said):
        run("config", "set", *words)

    assert project.read(CONFIG) == "{ }"


@pytest.mark.parametrize(
    "text", [b'{"name": "x",}', b"{} {}", b"[]", b'{"name": "\xe9"}', b"{} // x"]
)
def test_a_file_that_is_no_json_object_is_left_alone(project, run, text):
    project.write({CONFIG: text})

    with pytest.raises(InputError, match="Mend this first"):
        run("config", "set", "denyBypass", "true")

    assert (project.root / CONFIG).read_bytes() == text


def test_a_name_of_the_users_own_keeps_its_case(project, run):
    assert listed(run)["ui.app"] == (".", [])

    for name in ("http_proxy", "HTTP_PROXY"):
        run("config", "set", f"UI.env.{name}", "1")

    assert listed(run)["ui.env"] == ({"http_proxy": "1", "HTTP_PROXY": "1"}, [CONFIG])


def test_a_faulty_value_shows_as_the_default_and_can_be_mended(project, run):
    project.write({CONFIG: {"denyBypass": "yes", "latencyBudget": "slow"}})
    assert listed(run)["denyBypass"] == (False, [])

    run("config", "set", "denyBypass", "true")

    assert listed(run)["denyBypass"] == (True, [CONFIG])


def test_an_adopted_folder_keeps_what_else_it_inherits(project, run):
    registry = {"projects": ["shop"], "features": {"work": "note"}, "wellKnown": ["SQL"]}
    project.write({CONFIG: registry | {"name": "all", "testJson": "x"}, "shop/a.py": ""})
    above, before = f"../{CONFIG}", project.read(CONFIG)
    assert listed(run, "shop")["features.work"] == ("note", [above])

    run("config", "set", "features.memory", "off", cwd="shop")
    run("config", "set", "wellKnown", "CSV", cwd="shop")
    told = run("config", "set", "test", "pytest", cwd="shop")

    assert told == 'test: null -> "pytest"\ntestJson: "x" -> null\n'
    found = listed(run, "shop")
    assert found["features.work"] == ("note", [CONFIG])
    assert found["wellKnown"] == (["SQL", "CSV"], [above, CONFIG])
    assert (found["name"], found["testJson"]) == (("", []), (None, []))
    assert project.read(CONFIG) == before


@pytest.mark.parametrize(
    ("folder", "top"),
    [(".", {}), pytest.param("shop", {CONFIG: {"projects": ["shop"]}}, marks=pytest.mark.full)],
)
def test_a_loosening_counts_as_the_same_edit_by_hand_does(project, folder, top):
    files = {f"{folder}/{name}": text for name, text in APP.items()}
    project.write({**files, **top, f"{folder}/{CONFIG}": {"denyBypass": True}}).commit()
    by_hand, session = Session(project, "by hand"), Session(project)
    for each in (by_hand, session):
        each.begin("Read", file_path=f"{project.root}/{folder}/app/store.py")[1]()
    expected = ids_in(by_hand.write(f"{folder}/{CONFIG}", "{}"))
    by_hand.write(f"{folder}/{CONFIG}", '{"denyBypass": true}')

    told = session.shell(f"cd {folder} && coherence config set denyBypass false")

    assert "Your change weakened" in told
    assert ids_in(told) == expected != []
    assert session.is_held()
