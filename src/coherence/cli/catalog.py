"""Every command, in the sections of `coherence --help`, which so imports none of them."""

from typing import NamedTuple


class Row(NamedTuple):
    name: str
    target: str  # "module:attribute" within this package.
    summary: str  # At most 62 characters, to fit a line.


SECTIONS = {
    "Start here": (
        Row("init", "init:init", "Set up a project: config, hooks and first rules."),
        Row("status", "status:status", "Show what needs you."),
        Row("run", "run:run", "Check the invariants against the code."),
        Row("scope", "scope:scope", "Open the live map of the project."),
        Row("docs", "docs:docs", "Read the manual."),
    ),
    "Write rules": (
        Row("scaffold", "scaffold:scaffold", "Draft a spec, an invariant or a practice."),
        Row("spec", "spec:spec", "Read the specs, and report their problems."),
        Row("refute", "refute:refute", "Show that an invariant's test can fail."),
        Row("baseline", "baseline:baseline", "Freeze today's bypasses, so only new ones fail."),
        Row("approve", "approve:approve", "Accept a weakening of the rules."),
        Row("lexicon", "lexicon:lexicon", "Keep the project's vocabulary."),
        Row("rules", "rules:rules", "Turn the bans in CLAUDE.md into deny entries."),
    ),
    "Understand and change the code": (
        Row("query", "query:query", "Ask about invariants, components and work."),
        Row("why", "why:why", "Show what bears on a path or a symbol."),
        Row("diff", "diff:diff", "Review what this branch has done."),
        Row("edit", "edit:edit", "Declare a UI edit, verify it in a browser, undo it."),
        Row("trust", "trust:trust", "Find risky code, and score it."),
        Row("economy", "economy:economy", "List what to read before a change."),
        Row("calibrate", "calibrate:calibrate", "Compare that list with what agents did read."),
        Row("mass", "mass:mass", "Show the code that no enforcement reaches."),
    ),
    "Keep records": (
        Row("journal", "journal:journal", "List, show or search the records."),
        Row("decide", "decide:decide", "Record a choice, and why it was made."),
        Row("retract", "decide:retract", "Withdraw a record."),
        Row("defect", "defect:defect", "Record what is wrong."),
        Row("classify", "defect:classify", "Give a defect's class, origin or catcher."),
        Row("conjecture", "conjecture:conjecture", "Record what you cannot explain yet."),
        Row("resolved", "conjecture:resolved", "Settle a conjecture or a defect."),
        Row("dismiss", "conjecture:dismiss", "Put one aside, unsettled."),
        Row("experiment", "experiment:experiment", "Record an expectation, then the result."),
        Row("unable", "escalate:unable", "Record what you could not do."),
        Row("escalate", "escalate:escalate", "Ask a person to decide."),
        Row("acknowledge", "escalate:acknowledge", "Answer an escalation."),
        Row("enact", "enact:enact", "Record how a practice went."),
        Row("work", "work:work", "Create, move and inspect work orders."),
        Row("memory", "memory:memory", "Keep what every agent starts with."),
    ),
    "Delegate to agents": (
        Row("task", "task:task", "Hand a task to an agent, and read its report."),
        Row("start", "scope:start", "Assign and watch tasks in Scope."),
        Row("kill", "task:kill", "End a task."),
        Row("budget", "budget:budget", "Cap what tasks cost in a day."),
        Row("narrator", "narrator:narrator", "Word the summary of a task."),
    ),
    "Watch agents": (
        Row("guard", "guard:guard", "See what the guard refuses, and why."),
        Row("permission", "permission:permission", "Let through what the guard refuses."),
        Row("audit", "audit:audit", "List what agents were allowed and denied."),
        Row("report", "report:report", "Write that audit in Markdown."),
        Row("artifacts", "artifacts:artifacts", "List tracked files, and who has a stale view."),
        Row("track", "artifacts:track", "Tell agents when a file that they read changes."),
        Row("untrack", "artifacts:untrack", "Stop telling them."),
        Row("wrote", "artifacts:wrote", "List the files that a session changed."),
    ),
    "Set up and maintain": (
        Row("config", "config:config", "Read or change the project's settings."),
        Row("schema", "config:schema", "Print the JSON Schema of the config or lexicon."),
        Row("completion", "completion:completion", "Make Tab complete in bash, zsh or fish."),
        Row("hooks", "hooks:hooks", "Install or inspect the hooks that agents call."),
        Row("doctor", "doctor:doctor", "Find what keeps hooks and checks from working."),
        Row("pause", "pause:pause", "Pause your own hooks for a while."),
        Row("adopt", "adopt:adopt", "Make a folder of a monorepo a project."),
        Row("mcp", "mcp:mcp", "Serve the project over MCP."),
        Row("serve", "serve:serve", "Start or stop the project's daemon."),
        Row("telemetry", "telemetry:telemetry", "Send usage figures to your endpoint, or not."),
        Row("uninstall", "uninstall:uninstall", "Take Coherence out of a repository or machine."),
    ),
}

ROWS = {row.name: row for rows in SECTIONS.values() for row in rows}
