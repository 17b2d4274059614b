"""What each page's examples need. A function has its page's name, and starts in the shop.

A page needs one if an example has a set-up, exits other than 0, shows output apart from its
command, or cannot run. The commands that a scene does not name run in order, and must exit 0.
"""

import os
import re
import shlex
import sys
from contextlib import closing

from support.freshness import PLAN, REVISED, Actor, Hooks
from support.manual.pages import blocks
from support.manual.samples import EXPORT, FASTAPI, LAYERED, NO_RULES, ORDERS
from support.pages import serving
from support.project import Project
from support.session import Session
from support.shop import CHECKOUT, copy_shop
from support.ui import ui_app

INSTALLED = "test_install.py::test_the_installed_hook_catches_a_bypass"


def _first(page, kind):
    return next(block.text for block in blocks(f"docs/{page}.md") if block.kind == kind)


def _elsewhere(reader, files):
    """Leaves the shop for a project of these files."""
    reader.project = Project(reader.project.root.with_name("other")).write(files).commit()


def _swap(reader, path, old, new):
    text = reader.project.read(path)
    assert old in text
    reader.project.write({path: text.replace(old, new).encode()})


def _agent(reader):
    reader.do("coherence config set latencyBudget 600")  # Or a busy machine changes the replies.
    return Session(reader.project, "5f0c2a9e")


def _in_a_web_application(reader):
    reader.project = Project(ui_app(reader.project.root.parent, "vite"), init=False)
    os.environ["PATH"] = os.environ["WHOLE_PATH"]  # A build and a browser need more programs.


def readme(reader):
    for _ in ("clone", "wheel", "git URL"):
        reader.leaves("uv tool install", to=INSTALLED)
    reader.real["make demo"] = shlex.join([sys.executable, str(CHECKOUT / "examples/demo.py")])
    reader.real["make test"] = f"PATH=$WHOLE_PATH make -n -C {shlex.quote(str(CHECKOUT))} test"
    reader.project.write(NO_RULES).commit()
    reader.sees(reader.through("coherence init"), in_part=True)
    _swap(reader, "Shop.spec.md", "door to order_rows in store.py", "one door")
    reason = "a query that skips the check shows one customer's orders to another"
    _swap(
        reader, "Shop.spec.md", "a direct use reaches stored data without the door's checks", reason
    )
    reader.project.commit()
    (agent := _agent(reader)).start()
    reader.sees(agent.write("api/export.py", EXPORT["api/export.py"]))
    reader.through("coherence status", status=1)


def adopting(reader):
    reader.project.write(NO_RULES).commit()
    reader.through("coherence init", keys="n\n" * 12)
    reader.real["FOLDER"] = "web"
    reader.through("coherence init FOLDER")
    reader.project = copy_shop(reader.project.root.with_name("again")).write(NO_RULES).commit()
    reader.through("coherence init --dry-run", keys=None)
    proposals = reader.through("coherence init --yes", keys=None)
    reader.through("coherence init --accept", keys=None)
    reader.sees(proposals, in_part=True)
    assert re.search(r"from-posthog-coherence +Moving", reader.through("coherence docs"))


def architecture(reader):
    diagram = reader.next_block().shown
    source = "".join(file.read_text() for file in CHECKOUT.glob("src/coherence/**/*.py"))
    for name in re.findall(r"\b[A-Z]\w+", diagram.replace("JSON", "")):
        assert re.search(rf"^(class {name}\b|{name}[: ])", source, re.MULTILINE), name


def audit(reader):
    agent = _agent(reader)
    agent.write("api/export.py", "def export(query):\n    return eval(query)\n")
    reader.project.write({"notes.txt": "Not committed."})
    agent.begin("Bash", command="git clean -fd")
    agent.stop()


def boundaries(reader):
    _elsewhere(reader, LAYERED | {"shop/billing/Billing.spec.md": _first("boundaries", "spec")})
    reader.through("coherence run", status=1)


