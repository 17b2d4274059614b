"""Wraps the copy's Next.js config, to switch the build's type check off and learn how to serve."""

from pathlib import Path

from msgspec import Struct

from coherence.edits.site.contents import Contents
from coherence.edits.site.project import Project, parse_json

_SUFFIXES = ("js", "mjs", "ts", "mts")  # In the order in which Next.js looks.
_FACTS = ".coherence-next.json"
_WRAPPER = """// @ts-nocheck
import { writeFileSync } from "node:fs";
%s

export default async function (phase, context) {
  const exported = given.default ?? given;
  const own = typeof exported === "function" ? exported(phase, context) : exported;
  const config = { ...(await own) };
  config.typescript = { ...config.typescript, ignoreBuildErrors: true };
  // What was just built is not on the CDN.
  if (/^(https?:)?\\/\\//.test(config.assetPrefix ?? "")) delete config.assetPrefix;
  if (phase === "phase-production-build") {
    const { basePath, output, distDir } = config;
    writeFileSync(process.env.COHERENCE_NEXT_FACTS, JSON.stringify({ basePath, output, distDir }));
  }
  return config;
}
"""


class NextFacts(Struct, frozen=True):
    base_path: str
    exported_to: str  # Empty unless the build is only files.


def wrapped_config(project: Project, contents: Contents) -> dict[str, bytes | None]:
    for suffix in _SUFFIXES:
        path = project.in_app(f"next.config.{suffix}")
        if (own := contents.read(path)) is not None:
            moved = f"next.config.own.{suffix}"
            wrapper = project.in_app("next.config.mjs") if suffix == "js" else path
            text = _WRAPPER % f'import given from "./{moved}";'
            return {path: None} | {project.in_app(moved): own, wrapper: text.encode()}
    return {project.in_app("next.config.mjs"): (_WRAPPER % "const given = {};").encode()}


def facts_variable(app: Path) -> dict[str, str]:
    return {"COHERENCE_NEXT_FACTS": str(app / _FACTS)}


def read_facts(app: Path) -> NextFacts:
    facts = parse_json((app / _FACTS).read_bytes() if (app / _FACTS).is_file() else None)
    folder = facts.get("distDir") if facts.get("distDir") not in (None, ".next") else "out"
    is_export = facts.get("output") == "export"
    return NextFacts(facts.get("basePath") or "", str(folder) if is_export else "")
