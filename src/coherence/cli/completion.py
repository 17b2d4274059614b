"""`coherence completion`. Click's own scripts leave names with spaces or `$` unquoted."""

import re
from contextlib import suppress
from pathlib import Path

import click
from click.shell_completion import ShellComplete, split_arg_string

from coherence.model.problems import CoherenceError
from coherence.model.quoting import one_line

_OPEN_QUOTE = re.compile(r"""(?s)(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^'"\\])*+(['"]?)""")
_SPECIAL = {"": r"[^\w@%+=:,./-]", '"': r'["$`\\]'}


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.option("--line", hidden=True, help="For the script: what is typed, up to the cursor.")
@click.option("--word", hidden=True, default="", help="For bash: the part that it will replace.")
@click.pass_context
def completion(ctx: click.Context, shell: str, line: str | None, word: str) -> None:
    """Print the script that makes Tab complete commands, options and names.

    \b
    bash, in ~/.bashrc:         eval "$(coherence completion bash)"
    zsh, after compinit:        eval "$(coherence completion zsh)"
    fish, in its config.fish:   coherence completion fish | source
    """
    if line is None:
        click.echo((Path(__file__).parent / f"shells/coherence.{shell}").read_text(), nl=False)
        return
    *words, typed = _words(line)
    for value, meaning in _candidates(ctx.find_root().command, words[1:], typed).items():
        if shell == "bash":
            quote = found[1] if (found := _OPEN_QUOTE.match(line)) else ""
            kept = len(typed) - len(_words(quote + word)[-1])  # Bash breaks words at `=` and `:`.
            click.echo(_for_bash(value[max(kept, 0) :], quote))
        elif shell == "zsh":
            click.echo(re.sub(r"[\\:]", r"\\\g<0>", value) + (meaning and f":{meaning}"))
        else:
            click.echo(f"{value}\t{meaning}")


def _words(line: str) -> list[str]:
    """The last is the one being typed, and may be empty."""
    *words, last = split_arg_string(f"{line}_")
    return [*words, last[:-1]]


def _candidates(command: click.Command, words: list[str], typed: str) -> dict[str, str]:
    option = typed.partition("=")[0] + "=" if re.match(r"-[^=]*=", typed) else ""
    with suppress(CoherenceError, OSError):  # A prompt is no place for an error.
        items = ShellComplete(command, {}, "coherence", "").get_completions(words, typed)
        return {
            option + item.value: one_line(item.help or "", 80)
            for item in items
            if item.type == "plain" and item.value.isprintable()
        }
    return {}


def _for_bash(text: str, quote: str) -> str:
    """Bash puts it on the line as it is, so a name from the project must not become a command."""
    if quote == "'":
        return text.replace("'", r"'\''")
    text = re.sub(_SPECIAL[quote], r"\\\g<0>", text)
    return text.replace("!", r'"\!"') if quote else text
