"""The tools. A docstring is what the model is told; `TOOLS` lists them."""

import json
import os
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from mcp.server.mcpserver.exceptions import ToolError

from coherence.daemon.asking import ask
from coherence.hosts.hookless import HOOKLESS
from coherence.library import Workspace
from coherence.lifecycle.caller import identify_caller
from coherence.mcp import strangers
from coherence.mcp.commands import call, inside
from coherence.model.problems import CoherenceError
from coherence.workspace.root import served_from

SESSION = f"mcp-{uuid.uuid4().hex[:12]}"  # A client starts one server for each of its sessions.
# For each kind of record: its command, and the option that takes `because` and `paths`.
_RECORDS = {
    "decision": (("decide",), "because", "about"),
    "defect": (("defect",), "evidence", "file"),
    "lesson": (("memory", "learn"), "", "about"),
    "unable": (("unable",), "because", ""),
    "escalation": (("escalate",), "because", ""),
}


def orient() -> str:
    """Call this first. Gives the project's rules and whether they hold, open questions, its
    vocabulary, recent decisions, lessons and most important symbols."""
    if strangers.is_strangers():  # A client calls this unasked, and takes it for our own word.
        return strangers.UNORIENTED
    event = {"hook_event_name": "SessionStart", "session_id": _caller()[0], "cwd": os.getcwd()}
    verb = f"hook {time.monotonic()} {HOOKLESS.name}"
    reply = json.loads(ask(served_from(os.getcwd()), verb, json.dumps(event).encode()) or "{}")
    said = reply.get("hookSpecificOutput", {}).get("additionalContext")
    return str(said or reply.get("systemMessage") or "Coherence has nothing to say here.")


def check(run_tests: bool = False) -> str:
    """Call this after editing, and before you finish. Checks the project's invariants against the
    code, and shows each bypass with its line and reason. `run_tests` also runs the tests that
    enforce invariants, which is slower."""
    strangers.refuse_its_server()
    if run_tests:
        strangers.refuse_its_tests()
    form = None if run_tests else "chokepoint"
    is_wary = strangers.is_strangers()
    return call("run", no_record=True, no_checkers=is_wary, no_server=is_wary, form=form)


def why(target: str) -> str:
    """Before changing a file or symbol: the invariants, decisions, defects and lessons that bear
    on it. `target` is a path from the project's root, or a symbol's name."""
    inside([target])
    strangers.refuse_its_server()
    return call("why", operands=[target])


def structure(caller: str | None = None, callee: str | None = None) -> str:
    """The map: components, what each takes from the others, entrances and their routes. Give two
    component folders to list the places where `caller` uses `callee`."""
    strangers.refuse_its_server()
    return call("query", "structure", operands=inside(filter(None, (caller, callee))))


def economy(paths: list[str]) -> str:
    """What to read before changing these files or folders, with reasons and sizes in tokens."""
    strangers.refuse_its_server()
    return call("economy", operands=inside(paths))


def lexicon(term: str | None = None, check_paths: list[str] | None = None) -> str:
    """The project's vocabulary. Give a `term` for its meaning here, or for the name to use in its
    place. Give `check_paths` to find rejected names in those files."""
    if term:
        return call("query", "lexicon", operands=[term])
    return call("lexicon", "show", check=bool(check_paths), operands=inside(check_paths))


def journal_search(words: str) -> str:
    """Search the recorded decisions, defects and lessons for these words."""
    return call("journal", operands=["search", words])


def journal_record(
    kind: Literal["decision", "defect", "lesson", "unable", "escalation"],
    text: str,
    because: str | None = None,
    rejected: list[str] | None = None,
    paths: list[str] | None = None,
) -> str:
    """Record what a later agent would need: a decision (with the alternatives `rejected`), a
    defect, a lesson, something you were unable to do, or an escalation for a person to settle.
    `because` is the reason, or a defect's evidence; a lesson has none. `paths` are the files that
    a decision, defect or lesson bears on. Records are committed and cannot be edited."""
    words, reason, about = _RECORDS[kind]
    given = {reason: because, about: inside(paths), "over" * (kind == "decision"): rejected}
    if (because and not reason) or (paths and not about) or (rejected and kind != "decision"):
        raise ToolError(f"Nothing was recorded: a {kind} has no such field. Put it in `text`.")
    session, agent = _caller()
    options = {name: value for name, value in given.items() if name}
    return call(*words, operands=[text], session=session, agent=agent, **options)


