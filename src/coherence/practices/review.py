"""A project's practices, set against its files, its commits and its records."""

from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from coherence.journal.index import Index
from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.practices.load import load_practices, project_files
from coherence.practices.model import Practice, Practices
from coherence.practices.standing import lost_parts, state_of
from coherence.practices.triggers import is_path_of
from coherence.spec.handlers import DeclaredNames
from coherence.spec.model import Specs
from coherence.spec.review import Review, review_specs
from coherence.workspace.git import common_folder, git

States = dict[Practice, str]


def review_project(root: Path, declared_names: DeclaredNames) -> tuple[Review, States]:
    """The review of the specs, with what is wrong or unfilled in the practices added."""
    review, files = review_specs(root, declared_names), project_files(root)
    practices = load_practices(root, review.specs, files)
    with closing(Index(root)) as journal:
        states = {each: state_of(each, journal.enactments(each.id)) for each in practices.own}
        problems = all_problems(root, practices, review.specs, files, journal)
    has_defect = any(t.kind == "defect" for practice in practices.own for t in practice.triggers)
    merged = replace(
        review,
        specs=replace(review.specs, unfilled=(*review.specs.unfilled, *practices.unfilled)),
        problems=sorted([*review.problems, *problems]),
        without_effect=[*review.without_effect, *(["when: defect"] if has_defect else [])],
    )
    return merged, states


def all_problems(
    root: Path, practices: Practices, specs: Specs, files: Collection[str], journal: Index
) -> list[Problem]:
    return sorted(
        (
            *practices.problems,
            *_idle_globs(practices.own, files),
            *_missing_citations(practices.own, root, journal),
            *lost_parts(practices.own, specs, journal),
        )
    )


def _idle_globs(own: Collection[Practice], files: Collection[str]) -> Iterator[Problem]:
    for practice in own:
        for trigger in practice.triggers:
            if trigger.kind == "edit" and not any(is_path_of(trigger, file) for file in files):
                message = f"{quoted(trigger.words[0])} matches no file of this project."
                fix = "Give one path from the project root. Only `**` crosses folders."
                yield Problem(practice.file, practice.trigger_line, message, fix)


def _missing_citations(own: Collection[Practice], root: Path, journal: Index) -> Iterator[Problem]:
    cited = [(practice.file, citation) for practice in own for citation in practice.citations]
    missing = _missing_commits(root, sorted({c.id for _, c in cited if "-" not in c.id}))
    for file, citation in cited:
        if citation.id in missing:
            message = f"This repository has no commit {quoted(citation.id)}."
            yield Problem(file, citation.line, message, "Find the commit with `git log`.")
        elif "-" in citation.id and not journal.get(citation.id, anywhere=True):
            fix = "Find its id with `coherence journal search <words>`, or merge its branch."
            yield Problem(file, citation.line, f"No record is {quoted(citation.id)}.", fix)


def _missing_commits(root: Path, ids: list[str]) -> set[str]:
    """Where history is absent or cut short, as in CI, no commit can be called missing."""
    folder = common_folder(root) if ids else None
    if folder is None or (folder / "shallow").exists():
        return set()
    asked = "".join(f"{id}^{{commit}}\n" for id in ids).encode()
    answers = git(root, "cat-file", "--batch-check", stdin=asked).splitlines()
    return {id for id, answer in zip(ids, answers, strict=True) if answer.endswith(b" missing")}
