"""Recognises whose hook a command in a host's settings is."""

import re

MARK = " # coherence-kit"
CUSTOM_MARK = MARK + " --command"
USER_MARK = MARK + " --user"
ONLY_A_WARNING = " || exit 1"
_WRITTEN_BY_HAND = re.compile(r"""(^|[\s/"'])coherence-hook["']? \w+$""")
# PostHog Coherence's command ends in `hook <Event>`, as other programs' commands may.
_POSTHOG = re.compile(
    r"""(
        (@posthog/coherence|\bCOHERENCE_HOME|node_modules/\.bin/coherence)(?![\w-]).*
        | (^|[\s"'$;{]|bin/) coherence (@\S+)? \}?["']?
        | (^|[\s"'/]) coherence/(src/|dist/)?cli\.[cm]?[jt]s ["']?
    ) \s+ hook \s+ [A-Z]\w+ \s*$""",
    re.VERBOSE | re.DOTALL,
)


def is_users(command: str) -> bool:
    return command.endswith(USER_MARK)


def without_mark(custom: str) -> str:
    return custom.removesuffix(CUSTOM_MARK).removesuffix(ONLY_A_WARNING)


def is_ours(command: str) -> bool:
    return command.endswith(MARK) or is_custom(command)


def is_custom(command: str) -> bool:
    return command.endswith(CUSTOM_MARK) or bool(_WRITTEN_BY_HAND.search(command))


def is_posthogs(command: str) -> bool:
    return not is_ours(command) and bool(_POSTHOG.search(command))
