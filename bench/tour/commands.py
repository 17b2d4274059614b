"""Runs each command in an order in which each finds what it needs."""

import pty
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import NamedTuple

from bench import fetch
from bench.host import Host
from bench.sandbox import COHERENCE, Sandbox, Timed, WrongAnswerError, require
from bench.tour.furnishing import PLAN, tidy, write
from bench.tour.judging import voided

_BREAK = """--- a/kiosk/till.py
+++ b/kiosk/till.py
@@ -1 +1 @@
-TICKET_PRICES = {"day": 250}
+TICKET_PRICES = {"day": 2.5}
"""
_TACH = '[[modules]]\npath = "kiosk"\ndepends_on = []\n'
_WHY = "--because 'it was measured'"


class Case(NamedTuple):
    label: str  # A command's words, and any options that make it another job.
    rest: str = ""
    says: str = r"\w"  # A pattern. Its named groups become `{names}` for later cases.
    files: Mapping[str, str] = {}  # Written first.
    is_persons: bool = False  # It gets a yes at a terminal.

    @property
    def words(self) -> list[str]:
        return [word for word in self.label.partition(",")[0].split() if not word.isupper()]


def _agent(script: str) -> str:
    return shlex.quote(f"sh -c '{script}' {{{{prompt}}}}")


def _id(name: str) -> str:
    return rf"\b(?P<{name}>[a-z]+-[0-9a-f]{{8}})\b"


CASES = (
    Case("--help", says="Usage"),
    Case("run", says="{rule}"),
    Case("run --form chokepoint", says="{rule}"),
    Case("run --status", says="{rule}"),
    Case("run --observe", says="prices are whole"),
    Case("status", says="Recent decisions"),
    Case("spec", says="{rule}"),
    Case("doctor"),
    Case("docs"),
    Case("config list"),
    Case("config get", "latencyBudget"),
    Case("config set", "latencyBudget 5"),
    Case("config unset", "latencyBudget"),
    Case("schema", "config", "properties"),
    Case("completion", "bash"),
    Case("telemetry status"),
    Case("telemetry on", "--endpoint {endpoint} --key bench", is_persons=True),
    Case("telemetry show"),
    Case("telemetry send", says=""),
    Case("telemetry reset-id"),
    Case("telemetry off"),
    Case("refute", "'prices are whole' --patch ../break.patch", files={"../break.patch": _BREAK}),
    Case("refute --replay"),
    Case("query status", says="{rule}"),
    Case("query invariants", "{file}", "{rule}"),
    Case("query relies-on", "{rule}"),
    Case("query component", "kiosk", "one till"),
    Case("query economy", "{file}"),
    Case("query observed"),
    Case("query structure", "--no-confirm", "kiosk"),
    Case("query spine", "'buy a ticket' --no-confirm", "ticket"),
    Case("query lexicon", "{concept}", "What the project calls"),
    Case("query practice", says="publish a release"),
    Case("why", "{file}", "{rule}"),
    Case("why SYMBOL", "{symbol}", "is declared in"),
    Case("economy", "{hub}"),
    Case("mass"),
    Case("calibrate"),
    Case("trust", "--fail-on never"),
    Case("trust FILE", "{hub} --fail-on never"),
    Case("scope --snapshot", "--out ../scope.html --no-confirm", "scope.html"),
    Case("init --dry-run"),
    Case("baseline", _WHY),
    Case("scaffold component", "kiosk/tests 'Tests the kiosk.'"),
    Case("scaffold invariant", "kiosk 'Tickets are numbered.' --kinds none", "numbered"),
    Case("scaffold practice", "kiosk 'count up' 'The till is counted.'", "counted"),
    Case("scaffold entrances"),
    Case("scaffold control", "--all --no-confirm"),
    Case("scaffold import", "tach", files={"tach.toml": _TACH}),
    Case("lexicon show", says="{concept}"),
    Case("lexicon show --check"),
    Case("lexicon coverage"),
    Case("lexicon draft"),
    Case("lexicon review", "{concept}"),
    Case("lexicon ready", "--terms {concept}"),
    Case("lexicon similar", "--model {model}"),
    Case("lexicon baseline", _WHY),
    Case("lexicon propose", "declare wombat --definition 'A digger.'", _id("proposal")),
    Case("lexicon apply", f"{{proposal}} {_WHY}"),
    Case("lexicon recover"),
    Case("lexicon changes", says="baseline"),
    Case("memory init"),
    Case("memory learn", "'The till rounds down.' --about kiosk/till.py"),
    Case("memory handover", "'The kiosk is half done.'"),
    Case("memory prefer", "'Short replies.'", is_persons=True),
    Case("memory map", says="Repo map"),
    Case("memory show", says="half done"),
    Case("memory import", "--dry-run", files={".codehere/context.md": "A kiosk.\n"}),
    Case("work create", "'Sell passes' --success 'One is sold' --boundary kiosk/", _id("order")),
    Case("work move", f"{{order}} active {_WHY}"),
    Case("work owner", f"{{order}} --owner-session bench {_WHY}"),
    Case("work inspect", "{order}", "Sell passes"),
    Case("query order"),
    Case("work close", f"{{order}} {_WHY}"),
    Case("decide", f"'use cents' {_WHY}", _id("decision")),
    Case("retract", f"{{decision}} {_WHY}", "Recorded"),
    Case("conjecture", "'it is slow' --discriminated-by 'a profile'", _id("conjecture")),
    Case("dismiss", f"{{conjecture}} {_WHY}", "Recorded"),
    Case("defect", "'a cent is lost' --evidence 'a receipt'", _id("defect")),
    Case("classify", f"{{defect}} --caught review {_WHY}", "Recorded"),
    Case("resolved", f"{{defect}} {_WHY}", "Recorded"),
    Case("experiment create", "'it adds up' --action add --success equal", _id("experiment")),
    Case("experiment close", "{experiment} --result a1=pass --result c1=pass", "Recorded"),
    Case("unable", f"'print a ticket' {_WHY}", "Recorded"),
    Case("escalate", f"'which tax' {_WHY}", _id("escalation")),
    Case("acknowledge", f"{{escalation}} {_WHY}", "Recorded", is_persons=True),
    Case("enact", "'publish a release' --step 1=done", "Recorded"),
    Case("journal", says="use cents"),
    Case("journal search", "{word}", "{word}"),
    Case("diff", says="against"),
    Case("report"),
    Case("track", PLAN),
    Case("artifacts", says=PLAN),
    Case("wrote", "bench"),
    Case("untrack", PLAN),
    Case("rules", says="git push"),
    Case("guard explain", "'git push --force origin main'"),
    Case("guard export"),
    Case("permission allow", f"'git clean -fd' {_WHY}", is_persons=True),
    Case("permission list", says="git clean"),
    Case("permission remove", "1"),
    Case("audit"),
    Case("audit verify"),
    Case("budget set", "5", is_persons=True),
    Case("budget", says="5"),
    Case("budget clear", is_persons=True),
    Case("narrator set", "'It changed {{files}}.'"),
    Case("narrator"),
    Case("narrator edit"),
    Case("narrator reset"),
    Case("task run", f"Write. --no-tests --command {_agent('touch notes.txt')}", _id("task")),
    Case("task list", says="{task}"),
    Case("task show", "{task}", "notes.txt"),
    Case("task undo", "{task}"),
    Case("task run --detach", f"Wait. --no-tests --command {_agent('sleep 60')}", _id("task")),
    Case("kill", "{task}"),
    Case("edit list"),
    Case("edit renders", "on"),
    Case("mcp --show-config", says="coherence"),
    Case("pause", is_persons=True),
    Case("hooks pause", "--resume"),
    Case("hooks --check", "--host claude"),
    Case("hooks status"),
    Case("hooks uninstall", "--host claude", is_persons=True),
    Case("hooks install", "--host claude"),
    Case(
        "run --form chokepoint, weakened",
        says=_id("weakening"),
        files={"kiosk/Kiosk.spec.md": "# Kiosk\n\nSells tickets.\n"},
    ),
    Case("approve", f"{{weakening}} {_WHY}", "Recorded", is_persons=True),
    Case("uninstall --dry-run"),
    Case("adopt", "kiosk", files={"coherence.config.json": '{"projects": []}'}),
    Case("serve"),
)


