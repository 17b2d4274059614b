"""The application's build script, without its type check and its changes to databases."""

import json
import re
import shlex
from contextlib import suppress
from typing import NamedTuple

from coherence.edits.site.contents import Contents
from coherence.edits.site.project import Project

_LAUNCHER = r"(?:(?:npx|bunx|pnpm(?: exec)?|yarn) +)?"
_WORDS = r"(?: +[\w./:=@-]+)*"
_TYPE_CHECK = rf"(?:vue-)?tsc{_WORDS}"
_MIGRATION = rf"(?:prisma +(?:migrate|db +(?:push|seed))|drizzle-kit +(?:push|migrate)){_WORDS}"
_STEP = r"(?:^|(?<=&&)|(?<=;)) *{}({}) *(?=$|&&|;)"
_OF_THE_APP = re.compile(r"(?:vue-)?tsc(?: +(?:-b|--build|--force|--incremental))*")
_BARE = re.compile(rf"(?: *true *&&)* *(?:next|vite) +build{_WORDS} *(?:&& *true *)*")
_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["']([^"']+)["']""")
_WRITES_NO_PACKAGE = re.compile(
    r"(node:)?(path|url|process)|(next|vite|vitest|dotenv|next-intl)(/.*)?"
    r"|@(next|vitejs|tailwindcss)/.*|vite-tsconfig-paths|.*\.json"
)


class Recipe(NamedTuple):
    line: str  # For the shell.
    is_bare: bool  # Only the framework runs.
    overlay: dict[str, bytes]


def recipe(project: Project, contents: Contents) -> Recipe:
    if project.settings.build or project.framework == "other":
        return Recipe(project.settings.build or "true", False, {})
    manifest, given = project.read_json(contents, "package.json"), _scripts(project, contents)
    builds_others = any(
        str(reference.get("path")).startswith("..") for reference in references(project, contents)
    )
    scripts = {name: _without_checks(line, builds_others) for name, line in given.items()}
    build = scripts.get("build") or f"{project.framework} build"
    steps = list(filter(None, (scripts.get("prebuild"), build, scripts.get("postbuild"))))
    if _BARE.fullmatch(" && ".join(steps)):
        return Recipe(build, True, {})
    # One script may call another, so the copy's package.json has them all as changed.
    rewritten = json.dumps(manifest | {"scripts": scripts}, indent=2).encode()
    overlay = {project.in_app("package.json"): rewritten} if scripts != given else {}
    return Recipe(" && ".join(f"/bin/sh -c {shlex.quote(step)}" for step in steps), False, overlay)


def has_plain_config(project: Project, contents: Contents) -> bool:
    """False if the framework's config loads code that might write to an installed package."""
    suffixes = ("js", "cjs", "mjs", "ts", "cts", "mts")
    configs = (project.in_app(f"{project.framework}.config.{suffix}") for suffix in suffixes)
    texts = ((contents.read(path) or b"").decode(errors="replace") for path in configs)
    return all(map(_WRITES_NO_PACKAGE.fullmatch, _IMPORT.findall("\n".join(texts))))


def references(project: Project, contents: Contents) -> list[dict[str, object]]:
    """The other TypeScript projects that the application's tsconfig.json names."""
    listed = project.read_json(contents, "tsconfig.json").get("references")
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def vite_arguments(project: Project, contents: Contents) -> list[str]:
    """What follows `vite build`: the server must know of its base, mode and output folder."""
    scripts = _scripts(project, contents)
    for line in (project.settings.build or "", scripts.get("build", ""), *scripts.values()):
        if found := re.search(r"\bvite +build\b([^&|;]*)", line):
            with suppress(ValueError):
                return shlex.split(found[1])
    return []


def _scripts(project: Project, contents: Contents) -> dict[str, str]:
    scripts = project.read_json(contents, "package.json").get("scripts")
    return {name: str(line) for name, line in scripts.items()} if isinstance(scripts, dict) else {}


def _without_checks(line: str, builds_others: bool) -> str:
    def forgiven(step: re.Match[str]) -> str:
        only_checks = "--noEmit" in step[1] or (
            _OF_THE_APP.fullmatch(step[1]) and not builds_others
        )
        return " true " if only_checks else f" ({step[1]} || true) "

    line = re.sub(_STEP.format(_LAUNCHER, _MIGRATION), " true ", line)
    return re.sub(_STEP.format(_LAUNCHER, _TYPE_CHECK), forgiven, line)