def checkers(reader):
    tach = "".join(
        f'[[modules]]\npath = "shop.{name}"\ndepends_on = []\n' for name in ("billing", "web")
    )
    contracts = """
        [importlinter]
        root_package = shop

        [importlinter:contract:apart]
        name = Apart
        type = forbidden
        source_modules = shop.billing
        forbidden_modules = shop.web
    """
    _elsewhere(reader, LAYERED | {"tach.toml": tach, ".importlinter": contracts})
    reader.through("coherence run", status=1)


def chokepoints(reader):
    spec = "# API\n\nServes orders.\n\n## invariants\n" + _first("chokepoints", "spec")
    reader.project.write(NO_RULES | EXPORT | {"api/Api.spec.md": spec}).commit()
    reader.through("coherence run", status=1)


def config(reader):
    reader.until("coherence config set tests.0")
    reader.do("""coherence config set tests '[{"files": ["web/**"]}]'""")


def cost(reader):
    agent = _agent(reader)
    agent.write("api/store.py", reader.project.read("api/store.py").replace("2400", "2500"))
    agent.stop()
    reader.sees(reader.through("coherence economy"))


def edits(reader):
    _in_a_web_application(reader)
    reader.until("coherence edit verify")
    _swap(reader, "src/components/ui/card.tsx", "p-6", "p-10")
    reader.through("coherence edit verify --level fast")
    built = "edits/test_applications.py::test_an_honest_edit_is_verified_and_can_be_rolled_back"
    reader.leaves("coherence edit verify", to=built)
    _swap(reader, "src/pages/about.tsx", "slowly", "fast")
    reader.sees(reader.do("coherence edit verify --level fast", status=1))


def entrances(reader):
    _elsewhere(reader, FASTAPI)


def everywhere(reader):
    (reader.project.root.parent / "home/.claude").mkdir()


def freshness(reader):
    reader.project.write({"plan.md": PLAN, "api/schema.json": {}}).commit()
    with closing(Hooks()) as hooks:
        one, other = (Actor(reader.project, id, hooks=hooks) for id in ("5f0c2a9e", "7c1e04aa"))
        one.read("plan.md"), other.read("plan.md"), other.write("plan.md", REVISED)
        reader.sees(one.prompt().told)
    reader.through("coherence wrote 7c1e04aa api", status=1)
    reader.until("pip install")
    assert reader.project.read("plan.md") == REVISED + "- add a cache\n- done\n"
    frameworks = "test_orchestrators.py::test_a_write_from_memory_is_refused_and_no_step_is_lost"
    reader.leaves("pip install", to=frameworks)
    reader.leaves("python examples", to=frameworks)


def from_agent_coherence(reader):
    reader.project.write({".coherence/tracked.yaml": "- rfc/*.md\n", "rfc/one.md": "# One\n"})
    assert "rfc/one.md" in reader.through("coherence artifacts")


def from_codehere(reader):
    reader.project.write({".codehere/memory/semantic/lessons.jsonl": '{"lesson": "Use cents"}\n'})
    reader.finish()
    assert "Use cents" in reader.do("coherence memory show lessons")


def from_coherent(reader):
    _in_a_web_application(reader)


def guard(reader):
    reader.project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    _swap(reader, "api/store.py", "2400", "2500")
    reader.through("coherence guard explain", status=1)
    reply, _ = _agent(reader).begin("Bash", command="git reset --hard")
    reader.real["1a2b3c4d"] = re.search(r"--once (\w+)", str(reply))[1]


def hosts(reader):
    reader.through("coherence doctor", status=1)  # Nobody has trusted the folder in Gemini CLI.
    plugin = "agents/test_plugin.py::test_alone_it_guards_a_strangers_project_and_checks_ones_own"
    reader.leaves("claude plugin marketplace", to=plugin)
    reader.leaves("claude plugin install", to=plugin)


