"""The kinds of invariant, and the neighbouring rules that each kind tends to need."""

from collections.abc import Collection

from msgspec import Struct

KINDS = {
    "read": "hands stored data to a caller",
    "credential": "handles keys, tokens or permissions",
    "storage": "writes data that outlives the process",
    "message": "receives or sends messages",
    "output": "has an effect outside the system",
    "state": "moves something from one state to another",
    "queue": "holds work to be done later",
    "budget": "spends something limited",
    "deploy": "starts, stops or rolls out a service",
    "identity": "decides who or what something is",
    "encoding": "converts data between representations",
    "revision": "replaces one version of data with another",
}


class Shape(Struct, frozen=True):
    name: str
    kinds: tuple[str, ...]
    sentence: str


_SENTENCES_BY_KINDS = {
    "read storage": {"scoped-reads": "A query returns only what its caller may see."},
    "read output": {"redaction": "Sensitive fields are removed before data is shown or logged."},
    "credential identity": {
        "capability-authorization": "A token permits only the acts and objects it was issued for."
    },
    "credential queue state": {
        "revalidated-permission": "Delayed work checks its permission again when it runs."
    },
    "credential message": {
        "message-authenticity": "A message's sender is verified before its content is used."
    },
    "credential storage": {"encrypted-storage": "Secrets are never stored in readable form."},
    "credential storage encoding": {
        "key-rotation-compatibility": "Data sealed with an old key still opens after a rotation."
    },
    "credential state": {"separation-of-duties": "Whoever asks for a change cannot approve it."},
    "output message": {"destination-confinement": "Data is sent only to allowed destinations."},
    "message storage": {"input-validation": "Malformed input is refused before it has any effect."},
    "encoding": {"semantic-preservation": "A converted value means what the original meant."},
    "encoding identity": {"canonical-encoding": "Equal values are always encoded the same way."},
    "identity": {"identity-continuity": "A thing keeps its identity through renames and merges."},
    "revision storage": {
        "revision-preservation": "Saving a version leaves the earlier ones intact."
    },
    "state": {
        "legal-state-succession": "A state is reached only from those allowed to precede it."
    },
    "state queue": {
        "supersession-safety": "A late result of older work never overwrites a newer one.",
        "worker-fencing": "A worker that has lost its claim can no longer write.",
        "resumption-coverage": "Interrupted work is picked up again with no part skipped.",
    },
    "message queue": {
        "retry-recognition": "A retried request is known to be the same request.",
        "duplicate-suppression": "A message delivered twice takes effect once.",
        "keyed-ordering": "Messages about one key are applied in the order they were sent.",
        "acknowledgment-barrier": "A message is acknowledged only once its effect is safe.",
        "retry-classification": "Only failures that may pass are retried.",
    },
    "storage output state": {
        "commit-ordered-effects": "The outside world hears of a change only after it is committed."
    },
    "storage queue": {
        "durable-dispatch-intent": "Work that was promised is still sent after a crash.",
        "completion-evidence": "Work counts as done only when its result is on record.",
    },
    "queue": {"cancellation-release": "Cancelled work gives back whatever it held."},
    "queue deploy": {"graceful-drain": "A stopping service finishes or hands over its work."},
    "budget queue": {
        "bounded-admission": "New work is turned away once the backlog reaches its limit.",
        "fair-admission": "One busy caller cannot crowd out the others.",
    },
    "budget": {
        "rate-budget": "Calls stay under a set number per period.",
        "memory-budget": "Memory use has a ceiling, whatever the size of the input.",
        "execution-budget": "Each piece of work ends within a set time or number of steps.",
    },
    "budget output": {"circuit-breaker-policy": "A failing dependency is left alone for a while."},
    "deploy": {"readiness-evidence": "An instance gets traffic only after showing it can serve."},
    "output storage deploy": {
        "declared-target-coverage": "Every listed target gets the change, or its failure is told."
    },
}

SHAPES = {
    name: Shape(name, tuple(kinds.split()), sentence)
    for kinds, sentences in _SENTENCES_BY_KINDS.items()
    for name, sentence in sentences.items()
}


def shapes_for(kinds: Collection[str]) -> list[Shape]:
    asked = set(kinds)
    return [shape for shape in SHAPES.values() if not asked.isdisjoint(shape.kinds)]
