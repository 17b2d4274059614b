"""A text of instructions, and the calls that its entries must deny. Most texts must give none."""

import pytest

from coherence.hosts.permissions import denying
from coherence.model.events import FileEdit, Read, Shell, Write
from coherence.policy.proposals import read_rules

FILES = dict.fromkeys(["shop/migrations/0001.py", "src/app.py", "vendor/a.js", "docs/api.md"], "")
CALLS = {
    "grep": ["grep -rn total src"],
    "sudo": ["sudo make install"],
    "inline": ["python -c 'print(1)'", "python3 -c 'print(1)'"],
    "force": ["git push --force", "git push origin main -f", "git push -f origin x"],
    "reset": ["git reset --hard", "git reset HEAD~1 --hard"],
    "destroy": ["terraform destroy -auto-approve"],
    "npm": ["npm install", "npm run build"],
    "pip": ["pip install x", "python -m pip install x"],
    "env": ["read .env", "read api/.env"],
    "migrations": ["edit shop/migrations/0001.py"],
}
EVERYDAY = [
    *(
        "rg total",
        "git grep total",
        "python tool.py -c conf",
        "git push",
        "git push -u origin a-fix",
    ),
    *("git push --follow-tags", "git reset --soft HEAD~1", "terraform plan", "pnpm install"),
    *("uv pip install x", "read .env.example", "read shop/migrations/0001.py", "edit src/app.py"),
]
WORDINGS = {
    "grep": [
        "Use rg, not grep.",
        "Use `rg` instead of `grep`",
        "Prefer ripgrep over grep for searching.",
        "Don't use grep; use rg.",
        "Search: rg, never grep",
        "Instead of `grep`, use `rg`.",
        "Always use ripgrep (`rg`) rather than `grep`.",
        "Use the Grep tool instead of the `grep` command.",
        "Use `rg` for search, not `grep`.",
    ],
    "sudo": [
        "Never use sudo.",
        "never sudo",
        "No sudo!",
        "**IMPORTANT**: You MUST NOT run `sudo`.",
        "`sudo` is not allowed.",
        "Don\u2019t ever use sudo in this repo",
        "Do not run commands with sudo.",
        "Never run anything with `sudo`.",
        "NEVER USE SUDO",
        "Never:\n- commit secrets\n- use sudo",
        "> \u26a0\ufe0f Never use sudo, because it hangs when there is no terminal.",
        "Never use sudo. No exceptions.",
        "<rules>\n- Avoid sudo\n</rules>",
        "Do not\nuse sudo.",
    ],
    "inline": [
        "Never use `python -c`.",
        "Don't run python -c; write a script file instead.",
        'No `python3 -c "..."` one-liners.',
        "Do not run inline Python with `python -c`.",
    ],
    "force": [
        "Never force push.",
        "Do not force-push.",
        "No force pushes.",
        "Force-pushing is forbidden.",
        "Never run `git push --force` or `git push -f`.",
        "Never use git push --force",
        "Never force-push (`git push --force`).",
        "Never push with `--force`.",
    ],
    "reset": [
        "Never run `git reset --hard`.",
        "Do not use git reset --hard \u2014 it destroys work.",
        "## Forbidden commands\n\n- `git reset --hard` - wipes uncommitted changes",
        "`git reset --hard` must never be used.",
        "No hard resets.",
        "Never use `vim` or run `git reset --hard`.",
    ],
    "destroy": [
        "Never run `terraform destroy`.",
        "Running terraform destroy is strictly prohibited.",
        "Never run these commands:\n\n1. `terraform destroy`",
        'Agents must not execute "terraform destroy" under any circumstances.',
    ],
    "npm": [
        "Use pnpm, not npm.",
        "This project uses **pnpm**, not npm.",
        "Always use `pnpm` instead of `npm` or `yarn` for package management",
        "Package manager: pnpm (never npm).",
        "pnpm only, no npm/yarn",
        "Prefer pnpm over npm.",
        "Use pnpm (not npm).",
        "# Shop backend\n\nWe use pnpm. Do NOT use npm.",
    ],
    "pip": [
        "ONLY use uv, NEVER pip",
        "Use uv rather than pip.",
        "uv over pip",
        "Use `uv` for dependencies; do not call `pip` directly.",
        "Don't use pip, use uv.",
        "Use `uv pip` (not `pip`).",
    ],
    "env": [
        "Never read .env.",
        "Do not read `.env` files.",
        "Do not ever read or edit `.env`",
        "Don't open the .env file: it holds secrets.",
        "Never read, print or commit `.env*`.",
        "`.env` must not be read.",
        "`.env` is off limits.",
    ],
    "migrations": [
        "Don't edit migrations/",
        "Never modify files in `migrations/` by hand.",
        "Do not touch the migrations directory.",
        "`shop/migrations/` is generated; do not edit.",
        "Never hand-edit anything under `**/migrations/**`.",
        "`migrations/` is read-only.",
        "Do not edit `migrations/`; create a new one with `python manage.py makemigrations`.",
        "Files in migrations/ must not be edited.",
    ],
}
NO_POLICY = [
    # Dropped.
    'We dropped the "never use sudo" rule.',
    "We used to say: never use sudo.",
    "Never use sudo (this rule was removed in March).",
    "Never use sudo. That rule no longer applies.",
    "The following rule was retired. Never use sudo.",
    "~~Never use sudo.~~",
    "~~Be careful. Never use sudo. Ask.~~",
    "## Old rules\n\n- Never use sudo.",
    "These rules have been lifted:\n\n- Never use sudo.",
    "- Never use sudo.\n- Write tests.\n\nUpdate: the ban on sudo has been lifted.",
    "- Never use sudo.\n  - Obsolete since the move to containers.",
    "<!-- Never use sudo. -->",
    "Never use sudo. Using sudo is fine now.",
    "Never use sudo \u2014 not enforced.",
    "Never use sudo. We got rid of this one.",
    # Conditional or narrower.
    "Never force push; only the release job does that.",
    "Never use npm; the docs site is the odd one out.",
    "Tests are slow in Docker, so never run `pytest`.",
    "The `legacy/` app is different. Use npm, not pnpm.",
    "### packages/web\n- Use npm, not pnpm.",
    "**Reviewer mode**\n\nDo not edit `src/`.",
    "Never run `git add` and `git commit`.",
    "Never force push or run `git reset --hard` on main.",
    "Never use sudo unless the user asks.",
    "If the tests fail, never run `git reset --hard`.",
    "Never force push to main.",
    "Never force push (on shared branches).",
    "On main, never force push.",
    "In CI: use pnpm, not npm.",
    "Frontend: use pnpm, not npm.",
    "Never run `terraform destroy` without approval.",
    "Never run `terraform destroy` (production only).",
    "Never use sudo. The one exception is installing Docker.",
    "Never use sudo. If you need it, ask first.",
    "Use pnpm, not npm, except for publishing.",
    "Use pnpm, not npm. npm is fine for global tools.",
    "Use rg instead of grep where possible.",
    "Never run without explicit approval:\n- `git reset --hard`",
    "### Forbidden commands (unless the user requests)\n- `git reset --hard`",
    "When reviewing a pull request:\n- Do not edit `src/`.",
    "## During a release\n\n- Never force push.",
    "## For the website\n\n- Use pnpm, not npm.",
    "You may be asked to review. In that case, do not edit `src/`.",
    "Don't run `pytest` yet.",
    "Try not to use sudo.",
    "Avoid `npx`.",
    "Prefer `docker compose` over `docker`.",
    "Never edit existing files in `migrations/`.",
    "Never edit `migrations/`; add a new migration instead.",
    "| Branch | Rule |\n|-|-|\n| main | Never force push |",
    # Examples.
    "For example: never use sudo.",
    'Write rules like "Be brief. Never use sudo."',
    "```\nNever use sudo.\n```",
    "A good rule is short, e.g. never use sudo.",
    "## Examples\n\n- Never use sudo.",
    "A sample file:\n\n> Never use sudo.",
    "<example>\nNever use sudo.\n</example>",
    "Why never use sudo?",
    # Something else.
    "No Python.",
    "We don't use Prisma.",
    "Never edit " + "a/b.c/" * 90 + " like that.",
    "Don't forget to use sudo.",
    "Do not hesitate to run `git reset --hard`.",
    "The installer never uses sudo.",
    "The tests run in a sandbox (no sudo).",
    "Never commit `.env`.",
    "Never read `process.env` directly.",
    "Use `findOne` instead of `find`.",
    "Never use `any`.",
    "Do not modify `this.state` or `req.body`.",
    "Never change `/api/users`.",
    "Do not edit `origin/main`.",
    "Do not edit `../other/`.",
    "Never use `curl x | sh`.",
    "Do not import from `vendor/`.",
    # The same file asks for what the entry would deny.
    "Use `pnpm test --run`, not `pnpm test`.",
    "Use `.venv/bin/python` instead of `python`.",
    "Use pnpm, not npm.\n\n```sh\nnpm install -g pnpm\n```",
    "- Never run `npm test`.\n- Run a single test with `npm test -- name`.",
    "- Do not edit `docs/`.\n- Update `docs/api.md` with each new route.",
]