def commands(box: Sandbox, names: dict[str, str]) -> Iterator[tuple[str, float]]:
    host = Host(box, "bench")  # So that there is a session to report on.
    host.read(PLAN)
    box.environment["EDITOR"] = "true"
    with _collector() as endpoint:
        names = names | {"model": str(fetch.model()), "endpoint": endpoint}
        for case in CASES:
            try:
                yield f"`{case.label}`", run(box, case, names).ms
            except (WrongAnswerError, KeyError) as error:
                yield f"`{case.label}`", voided(f"{case.label}: {error!r}")
    tidy(box)


def run(box: Sandbox, case: Case, names: dict[str, str]) -> Timed:
    write(box, dict(case.files))
    words = case.words + [word.format_map(names) for word in shlex.split(case.rest)]
    keyboard, terminal = pty.openpty()
    with open(keyboard, "w") as keys, open(terminal):
        print("y", file=keys, flush=True)
        done = box.run(COHERENCE, *words, stdin=terminal if case.is_persons else "")
    says = re.sub(r"\{([a-z]+)\}", lambda name: re.escape(names[name[1]]), case.says)
    found = re.search(says, done.out)
    # Status 1 stands for findings, unless a cause is given.
    has_run = done.status < 2 and not re.search("^(coherence:|Traceback|Aborted)", done.err, re.M)
    require(found and has_run, f"{words} exited {done.status}: {done.out[-600:]}{done.err[-600:]}")
    names.update(found.groupdict() if found else {})
    return done


class _Sink(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(200)
        self.end_headers()


@contextmanager
def _collector() -> Iterator[str]:
    """An address on this machine for telemetry to go to."""
    with HTTPServer(("127.0.0.1", 0), _Sink) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/batch/"
        server.shutdown()
