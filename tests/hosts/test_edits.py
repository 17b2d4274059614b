"""Edit forms that the pinned CLIs cannot be made to show. See also tests/agents."""

import json

import pytest

from coherence.hosts.registry import HOSTS
from coherence.model.events import OtherTool


def action(host, tool, **tool_input):
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/project/sub"}
    payload |= {"tool_name": tool, "tool_input": tool_input}
    return HOSTS[host].read(json.dumps(payload).encode()).action


def patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return action("codex", "apply_patch", command=text).edits


@pytest.mark.parametrize(("present", "proposed"), [("a\r\n", "c\r\nd\r\n"), ("x\n", None)])
def test_each_edit_of_a_multi_edit_sees_the_one_before(present, proposed):
    edits = [{"old_string": "a", "new_string": "b"}, {"old_string": "b", "new_string": "c\nd"}]

    (edit,) = action("claude", "MultiEdit", file_path="../a.py", edits=edits).edits

    assert (edit.path, edit.propose(present)) == ("/project/a.py", proposed)


def test_a_write_replaces_whatever_was_there():
    (edit,) = action("claude", "Write", file_path="/a.py", content="new").edits

    assert edit.propose("old") == "new"


def test_a_move_deletes_one_path_and_writes_another():
    source, target = patch("*** Update File: a.py", "*** Move to: ../b.py", "@@", "-x", "+y")

    assert (source.path, source.propose("x\n")) == ("/project/sub/a.py", None)
    assert (target.path, target.moved_from) == ("/project/b.py", source.path)
    assert target.propose("x\r\n") == "y\r\n"


def test_two_sections_for_one_file_make_one_edit():
    (edit,) = patch("*** Add File: a.py", "+x", "*** Update File: a.py", "@@", "-x", "+y")

    assert edit.propose("") == "y\n"


@pytest.mark.parametrize("text", ["", "diff --git", "*** Begin Patch\n*** Add File: a\n+cut short"])
def test_what_is_not_a_patch_proposes_nothing(text):
    assert action("codex", "apply_patch", command=text) == OtherTool("apply_patch")
