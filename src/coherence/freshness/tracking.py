"""Changes which artifacts the committed config tracks, and leaves the rest byte for byte."""

from pathlib import Path

from msgspec.structs import replace

from coherence.freshness.policy import Tracking, load_policy, unescaped, why_unusable
from coherence.hosts.splice import JsonText
from coherence.model.problems import InputError
from coherence.workspace.atomic import replace_file
from coherence.workspace.config import Artifacts, Config, load_config
from coherence.workspace.root import CONFIG_NAME


def set_tracking(root: Path, entries: list[str], goal: Tracking, at_least: bool = False) -> None:
    """With `at_least`, what is strict stays so."""
    config, problems = load_config(root)
    if problems:
        raise InputError(f"Nothing was changed. Mend this first:\n{problems[0]}")
    artifacts = config.artifacts
    for entry in entries:
        if fault := why_unusable(entry):
            raise InputError(f"{fault} Nothing was changed.")
        artifacts = _with(root, replace(config, artifacts=artifacts), entry, goal, at_least)
    if artifacts != config.artifacts:
        _write(root / CONFIG_NAME, artifacts)


def _with(root: Path, config: Config, entry: str, goal: Tracking, at_least: bool) -> Artifacts:
    def others(entries: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(e for e in entries if e.removeprefix("!").lower() != entry.lower())

    def level(artifacts: Artifacts) -> Tracking:
        return load_policy(root, replace(config, artifacts=artifacts))[0].of(unescaped(entry))

    was = config.artifacts
    track, strict = others(was.track), was.strict if at_least else others(was.strict)
    if goal is Tracking.STRICT:
        strict = (*others(strict), entry)
    if goal is Tracking.NONE:
        track = (*track, f"!{entry}")
    elif goal is Tracking.TRACKED or any(each.startswith("!") for each in track):
        track = (*track, entry)
    is_loosened = goal is Tracking.TRACKED and not at_least
    if is_loosened and (level(Artifacts(track, strict)) > goal or strict == was.strict != ()):
        strict = (*strict, f"!{entry}")
    return Artifacts(track, strict)


def _write(path: Path, artifacts: Artifacts) -> None:
    document = JsonText.of_file(path)
    value = {"track": artifacts.track, "strict": artifacts.strict}
    value = {key: entries for key, entries in value.items() if entries}
    document.put(("artifacts",), value)
    replace_file(path, document.text.encode())
