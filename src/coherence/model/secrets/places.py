"""Masks whatever stands in a password's place in a command, however weak it is.

That is too eager to refuse or report anything by, but costs nothing where a command is only shown.
"""

import re

_NAME = (
    r"(?i:(?:pass(?:word|wd|phrase)|(?<![a-z])pass|[_.-]pwd|secret|token|credentials?|[_-]auth"
    r"|(?:api|access|private|secret|signing|encryption|master)[_-]?key(?:_base)?))"
)
_VALUE = r"""(?P<value>"[^"]{1,512}"|'[^']{1,512}'|\\"[^"]{1,512}"|[^\s"';&|<>]+)"""
_LATER = r"\b[^\n;&|]{0,300}?\s"
_PLACES = (
    rf"""{_NAME}\\?["']?(?:=| = |: ?(?=\\?["'])|: ){_VALUE}""",
    rf"(?<!\S)--?(?:[\w-]{{1,30}}?)?{_NAME} +(?!-){_VALUE}",
    rf"\b(?:mysql\w*|mariadb[\w-]*|7z){_LATER}-p{_VALUE}",
    rf"\b(?:sshpass|login|mongo\w*){_LATER}-p *{_VALUE}",
    rf"\bredis-cli{_LATER}-a +{_VALUE}",
    rf"""\bcurl{_LATER}(?:-[a-zA-Z]{{0,5}}u|--user)[ =]?["']?[^\s:]{{1,128}}:{_VALUE}""",
    rf"\b(?:sqlcmd|bcp|osql|zip|unzip){_LATER}-P *{_VALUE}",
    rf"\bldap\w+{_LATER}-w +{_VALUE}",
    rf"\bhtpasswd +-\w*b\w* [^\n;&|]{{0,300}} {_VALUE}",
    rf"\b(?:mysqladmin{_LATER}password|redis-cli{_LATER}(?i:auth)) +{_VALUE}",
    rf"\b(?:echo|printf) +{_VALUE}(?= *\|[^\n;&]{{0,200}}(?:--password-stdin|sudo -S|chpasswd))",
    rf"(?<!\w)pass:{_VALUE}",
    r"""://[^\s:/"']{0,128}:(?P<value>[^\s/"']{1,256})@""",
    r"""(?i:authorization: ?(?:\w+ )?|cookie: ?)(?P<value>[^"'\n]+)""",
    r"""(?i:password|identified by) (?P<value>'[^']{1,512}')""",
    rf"\b(?:set|config)\b[^\n;&|]{{0,100}}?{_NAME} +(?:--body +|-b +)?(?!-){_VALUE}",
)
_PATTERNS = [re.compile(place) for place in _PLACES]
_HINT = re.compile(
    r"pass|pwd|secret|token|credential|auth|key|cookie|identified|://| -[paw]|curl|sudo",
    re.IGNORECASE,
)
_IS_NO_SECRET = re.compile(r"""\\?["']?(?:\[masked\b|\$[({]|\$[A-Z_]+\\?["']?$)""")


def without_passwords(command: str) -> str:
    for pattern in _PATTERNS if _HINT.search(command) else ():
        command = pattern.sub(_without_value, command)
    return command


def _without_value(found: re.Match[str]) -> str:
    if _IS_NO_SECRET.match(found["value"]):
        return found[0]
    start, end = (at - found.start() for at in found.span("value"))
    return f"{found[0][:start]}[masked]{found[0][end:]}"
