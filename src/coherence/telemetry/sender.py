"""Makes the one request, in the form of PostHog's batch API. Also the detached process."""

import fcntl
import os
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from http.client import HTTPException
from pathlib import Path
from typing import Any

import msgspec

from coherence.journal.defects import classification
from coherence.journal.index import Index
from coherence.journal.records import Defect, Retraction
from coherence.model.problems import UnavailableError
from coherence.model.quoting import one_line
from coherence.telemetry import outbox
from coherence.telemetry.consent import Consent, is_loopback, override, read_consent
from coherence.telemetry.events import DefectKind, defect_kind, hook_cost, shape_of
from coherence.workspace.folders import state_folder
from coherence.workspace.state import State

_ANONYMOUS = {"$process_person_profile": False, "$geoip_disable": True}
_TIMEOUT = 10


def pending(root: Path, consent: Consent) -> list[dict[str, Any]]:
    with closing(State(root)) as state:
        return list(_events(root, state, consent, outbox.waiting(state, consent)))


def send(root: Path, consent: Consent, quiet: float = 0) -> int:
    """How many events went. After a failure they all wait for the next time."""
    with closing(State(root)) as state, open(_outcome_file(root), "a+") as outcome:
        fcntl.flock(outcome, fcntl.LOCK_EX)  # Two sessions may start at once.
        items = outbox.waiting(state, consent, quiet)
        if batch := list(_events(root, state, consent, items)):
            outcome.truncate(0)
            try:
                _post(consent, batch)
            except (OSError, HTTPException, ValueError) as error:
                outcome.write(cause := one_line(str(error)))
                raise UnavailableError(f"Nothing was sent: {cause}") from error
        outbox.forget(state, *(item.subject for item in items))
    return len(batch)


def last_failure(root: Path) -> str:
    """Empty if the last request went through."""
    file = _outcome_file(root)
    return file.read_text(errors="replace") if file.exists() else ""


def _outcome_file(root: Path) -> Path:
    return state_folder(root) / "telemetry-failure"


def _events(
    root: Path, state: State, consent: Consent, items: list[outbox.Item]
) -> Iterator[dict[str, Any]]:
    shape, is_forbidden = cache(shape_of), cache(lambda folder: override(folder, {}))
    for item in items:
        home = Path(item.root) if os.path.isdir(item.root) else root  # Worktrees come and go.
        if is_forbidden(home):
            continue
        calls = outbox.calls_of(state, item)
        facts = hook_cost(item.host, calls, shape(home)) if calls else _defect(home, item.subject)
        if facts:
            yield {
                "event": "coherence_hook_cost" if calls else "coherence_defect",
                "distinct_id": consent.id,
                "properties": msgspec.to_builtins(facts) | _ANONYMOUS,
            }


def _defect(root: Path, id: str) -> DefectKind | None:
    """As it is classified now. None if it was retracted."""
    with closing(Index(root)) as journal:
        journal.refresh()
        defect, answers = journal.get(id), journal.answers(id)
    if not isinstance(defect, Defect) or any(isinstance(each, Retraction) for each in answers):
        return None
    said = classification(defect, answers)
    return defect_kind(said.get("class"), said.get("introduced"), said.get("caught"))


def _post(consent: Consent, batch: list[dict[str, Any]]) -> None:
    body = msgspec.json.encode({"api_key": consent.key, "batch": batch})
    headers = {"Content-Type": "application/json", "User-Agent": "coherence-kit"}
    # With no handler for redirects, the events go to the chosen endpoint or nowhere.
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler({} if is_loopback(consent.endpoint) else None))
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    request = urllib.request.Request(consent.endpoint, body, headers)
    with opener.open(request, timeout=_TIMEOUT) as response:
        if response.status // 100 != 2:
            raise OSError(f"the endpoint answered with status {response.status}")


if __name__ == "__main__" and (given := read_consent()):
    send(Path(sys.argv[1]), given, outbox.QUIET_SECONDS)
