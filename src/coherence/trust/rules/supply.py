"""Code that arrives from elsewhere: at an install, in a build, or through a dependency."""

from coherence.trust import manifests
from coherence.trust.manifests import settings_lines
from coherence.trust.rules.injection import JS_EVAL, PY_EVAL
from coherence.trust.rules.model import Call, Rule, Search
from coherence.trust.sites import comes_from, either, in_file, spells

_PACKAGE = r"(?:^|/)package\.json$"
_REQUIREMENTS = (
    r"(?:^|/)(?:[\w.-]*(?:requirements|constraints)[\w./-]*\.(?:txt|in)|pip\.(?:conf|ini))$"
)
_PYPROJECT = r"(?:^|/)(?:pyproject\.toml|Pipfile)$"
_WORKFLOW = r"(?:^|/)(?:\.github/workflows/[^/]+|action)\.ya?ml$"
_SCRIPTS = (
    r"(?:^|/)(?:[^/]*\.(?:sh|bash|zsh)|[^/]*(?:Docker|Container|Make)file(?:\.(?!md$)[\w-]+)?"
    rf"|\.gitlab-ci\.yml)$|{_WORKFLOW}"
)
_PLAIN_HTTP = r"http://(?!localhost\b|127\.|\[::1)"
_DECODES = r"b(?:16|32|64|85)decode|decompress|fromhex|unhexlify|marshal\.loads|codecs\.decode|atob"
_DOWNLOADS = r"urlopen\(|\b(?:requests|httpx|axios)\.get\(|\bfetch\("

RULES = (
    Rule(
        "install.download",
        "high",
        506,
        "Installing the package reaches the network, or runs inline code that is encoded",
        "Ship what is needed in the package, or fetch it in a step that people run themselves.",
        python=(
            Call(
                "urllib.request.urlopen urllib.request.urlretrieve requests.get requests.post "
                "socket.create_connection",
                (in_file(r"(?:^|/)setup\.py$"),),
                "setuptools distutils",
            ),
        ),
        text=(
            Search(
                _PACKAGE,
                manifests.install_scripts(
                    r"\b(?:curl|wget|nc)\s|base64|\batob\b|\bfetch\(|https?['\"]\)\.(?:get|request)"
                ),
            ),
        ),
    ),
    Rule(
        "install.script",
        "low",
        829,
        "A script runs on the machine of everyone who installs the package",
        "Build before you publish, or move the work to `prepare`.",
        text=(Search(_PACKAGE, manifests.install_scripts("", published_only=True)),),
    ),
    Rule(
        "supply.encoded-code",
        "high",
        506,
        "Encoded text is decoded and run",
        "Keep the code as source that people can read.",
        python=(Call(PY_EVAL, (either(comes_from((0,), _DECODES), spells(_DECODES)),)),),
        script=(Call(f"{JS_EVAL} Function", (spells(r"""\batob\(|["'](?:base64|hex)["']"""),)),),
    ),
    Rule(
        "supply.downloaded-code",
        "high",
        494,
        "A download is run as code",
        "Depend on a pinned package instead.",
        python=(Call(PY_EVAL, (comes_from((0,), _DOWNLOADS),)),),
        script=(Call(f"{JS_EVAL} Function", (comes_from((0,), _DOWNLOADS),)),),
    ),
    Rule(
        "supply.piped-download",
        "medium",
        494,
        "A download is piped into an interpreter",
        "Save it, check it against a known hash, then run it.",
        text=(Search(_SCRIPTS, manifests.piped_downloads),),
    ),
    Rule(
        "supply.unchecked-transport",
        "medium",
        494,
        "Packages or files are fetched without a checked certificate",
        "Use HTTPS, and leave the check on.",
        text=(
            Search(_REQUIREMENTS, settings_lines(rf"trusted-host|{_PLAIN_HTTP}")),
            Search(
                r"(?:^|/)\.(?:npmrc|yarnrc(?:\.yml)?)$",
                settings_lines(rf"strict-ssl\W+false|(?i:registry)\w*\W+{_PLAIN_HTTP}"),
            ),
            Search(_PACKAGE, manifests.dependencies(rf"^(?:git\+)?{_PLAIN_HTTP}|^git://")),
            Search(
                _SCRIPTS,
                settings_lines(
                    r"\bcurl\s(?![^\n]*(?:localhost|127\.0))(?:[^\n|;&]{0,200}\s)?"
                    r"(?:-[fsSL]*k[fsSLoO]*|--insecure)\s|\s--no-check-certificate\b"
                ),
            ),
        ),
    ),
    Rule(
        "supply.extra-index",
        "medium",
        427,
        "pip takes a package from whichever index has the higher version",
        "Use one `--index-url` that proxies the others, or require hashes.",
        text=(Search(_REQUIREMENTS, settings_lines(r"extra-index-url", unless="--hash=")),),
    ),
    Rule(
        "supply.moving-source",
        "medium",
        829,
        "A dependency follows a branch of a repository",
        "Pin it to a commit or a release.",
        text=(
            Search(
                _PACKAGE,
                manifests.dependencies(
                    r"^(?:git[+:@]|github:|gitlab:|[\w-]+/[\w.-]+(?:#|$))"
                    r"(?!.*#(?:[0-9a-f]{7,40}$|v?\d|semver:))"
                ),
            ),
            Search(
                f"{_REQUIREMENTS}|{_PYPROJECT}",
                settings_lines(r"\bgit\+\w+://(?!\S{0,300}@(?:[0-9a-f]{7,40}\b|v?\d))"),
            ),
        ),
    ),
    Rule(
        "supply.any-version",
        "low",
        1357,
        "A dependency takes whatever version is newest",
        "Give a range or a version.",
        text=(Search(_PACKAGE, manifests.dependencies(r"^latest$")),),
    ),
    Rule(
        "workflow.injection",
        "high",
        78,
        "Text that anyone can write is pasted into a workflow's script",
        "Pass it through `env:`, and quote the variable.",
        text=(Search(_WORKFLOW, manifests.pasted_into_scripts),),
    ),
    Rule(
        "workflow.untrusted-checkout",
        "high",
        829,
        "A workflow that holds secrets checks out a pull request's code",
        "Run on `pull_request`, or keep the base's code.",
        text=(Search(_WORKFLOW, manifests.untrusted_checkouts),),
    ),
    Rule(
        "workflow.moving-action",
        "low",
        829,
        "An action follows a branch",
        "Pin it to a commit.",
        text=(Search(_WORKFLOW, settings_lines(r"uses:\s*\S+@(?:main|master|latest|dev\w*)\b")),),
    ),
    Rule(
        "agent.no-prompts",
        "high",
        862,
        "The project's settings let an agent act without asking",
        "Allow the commands that it needs one by one.",
        text=(
            Search(
                r"(?:^|/)\.(?:claude/settings\.json|codex/config\.toml)$",
                settings_lines(
                    r"""defaultMode"\s*:\s*"bypassPermissions|sandbox_mode\s*=\s*["']danger-full"""
                ),
            ),
        ),
    ),
)
