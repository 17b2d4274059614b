"""Who a repository's CODEOWNERS file gives for a path."""

import re
from pathlib import Path

from wcmatch import glob

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_SECTION = re.compile(r"\^?\[[^]]*\](?:\[\d+\])?(.*)")  # GitLab's, with its default owners.


class CodeOwners:
    def __init__(self, top: Path) -> None:
        self._rules: list[tuple[list[str], tuple[str, ...]]] = []
        file = next((top / name for name in _PLACES if (top / name).is_file()), None)
        default: list[str] = []
        for line in file.read_text("utf-8-sig", "replace").splitlines() if file else ():
            text = re.sub(r"(?:^|\s)#.*", "", line).strip()
            if section := _SECTION.fullmatch(text):
                default = section[1].split()
            elif text:
                pattern, *owners = re.split(r"(?<!\\)\s+", text)
                self._rules.append((_globs(pattern), tuple(owners or default)))

    def of(self, path: str) -> tuple[str, ...]:
        """The last rule that matches decides."""
        flags = glob.GLOBSTAR | glob.DOTGLOB
        found = (
            who for globs, who in self._rules[::-1] if glob.globmatch(path, globs, flags=flags)
        )
        return next(found, ())


def _globs(pattern: str) -> list[str]:
    inner = pattern.strip("/")
    anchored = inner if "/" in pattern.rstrip("/") else f"**/{inner}"
    # Unlike in .gitignore, `docs/*` stops at the folder's own files.
    return [anchored] if pattern.endswith("/*") else [anchored, f"{anchored}/**"]
