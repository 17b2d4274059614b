"""Runs the tests that titles name: one invocation per setup, in the caller's environment."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from coherence.model.problems import UnavailableError
from coherence.model.quoting import quoted
from coherence.oracles.commands import configured_command, detected_command, find_program
from coherence.oracles.outcomes import Outcome, cause, from_exit, from_report, not_run, worst
from coherence.oracles.reports import Case, read_report
from coherence.oracles.setups import PYTHON_RUNNERS, Setup, Suite, Whereabouts
from coherence.workspace.copies import Copy
from coherence.workspace.git import in_main_checkout
from coherence.workspace.processes import Finished, run_tree

_NO_RUNNER = "No test runner was found for it. Write the test, or set `testJson` in the config."


class Tests:
    """Runs in the working tree, or in a copy of it."""

    def __init__(self, suite: Suite, timeout: float, copy: Copy | None = None) -> None:
        self._suite, self._timeout = suite, timeout
        self._root, self._env = copy or Copy(suite.root, dict(os.environ))

    def run(self, titles: Sequence[Whereabouts], each: bool = False) -> dict[str, Outcome]:
        batches: dict[tuple[Setup, str], list[Whereabouts]] = defaultdict(list)
        for where in titles:
            for setup, files in self._suite.setups_for(where).items():
                is_alone = each or (setup.runner == "configured" and not setup.keys.test_json)
                own = where._replace(files=tuple(files))
                batches[setup, where.title if is_alone else ""].append(own)
        found = defaultdict(list)
        for (setup, alone), batch in batches.items():
            mode = "one-at-a-time" if alone else "batched"
            for title, outcome in self._batch(setup, batch).items():
                found[title].append(outcome._replace(mode=mode))
        return {where.title: _joined(where, found[where.title]) for where in titles}

    def run_all(self, setup: Setup) -> list[Case] | Finished:
        """Every test of one setup. A command that writes no report gives only how it ended."""
        if setup.runner == "configured" and not setup.keys.test_json:
            return self._execute(setup, configured_command(setup, [], Path(os.devnull), False))
        return self._cases(setup, [], [])

    def _batch(self, setup: Setup, batch: list[Whereabouts]) -> dict[str, Outcome]:
        try:
            if setup.runner == "configured" and not setup.keys.test_json:
                return {where.title: self._by_exit(setup, where) for where in batch}
            is_placed = all(where.files for where in batch)
            files = sorted({path for where in batch for path in where.files}) if is_placed else []
            found = self._reported(setup, batch, [where.title for where in batch], files)
            missed = [w for w in batch if found[w.title].is_unreported and w.files]
            if missed and (files or setup.runner == "node:test"):
                found |= self._look_further(setup, missed)
            return found
        except re.error:
            reason = "`testMatch` or `testSkip` is no regular expression. Mend the config."
            return {where.title: not_run(reason) for where in batch}
        except UnavailableError as error:
            return {where.title: not_run(str(error)) for where in batch}

    def _look_further(self, setup: Setup, missed: list[Whereabouts]) -> dict[str, Outcome]:
        """A test may run from another file than it is written in, or only within its parent."""
        if setup.runner in ("configured", "manage.py"):  # Neither is given files.
            return {}
        if setup.runner == "node:test":
            return self._reported(setup, missed, [], sorted({f for w in missed for f in w.files}))
        return self._reported(setup, missed, [where.title for where in missed], [])

    def _reported(
        self, setup: Setup, batch: list[Whereabouts], titles: list[str], files: list[str]
    ) -> dict[str, Outcome]:
        cases = self._cases(setup, titles, files)
        return {where.title: from_report(where, cases) for where in batch}

    def _cases(
        self, setup: Setup, titles: list[str], files: list[str], exact: bool = False
    ) -> list[Case]:
        with tempfile.TemporaryDirectory(prefix="coherence-tests-") as folder:
            out = Path(folder, "report")
            done = self._execute(setup, self._command(setup, titles, files, out, exact))
            cases = read_report(out.read_text(errors="replace") if out.exists() else done.output)
        if cases is None:
            raise UnavailableError(
                f"The test runner wrote no report: {cause(done.output)}. Mend that, or set "
                "`test` or `testJson` in the config to the command that runs your tests."
            )
        return [self._placed(case, setup) for case in cases]

    def _by_exit(self, setup: Setup, where: Whereabouts) -> Outcome:
        command = configured_command(setup, [where.title], Path(os.devnull), reports=False)
        done = self._execute(setup, command)
        return from_exit(where, setup, done)._replace(ms=done.seconds * 1000)

    def _command(
        self, setup: Setup, titles: list[str], files: list[str], out: Path, exact: bool
    ) -> list[str]:
        if setup.runner == "configured":
            return configured_command(setup, titles, out, reports=True, exact=exact)
        root = self._suite.root
        # Only the Python environment is borrowed from the main checkout.
        is_python = setup.runner in PYTHON_RUNNERS
        homes = [root, in_main_checkout(root)] if is_python else [self._root, root]
        program = find_program(setup, homes, self._suite.config.python_environment)
        paths = [str(self._root / path) for path in files]
        return detected_command(setup, program, titles, paths, out, exact)

    def _execute(self, setup: Setup, command: list[str]) -> Finished:
        cwd = self._root / setup.cwd
        if not cwd.is_dir():
            raise UnavailableError(f"The `cwd` {quoted(setup.cwd)} is no folder. Mend the config.")
        done = run_tree(command, cwd, self._timeout, _environment(self._env))
        if done.status is None:
            raise UnavailableError(
                f"The tests timed out after {self._timeout:g} seconds. "
                "Find the hang with `coherence run --each`, or raise `--timeout`."
            )
        return done

    def _placed(self, case: Case, setup: Setup) -> Case:
        """With its file from the root. pytest counts from its own root, which may be any above."""
        cwd = self._root / setup.cwd
        # The message is recorded and committed, so it must not say where this checkout or copy is.
        case = case._replace(message=case.message.replace(f"{self._root}/", ""))
        paths = (base / case.file for base in (cwd, *cwd.parents))
        path = next((path for path in paths if os.path.isfile(path)), None)
        return case._replace(file=os.path.relpath(path, self._root)) if path else case


def _environment(given: Mapping[str, str]) -> dict[str, str]:
    # Python would trust bytecode written in the second before a break of the same size was undone.
    return {**given, "PYTHONDONTWRITEBYTECODE": "1"}


def _joined(where: Whereabouts, outcomes: list[Outcome]) -> Outcome:
    if not outcomes:
        return not_run(_NO_RUNNER)
    # A title that is written nowhere was tried in every setup, and needs only one to know it.
    known = [each for each in outcomes if where.files or each.files] or outcomes
    reported = sorted({path for each in known for path in each.files})
    return worst(known)._replace(files=where.files or tuple(reported))