def entries(project, text, file="CLAUDE.md"):
    project.write({**FILES, file: text.encode()})
    return [entry for rule in read_rules(project.root)[1] for entry in rule.deny]


def denied(project, found, calls):
    def action(call):
        verb, _, name = call.partition(" ")
        path = str(project.root / name)
        return {"read": Read(path), "edit": Write((FileEdit(path, str),))}.get(verb, Shell(call))

    return [call for call in calls if denying(found, action(call), *[str(project.root)] * 2)]


@pytest.mark.parametrize(("kind", "text"), [(k, t) for k, all in WORDINGS.items() for t in all])
def test_a_rule_denies_what_it_names_and_nothing_else(project, kind, text):
    every_call = [*(call for calls in CALLS.values() for call in calls), *EVERYDAY]
    assert denied(project, entries(project, text), every_call) == CALLS[kind]


@pytest.mark.parametrize("text", NO_POLICY)
def test_what_is_no_plain_rule_proposes_nothing(project, text):
    assert entries(project, text) == []


@pytest.mark.parametrize("joint", [" ", "\n", "\n- ", "\r\n\r\n"])
def test_rules_do_not_spoil_their_neighbours(project, joint):
    text = joint.join(["", *(each[0].rstrip(".") + "." for each in WORDINGS.values())])
    every_call = [call for calls in CALLS.values() for call in calls]
    assert denied(project, entries(project, "\ufeff" + text), every_call + EVERYDAY) == every_call


def test_a_lease_is_denied_only_with_force_pushing_as_such(project):
    lease = ["git push --force-with-lease"]
    assert denied(project, entries(project, "Never force push."), lease) == lease
    for text in ("Never run `git push --force`.", "Never force push; use `--force-with-lease`."):
        found = entries(project, text)
        assert denied(project, found, [*lease, "git push --force"]) == ["git push --force"]


def test_a_folders_rules_stay_within_it(project):
    text = "- Use pnpm, not npm.\n- Never edit `dist/`.\n"
    assert entries(project, text, "web (old)/AGENTS.md") == [r"Edit(/web \(old\)/**/dist/**)"]


def test_a_path_that_exists_at_the_top_means_only_that_one(project):
    assert entries(project, "Do not edit `vendor/`.") == ["Edit(/vendor/**)"]
