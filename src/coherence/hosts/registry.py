"""The hosts that Coherence can be installed in."""

from coherence.hosts.aider import AIDER
from coherence.hosts.claude import CLAUDE
from coherence.hosts.codex import CODEX
from coherence.hosts.gemini import GEMINI
from coherence.hosts.host import Host
from coherence.hosts.opencode import OPENCODE

HOSTS: dict[str, Host] = {host.name: host for host in (CLAUDE, CODEX, GEMINI, OPENCODE, AIDER)}
