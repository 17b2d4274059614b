"""The hook's entry point. It runs on every tool call, so it imports next to nothing."""

import os
import sys
import time

from coherence.daemon import wire
from coherence.daemon.asking import ask
from coherence.workspace.root import served_from


def main() -> None:
    """Exits 0, except to Aider: other statuses mean a block or an error on the screen."""
    started = time.monotonic() - time.process_time()  # The interpreter's start counts too.
    verb = f"hook {started} {' '.join(sys.argv[1:3]) or 'claude'}"
    for task in os.environ.get("COHERENCE_TASK", "").split()[:1]:
        verb += f" --task={task}"
    for name in ("DO_NOT_TRACK", "COHERENCE_TELEMETRY"):
        if value := os.environ.get(name):
            verb += f" --variable={name}={''.join(filter(str.isalnum, value))}"
    try:
        # Claude Code's `cd` and OpenCode's `workdir` take a project's hooks to other folders.
        home = os.environ.get("CLAUDE_PROJECT_DIR") if "claude" in sys.argv else None
        if home := os.getcwd() if "opencode" in sys.argv else home:
            verb += f" {wire.HOOKS_OF}{os.fsencode(home).hex()}"
        root = wire.EVERYWHERE if "--user" in sys.argv else served_from(os.getcwd())
        if "aider" in sys.argv and (edited := os.environ.get("COHERENCE_AIDER")) is not None:
            from coherence.hosts.aider_session import run

            sys.exit(run(lambda event: ask(root, verb, event), edited))
        answer = ask(root, verb, sys.stdin.buffer.read())
    except Exception as error:
        import json

        answer = json.dumps({"systemMessage": f"Coherence could not run: {error!r}"}).encode()
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()
    os._exit(0)  # Interpreter shutdown is a tenth of a hook's time.
