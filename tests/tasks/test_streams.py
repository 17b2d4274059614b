"""Recorded streams of the real hosts, and what is made of an agent's words."""

import json
from pathlib import Path

import pytest
from support.tasks import configure

from coherence.hosts.headless.registry import RUNS
from coherence.hosts.headless.run import Launch, Usage
from coherence.model.problems import InputError
from coherence.tasks.claims import false_claims
from coherence.tasks.model import Cost
from coherence.tasks.settings import read_settings

RECORDINGS = Path(__file__).with_name("recordings")
LAUNCH = Launch(Path("/run/prompt"), Path("/project"))
NOISE = ('{"type": "res', "[]", "null", "7", '{"type": "new"}', '{"type": "result"}', "\0\ufffd")


def replay(host, name="stream", noise=()):
    run, steps = RUNS[host](LAUNCH), []
    for line in (RECORDINGS / f"{host}-{name}.jsonl").read_text().splitlines():
        for each in (*noise, json.loads(line)["line"] if host == "aider" else line):
            steps += run.read("out", each)
    if (host, name) == ("aider", "stream"):
        for line in (RECORDINGS / "aider-analytics.jsonl").read_text().splitlines():
            run.read("usage", line)
    return run, steps


@pytest.mark.parametrize(
    ("host", "tokens", "cost"),
    [
        ("claude", (1800, 480, 240), 0.010296),  # With its subagent's.
        ("codex", (1200, 480, 240), None),
        ("gemini", (1100, 440, 220), None),
        ("opencode", (900, 0, 180), 0.00126),
        ("aider", (300, 0, 60), 0.00135),
    ],
)
def test_unknown_and_torn_lines_change_nothing(host, tokens, cost):
    run, steps = replay(host, noise=NOISE)

    assert run.fault is None
    assert (run.usage.input, run.usage.cached, run.usage.output) == tokens
    assert run.usage.cost == pytest.approx(cost)
    assert {"app.py", "new.py"} <= {Path(path).name for path in run.wrote}
    assert steps == replay(host)[1]
    assert host == "aider" or ("Run", "echo ok") in steps


@pytest.mark.parametrize(("status", "kind"), [(429, "rate limit"), (401, "authentication")])
@pytest.mark.parametrize("host", RUNS)
def test_a_refusal_is_seen_whatever_the_host_calls_it(host, status, kind):
    run, _ = replay(host, f"stream-{status}")
    run.ended(status % 256 if host == "gemini" else 0)

    assert run.fault.kind == kind


def test_a_usage_limit_has_no_status_number():
    assert replay("codex", "stream-usage-limit")[0].fault.kind == "rate limit"


def test_aider_is_heard_on_the_line_of_its_own_question():
    run = RUNS["aider"](LAUNCH)
    question = "Add file to the chat? (Y)es/(N)o/(D)on't ask again [Yes]: "

    run.read("out", f"{question}litellm.RateLimitError: slow down")

    assert run.fault.kind == "rate limit"


def test_the_last_of_two_results_counts():
    lines = (RECORDINGS / "claude-stream-background-subagent.jsonl").read_text().splitlines()
    _, last = (event for event in map(json.loads, lines) if event["type"] == "result")

    assert replay("claude", "stream-background-subagent")[0].usage.cost == last["total_cost_usd"]


@pytest.mark.parametrize("host", RUNS)
def test_no_flag_skips_permissions_or_trust_unless_asked(host):
    def skips(launch):
        line = " ".join(RUNS[host](launch).command(host))
        return any(word in line for word in ("danger", "yolo", "--auto", "--yes", "trust"))

    assert (skips(LAUNCH), skips(LAUNCH._replace(skips_permissions=True))) == (False, True)


def test_a_cost_is_an_estimate_or_unknown_but_never_zero():
    configure(prices={"codex": {"input": 2, "cachedInput": 1, "output": 10}})
    used, settings = Usage(3_000_000, 1_000_000, 500_000), read_settings()

    assert settings.cost("codex", "", used) == Cost(10, "estimate")
    assert settings.cost("opencode", "m", used + Usage(cost=0)) == Cost(None, "unknown")
    configure(prices={"codex": {"input": "2", "output": 10}})
    with pytest.raises(InputError, match=r"prices\.codex\.input"):
        read_settings()


@pytest.mark.parametrize(
    ("words", "claimed"),
    [
        ("I updated `a.py`, b.py and src/c.ts.", ["b.py", "src/c.ts"]),
        ("Added a retry to b.py.", ["b.py"]),
        ("**b.py** has been modified.", ["b.py"]),
        ("Files changed:\n- `/project/src/a.py`: x\n- [b.py](b.py): y\nSee c.py", ["b.py"]),
        ("Updated a.py to call b.py.", []),
        ("I have not changed b.py. I read c.py.", []),
        ("Added support to Node.js, and fixed os.path and json.loads().", []),
        ("Added a check as in b.py.", []),
    ],
)
def test_only_a_plain_claim_counts(words, claimed):
    assert false_claims(words, Path("/project"), Path("/project"), ["src/a.py"]) == claimed
