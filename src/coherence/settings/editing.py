"""Changes one key of the config. The rest stays byte for byte, and no new problem is written."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import inspect

from coherence.freshness.policy import load_policy
from coherence.hosts.splice import JsonText
from coherence.lexicon.load import load_lexicon
from coherence.model.problems import InputError, Problem
from coherence.model.quoting import counted, quoted
from coherence.settings.keys import Setting, find, forms_of
from coherence.settings.values import ABSENT, Values, at, config_text
from coherence.spec.ignore_entries import idle_ignore_entries
from coherence.spec.load import load_specs
from coherence.workspace.atomic import replace_file
from coherence.workspace.config import load_config
from coherence.workspace.listing import Exclusions, list_files
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.roots import daemon_and_folder
from coherence.workspace.settings_file import Key


def set_value(root: Path, setting: Setting, words: Sequence[str]) -> None:
    document = config_text(root)
    if setting.key[1:]:
        _copy_inherited(root, document, setting.key[:1])
    _put(document, _spelled(document, setting), _value(setting, words))
    _save(root, document)


def unset_value(root: Path, setting: Setting) -> bool:
    """False if the project's own file does not set it."""
    document = config_text(root)
    before = document.text
    while at(document.value(), key := _spelled(document, setting)) is not ABSENT:
        document.remove(key)
        if isinstance(key[-1], int):  # Only a name can be there twice.
            break
    if document.text != before:
        _save(root, document)
    return document.text != before


def _spelled(document: JsonText, setting: Setting) -> Key:
    key = document.spelled(setting.key)
    return (*key[:-1], setting.key[-1]) if setting.is_named_freely else key


def _value(setting: Setting, words: Sequence[str]) -> Any:
    """JSON where the key takes it. Otherwise a word is text, and several are a list."""
    if words[1:]:
        return list(words)
    word, forms = words[0], {type(form) for form in forms_of(setting.kind)}
    is_text = bool(forms & {inspect.StrType, inspect.LiteralType})
    is_list = inspect.VarTupleType in forms
    with suppress(ValueError, RecursionError):
        value = json.loads(word)
        json.dumps(value, allow_nan=False)
        if isinstance(value, str):
            word = value
        elif not (is_text or is_list) or value is None or (is_list and isinstance(value, list)):
            return value
        elif isinstance(value, dict) and is_list:
            return [value]
    if is_list and inspect.StrType not in forms and word.lstrip().startswith("["):
        raise InputError(f"{quoted(word)} is not a JSON list. Give its items as separate words.")
    return (
        [word] if is_list and inspect.StrType not in forms and word not in setting.choices else word
    )


def _copy_inherited(root: Path, document: JsonText, key: Key) -> None:
    """An adopted folder's object replaces the registry's whole, whose other keys would be lost."""
    top = daemon_and_folder(root)[0]
    is_own = at(document.value(), document.spelled(key)) is not ABSENT
    inherited = Values(root).of(find(str(key[0])))
    if top != root and not is_own and inherited.sources and isinstance(inherited.value, dict):
        registry = config_text(top)
        _put(document, key, registry.value(registry.spelled(key)))


def _put(document: JsonText, key: Key, value: Any) -> None:
    present = at(document.value(), key)
    if present is not ABSENT:
        if json.dumps(present) != json.dumps(value):
            document.replace(key, value)
        return
    holder, last = at(document.value(), key[:-1]), key[-1]
    if isinstance(last, str):
        if isinstance(holder, dict):
            document.append(key[:-1], value, last)
        else:
            _put(document, key[:-1], {last: value})
        return
    items = holder if isinstance(holder, list) else [holder] * isinstance(holder, str)
    if last > len(items):
        name = quoted(".".join(map(str, key[:-1])))
        raise InputError(f"{name} has {counted(len(items), 'item')}, counted from 0.")
    if isinstance(holder, list):
        document.append(key[:-1], value)
    else:
        _put(document, key[:-1], [*items[:last], value])


def _save(root: Path, document: JsonText) -> None:
    """A problem that was there before does not keep another key from being set or mended."""
    known = Counter(problem.message for problem in _problems(root, None))
    for problem in _problems(root, document.text):
        known[problem.message] -= 1
        if known[problem.message] < 0:
            raise InputError(f"{problem.message} {problem.fix} Nothing was changed.")
    replace_file(root / CONFIG_NAME, document.text.encode())


def _problems(root: Path, text: str | None) -> Iterator[Problem]:
    """Those that `coherence spec --check` and the features would report of the config."""
    config, problems = load_config(root, text and text.removeprefix("\ufeff"))
    yield from problems
    files = list_files(root, Exclusions(root, config.ignore))
    against_files = (
        *idle_ignore_entries(root, config),
        *load_specs(root, config, files).problems,
        *load_lexicon(root, config).problems,
        *load_policy(root, config)[1],
    )
    yield from (problem for problem in against_files if problem.file == CONFIG_NAME)
