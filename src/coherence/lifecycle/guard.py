"""The guard at a tool call. It goes before every other feature, and needs none of their state."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from coherence.guard import permissions
from coherence.guard.acquaintance import Acquaintances
from coherence.guard.families.credentials import SHOW, would_show_secrets
from coherence.guard.families.sizes import TOO_LARGE
from coherence.guard.judge import judge
from coherence.guard.model import Objection
from coherence.guard.situation import Situation
from coherence.guard.written import secrets_in_edit
from coherence.lifecycle.audit import Waiver
from coherence.lifecycle.context import Context
from coherence.lifecycle.host_policy import denying_entry
from coherence.lifecycle.installation import command_name
from coherence.model.events import Event, OtherTool, Read, Shell, Write
from coherence.model.findings import Reply
from coherence.model.problems import CoherenceError
from coherence.model.quoting import QUOTING, one_line, quoted

_STATE_FAILURES = (OSError, sqlite3.Error, CoherenceError)


def objections(
    event: Event, context: Context, waivers: list[Waiver] | None = None
) -> Iterator[Objection]:
    """Those that no exception of the project's covers. The others are added to `waivers`."""
    root, config, action = context.root, context.config, event.action
    situation = Situation(str(root), Acquaintances(root, event.actor.session))
    found = iter(tuple[Objection]())
    if isinstance(action, Shell):
        found = judge(action.command, event.cwd, situation, config.guard.rules)
    elif isinstance(action, Write):
        found = (each for edit in action.edits for each in secrets_in_edit(edit, situation))
    elif isinstance(action, Read) and would_show_secrets(action.path, situation):
        found = iter([Objection(SHOW, action.path.removeprefix(f"{root}/"), action.path)])
    elif isinstance(action, OtherTool) and action.unread:
        found = iter([Objection(TOO_LARGE, action.name, action.unread)])
    for each in found:
        if not permissions.covering(root, config, each):
            yield each
        elif waivers is not None:
            waivers.append(Waiver(each.rule.id, "exception"))


def refusal(event: Event, context: Context, objection: Objection) -> Reply | Waiver:
    """A waiver if a person has let this call through. A failing disk changes nothing else."""
    if entry := denying_entry(event, context):
        # Refused here too, since a host can be started without its settings. No pass would help.
        text = f"Coherence: This call was not run. The settings deny {quoted(entry)}."
        return Reply(deny=text, rule=objection.rule.id)
    id, shown = _identify(event, context, objection)
    with suppress(*_STATE_FAILURES):
        if permissions.use_pass(context.state, id):
            return Waiver(objection.rule.id, f"pass {id}")
        permissions.note_denial(context.state, id, shown)
    let_through = f"{command_name()} permission allow --once {id}"
    lines = [
        f"Coherence: This call was not run. {described(objection)}",
        f"  If it must run as it is, ask the user. Only they can let it through: {let_through}",
        QUOTING,
    ]
    notice = f"Coherence refused {quoted(objection.shown, 120)}. To allow it once: {let_through}"
    return Reply(deny="\n".join(lines), notice=notice, rule=objection.rule.id)


def described(objection: Objection) -> str:
    rule = objection.rule
    lines = [
        f"{quoted(objection.shown, 200)} would {one_line(rule.harm)} (rule {one_line(rule.id)})."
    ]
    lines += [f"  At stake: {quoted(objection.stake, 400)}"] if objection.stake else []
    return "\n".join([*lines, f"  Instead: {one_line(rule.instead)}."])


def _identify(event: Event, context: Context, objection: Objection) -> tuple[str, str]:
    is_shell = isinstance(event.action, Shell)
    whole = event.action.command if isinstance(event.action, Shell) else objection.subject
    id = permissions.call_id(str(context.root), event.cwd if is_shell else objection.stake, whole)
    shown = replace(objection, subject=whole).shown
    return id, f"{described(objection)}\n  The whole call: {quoted(shown, 2000)}"
