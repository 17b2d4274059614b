"""Where a command's input comes from and where its output goes."""

from msgspec import Struct
from msgspec.structs import replace

from coherence.shell.expansion import Expander
from coherence.shell.model import Command, Redirect, Word, joined
from coherence.shell.syntax import RawRedirect, Simple

_TERMINAL = ("/dev/stdout", "/dev/stderr", "/dev/tty")


class Streams(Struct, frozen=True):
    piped_from: tuple[Command, ...] = ()
    stdin: Word | None = None
    redirects: tuple[Redirect, ...] = ()
    shown: bool = True
    is_read: bool = False  # The output goes down a pipe or into a word.

    def fed(self, sources: tuple[Command, ...], text: Word | None) -> "Streams":
        outputs = tuple(redirect for redirect in self.redirects if redirect.descriptor)
        return replace(self, piped_from=sources, stdin=text, redirects=outputs)

    def captured(self) -> "Streams":
        others = tuple(redirect for redirect in self.redirects if redirect.descriptor != 1)
        return replace(self, redirects=others, shown=False, is_read=True)

    def substituted(self) -> "Streams":
        return Streams(self.piped_from, self.stdin, (), shown=False, is_read=True)

    def redirected(self, simple: Simple, expander: Expander) -> "Streams":
        added = tuple(_expanded(raw, expander) for raw in simple.redirects)
        streams = replace(self, redirects=self.redirects + added)
        for redirect in added:
            if redirect.descriptor == 0:
                text = redirect.target if redirect.operator == "<<" else None
                streams = replace(streams, piped_from=redirect.target.origins, stdin=text)
            elif redirect.descriptor == 1:
                is_seen = redirect.operator == ">&" or redirect.target.text in _TERMINAL
                streams = replace(streams, shown=streams.shown and is_seen, is_read=False)
        return streams


def _expanded(raw: RawRedirect, expander: Expander) -> Redirect:
    operator = raw.operator
    if operator.startswith("<<"):
        target = expander.whole(raw.target)
        target, operator = joined((target, Word("\n"))) if operator == "<<<" else target, "<<"
    else:
        target = joined(expander.fields([raw.target]), " ")
    if operator == ">&" and not (
        target.unknown or target.text.rstrip("-").isdigit() or target.text == "-"
    ):
        operator = "&>"
    default = 0 if operator[0] == "<" else 1
    descriptor = (
        int(raw.descriptor) if raw.descriptor.isdigit() else 10 if raw.descriptor else default
    )
    return Redirect(">" if operator == ">|" else operator, target, descriptor, expander.scope.cwd)
