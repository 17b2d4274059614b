"""What is in other programs' settings: hooks, MCP servers, guidance, and git's excludes."""

from functools import partial
from pathlib import Path

from coherence.adoption.ui.set_up import guidance_removals
from coherence.hosts import exclude, install
from coherence.hosts.claude import CLAUDE
from coherence.hosts.hook_file import put
from coherence.hosts.registry import HOSTS
from coherence.hosts.splice import Address
from coherence.hosts.user_level import user_folder, user_settings
from coherence.hosts.wiring import layers
from coherence.removal import mcp_entries
from coherence.removal.plan import Plan
from coherence.workspace.atomic import replace_file
from coherence.workspace.git import common_folder, in_main_checkout
from coherence.workspace.worktrees import list_worktrees

_SERVER = "the MCP server's entry"


def in_repository(plan: Plan, top: Path, roots: list[Path]) -> None:
    """The hooks go last, since they know what a file was like before it held any of ours."""
    for folder in dict.fromkeys((top, *roots)):
        for name in mcp_entries.PROJECT_FILES:
            _server(plan, folder / name, folder=folder)
        _server(plan, mcp_entries.claudes_own_file(), within=("projects", str(folder)))
    with plan.attempt():
        for change in guidance_removals(top):
            plan.add(top / change.files[0], change.purpose, change.make)
    for host in HOSTS.values():
        with plan.attempt():
            for file in (file for file in layers(host, top) if file.entries()):
                take = partial(install.uninstall, host, top, local=False)
                plan.add(file.path, f"the hooks for {host.title}", take)
    main = in_main_checkout(top)
    for name in exclude.hidden(main):
        what = f"the line that hides {name} from git"
        plan.add(exclude.exclude_file(main) or main, what, partial(exclude.reveal, main, name))
    if _mentions(top / ".pre-commit-config.yaml", b"id: coherence-"):
        plan.kept.append("The entry in .pre-commit-config.yaml. Take it out by hand.")
    if others := [each for each in list_worktrees(common_folder(top)) if each != str(top)]:
        plan.kept.append(f"The files of other worktrees, with any hooks: {', '.join(others)}.")


def for_user(plan: Plan) -> None:
    for path in mcp_entries.user_files():
        _server(plan, path)
    for host in (host for host in HOSTS.values() if host.user_settings):
        with plan.attempt():
            if (file := user_settings(host)).entries():
                take = partial(install.uninstall_for_user, host)
                plan.add(file.path, f"the hooks for {host.title}", take)
    if _mentions(user_folder(CLAUDE) / "settings.json", b'"coherence@coherence-kit"'):
        plan.kept.append("The plugin. Run `claude plugin uninstall coherence@coherence-kit`.")


def _server(plan: Plan, path: Path, within: Address = (), folder: Path | None = None) -> None:
    """A file in `folder` is deleted if nothing is left of it."""

    def take() -> None:
        left = mcp_entries.without_entries(path, within)
        if left == b"" and folder and not path.is_symlink():
            put(folder, str(path.relative_to(folder)), None)
        elif left is not None:
            replace_file(path, left or b"{}\n" * (path.suffix != ".toml"))

    with plan.attempt():
        if mcp_entries.without_entries(path, within) is not None:
            plan.add(path, f"{_SERVER} for {within[-1]}" if within else _SERVER, take)


def _mentions(path: Path, text: bytes) -> bool:
    return path.is_file() and text in path.read_bytes()
