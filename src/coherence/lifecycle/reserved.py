"""Refuses, from an agent's shell, the commands that are a person's to run."""

from collections.abc import Iterator
from typing import NamedTuple

from coherence.lifecycle.context import Context
from coherence.model.events import Event, Shell
from coherence.model.findings import Finding, Force
from coherence.shell.script import parse


class Act(NamedTuple):
    words: tuple[str, ...]  # What follows `coherence`.
    what: str  # Follows "Only a person can".
    unless: tuple[str, ...] = ()  # Options that make it anyone's, when they come first.
    only_with: str = ""  # The option that makes it a person's.


# A new act is one row. Its command calls `cli.person.confirm`, unless scripts need to run it.
ACTS = (
    Act(("approve",), "approve a weakening"),
    Act(("permission", "allow"), "let a refused call through"),
    Act(("acknowledge",), "answer an escalation"),
    Act(("budget", "set"), "change the budget"),
    Act(("budget", "clear"), "change the budget"),
    Act(("hooks", "uninstall"), "remove the hooks"),
    Act(("uninstall",), "uninstall Coherence", unless=("--dry-run",)),
    Act(("telemetry", "on"), "turn telemetry on"),
    Act(("edit", "renders", "off"), "switch renders off"),
    Act(("edit", "verify"), "switch renders off", only_with="--no-render"),
    Act(("edit", "ds-sync"), "switch renders off", only_with="--no-render"),
    Act(("pause",), "pause the hooks", unless=("--resume",)),
    Act(("hooks", "pause"), "pause the hooks", unless=("--resume",)),
)


def refuse(event: Event, context: Context) -> Iterator[Finding]:
    assert isinstance(event.action, Shell)
    line = event.action.command
    if not any(act.words[-1] in line for act in ACTS):
        return
    for command in parse(line, event.cwd).commands:
        if command.program == "coherence" and (act := _act(command.argv[1:])):
            words = " ".join((*act.words, act.only_with)).strip()
            yield Finding(
                f"This command was not run. Only a person can {act.what}.\n"
                f"  Next: ask the user to run `coherence {words}` at a terminal, or "
                'record the question: coherence escalate "<what>" --because "<why>"',
                Force.DENY,
                rule=f"reserved.{'-'.join(act.words)}",
            )
            return


def _act(arguments: tuple[str, ...]) -> Act | None:
    words = tuple(word for word in arguments if word != "--")
    for act in ACTS:
        head, following = words[: len(act.words)], words[len(act.words) :][:1]
        if act.only_with and act.only_with not in words:
            continue
        if head == act.words and not {*act.unless, "-h", "--help"} & {*following}:
            return act
    return None
