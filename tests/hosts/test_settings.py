"""Installing changes only our entries, and uninstalling gives back every byte."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coherence.hosts.install import install, uninstall
from coherence.hosts.launcher import hook_command
from coherence.hosts.registry import HOSTS
from coherence.hosts.splice import JsonText
from coherence.hosts.wiring import read_wiring
from coherence.model.problems import InputError

CLAUDE, CODEX = HOSTS["claude"], HOSTS["codex"]


def group(*commands, **fields):
    return {**fields, "hooks": [{"type": "command", "command": command} for command in commands]}


def commands(project, event):
    groups = json.loads(project.read(CODEX.settings))["hooks"][event]
    return [[hook["command"] for hook in each["hooks"]] for each in groups]


THEIRS = {"hooks": {"Stop": [group("lint hook Stop")]}, "env": {"NAME": 'Zoë "}],'}}
FILES = {
    "two-spaces": json.dumps(THEIRS, indent=2) + "\n",
    "tabs": json.dumps(THEIRS, indent="\t", ensure_ascii=False),
    "bom-crlf": "\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n") + "\r\n",
    "one-line": json.dumps(THEIRS, separators=(",", ":")),
    "odd-spacing": '\n {"a" : 1.50e0 ,\n\n   "b":[ ] , "c" :"\\u00e9"  }  \n\n',
    "repeated-key": '{"hooks": {"Stop": []}, "hooks": {"Other": []}}',
    "empty-object": "{ }",
    "empty-hooks": '{\n  "hooks": {\n  }\n}\n',
    "empty-event": '{"hooks": {"Stop": [ ]}}',
    "blank": "",
}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_a_round_trip_loses_nothing(project, text):
    path = project.write({CLAUDE.settings: text.encode()}).root / CLAUDE.settings

    install(CLAUDE, project.root, local=False, custom=None)

    installed = path.read_bytes()
    remaining = iter(installed.replace(b" ", b""))
    assert all(byte in remaining for byte in text.encode().replace(b" ", b""))
    assert read_wiring(CLAUDE, project.root).events == tuple(CLAUDE.events)
    assert not any(install(CLAUDE, project.root, local=False, custom=None).values())
    uninstall(CLAUDE, project.root, local=False)
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("indent", "line_break"), [(2, "\n"), ("\t", "\n"), (4, "\r\n"), (None, "")]
)
def test_our_entries_take_the_files_own_layout(project, indent, line_break):
    def laid_out(value):
        return json.dumps(value, indent=indent).replace("\n", line_break).encode()

    path = project.write({CODEX.settings: laid_out(THEIRS)}).root / CODEX.settings

    install(CODEX, project.root, local=False, custom=None)

    expected = laid_out(json.loads(path.read_bytes()))
    assert path.read_bytes().replace(b", ", b",") == expected.replace(b", ", b",")


def test_uninstalling_removes_the_files_that_installing_made(project):
    exclude = project.read(".git/info/exclude")
    install(CLAUDE, project.root, local=False, custom=None)
    assert project.git("status", "--porcelain", "-uall") == "?? .claude/settings.json\n"

    uninstall(CLAUDE, project.root, local=False)

    assert [path.name for path in project.root.iterdir()] == [".git"]
    assert project.read(".git/info/exclude") == exclude


def test_settings_added_since_the_install_survive_and_stay_hidden(project):
    install(CLAUDE, project.root, local=True, custom=None)
    added = json.loads(project.read(CLAUDE.local_settings)) | {"model": "mine"}
    project.write({CLAUDE.local_settings: added})

    uninstall(CLAUDE, project.root, local=True)

    assert json.loads(project.read(CLAUDE.local_settings)) == {"model": "mine"}
    assert project.git("status", "--porcelain") == ""


def test_only_posthogs_entries_are_replaced_and_other_groups_keep_their_places(project):
    hooks = {
        "Stop": [group("coherence hook Stop"), group("lint hook Stop")],
        "PreToolUse": [
            group(
                "agent-coherence-hook-client pre-edit", "coherence hook PreToolUse", matcher="Edit"
            )
        ],
        "SessionEnd": [group("coherence hook SessionEnd")],
    }
    project.write({CODEX.settings: {"hooks": hooks}})

    install(CODEX, project.root, local=False, custom=None)

    ours = [hook_command(CODEX)]
    assert commands(project, "Stop") == [ours, ["lint hook Stop"]]
    assert commands(project, "PreToolUse") == [["agent-coherence-hook-client pre-edit"], ours]
    assert "SessionEnd" not in project.read(CODEX.settings)


def test_a_linked_settings_file_stays_a_link(project, tmp_path):
    (tmp_path / "dotfiles.json").write_text("{}")
    (project.root / ".codex").mkdir()
    (project.root / CODEX.settings).symlink_to(tmp_path / "dotfiles.json")

    install(CODEX, project.root, local=False, custom=None)

    assert "SessionStart" in (tmp_path / "dotfiles.json").read_text()


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b'{\n  "a": 1\n  "b": 2\n}', 3),
        (b'{\n  // mine\n  "a": 1\n}', 2),
        (b'{\n"a": "caf\xe9"}', 2),
        (b'{\n\n"hooks": {"Stop": "lint"}}', 3),
        (b"[]", 1),
    ],
)
def test_one_unreadable_file_is_named_and_nothing_is_written(project, content, line):
    project.write({CLAUDE.local_settings: content})

    with pytest.raises(InputError, match=f"settings.local.json:{line}: .*\n  Fix: "):
        install(CLAUDE, project.root, local=False, custom=None)

    assert (project.root / CLAUDE.local_settings).read_bytes() == content
    assert not (project.root / CLAUDE.settings).exists()


VALUES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(st.lists(VALUES), VALUES, st.sampled_from([None, 0, 2, "\t"]), st.booleans())
def test_removing_undoes_appending(items, added, indent, ascii_only):
    original = json.dumps({"items": items}, indent=indent, ensure_ascii=ascii_only)
    document = JsonText(original)

    document.append(("items",), added)
    assert json.loads(document.text) == {"items": [*items, added]}
    document.remove(("items", len(items)))
    assert document.text == original
