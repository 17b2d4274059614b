"""Each file that people type, as editors save it: the same result, and its form is kept."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coherence.adoption.ui import guidance, servers
from coherence.edits.app.examples import example_urls
from coherence.freshness.policy import Tracking, load_policy
from coherence.hosts.install import install, uninstall
from coherence.hosts.marks import MARK
from coherence.hosts.registry import HOSTS
from coherence.hosts.splice import JsonText
from coherence.hosts.wiring import read_wiring
from coherence.lexicon.load import load_lexicon
from coherence.memory.preferences import add_preferences, forget_preference, preferences_in
from coherence.model.problems import InputError
from coherence.removal.mcp_entries import without_entries
from coherence.workspace.config import Config, load_config
from coherence.workspace.ui_settings import Ui

FORMS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "loose": lambda text: text.replace("\n", "  \n") + "\n\n",
    "unended": str.rstrip,
}
LEXICON = """{
  "concepts": [
    { "name": "café", "definition": "A place.", "related": ["order"] },

    { "name": "order", "definition": "What is asked for." }
  ]
}
"""
HOOKS = '{\n  "model": "café",\n  "hooks": {}\n}\n'
SERVER = ["sh", f"serve {MARK}"]


@pytest.fixture(params=FORMS)
def save(request, project):
    def save(name, text):
        project.write({name: (content := FORMS[request.param](text).encode())})
        return content

    return save


def line_ends(content):
    return b"\r\n" in content, b"\n" in content.replace(b"\r\n", b"")


def test_what_is_only_read_gives_the_same_result(project, save):
    save("coherence.config.json", '{\n  "UI": {\n\t"app": "web",\n\t"routes": ["/a"]\n}\n}\n')
    save("lexicon.json", LEXICON)
    save(".coherence/tracked.yaml", '# Ours.\n- "rfc/*.md"\n-\t2024\n')
    save(".coherent/preview-params.json", '{\n  "/p/[id]": "/p/1"\n}\n')

    policy, problems = load_policy(project.root, Config())

    assert load_config(project.root) == (Config(ui=Ui(app="web", routes=("/a",))), [])
    assert [c.name for c in load_lexicon(project.root, Config()).entries.concepts] == [
        "café",
        "order",
    ]
    assert {policy.of("rfc/a.md"), policy.of("2024/a")} == {Tracking.TRACKED} and not problems
    assert example_urls(project.root, Ui()) == {"/p/[id]": "/p/1"}


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "aider"])
def test_a_hosts_settings_keep_their_form(project, save, host):
    path = project.root / (name := HOSTS[host].settings)
    before = save(name, "model: café\nread:\n  - a.md\n" if host == "aider" else HOOKS)

    install(HOSTS[host], project.root, False, None)

    assert read_wiring(HOSTS[host], project.root).command
    assert line_ends(path.read_bytes()) == line_ends(before)
    uninstall(HOSTS[host], project.root, False)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (servers.CLAUDES, '{\n  "mcpServers": {\n    "docs": {"command": "café"}\n  }\n}\n'),
        (servers.CODEXS, 'model = "café"\n\n[mcp_servers.docs]\ncommand = "docs"\n'),
    ],
    ids=["claude", "codex"],
)
def test_a_list_of_servers_keeps_its_form(project, save, name, text):
    before = save(name, text)
    add = servers.with_claude_entry if name == servers.CLAUDES else servers.with_codex_entry

    after = add("coherence", SERVER, before.decode())

    assert list(servers.servers_in(name, after)) == ["docs", "coherence"]
    assert line_ends(after.encode()) == line_ends(before)
    assert without_entries(project.write({name: after.encode()}).root / name) == before


def test_instructions_and_preferences_keep_their_form(project, save):
    before, file = save("a.md", "- Short names.\n- Say café.\n"), project.root / "a.md"
    assert guidance.without_section(guidance.with_section(before.decode())).encode() == before

    add_preferences(file, ["No tabs."])

    assert preferences_in(file) == ["Short names.", "Say café.", "No tabs."]
    assert line_ends(file.read_bytes()) == line_ends(before)
    assert forget_preference(file, "No tabs.") and file.read_bytes().rstrip() == before.rstrip()


def test_a_change_to_the_lexicon_leaves_the_rest_byte_for_byte(project):
    before = FORMS["windows"](LEXICON).encode()
    project.write({"lexicon.json": before})
    proposed = project.cli("lexicon", "propose", "alias", "order", "thé", "--because=so", "--json")

    project.cli("lexicon", "apply", json.loads(proposed.stdout)["id"], "--because=so")

    after = (project.root / "lexicon.json").read_bytes()
    assert after.startswith(before[: before.rindex(b'" }')]) and "thé".encode() in after
    assert line_ends(after) == line_ends(before)


VALUES = st.recursive(
    st.sampled_from([None, "é", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=6,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(VALUES, VALUES, st.sampled_from([None, 2]))
def test_a_json_text_becomes_any_value(old, new, indent):
    document = JsonText(json.dumps({"a": old}, indent=indent))

    document.become({"a": new})

    assert json.loads(document.text) == {"a": new}


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_and_the_file_left_alone(project, encoding):
    content, root = HOOKS.encode(encoding), project.root
    names = ("coherence.config.json", "lexicon.json", *(HOSTS[h].settings for h in HOSTS))
    project.write(dict.fromkeys(names, content))

    assert "UTF-8" in str(load_config(root)[1][0])
    assert "UTF-8" in str(load_lexicon(root, Config()).problems[0])
    for host in ("claude", "codex", "gemini", "aider"):
        with pytest.raises(InputError, match="UTF-8"):
            install(HOSTS[host], root, False, None)
    assert {(root / name).read_bytes() for name in names} == {content}
