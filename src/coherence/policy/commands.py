"""Tells a command from other code, and gives the patterns that match its usual spellings."""

import re

FORCE_PUSH = "git push --force-in-any-way"  # The act, where a rule does not spell a command.

# Each group's programs do the same job, so nothing is lost by denying all but one.
_RIVALS = [
    set(group.split())
    for group in (
        "npm pnpm yarn bun",
        "npx pnpx bunx pnpm yarn bun",
        "pip pip3 uv poetry pipenv pdm conda",
        "grep egrep rg ripgrep ag ack",
        "find fd",
        "docker podman",
        "terraform tofu",
    )
]
_OTHER_PROGRAMS = """sudo doas git gh python python3 pytest tox mypy ruff flake8 pylint isort pipx
uvx virtualenv tsc tsx ts-node eslint prettier vitest jest deno cargo rustup rustc mvn gradle
dotnet composer brew apt apt-get docker-compose kubectl helm pulumi aws gcloud az vercel netlify
wrangler heroku prisma drizzle-kit alembic supabase psql mysql curl wget ssh scp rsync rm chmod
chown pkill killall sed awk perl vim nano xcodebuild"""
PROGRAMS = frozenset(_OTHER_PROGRAMS.split()).union(*_RIVALS) - {"find"}
# Programs whose names are also words of English, of a language or of a library.
_ALSO_WORDS = re.compile("find|cat|head|tail|ls|cd|echo|make|just|go|node|kill|sleep|black")
# What may follow a program in a sentence without backticks. Any other word is English.
SUBCOMMANDS = """add amend apply build checkout ci clean commit delete deploy destroy down drop
filter-branch install merge prune publish pull push rebase reset restore stash system uninstall
update upgrade"""
_SYNONYMS = {
    "pip": ("pip", "pip3", "python -m pip", "python3 -m pip"),
    "pip3": ("pip", "pip3", "python -m pip", "python3 -m pip"),
    "python -c": ("python -c", "python3 -c"),
    "python3 -c": ("python -c", "python3 -c"),
    "rm -rf": ("rm -rf", "rm -fr"),
    "npm install": ("npm install", "npm i"),
    "terraform destroy": ("terraform destroy", "terraform apply -destroy"),
}
_HARMFUL = re.compile(r"sudo|rm -|git (push -|reset --hard|clean)|\S+ destroy|python3? -c")
_WORD = re.compile(r"[\w@./:=+~,-]+")
_PLACEHOLDERS = re.compile(r"(\s+(<[^<>]+>|\[[^\[\]]+\]|\.\.\.|…|\*|\"\.*\"|'\.*'))+\Z")
_SCRIPT = re.compile(r"(\./)?[\w/.-]+\.sh|\./[\w/.-]+")


def command_in(text: str, is_run: bool = False) -> str | None:
    """`is_run`: the sentence speaks of running it, so a program need not be a known one."""
    words = _PLACEHOLDERS.sub("", text.strip().removeprefix("$ ")).split()
    if not words or not all(map(_WORD.fullmatch, words)):
        return None
    program, has_more = words[0], len(words) > 1
    is_known = program in PROGRAMS or (_ALSO_WORDS.fullmatch(program) and (has_more or is_run))
    # A lone unknown word is as often the name of a package script or a task.
    is_likely = _SCRIPT.fullmatch(program) or (has_more and re.fullmatch(r"[a-z][\w-]+", program))
    return " ".join(words) if is_known or (is_run and is_likely) else None


def are_rivals(one: str, other: str) -> bool:
    programs = {one.partition(" ")[0].lower(), other.partition(" ")[0]}
    return len(programs) == 2 and any(programs <= group for group in _RIVALS)


def has_rivals(command: str) -> bool:
    return any(command in group for group in _RIVALS)


def is_harmful(command: str) -> bool:
    return bool(_HARMFUL.match(command))


def patterns_of(command: str) -> list[str]:
    if command in (FORCE_PUSH, "git push --force", "git push -f"):
        long = ["git push *--force*"] if command == FORCE_PUSH else _anywhere("git push", "--force")
        return [*long, *_anywhere("git push", "-f"), "git push * +*"]
    if match := re.fullmatch(r"(git [a-z-]+) (-[\w-]+)", command):
        return _anywhere(match[1], match[2])
    for start, spellings in _SYNONYMS.items():
        if f"{command} ".startswith(f"{start} "):
            return [f"{spelling}{command.removeprefix(start)} *" for spelling in spellings]
    return [f"{command} *"]


def _anywhere(command: str, flag: str) -> list[str]:
    """As a whole word: `--force` is not `--force-with-lease`."""
    return [f"{command} {flag} *", f"{command} * {flag}", f"{command} * {flag} *"]
