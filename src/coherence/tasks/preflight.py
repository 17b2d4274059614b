"""What would keep an agent from running, or from running under our hooks."""

import shutil
from pathlib import Path

from coherence.doctor.claude import examine_plugin
from coherence.doctor.examine import HOST_SWITCHES
from coherence.doctor.pause import examine_pause
from coherence.doctor.probe import examine_command
from coherence.doctor.symptoms import Symptom
from coherence.doctor.user_level import examine_user_hooks
from coherence.hosts.headless.registry import RUNS
from coherence.hosts.host import Host
from coherence.hosts.registry import HOSTS
from coherence.hosts.wiring import install_hint, read_wiring
from coherence.model.problems import InputError, UnavailableError
from coherence.model.quoting import one_line, quoted
from coherence.model.spelling import suggest
from coherence.tasks import budget
from coherence.tasks.model import Agent, Request, dollars
from coherence.tasks.settings import Settings, read_settings, settings_path
from coherence.workspace.consent import is_own
from coherence.workspace.registry import top_of

AD_HOC = "command"  # The agent whose template is given with the request.


def installed_agents() -> list[str]:
    programs = {name: name for name in RUNS} | {n: t[0] for n, t in read_settings().agents.items()}
    return [name for name, program in programs.items() if shutil.which(program)]


def ready_agents(root: Path, request: Request) -> tuple[list[Agent], list[str]]:
    """Those that can start, and a sentence for each that cannot or that has no hooks."""
    settings = read_settings()
    templates = settings.agents | ({AD_HOC: request.command} if request.command else {})
    known = [*RUNS, *templates]
    for name in (name for name in request.agents if name not in known):
        hint = suggest(name, known)
        raise InputError(f"No agent is named {quoted(name)}. {hint}")
    ready, warnings = [], []
    for name in request.agents:
        model = request.model if name == request.agents[0] else ""
        try:
            _check_budget(name, model, name in templates, settings)
            if name in templates:
                agent = Agent(name, _program(templates[name][0]), model, templates[name])
            else:
                agent = _host_agent(HOSTS[name], root, model, request.without_hooks)
        except UnavailableError as error:
            warnings.append(f"{one_line(name)} cannot start: {error}")
            continue
        ready.append(agent)
        if not agent.has_hooks:
            warnings.append(f"{one_line(name)} runs without our hooks: nothing guards its calls.")
    return ready, warnings


def _program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise UnavailableError(f"{quoted(name)} is not installed, or not on PATH.")
    return str(Path(found).absolute())


def _host_agent(host: Host, root: Path, model: str, may_lack_hooks: bool) -> Agent:
    program, top = _program(host.name), top_of(root)
    if fix := RUNS[host.name].sign_in_problem(program, top):
        raise UnavailableError(f"{host.title} is not signed in. Next: {fix}")
    problem = _hook_problem(host, root)
    if problem and not may_lack_hooks:
        raise UnavailableError(f"Our hooks would not run. {problem}")
    wiring = read_wiring(host, top)
    at_top = bool(wiring.command) and not wiring.subfolders
    return Agent(host.name, program, model, has_hooks=not problem, starts_at_top=at_top)


def _hook_problem(host: Host, root: Path) -> str:
    top = top_of(root)
    wiring = read_wiring(host, top)
    install = f"Next: run {install_hint(host, wiring)}."
    if wiring.drift:
        return f"{wiring.drift[0]} {install}"
    if wiring.command:
        symptoms = list(examine_command(host, wiring.command, top, root))
        symptoms += HOST_SWITCHES[host.name](top)
    # In a stranger's repository the user's hooks only guard, and so attribute nothing.
    elif not (symptoms := _for_user(host, root) if is_own(root) else []):
        return f"They are not installed for this project. {install}"
    dead = (s for s in (*symptoms, *examine_pause(root)) if s.status == "dead")
    return next((f"{s.message} Next: {s.fix or 'run `coherence doctor`.'}" for s in dead), "")


def _for_user(host: Host, root: Path) -> list[Symptom]:
    plugin = examine_plugin(top_of(root)) if host.name == "claude" else ()
    return [*examine_user_hooks(host, root), *plugin]


def _check_budget(name: str, model: str, is_generic: bool, settings: Settings) -> None:
    limit = budget.ceiling()
    if limit is None or name in settings.free:
        return
    if (spent := budget.spent_today()) >= limit:
        raise UnavailableError(
            f"{dollars(spent)} of today's budget of {dollars(limit)} is spent. "
            "Next: wait for tomorrow, or run `coherence budget set`."
        )
    if is_generic or not (RUNS[name].reports_cost or settings.price(name, model)):
        price = "" if is_generic else "give it `prices`, or "
        raise UnavailableError(
            "Its cost would be unknown, so the budget could not stop it. "
            f"Next: in {settings_path()}, {price}list it under `free`."
        )
