"""Every link of the manual leads somewhere, and every command and option that it names exists."""

import posixpath
import re
from urllib.parse import unquote

import click
import pytest
from support.manual.pages import GENERATED, PAGES, anchors, code_spans, examples, links
from support.manual.reader import words_of
from support.shop import CHECKOUT

from coherence.cli.main import coherence

WRITTEN = [page for page in (*PAGES, "CHANGELOG.md") if page != GENERATED]
# Options of other programs, and commands of the tools that people move from.
FOREIGN = {
    "docs/audit.md": "--token",
    "docs/edits.md": "--primary",
    "docs/from-posthog-coherence.md": "convergence model --no-interfaces --interface-memory "
    "--language --unplaced --snapshot --mod --shared --lexicon --domain --domain-title --project",
    "docs/guard.md": "--force-with-lease",
    "docs/hosts.md": "--lint-cmd --load --no-auto-lint --pure --read --skip-trust",
    "docs/performance.md": "--rounds",
    "docs/policy.md": "--force-with-lease",
    "docs/tasks.md": "--approval-mode --ask --auto --dangerously-bypass-approvals-and-sandbox "
    "--dangerously-skip-permissions --yes-always",
    "docs/ui-builds.md": "--build",
}
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def below(command):
    names = command.list_commands(None) if isinstance(command, click.Group) else ()
    return {name: command.get_command(None, name) for name in names}


def options_of(command):
    names = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return names.union({"--help"}, *map(options_of, below(command).values()))


def unknown_in(span):
    """A span may leave arguments out, so only its commands and options are judged."""
    command, words = coherence, span.removeprefix("coherence ").split()
    while words and (choices := below(command)) and re.fullmatch(r"[a-z|-]+", words[0]):
        if words[0].startswith("-"):
            break
        names = words.pop(0).split("|")
        if missing := set(names) - set(choices):
            return missing
        command = choices[names[0]]
    return set(OPTION.findall(re.sub(r"'.*?'|\".*?\"", "", span))) - options_of(command)


def parse(command, arguments, parent=None):
    context = command.make_context(command.name, arguments, parent)
    if isinstance(command, click.Group) and (rest := [*context._protected_args, *context.args]):
        _, chosen, rest = command.resolve_command(context, rest)
        parse(chosen, rest, context)


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_lead_to_a_file_and_a_heading(page):
    dead = []
    for link in (link for link in links(page) if "://" not in link):
        path, _, anchor = unquote(link).partition("#")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page
        if not (CHECKOUT / target).exists() or (anchor and anchor not in anchors(target)):
            dead.append(link)

    assert dead == []


def test_the_readme_lists_every_page():
    assert set(PAGES) - {link.partition("#")[0] for link in links("README.md")} == {"README.md"}


def test_commands_and_options_in_the_text_exist():
    ours, every_option, unknown = {"coherence", *below(coherence)}, options_of(coherence), {}
    for page in WRITTEN:
        for span in filter(str.split, code_spans(page)):
            if span.startswith("--"):
                missing = set(OPTION.findall(span)) - every_option
            else:
                missing = unknown_in(span) if " " in span and span.split()[0] in ours else set()
            if missing := missing - set(FOREIGN.get(page, "").split()):
                unknown.setdefault(page, set()).update(missing)

    assert not unknown, str(unknown)


@pytest.mark.parametrize(
    ("span", "unknown"),
    [
        ("coherence hooks install --host H", set()),
        ("coherence hooks instal", {"instal"}),
        ("config get|put", {"put"}),
        ("run --dry-run", {"--dry-run"}),
    ],
)
def test_a_wrong_command_or_option_is_noticed(span, unknown):
    assert unknown_in(span) == unknown


def test_every_example_is_a_valid_call(monkeypatch):
    """Also those that only `make test-full` runs, or that are left to another test."""
    monkeypatch.setattr(click.Path, "convert", lambda _, value, *rest: value)
    monkeypatch.setattr(click.File, "convert", lambda _, value, *rest: value)
    refused = {}
    for example in (each for page in PAGES for each in examples(page) if each.command):
        (program, *arguments), _ = words_of(example.command)
        try:
            if program == "coherence":
                parse(coherence, arguments)
        except click.UsageError as error:
            refused[example.command] = f"{example.block}: {error.format_message()}"

    assert refused == {}