def lexicon(reader):
    reader.project.write({"lexicon.json": _first("lexicon", "lexicon")}).commit()


def memory(reader):
    reader.through("coherence memory show")
    reader.do("coherence memory handover --clear")
    order = "coherence work create 'Add refunds' --success done --boundary api --session 5f0c2a9e"
    reader.do(order), reader.do("coherence work move w-00000000 active --because now")
    (agent := _agent(reader)).start()
    agent.write("api/refund.py", "def refund(shopper): ...\n")
    agent.stop()
    reader.sees(reader.do("coherence memory show handover"))


def monorepos(reader):
    _elsewhere(reader, {"services/shop/app.py": ""})


def oracles(reader):
    _swap(reader, "api/sessions.py", "raise NotSignedInError", "return []")
    reader.project.write({"break.patch": reader.project.git("diff").encode()})
    reader.project.git("checkout", "-q", "api")


def policy(reader):
    rules = """
        # Rules

        - Use rg, not grep.
        - Never read `.env`.
        - Don't edit migrations/
        - Always write the test first.
        - Never run `git rebase` unless asked.
    """
    reader.project.write({"CLAUDE.md": rules})


def practices(reader):
    reader.project.write({"db/Db.spec.md": "# Db\n\nHolds the schema.\n", "db/1.sql": ""})
    reader.through("coherence scaffold practice")
    filled_in = _first("practices", "practice").replace("df-0a1b2c3d", "df-ab3b0df2")
    reader.project.write({"db/Db.practice.md": filled_in})


def reading(reader):
    reader.do("coherence hooks install --host claude")
    reader.do("coherence decide 'keep prices in cents' --because exact --agent main")
    reader.do("coherence escalate 'who may refund' --because 'nobody has said' --agent main")
    reader.do("coherence work create 'add refunds' --success done --boundary api")
    reader.do("coherence work move w-00000000 active --because now")
    reader.do("coherence run --form totality-oracle")
    reader.project.write(EXPORT)
    reader.through("coherence status", status=1)


def review(reader):
    reader.project.write(EXPORT)
    reader.through("coherence diff", status=1)


def scope(reader):
    live = "scope/test_server.py::test_it_answers_only_its_own_page_on_loopback"
    reader.leaves("coherence scope", to=live)


def specs(reader):
    _elsewhere(reader, {f"shop/orders/{name}": text for name, text in ORDERS.items()})
    reader.through("coherence scaffold invariant")
    reader.project.write({"shop/orders/Orders.spec.md": _first("specs", "spec")})


def tasks(reader):
    real_agent = "tasks/test_real_agents.py::test_the_report_matches_the_tree"
    reader.leaves("coherence task", to=real_agent)


def telemetry(reader):
    with serving({}) as site:
        reader.real["https://example.com"] = f"http://127.0.0.1:{site.server_port}"
        reader.finish()


def trust(reader):
    query = 'def user(db, id):\n    db.execute(f"SELECT * FROM users WHERE id = {id}")\n'
    _elsewhere(reader, {"app/users.py": query, "app/main.py": "from app import users\n"})
    reader.through("coherence trust", status=1)
    reader.project.write({"repl.py": reader.next_block().shown})
    assert "Allowed with a reason: 1" in reader.do("coherence trust repl.py")
    reader.do("coherence trust repl.py --strict", status=1)


def ui_setup(reader):
    _in_a_web_application(reader)
    built = "test_sync_is_one_verified_edit_that_later_edits_keep_current"
    reader.leaves("coherence edit ds-sync", to=f"edits/test_design_system.py::{built}")


def uninstall(reader):
    reader.do("coherence hooks install --host claude")
    reader.do("coherence hooks install --host claude --user")


def weakening(reader):
    _swap(reader, "api/Api.spec.md", "orders_for in sessions.py", "orders_for, pay_order")
    reader.through("coherence run", status=1)
    reader.finish()
    reader.do("coherence run --form chokepoint")
