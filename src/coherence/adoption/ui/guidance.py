"""What agents are told: a section of AGENTS.md, and an agent definition for Claude Code."""

import re

from coherence.hosts.hook_file import plain
from coherence.hosts.splice import JsonText
from coherence.model.problems import InputError

AGENT = "coherence-ui"
DEFINITION = f".claude/agents/{AGENT}.md"
_OWNED = "<!-- Written by `coherence init --ui`. Delete this line to keep your own changes. -->"
_BEGIN, _END = "<!-- coherence-ui:begin -->", "<!-- coherence-ui:end -->"
_SECTION = re.compile(rf"{_BEGIN}.*?{_END}", re.DOTALL)

_STEPS = """\
Every change to the web application is a declared and verified edit. Use these tools of the
Coherence MCP server. Without them, `coherence edit inventory|begin|verify|rollback|ds-sync`
does the same.

1. `edit_inventory`: learn the pages, components and tokens, and reuse what is there.
2. `edit_begin`: give the request, the narrowest scope and every file that you will modify or
   create. Write nothing before it, and nothing outside those files. To add one, amend the edit.
3. Make the change. Take colours and sizes from tokens. Give a new component one of the IDs that
   `edit_begin` reserved, as `/** @coherent-id CID-000 */`, and a `<name>.preview.tsx`.
4. `edit_verify` at level `fast` while you work, then at level `final`, which builds the
   application and compares its pages. If it fails, mend the cause and verify again.
5. `edit_rollback` if you cannot mend it, or the user wants the edit undone.

`edit_ds_sync` gives components their IDs and writes the design-system section. Never edit that
section by hand.

Report the final verdict verbatim: `verified`, `partially_verified`, `verified_without_visual`,
`blocked_by_preexisting_failure` or `failed`, with each problem, warning and unchecked route.
Say that an edit is verified only when the verdict is `verified`.
"""
_DEFINITION = f"""\
---
name: {AGENT}
description: Changes the web application's pages, components and tokens through verified edits. \
Use it for any UI change.
---

{_OWNED}

You are a software engineer working in this project. Read the code before you change it, follow
its conventions, do what was asked and no more, and check your work. Ask before an act that is
hard to undo. Work that does not touch the web application needs none of the steps below.

{_STEPS}"""


def with_section(text: str) -> str:
    line_break = "\r\n" if "\r\n" in text else "\n"
    lead = "<!-- `coherence init --ui` rewrites this section. -->\n\n## UI edits"
    section = f"{_BEGIN}\n{lead}\n\n{_STEPS}{_END}".replace("\n", line_break)
    if found := _section_in(text):
        is_current = plain(found[0].encode()) == plain(section.encode())
        return text if is_current else text[: found.start()] + section + text[found.end() :]
    return text + line_break * bool(text) + section + line_break


def without_section(text: str) -> str:
    if not (found := _section_in(text)):
        return text
    before, after = text[: found.start()], re.sub(r"\A[ \t]*\r?\n", "", text[found.end() :])
    if not after or before.endswith(("\n\n", "\n\r\n")):
        before = before.removesuffix("\n").removesuffix("\r")
    return before + after


def _section_in(text: str) -> re.Match[str] | None:
    found = _SECTION.search(text)
    if (text.count(_BEGIN), text.count(_END)) != (bool(found), bool(found)):
        raise InputError(
            f"AGENTS.md must have one {_BEGIN} and, after it, one {_END}. Mend them, or delete "
            "the section."
        )
    return found


def with_definition(text: str) -> str:
    is_replaced = not text or (_OWNED in text and plain(text.encode()) != _DEFINITION)
    return _DEFINITION if is_replaced else text


def without_definition(text: str) -> str:
    return "" if _OWNED in text else text


def with_default_agent(text: str) -> str:
    document = JsonText(text if text.strip("\ufeff \t\r\n") else "{}\n")
    if "agent" not in document.value():
        document.append((), AGENT, key="agent")
    return document.text


def without_default_agent(text: str) -> str:
    document = JsonText(text)
    document.remove(("agent",))
    return document.text if document.value() else ""
