"""How this installation names itself to an agent."""

import os
import shlex
import shutil
import sys
import sysconfig
from functools import cache


@cache
def own_version() -> str:
    from importlib.metadata import version  # Slow to import.

    return version("coherence-kit")


@cache
def command_name() -> str:
    """What runs it in the agent's shell, where a project's environment is seldom active."""
    if shutil.which("coherence"):
        return "coherence"
    script = os.path.join(sysconfig.get_path("scripts"), "coherence")
    return shlex.join([script] if os.path.exists(script) else [sys.executable, "-m", "coherence"])
