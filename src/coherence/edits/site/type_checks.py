"""Runs the project's own compiler in a copy that keeps its incremental state."""

import os
import re

from coherence.edits.site.contents import Contents
from coherence.edits.site.mirror import Mirror, Synced, lent
from coherence.edits.site.model import TypeCheck, TypeFault
from coherence.edits.site.notes import read_note, write_note
from coherence.edits.site.project import Project, start, uncoloured
from coherence.edits.site.scripts import has_plain_config, references
from coherence.model.problems import UnavailableError
from coherence.workspace.deleting import delete

_TIMEOUT = 900
_KEPT_ANSWERS = 16
# `file(line,column): error ...` as tsc writes it, or `file:line:column - error ...` as others do.
_FAULT = re.compile(
    r"^(?P<file>\S.*?)[(:](?P<line>\d+)(?:[,:]\d+)?\)?(?::| -) error:? (?P<message>.*)", re.M
)
# After one of these the compiler checks no types at all.
_NOT_STARTED = re.compile(r"^(?:.*[tj]sconfig[^/\n]*\.json\(\d+,\d+\): )?error TS\d+", re.M)
_CRASH = re.compile(r"^(?:\s+at .*:\d+:\d+\)?$|panic: |FATAL ERROR)", re.M)
_STEERING = re.compile(r"\.json$|(^|/)(node_modules/|\.env|next\.config\.)")
_NEXT_TYPES = '/// <reference types="next" />\n/// <reference types="next/image-types/global" />\n'


def check_types(project: Project, inputs: Contents) -> TypeCheck:
    line = project.settings.typecheck
    if not line and project.in_app("tsconfig.json") not in inputs.entries:
        return TypeCheck(applies=False)
    note, conditions = project.cache / "type-checks", (line, project.conditions())
    answers = read_note(note, dict[str, TypeCheck]) or {}
    if known := answers.get(key := inputs.key(conditions)):
        return known
    runs_plugins = project.framework == "next" and not has_plain_config(project, inputs)
    mirror = Mirror(project.cache / "types", project.top, not line and not runs_plugins)
    ended_well = mirror.folder / "ended-well"
    is_trusted = read_note(ended_well, str) == repr(conditions)
    ended_well.unlink(missing_ok=True)
    synced = mirror.sync(inputs)
    try:
        with lent(inputs.secrets, project.top, mirror.top):
            answer = _Check(project, mirror, synced).answer(is_trusted and not line)
    except UnavailableError as error:
        return TypeCheck(not_run=str(error))
    write_note(ended_well, repr(conditions))
    if synced.contents.entries == inputs.entries:
        write_note(note, dict([*answers.items(), (key, answer)][-_KEPT_ANSWERS:]))
    return answer


def _is_the_projects(fault: TypeFault) -> bool:
    """A package's own errors are nobody's to mend, but one of syntax ends the whole check."""
    is_installed = "node_modules" in fault.file.split("/")
    return not is_installed or re.match(r"TS1\d{3}\b", fault.message) is not None


class _Check:
    def __init__(self, project: Project, mirror: Mirror, synced: Synced) -> None:
        self._project, self._synced, self._copy = project, synced, mirror.top
        self._app = mirror.top / project.app
        self._env = project.environment(mirror.top, mirror.environment())
        self._is_steered = synced.is_reshaped or any(map(_STEERING.search, synced.changed))

    def answer(self, is_warm: bool) -> TypeCheck:
        if not is_warm:
            for path in self._synced.tool_state:
                delete(path)
        has_route_types = (self._app / "next-env.d.ts").exists() and not self._is_steered
        if self._project.framework == "next" and not has_route_types:
            self._generate_route_types()
        status, output = self._run(self._project.settings.typecheck or self._compiler())
        plain = uncoloured(output)
        faults = self._faults(plain)
        has_failed = status not in (0, 1, 2) or (status and not faults)
        if has_failed or _NOT_STARTED.search(plain) or _CRASH.search(plain):
            raise self._failure("The type check", status, output)
        return TypeCheck(tuple(filter(_is_the_projects, faults)))

    def _compiler(self) -> list[str]:
        is_vue = self._project.installed(self._copy, ".bin/vue-tsc") and any(
            path.endswith(".vue") and path.startswith(self._project.in_app(""))
            for path, entry in self._synced.contents.entries.items()
            if entry[0] == "file"
        )
        program = self._project.program(self._copy, "vue-tsc" if is_vue else "tsc")
        common = ["--incremental", "--pretty", "false"]
        if references(self._project, self._synced.contents):
            self._outdate_projects()
            return [program, "--build", *common]
        return [program, "--noEmit", *common, "--tsBuildInfoFile", "coherence.tsbuildinfo"]

    def _outdate_projects(self) -> None:
        """`tsc --build` skips a project whose listed files are unchanged, whatever they import."""
        names = {os.path.basename(path).lower() for path in self._synced.changed}
        lost_declarations = any(re.search(r"\.d\.[cm]?ts$", name) for name in names)
        for kept in self._synced.tool_state:
            for file in kept.rglob("*.tsbuildinfo") if kept.is_dir() else [kept]:
                if file.suffix != ".tsbuildinfo" or not file.exists():
                    continue
                text = file.read_text(errors="replace").lower()
                if lost_declarations and '"composite":true' in text:
                    file.unlink()
                elif self._is_steered or any(name in text for name in names):
                    os.utime(file, (1, 1))

    def _generate_route_types(self) -> None:
        delete(self._app / ".next")
        if not self._project.installed(self._copy, "next/dist/cli/next-typegen.js"):
            (self._app / "next-env.d.ts").write_text(_NEXT_TYPES)  # Before Next.js 15.5.
            return
        status, output = self._run([self._project.program(self._copy, "next"), "typegen"])
        if status != 0:
            raise self._failure("`next typegen`", status, output)

    def _run(self, command: list[str] | str) -> tuple[int | None, str]:
        with start(command, self._app, self._env) as running:
            return running.wait(_TIMEOUT), running.output()

    def _faults(self, output: str) -> tuple[TypeFault, ...]:
        root = self._copy / self._project.root.relative_to(self._project.top)
        return tuple(
            TypeFault(
                os.path.relpath(self._app / found["file"], root),
                int(found["line"]),
                self._project.as_the_users(self._copy, found["message"]).strip(),
            )
            for found in _FAULT.finditer(output)
        )

    def _failure(self, what: str, status: int | None, output: str) -> UnavailableError:
        how = f"took over {_TIMEOUT} s" if status is None else f"ended with status {status}"
        said = self._project.last_lines(self._copy, output, most=12)
        return UnavailableError(f"{what} {how} and gave no answer.\n{said}".strip())