def stale_views(just_read: list[str] | None = None) -> str:
    """Says which files changed after you read them, with a diff. Name plans and other files in
    `just_read` as you read them, and call this again before you act on them."""
    try:
        with Workspace(".") as workspace:
            session = workspace.session(_caller()[0])
            for path in inside(just_read):
                with suppress(FileNotFoundError):
                    session.read_bytes(path)
            notices = [each.notice for each in session.stale()]
    except (CoherenceError, OSError) as error:
        raise ToolError(str(error)) from error
    return "\n".join(notices) or "Nothing that you have read has changed."


def trust(path: str = ".") -> str:
    """The trust score of a file or folder, from 0 to 100 with a grade, and its worst files."""
    return call("trust", scores=True, operands=inside([path]))


def scan(paths: list[str]) -> str:
    """Every risky construct in these files or folders, such as injection, unsafe deserialisation
    or a hardcoded secret, with its line and fix."""
    return call("trust", operands=inside(paths))


def review(base: str | None = None) -> str:
    """What this branch has done since `base` (default: the default branch): bypasses added and
    fixed, rules added and weakened, interfaces changed and decisions recorded."""
    strangers.refuse_its_server()
    return call("diff", operands=filter(None, [base]), no_server=strangers.is_strangers())


def audit(denied_only: bool = False, since: str | None = None) -> str:
    """The latest tool calls that Coherence allowed or denied, with the rule for each. `since` is
    a date, or an age such as 2h or 7d."""
    return call("audit", denied=denied_only, since=since)


def edit_inventory() -> str:
    """Call this before any change to the web application's UI. Lists its pages, layouts, components
    with their IDs, design tokens, the open edit, and files changed outside an edit."""
    return call("edit", "inventory")


def edit_begin(
    request: str,
    scope: Literal["tokens", "component", "variant", "page", "new-component", "design-system"],
    modify: list[str] | None = None,
    create: list[str] | None = None,
    target: str | None = None,
    refactor: bool = False,
    amend: bool = False,
) -> str:
    """Declare a UI edit before writing anything. `request` is what the user asked for. Name every
    file to `modify` or `create`; `target` is a component's ID or name, or a `--token`. Scopes:
    tokens (stylesheets), component (changes everywhere), variant (other users of the component
    must not change), page, new-component, design-system (previews). `refactor`: every page must
    load looking as before. `amend` adds files to the open edit. Says which routes are reached."""
    strangers.refuse_its_programs()
    options = {"modify": modify, "create": create, "refactor": refactor, "amend": amend}
    return call("edit", "begin", operands=[request], scope=scope, target=target, **options)


def edit_verify(level: Literal["fast", "final"] = "final", edit: str | None = None) -> str:
    """Verify the open UI edit. `fast` checks files, types and tokens, for use while you work.
    `final` also builds, compares the rendered pages, and commits the edit unless it failed. Report
    its verdict to the user word for word."""
    strangers.refuse_its_programs()
    return call("edit", "verify", operands=filter(None, [edit]), level=level)


def edit_rollback(edit: str | None = None, force: bool = False) -> str:
    """Put back the files of the open UI edit, else of the latest, or of the one named. `force`
    discards what was done to them since: ask the user first."""
    return call("edit", "rollback", operands=filter(None, [edit]), force=force)


def edit_ds_sync() -> str:
    """Give each component an ID and write the application's /design-system section, as one
    verified edit."""
    strangers.refuse_its_programs()
    return call("edit", "ds-sync")


def _caller() -> tuple[str, str]:
    session, agent = identify_caller(Path.cwd(), None, None)
    return (SESSION, "mcp") if session in ("unknown", "person") else (session, agent)


# Each with whether it only reads.
TOOLS: dict[Callable[..., str], bool] = {
    **dict.fromkeys((orient, why, structure, economy, lexicon, journal_search, stale_views), True),
    **dict.fromkeys((trust, scan, review, audit), True),
    check: False,  # It may run the project's tests.
    journal_record: False,
}
# Each costs the model tokens, so these are offered only where there may be a web application.
UI_TOOLS: dict[Callable[..., str], bool] = {
    edit_inventory: True,
    edit_begin: False,
    edit_verify: False,
    edit_rollback: False,
    edit_ds_sync: False,
}
