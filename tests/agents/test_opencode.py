"""Where the real OpenCode differs from the other hosts."""

import pytest
from support.agents.opencode import OpenCode
from support.agents.steps import Call, Create, Meanwhile, Shell
from support.shop import SESSION_CHECK_MESSAGE
from support.wiring import install_hooks, system_tools

pytestmark = pytest.mark.full

PATCH = """\
*** Begin Patch
*** Update File: api/routes.py
@@
-    orders = sessions.orders_for(token)
+    from api.store import order_rows
*** End Patch"""


def test_patches_a_commands_own_folder_and_an_mcp_result(shop):
    server = {"type": "local", "command": ["coherence", "mcp"]}
    install_hooks(shop, "opencode").write({"opencode.json": {"mcp": {"own": server}}}).commit()
    shop.write({"web/notes.txt": "Not committed.\n"})
    opencode = OpenCode(shop)
    opencode.model = "gpt-5"
    decide = ("decide", "ship on Fridays", "--because", "habit", "--session", "a-peer")

    main = opencode.run(
        Call("apply_patch", {"patchText": PATCH}),
        Call("bash", {"command": "git clean -f notes.txt", "workdir": "web", "description": "Run"}),
        Meanwhile(lambda: shop.cli(*decide)),
        Call("own_why", {"target": "web/src/api.ts"}),
    ).main

    assert main.heard(*SESSION_CHECK_MESSAGE) == 1
    assert main.heard("would delete untracked files") == 2
    assert main.heard("Others have recorded this", "ship on Fridays") == 3
    assert ".opencode" not in shop.git("status", "--porcelain")


def test_a_teammate_without_coherence_is_not_hindered(project):
    teammate = OpenCode(install_hooks(project, "opencode"))
    teammate.path = [system_tools()]

    main = teammate.run(Create("a", "a\n"), Shell("cat a > b")).main

    assert (project.read("b"), len(main.requests)) == ("a\n", 3)
