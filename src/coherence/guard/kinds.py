"""What a path's name says about its worth."""

import re

_DISPOSABLE = re.compile(
    r"""(?:^|/)(?:
        node_modules | bower_components | \.?venv[\w.-]* | \.tox | \.nox | \.eggs | __pycache__
        | dist(?:-\w+)? | _?build | out | target | \.next | \.nuxt | \.output | \.svelte-kit
        | \.astro | \.turbo | \.vite | \.gradle | \.angular | \.expo | \.docusaurus | \.terraform
        | _site | storybook-static | DerivedData | [\w.-]*cache | Caches | \.hypothesis
        | coverage(?:\.\w+)? | \.coverage[^/]* | htmlcov | \.nyc_output | lcov\.info | junit\.xml
        | staticfiles
        | test-results | playwright-report | \.?te?mp | logs? | nohup\.out | \.DS_Store | Thumbs\.db
        | \.ipynb_checkpoints | package-lock\.json | pnpm-lock\.yaml | [^/]*~
        | [^/]*\.(?:egg-info|dist-info|py[cod]|py\[\w+\]|log(?:\.[^/]+)?|te?mp|swp|swo|bak|orig
                   |rej|pid|lock|o|so|class|whl|tgz|tsbuildinfo|prof|out|sock)
    )(?:/|\Z)""",
    re.VERBOSE,
)
# Git ignores these, and no build brings them back.
_IRREPLACEABLE = re.compile(
    r"""(?:^|/)(?:\.env(?:\.[\w.-]+)? | \.envrc | (?:data|uploads|media|backups?|secrets)/?
        | [^/]*\.(?:db|sqlite3?|pem|key|tfstate|tfvars))\Z""",
    re.VERBOSE,
)
# Made again by their tools, though their names do not say so.
_SYSTEM_CACHES = re.compile(
    r"/var/lib/(?:apt/lists|dpkg/lock)|/\.npm(?:/|\Z)|/\.pnpm-store|/\.m2/repository/|/\.Trash/"
)
_FOR_TRIALS = re.compile(r"(?:^|[/._-])(?:tests?|testdb|testing|e2e|te?mp|scratch)\d*(?:[/._-]|\Z)")
_CREDENTIALS = re.compile(
    r"""/(?:\.env(?:\.[\w.-]+|\.?\*)? | \.ssh(?:/(?:id_[\w*-]*|[^/]*(?:\.pem|key|\*)))?
        | \.aws(?:/credentials|/\*)? | \.gnupg(?:/.*)? | \.kube/config | \.docker/config\.json
        | \.config/(?:gh/hosts\.yml|gcloud/[^/]*credentials[^/]*) | \.codex/auth\.json
        | \.netrc | \.pgpass | \.pypirc | \.git-credentials | \.credentials\.json | \.vault-token
        | etc/shadow | id_(?:rsa|ecdsa|ed25519) | service[_-]?account[^/]*\.json
        | (?:[^/]*[._-])?(?:priv(?:ate)?[_-]?key|key|private)\.pem | [^/]*\.(?:key|p12|pfx))\Z""",
    re.VERBOSE,
)
_NO_SECRET = re.compile(r"[._-](?:example|sample|template|dist|defaults|schema)\b[^/]*\Z")
SYSTEM_FOLDERS = frozenset(
    """Applications Library System Users Volumes bin boot data dev etc home lib lib64 media mnt opt
    private root run sbin srv sys usr var""".split()  # noqa: SIM905
)


def is_disposable(path: str) -> bool:
    """Something that a build, an install or a run makes again, or a path inside it."""
    return _DISPOSABLE.search(path) is not None


def is_system_cache(path: str) -> bool:
    return _SYSTEM_CACHES.search(path) is not None


def _is_a_stand_in(path: str) -> bool:
    return is_for_trials(path) or is_disposable(path) or bool(_NO_SECRET.search(path))


def is_irreplaceable(path: str) -> bool:
    return bool(_IRREPLACEABLE.search(path)) and not _is_a_stand_in(path)


def is_for_trials(name: str) -> bool:
    return _FOR_TRIALS.search(name) is not None


def holds_credentials(path: str, home: str) -> bool:
    is_named = _CREDENTIALS.search(path) is not None and not _NO_SECRET.search(path)
    return is_named or path == f"{home}/.npmrc"
