from contextlib import closing

import pytest
from support.freshness import FILES, Actor, Hooks


@pytest.fixture
def actor(project):
    """Makes an actor, in the project or in another worktree of it."""
    with closing(Hooks()) as hooks:
        yield lambda session, agent=None, at=project: Actor(at, session, agent, hooks)


@pytest.fixture
def plans(project):
    return project.write(FILES).commit()


@pytest.fixture
def strict_plans(plans):
    strict = {"artifacts": {"strict": ["plan.md", "CLAUDE.md"]}}
    return plans.write({"coherence.config.json": strict}).commit()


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
