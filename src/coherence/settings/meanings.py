"""What each key of the config and of the lexicon means, by the model that declares it."""

_LEVEL = "What hooks do about"

MEANINGS: dict[str, dict[str, str]] = {
    "Config": {
        "$schema": "Where an editor finds this schema. Coherence does not read it.",
        "name": "The project's name. Default: the folder's.",
        "entryDir": "The folder of the spec that declares trust levels.",
        "ignore": "What to leave out, beyond what git ignores. A name matches at any depth, and an "
        "entry with a slash is a path from the root. No globs.",
        "chokepointFrom": "The `from:` of bullets that have none.",
        "denyBypass": "Refuse an edit that adds a confirmed bypass, before it is written.",
        "pythonEnvironment": "The path of the project's virtual environment. Default: detected.",
        "features": "How far each feature goes: off, note (tell the agent) or enforce.",
        "guard": "The guard's exceptions, and rules of the project's own.",
        "trust": "Settings of the trust scan.",
        "artifacts": "Which files are tracked for stale views, beyond the defaults.",
        "ui": "How to build, serve and visit the project's web application.",
        "tests": "Test setups, each for some of the files.",
        "references": "Where bypasses are sought: the repository, the project alone, or the "
        "project and these folders.",
        "lexicon": "The lexicon's path.",
        "wellKnown": "Names that need no definition in the lexicon.",
        "interfaceBudget": "Limits on confirming references for the map.",
        "latencyBudget": "Seconds after which a hook call says that it was slow.",
        "telemetry": "false forbids telemetry in this project, for everyone. true turns none on.",
        "projects": "The adopted folders of a monorepo. Only in the config at its top.",
        **dict.fromkeys(
            ("lexiconSources", "peers", "plugins", "languages"),
            "A key of PostHog Coherence. It is accepted, and has no effect.",
        ),
    },
    "TestKeys": {
        "language": "python, typescript, or a list. Each rule is checked in its files' language.",
        "test": "The command that runs one test: a list, or a shell line with {filter}.",
        "testMatch": "A regular expression that a passing test's output must match.",
        "testSkip": "A regular expression that shows that a test was skipped.",
        "testJson": "A command that runs several tests, with {filter} and {out} for its report.",
        "testFilterForm": "How test names are joined into {filter}.",
        "testDir": "Test folder names besides test, tests and __tests__.",
        "testDirs": "The same as testDir.",
        "cwd": "The folder that tests run in.",
    },
    "TestSetup": {"files": "Globs of the files that this setup is for."},
    "Features": {
        "chokepoints": f"{_LEVEL} a bypass.",
        "journal": f"{_LEVEL} records.",
        "work": f"{_LEVEL} work orders.",
        "practices": f"{_LEVEL} practices.",
        "weakening": f"{_LEVEL} weakened rules. off also keeps them out of run and diff.",
        "lexicon": f"{_LEVEL} rejected names.",
        "guard": f"{_LEVEL} destructive commands and secrets.",
        "audit": "off stops the audit log.",
        "freshness": f"{_LEVEL} stale views of files.",
        "memory": "off gives agents none of the memory.",
        "ui": f"{_LEVEL} edits to the web application.",
    },
    "Artifacts": {
        "track": "Globs of files whose changes agents are told of. One with ! in front says no.",
        "strict": "Globs of files whose change an agent must read before it does more.",
    },
    "Guard": {
        "allow": "Exceptions. Each holds once a person has confirmed or merged it.",
        "rules": "Further commands to refuse.",
    },
    "Permission": {
        "command": "The command to let through. * stands for any text.",
        "rule": "Only this rule's objections, as in git.clean.",
        "because": "Why it is safe here.",
    },
    "GuardRule": {
        "command": "The command to refuse.",
        "because": "Why it is refused.",
        "instead": "What the agent should do instead.",
        "needs": "Options of which one must be given, for it to be refused.",
        "unless": "Options that excuse it.",
        "id": "The rule's name in refusals and in the audit log.",
    },
    "TrustSettings": {"allow": "Findings that are accepted."},
    "TrustAllowance": {
        "rule": "The rule whose findings are accepted.",
        "path": "Where they are accepted.",
        "because": "Why they are harmless.",
    },
    "InterfaceBudget": {
        "seconds": "How long `query structure` may confirm references.",
        "memoryMB": "It is accepted, and has no effect.",
    },
    "Ui": {
        "app": "The application's folder.",
        "framework": "Default: detected.",
        "typecheck": "The shell line that checks its types.",
        "build": "The shell line that builds it.",
        "serve": "The shell line that serves the build on $PORT.",
        "routes": "Paths to visit, besides those that are found.",
        "examples": "A real path for each route that has parameters.",
        "masks": "Selectors of what changes by itself, by route.",
        "backend": "A server that the pages need.",
        "loginState": "A file of browser state, for pages behind a login.",
        "env": "Variables for building and serving.",
        "allowedHosts": "Other hosts that the pages may load from while they are rendered.",
        "mostRoutes": "How many routes are visited at most.",
    },
    "Backend": {
        "command": "The shell line that starts it.",
        "ready": "A loopback URL that answers once it is up.",
        "cwd": "The folder that it starts in.",
    },
    "Entries": {
        "project": "The project's name, which is always accepted.",
        "concepts": "The terms that the project defines.",
        "rejected": "Names that are rejected with no concept in their place.",
        "trust_levels": "Names of trust levels, which are accepted without a definition.",
    },
    "Concept": {
        "name": "The term to use.",
        "definition": "What it means, in a sentence or two.",
        "aliases": "Other accepted names for it.",
        "instances": "Accepted names of particular ones.",
        "related": "Concepts to read with it.",
        "not_to_be_confused_with": "Concepts that it is mistaken for.",
        "rejected": "Names not to use for it.",
        "properties": "Its parts or attributes, whose names are accepted.",
        "protected": "true lists it first, so that it is the last to be left out.",
        **dict.fromkeys(("status", "detail", "provenance"), "Free notes, kept as they are."),
    },
    "Rejected": {
        "alternative": "The rejected name.",
        **dict.fromkeys(("name", "concept"), "Another spelling of `alternative`."),
        "because": "Why it is rejected.",
    },
    "TrustLevel": {"name": "The level's name."},
}


def meaning(model: type, key: str) -> str:
    """Empty for a key that has none yet."""
    tables = (MEANINGS.get(each.__name__, {}) for each in model.__mro__)
    return next((table[key] for table in tables if key in table), "")
