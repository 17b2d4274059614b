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
_WORD = r"""(?:"[^"]{1,128}"|'[^']{1,128}'|[^\s"';&|<>-][^\s"';&|<>]{0,128})"""
_SCRIPT = r"(?:\.{1,2}/\S{1,200}|(?:python[\d.]*|node|bash|sh|ruby) +[^\s-]\S{0,200})"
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
    rf"\b(?:mysqladmin|nmcli){_LATER}password +{_VALUE}",
    rf"\bredis-cli{_LATER}(?i:auth) +(?:{_WORD} +)?{_VALUE}",
    # Only the position marks these, so each form is one whose grammar is known.
    rf"\b(?:(?:add|authenticate)_user|change_?password|wpa_passphrase) +{_WORD} +{_VALUE}",
    rf"\b(?:mosquitto_passwd +(?:-c +)?-b|dscl +\S+ +-(?=passwd)|net +(?=user))"
    rf"(?: *{_WORD} +){{2}}(?![-/]){_VALUE}",
    rf"\b(?:openssl +passwd|mkpasswd)(?: +-(?:salt|[mSR]) +{_WORD}| +-\S+){{0,6}}+ +{_VALUE}",
    rf"\b(?:re)?set-(?:admin|initial)-password +(?!-){_VALUE}",
    rf"\bvault +login +(?!-){_VALUE}",
    rf"\b(?:sqlplus|expdp|impdp|rman){_LATER}\w{{1,128}}/(?P<value>[^\s@;&|]+)",
    rf"""\b(?:smb\w+|rpcclient){_LATER}(?:-U|--user)[ =]?["']?[^\s%]{{1,128}}%{_VALUE}""",
    rf"\blftp{_LATER}-u *[^\s,]{{1,128}},{_VALUE}",
    rf"\bsecurity +add-\w+-password{_LATER}-w +{_VALUE}",
    rf"\b(?:chpasswd|sudo -S|--password-stdin)\b[^\n;&|]{{0,200}}<<< *{_VALUE}",
    rf"(?<!\S)-(?:src|dest|new)?(?:store|key)pass +{_VALUE}",
    rf"(?m:^|[;&|]) *(?:{_SCRIPT} +)?(?:log|sign)-?in +{_WORD} +(?!-){_VALUE}(?= *(?m:$|[;&|]))",
    rf"\b(?:echo|printf) +{_VALUE}"
    rf"(?= *\|[^\n;&]{{0,200}}(?:--password-stdin|sudo -S|chpasswd|passwd --stdin))",
    rf"(?<!\w)pass:{_VALUE}",
    r"""://[^\s:/"']{0,128}:(?P<value>[^\s/"']{1,256})@""",
    r"""(?i:authorization: ?(?:\w+ )?|cookie: ?)(?P<value>[^"'\n]+)""",
    r"""(?i:password|identified by) (?P<value>'[^']{1,512}')""",
    rf"\b(?:set|config)\b[^\n;&|]{{0,100}}?{_NAME} +(?:--body +|-b +)?(?!-){_VALUE}",
)
_PATTERNS = [re.compile(place) for place in _PLACES]
_HINT = re.compile(
    r"pass|pwd|secret|token|credential|auth|key|cookie|identified|://| -[paw]|curl|sudo"
    r"|log-?in|sign-?in|user|sqlplus|[xm]pdp|rman|smb|rpcclient|lftp",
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
