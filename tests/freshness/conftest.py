import shutil
from contextlib import closing
from functools import partial

import pytest
from support.freshness import FILES, Actor, Hooks
from support.project import Project

from coherence.lifecycle import freshness, regulate, respond, touches, writes
from coherence.lifecycle.moments import TABLE

STRICT = {"coherence.config.json": {"artifacts": {"strict": ["plan.md", "CLAUDE.md"]}}}


@pytest.fixture(scope="session")
def histories(tmp_path_factory):
    """Each git folder is made once: copying it costs less than running git."""
    return tmp_path_factory.mktemp("histories")


def committed(project, files, history):
    project.write(files)
    shutil.rmtree(folder := project.root / ".git", ignore_errors=True)
    if history.exists():
        shutil.copytree(history, folder, copy_function=shutil.copyfile)
    else:
        project.git("init", "-q", "--template=")
        project.git("config", "maintenance.auto", "false")
        project.commit()
        shutil.copytree(folder, history)
    return project


@pytest.fixture
def project(tmp_path, histories):
    return committed(Project(tmp_path / "project", init=False), FILES, histories / "plain")


@pytest.fixture
def rows():
    """Other features would take half of the time. They speak where the real program is called."""
    modules = {module.__name__ for module in (freshness, touches, writes)}
    return [r for r in TABLE if r.speak.__module__ in modules or r.speak is regulate.carried_over]


@pytest.fixture
def actor(project, rows, monkeypatch):
    """Makes an actor, in the project or in another worktree of it."""
    monkeypatch.setattr(respond, "Visit", partial(respond.Visit, rows=rows))
    with closing(Hooks()) as hooks:
        yield lambda session, agent=None, at=project: Actor(at, session, agent, hooks)


@pytest.fixture
def plans(project):
    return project


@pytest.fixture
def strict_plans(plans, histories):
    return committed(plans, STRICT, histories / "strict")


@pytest.fixture(params=["plans", "strict_plans"], ids=["warn", "strict"])
def strict(request):
    """Runs a test in both modes."""
    request.getfixturevalue(request.param)
    return request.param == "strict_plans"


@pytest.fixture
def a(plans, actor):
    """It has read the plan."""
    reader = actor("session-a")
    assert reader.read("plan.md").is_quiet
    return reader


@pytest.fixture
def b(plans, actor):
    reader = actor("session-b")
    assert reader.read("plan.md").is_quiet
    return reader
