"""The hosts that Coherence can be installed in."""

from coherence.hosts.claude import CLAUDE
from coherence.hosts.codex import CODEX
from coherence.hosts.host import Host

HOSTS: dict[str, Host] = {host.name: host for host in (CLAUDE, CODEX)}
