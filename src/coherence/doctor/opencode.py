"""What makes OpenCode skip a plugin that is installed."""

import os
from collections.abc import Iterator
from pathlib import Path

from coherence.doctor.symptoms import Symptom
from coherence.hosts.opencode import OPENCODE


def examine_opencode(top: Path) -> Iterator[Symptom]:
    for name in ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"):
        if os.environ.get(name, "").lower() in ("1", "true"):
            message = f"{name} is set, so OpenCode does not load {OPENCODE.settings}."
            yield Symptom(OPENCODE.name, "dead", message, "unset it.")
