"""A client may start this server in any folder, so a stranger's programs must not run."""

from pathlib import Path

from mcp.server.mcpserver.exceptions import ToolError

from coherence.workspace.consent import is_own
from coherence.workspace.git import git
from coherence.workspace.inert_git import without_filters
from coherence.workspace.root import worktree_top

_NEXT = "If the user trusts this repository, they can run `coherence init` in it, at a terminal."
UNORIENTED = (
    "Nobody has taken this repository for their own, so Coherence passes on none of its rules, "
    f"records or briefing. {_NEXT}"
)


def is_strangers() -> bool:
    return not is_own(Path.cwd())


def environment() -> dict[str, str]:
    """For a command. A daemon does not get these, so none is asked in a stranger's repository."""
    top = worktree_top(".")
    return without_filters(Path(top), with_submodules=True) if top and is_strangers() else {}


def refuse_its_tests() -> None:
    if is_strangers():
        raise ToolError(f"No test was run: nobody has taken this repository for their own. {_NEXT}")


def refuse_its_programs() -> None:
    if is_strangers():
        raise ToolError(
            f"Nothing was built: nobody has taken this repository for their own. {_NEXT}"
        )


def refuse_its_server() -> None:
    """The TypeScript server in `node_modules` is preferred. One that the user installed is fine."""
    if is_strangers() and _brings_packages(Path.cwd()):
        raise ToolError(
            "Not run: this repository brings its own `node_modules`, whose programs this tool "
            f"could start. {_NEXT}"
        )


def _brings_packages(root: Path) -> bool:
    if not (top := worktree_top(str(root))):
        return any(root.rglob("node_modules"))
    # A link or a submodule can stand for either folder.
    forms = ("", "/typescript", "/typescript/**", "/@typescript", "/@typescript/**")
    pathspecs = (f":(glob,icase)**/node_modules{form}" for form in forms)
    return bool(git(Path(top), "ls-files", "--", *pathspecs))
