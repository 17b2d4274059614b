import html
import json
import re
from urllib.parse import unquote

import cmarkgfm
import jsonschema
import pytest
from support.session import APP, BYPASS
from support.shop import CHECKOUT

SCHEMA = CHECKOUT / ".tools/sarif/package/lib/schemas/sarif-2.1.0-rtm.5.json"
FILE = "app/a,b: 100% é`.py"
TEXT = "`` <img src=x> [a](http://b.example) **c** @d #1 {0} 5%0A ::error::e"


@pytest.fixture
def shown(branch):
    branch.write({FILE: BYPASS.replace("rows\n", f"rows  # {TEXT}\x1b[2J\n"), "app/old.py": ""})
    branch.write({"App.spec.md": APP["App.spec.md"] + "- kind: **Be** @kind.\n"})
    branch.cli("decide", f"{TEXT}\n::error::f\n# g", "--because", TEXT)

    def show(form, base="main"):
        done = branch.cli("diff", base, "--format", form)
        assert (done.returncode, done.stderr) == (1, "")
        assert "\x1b" not in done.stdout
        return done.stdout

    return show


def test_text(shown):
    text = shown("text")

    assert f"- {FILE}:4: «view» bypasses the chokepoint of «rows in app/store.py»" in text
    assert text.endswith("(new bypasses: 1, fixed bypasses: 1, rules added: 1, decisions: 1)\n")


def test_markdown_keeps_project_text_in_code_spans(shown):
    page = cmarkgfm.github_flavored_markdown_to_html(shown("markdown"))

    assert set(re.findall(r"<([\w!]+)", page)) == {"h2", "h3", "p", "ul", "li", "code"}
    spans = list(map(html.unescape, re.findall("<code>(.*?)</code>", page)))
    assert {TEXT, f"{FILE}:4"} <= set(spans)
    assert not re.search("[@#]", re.sub("<code>.*?</code>", "", page))


def test_each_annotation_is_one_command(shown):
    found = [re.fullmatch(r"::(\w+) (.*?)::(.*)", line) for line in shown("github").splitlines()]

    assert [each[1] for each in found] == ["error", *["notice"] * 4]
    fields = dict(field.split("=") for field in found[0][2].split(","))
    assert (unquote(fields["file"]), fields["line"]) == (FILE, "4")
    assert TEXT in unquote(found[0][3])


def test_sarif_fits_its_schema(shown):
    logs = [json.loads(shown("sarif", base)) for base in ("main", "absent")]

    for log in logs:
        jsonschema.validate(log, json.loads(SCHEMA.read_bytes()))
    assert [log["runs"][0]["invocations"][0]["executionSuccessful"] for log in logs] == [
        True,
        False,
    ]
    (result,) = logs[0]["runs"][0]["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri == "app/a%2Cb%3A%20100%25%20%C3%A9%60.py"
    assert r"\[a\](http://b.example) **c** @d #1 {{0}}" in result["message"]["text"]
