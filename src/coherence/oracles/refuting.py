"""Proves that an oracle's test can fail. The working tree is only ever read."""

from typing import Literal, NamedTuple

from coherence.code.languages import language_of
from coherence.journal.runs import Verdict
from coherence.model.quoting import quoted
from coherence.oracles import patches
from coherence.oracles.execution import Tests
from coherence.oracles.outcomes import Outcome
from coherence.oracles.setups import Suite
from coherence.oracles.standing import fingerprint_of
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.copies import Copy, throwaway_copy
from coherence.workspace.root import CONFIG_NAME, RECORDS_FOLDER


class Attempt(NamedTuple):
    # red: it awaits a pass. green: the test did not notice. stale: the patch does not apply.
    result: Literal["witnessed", "red", "green", "stale", "not run"]
    reason: str
    patch: bytes = b""
    green: Outcome | None = None  # Of the working tree, in a whole round.
    files: tuple[str, ...] = ()


class Refuter:
    """Runs one test alone, so that no other test can be the cause of a red."""

    def __init__(self, suite: Suite, via: str, timeout: float) -> None:
        self._suite, self._root, self._timeout = suite, suite.root, timeout
        self._where = suite.locate(via)

    def witness(self) -> Attempt:
        """For a break that is in the working tree now."""
        broken = self._run(None)
        if not broken.is_red:
            return _not_red(broken)
        patch = next(
            filter(self._is_the_break, patches.staged_breaks(self._root, self._is_code)), b""
        )
        return Attempt("red", broken.reason, patch, files=broken.files)

    def round(self, patch: bytes) -> Attempt:
        """Green, break, red, green."""
        with throwaway_copy(self._root) as copy:
            before = self._run(copy)
            if before.verdict is not Verdict.PASS:
                return Attempt("not run", f"The test must pass before the break. {before.reason}")
            text = self._fingerprint(copy, before)
            if objection := patches.apply(self._root, copy, patch):
                return Attempt("stale", f"The patch does not apply: {quoted(objection)}")
            if self._fingerprint(copy, before) != text:
                return Attempt("not run", "The patch changes the test itself. Break only the code.")
            broken = self._run(copy)
            if not broken.is_red:
                return _not_red(broken)._replace(patch=patch, green=before, files=before.files)
            objection = patches.apply(self._root, copy, patch, reverse=True)
            if objection or self._run(copy).verdict is not Verdict.PASS:
                reason = "The test did not pass again once the break was undone, so the red may "
                return Attempt("not run", reason + "have another cause. Make the test repeatable.")
        return Attempt("witnessed", broken.reason, patch, before, before.files)

    def _is_the_break(self, patch: bytes) -> bool:
        """Uncommitted work may lie beside it. The break is what the test passes without."""
        if patches.why_not_kept(patch):
            return False
        with throwaway_copy(self._root) as copy:
            is_undone = not patches.apply(self._root, copy, patch, reverse=True)
            return is_undone and self._run(copy).verdict is Verdict.PASS

    def _is_code(self, path: str) -> bool:
        is_ours = path.endswith((SPEC_SUFFIX, CONFIG_NAME)) or RECORDS_FOLDER in path.split("/")
        is_test = path in self._where.files or (language_of(path) and self._suite.is_test(path))
        return not is_ours and not is_test

    def _run(self, copy: Copy | None) -> Outcome:
        return Tests(self._suite, self._timeout, copy).run([self._where], each=True)[
            self._where.title
        ]

    def _fingerprint(self, copy: Copy, outcome: Outcome) -> str | None:
        return fingerprint_of(copy.root, self._where.title, outcome.files)


def _not_red(outcome: Outcome) -> Attempt:
    if outcome.verdict is Verdict.PASS:
        return Attempt("green", "The test passes with the break in place.")
    return Attempt("not run", f"{outcome.reason} Only a test that runs and fails is a refutation.")
