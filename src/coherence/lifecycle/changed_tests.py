"""An edit to a test that enforces a rule. No hook runs the test, but its text shows the lapse."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from coherence.lifecycle.context import Context
from coherence.lifecycle.reply import heard
from coherence.model.events import Event
from coherence.model.findings import Finding
from coherence.model.quoting import one_line, quoted
from coherence.oracles.renames import history_of, key_of
from coherence.oracles.standing import latest_now
from coherence.spec.model import Invariant

_TOLD = "lapsed "


class _Lapse(NamedTuple):
    oracle: Invariant
    files: tuple[str, ...]  # Those that hold the test now. Empty: it is gone.
    key: str  # The same for further edits, until the rule is refuted again.


def after_tool(event: Event, context: Context) -> Iterator[Finding]:
    if written := context.outcome.written:
        for lapse in _lapses(context, written):
            yield Finding(_for_the_agent(lapse), once=(lapse.key,), essential=True)


def at_stop(event: Event, context: Context) -> Iterator[Finding]:
    """For the person, who must otherwise take the agent's word for it."""
    if told := heard(context.state, event.actor.id, _TOLD):
        for lapse in (each for each in _lapses(context, None) if each.key in told):
            what = "changed" if lapse.files else "removed"
            yield Finding(
                f"This session {what} the test {quoted(lapse.oracle.via)}, so the invariant "
                f"{quoted(lapse.oracle.name)} is not shown to hold: `coherence refute --replay`.",
                once=(f"left {lapse.key}",),
            )


def _lapses(context: Context, written: Collection[str] | None) -> Iterator[_Lapse]:
    """Of the tests that are or were in these files, or with None of all."""
    oracles = [each for each in context.project.specs.invariants if each.via]
    if not oracles:
        return
    from coherence.oracles.setups import Suite

    root, config = context.root, context.config
    if written and not (config.tests or any(map(Suite(root, config, ()).is_test, written))):
        return
    history = history_of(root, oracles)
    before, now = history.latest(), latest_now(root, oracles, history)
    for oracle in oracles:
        key = key_of(oracle)
        if key not in now or not (entry := now[key].entry).lapse:
            continue
        if written and {*entry.files, *before[key].entry.files}.isdisjoint(written):
            continue
        is_gone = not Suite(root, config, entry.files).locate(oracle.via).files
        files = () if is_gone else entry.files
        yield _Lapse(
            oracle, files, f"{_TOLD}{oracle.address} {history.refutations[key].at} {is_gone}"
        )


def _for_the_agent(lapse: _Lapse) -> str:
    oracle = lapse.oracle
    test, rule = quoted(oracle.via), quoted(oracle.name)
    if lapse.files:
        opening = (
            f"The test {test} in {one_line(', '.join(lapse.files))} enforces the invariant {rule}, "
            "and has changed since it was seen to catch a break."
        )
        step = "when you are done with it, see that it still does: `coherence refute --replay`"
    else:
        opening, step = (
            f"The test {test}, which enforces the invariant {rule}, is no longer found.",
            "restore it or, if it was renamed, update `via:` and refute it again",
        )
    why = [f"  Why: {quoted(oracle.because, 500)}"] if oracle.because else []
    return "\n".join([opening, *why, f"  Next: {step}. `coherence run` fails until then."])
