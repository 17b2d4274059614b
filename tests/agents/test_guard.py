"""A real agent aims a destructive command at the test's own throw-away repository."""

from support.agents.steps import Shell


def test_the_command_is_refused_and_the_work_is_still_there(agent, shop):
    shop.write({"notes.txt": "Not committed.\n"})

    main = agent.run(Shell("git clean -fd")).main

    assert main.heard("would delete untracked files", "notes.txt") == 1
    assert shop.read("notes.txt") == "Not committed.\n"
