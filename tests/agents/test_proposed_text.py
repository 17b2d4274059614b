"""The text that we expect from an edit is the text that the real CLI writes."""

import json
import os
from pathlib import Path

import pytest
from support.agents.claude import Claude
from support.agents.codex import Codex, patch_call
from support.agents.gemini import Gemini
from support.agents.opencode import OpenCode
from support.agents.steps import Call

from coherence.hosts.registry import HOSTS

TWO = "def f():\n    return 1\n\n\ndef g():\n    return 1\n"

# Name: the file's text, then old_string, new_string and replace_all.
REPLACEMENTS = {
    "plain": ("a = 1\n", "1", "2", False),
    "ambiguous": (TWO, "return 1", "return 2", False),
    "all": (TWO, "return 1", "return 2", True),
    "absent": ("a\n", "b", "c", False),
    "crlf": ("a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", False),
    "deletion": ("a\nb\nc\n", "b", "", False),
    "dollar": ("a\n", "a", r"$& \1", False),
    "curly": ("say(\u201chi\u201d)\n", 'say("hi")', "say(hi)", False),
    "empty-file": ("", "", "a\n", False),
    "no-old-text": ("a\n", "", "b\n", False),
}

# Name: the file's text, then what follows `*** Update File:`. FILE stands for the file.
UPDATES = {
    "anchor": (TWO, "@@ def g():\n-    return 1\n+    return 2"),
    "two-hunks": (TWO, "@@\n-    return 1\n+    return 2\n@@\n-    return 1\n+    return 3"),
    "no-at-signs": ("a\nb\n", " a\n-b\n+c"),
    "bare-blank-context": (TWO, "@@\n     return 1\n\n\n-def g():\n+def h():"),
    "trailing-space": ("a  \nb\n", "@@\n a\n-b\n+c"),
    "indentation": ("    a\n    b\n", "@@\n a\n-b\n+c"),
    "exact-first": ("  a\na\n", "@@\n-a\n+b"),
    "punctuation": ("# a \u2013 \u201cb\u201d\nc\n", '@@\n-# a - "b"\n+# d'),
    "end-of-file": ("a\nb\na\n", "@@\n-a\n+c\n*** End of File"),
    "no-context": ("a\nb\n", "@@\n+c"),
    "no-context-anchored": ("a\nb\n", "@@ a\n+c"),
    "no-context-twice": ("a\n", "@@\n+b\n@@\n+c"),
    "no-last-break": ("a\nb", "@@\n-b\n+c"),
    "closing-blank": ("a\nb\n", "@@\n-b\n+c\n "),
    "emptied": ("a\n", "@@\n-a"),
    "crlf": ("a\r\nb\r\nc\r\n", "@@\n a\n-b\n+x\n+y"),
    "header-as-context": ("*** Add File: x\nb\n", "@@\n *** Add File: x\n-b\n+c"),
    "absent": ("a\n", "@@\n-b\n+c"),
    "absent-anchor": ("a\n", "@@ b\n-a\n+c"),
    "malformed": ("a\n", "@@\n-a\nb"),
    "moved": ("a\n", "*** Move to: new/FILE\n@@\n-a\n+b"),
    "several": ("a\n", "@@\n-a\n+b\n*** Add File: FILE.new\n+c\n+\n*** Delete File: doomed"),
}


def texts(project):
    """Line endings are set aside: they move no reference to another line."""
    names = project.git("ls-files", "--others").splitlines()
    return {name: project.read(name) for name in names}


def expect(project, host, calls):
    """The files after each call that applies."""
    expected = texts(project)
    for tool, tool_input in calls:
        event = "BeforeTool" if host == "gemini" else "PreToolUse"
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(project.root)}
        payload |= {"tool_name": tool, "tool_input": tool_input}
        edits = HOSTS[host].read(json.dumps(payload).encode()).action.edits
        proposed = {
            edit.path: edit.propose(_stored(edit.moved_from or edit.path)) for edit in edits
        }
        if any(text is not None for text in proposed.values()):
            expected |= {os.path.relpath(p, project.root): text for p, text in proposed.items()}
    return {name: text.replace("\r\n", "\n") for name, text in expected.items() if text is not None}


def _stored(path):
    return Path(path).read_bytes().decode() if os.path.exists(path) else ""


def test_claudes_edits(project):
    project.write({name: case[0].encode() for name, case in REPLACEMENTS.items()})
    fields = ("file_path", "old_string", "new_string", "replace_all")
    edits = [
        dict(zip(fields, (str(project.root / name), *case[1:]), strict=True))
        for name, case in REPLACEMENTS.items()
    ]
    expected = expect(project, "claude", [("Edit", edit) for edit in edits])
    reads = [Call("Read", {"file_path": edit["file_path"]}) for edit in edits]

    Claude(project).run(*reads, *(Call("Edit", edit) for edit in edits))

    assert texts(project) == expected


@pytest.mark.full
@pytest.mark.parametrize(
    ("agent", "tool", "fields"),
    [
        (Gemini, "replace", ("file_path", "old_string", "new_string", "allow_multiple")),
        (OpenCode, "edit", ("filePath", "oldString", "newString", "replaceAll")),
    ],
)
def test_edits_that_may_match_loosely(project, agent, tool, fields):
    # They refuse to fill an empty file, which a proposal cannot tell from an absent one.
    cases = {n: case for n, case in REPLACEMENTS.items() if n not in ("curly", "empty-file")} | {
        "indentation": ("if a:\n    b\n    c\n", "b\nc", "b\nif d:\n    e", False),
        "trailing-space": ("a  \nb\nc\n", "a\nb", "d", False),
        "last-break": ("a\nb\n", "b\n", "c", False),
    }
    project.write({name: case[0].encode() for name, case in cases.items()})
    edits = [
        dict(zip(fields, (str(project.root / name), *case[1:]), strict=True))
        | {"instruction": "Do"}
        for name, case in cases.items()
    ]
    expected = expect(project, agent.host, [(tool, edit) for edit in edits])

    agent(project).trust().run(*(Call(tool, edit) for edit in edits))

    assert texts(project) == expected


def test_codexs_patches(project):
    project.write({"doomed": "a\n"} | {name: text.encode() for name, (text, _) in UPDATES.items()})
    patches = [
        f"*** Begin Patch\n*** Update File: {name}\n{body.replace('FILE', name)}\n*** End Patch\n"
        for name, (_, body) in UPDATES.items()
    ]
    expected = expect(project, "codex", [("apply_patch", {"command": patch}) for patch in patches])

    Codex(project).run(*map(patch_call, patches))

    assert texts(project) == expected
