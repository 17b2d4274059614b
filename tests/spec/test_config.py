import pytest

from coherence.workspace.config import Config, load_config


def read(project, content):
    return load_config(project.write({"coherence.config.json": content}).root)


def test_no_file_gives_the_defaults(project):
    assert load_config(project.root) == (Config(), [])


def test_every_key_is_read(project):
    settings = {
        "name": "Shop",
        "language": ["python", "go", "zig"],
        "entryDir": "src",
        "ignore": ["dist"],
        "lexicon": "words.json",
        "wellKnown": ["Stripe"],
        "references": ["libs"],
        "chokepointFrom": "outside the component",
        "interfaceBudget": {"seconds": 5, "memoryMB": 100},
        "latencyBudget": 0.5,
        "telemetry": False,
        "projects": ["a"],
        "test": ["pytest", "-k"],
        "testMatch": "passed",
        "testSkip": "skipped",
        "testJson": "pytest {filter} {out}",
        "testFilterForm": "pytest",
        "testDir": "spec/",
        "testDirs": ["e2e"],
        "tests": [{"language": "typescript", "files": ["web/**"], "cwd": "web", "testDir": "cy"}],
        "lexiconSources": {"paths": []},
        "peers": {"api": {"repository": "x"}},
        "plugins": {"quint": "bundled"},
        "languages": {"zig": {"extensions": [".zig"]}},
        "denyBypass": True,
        "pythonEnvironment": ".venv",
        "features": {"chokepoints": "note"},
    }

    config, problems = read(project.write({"a/x.py": ""}), settings)

    assert problems == []
    assert config.test_folders == {"__tests__", "test", "tests", "spec", "e2e", "cy"}
    assert (config.features.chokepoints, config.python_environment) == ("note", ".venv")
    assert {"peers", "language go"} <= set(config.without_effect)
    assert "denyBypass" not in config.without_effect


@pytest.mark.parametrize(
    ("entry", "line", "fix"),
    [
        ('"ignor": []', 3, "«ignore»"),
        ('"ignore": "dist"', 3, "a list"),
        ('"ignore": ["a",\n 7]', 4, "text"),
        ('"entryDir": "a\\u0000"', 3, "text"),
        ('"language": "pyton"', 3, "«python»"),
        ('"telemetry": "false"', 3, "without quotes"),
        ('"latencyBudget": true', 3, "number"),
        ('"features": {\n"chokepoints": "enforced"}', 4, "«enforce»"),
        ('"features": {"chokepoints": false}', 3, '"note" or "off"'),
        ('"tests": [{"cwd": "}"},\n{"tset": "x"}]', 4, "«test»"),
        ('"name": "Shop"', 3, "Keep one"),
    ],
)
def test_one_bad_key_costs_only_itself(project, entry, line, fix):
    text = '{\n"name": "Shop",\n' + entry + ',\n"denyBypass": true}'

    config, problems = read(project, text.encode())

    assert [(problem.line, fix in problem.fix) for problem in problems] == [(line, True)]
    assert (config.name, config.deny_bypass) == ("Shop", True)


@pytest.mark.parametrize(
    ("content", "line"),
    [(b'{\n"name": "a"\n"b": 1}', 3), (b"[]", 1), (b"\xff\xfe{\0", 1), (b"[" * 100_000, 1)],
    ids=["no-comma", "list", "utf-16", "deep"],
)
def test_an_unreadable_file_is_one_problem(project, content, line):
    config, problems = read(project, content)

    assert (config, [problem.line for problem in problems]) == (Config(), [line])


def test_bom_crlf_and_capitals_read_the_same(project):
    content = b'\xef\xbb\xbf{\r\n\t"DenyBypass": true \r\n}\r\n'

    assert read(project, content) == (Config(deny_bypass=True), [])
