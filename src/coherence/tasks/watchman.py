"""Outlives a supervisor that dies, so that nothing runs on without its deadline and budget."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from coherence.tasks.control import follow
from coherence.tasks.store import Store


@contextmanager
def watched(store: Store, id: str) -> Iterator[None]:
    """A shell waits on a pipe, which closes without a line if this process dies."""
    recovery = [sys.executable, "-P", "-m", "coherence.tasks.watchman", str(store.root), id]
    shell = subprocess.Popen(
        ["/bin/sh", "-c", 'read -r _ || exec "$@"', "sh", *recovery],
        stdin=subprocess.PIPE,
        start_new_session=True,
    )
    yield
    shell.communicate(b"\n")


if __name__ == "__main__":
    with closing(Store(Path(sys.argv[1]))) as own:
        for _ in follow(own, sys.argv[2]):  # It starts the supervisor that ends the agent.
            pass
