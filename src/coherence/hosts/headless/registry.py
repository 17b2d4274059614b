"""By the names of their hosts, which are also those of their programs."""

from coherence.hosts.headless.aider import AiderRun
from coherence.hosts.headless.claude import ClaudeRun
from coherence.hosts.headless.codex import CodexRun
from coherence.hosts.headless.gemini import GeminiRun
from coherence.hosts.headless.opencode import OpenCodeRun
from coherence.hosts.headless.run import Run

RUNS: dict[str, type[Run]] = {
    "claude": ClaudeRun,
    "codex": CodexRun,
    "gemini": GeminiRun,
    "opencode": OpenCodeRun,
    "aider": AiderRun,
}
