import json

import pytest
from support.maps import drawn, entrances
from support.oracles import cli

from coherence.structure.model import View

GAP = "no traced control"
SPEC = """
# App

An application.

## trust levels
- visitor (outside): anyone
- staff: our own people

## invariants
- one door: Rows are read after a check.
  protects: rows in store/table.py
  chokepoint: checked in auth/check.py
  because: the door checks
  crossing: visitor -> staff

## entrances
"""
BACK = {
    "store/table.py": "def rows(): ...\n",
    "auth/check.py": """
        from store.table import rows

        LIMIT = 3

        def checked(then=None):
            return rows()
    """,
    "mail/send.py": "def send(): ...\n",
    "service/work.py": """
        from auth.check import checked
        from mail.send import send

        class Orders:
            def listing(self):
                return checked()

            def remind(self):
                send()
    """,
}


def declared(project, code, *keys, handler="handle in api/web.py"):
    lines = [f"handler: {handler}", *(keys or ["trust: visitor"])]
    spec = SPEC + "- web: A request.\n" + "".join(f"  {line}\n" for line in lines)
    head = "from auth.check import LIMIT, checked\nfrom service.work import Orders\n"
    return entrances(
        drawn(project.write({**BACK, "App.spec.md": spec, "api/web.py": head + code}))
    )["web"]


def test_a_route_follows_the_method_that_is_called_and_no_other(project):
    code = (
        "def handle(orders: Orders):\n    orders.listing()\ndef other():\n    Orders().remind()\n"
    )

    web = declared(project, code)

    assert web.route == web.stops == ("api", "service", "auth", "store")
    assert [(c.kind, c.identifier, c.verified) for c in web.controls] == [("interface", "X1", True)]
    assert web.controls[0].through == (
        "handle in api/web.py",
        "Orders.listing in service/work.py",
        "checked in auth/check.py",
    )
    assert web.gap is None


@pytest.mark.parametrize(
    ("code", "keys", "gap"),
    [
        ("def handle(): Orders().remind()", ["trust: visitor"], GAP),
        ("def handle(orders: Orders): return LIMIT", ["trust: visitor"], GAP),
        ("def handle(checked): checked()", ["trust: visitor"], GAP),
        ("def handle(): ...", ["trust: staff"], None),
        ("def handle(): ...", ["trust: visitor", "control: none - it only says hello"], None),
        ("@checked\ndef handle(): ...", ["trust: visitor"], None),
        ("def handle(): ...\nserve(checked(handle))", ["guard: checked"], None),
        ("def handle(): ...\nserve(checked(print), handle)", ["guard: checked"], GAP),
    ],
)
def test_a_gap_is_an_untrusted_entrance_without_a_verified_control(project, code, keys, gap):
    assert declared(project, code, *keys).gap == gap


def test_a_broken_chokepoint_is_no_control(project):
    web = declared(project, "from store.table import rows\ndef handle(): checked(); rows()\n")

    assert [control.verified for control in web.controls] == [False]
    assert web.gap == GAP


def test_a_class_is_entered_at_every_method_that_it_inherits(project):
    web = declared(project, "class Page(Orders): ...\n", handler="Page in api/web.py")

    assert {"auth", "mail"} < set(web.route)


def test_a_script_reaches_what_its_statements_do(project):
    code = "def unused(): checked()\nif __name__ == '__main__':\n    Orders().remind()\n"

    assert declared(project, code, handler="api/web.py").route == ("api", "service", "mail")


def test_a_script_in_another_language_has_a_gap_and_no_route(project):
    project.write({"api/run.sh": "echo hello\n"})

    web = declared(project, "", handler="api/run.sh")

    assert (web.route, web.gap) == (("api",), GAP)


def test_a_test_controls_the_entrances_that_it_names_once_it_is_shown_to_catch_a_break(project):
    oracle = "- refused: Strangers are refused.\n  over: all\n  via: test_refused\n"
    oracle += "  crossing: visitor -> staff\n  entrances: web\n\n## entrances\n"
    entrance = "- {0}: A request.\n  handler: {0} in web.py\n  trust: visitor\n"
    spec = (
        SPEC[: SPEC.index("- one door")] + oracle + entrance.format("web") + entrance.format("rpc")
    )
    files = {
        "App.spec.md": spec,
        "web.py": "def web(): return 401\ndef rpc(): ...\n",
        "test_web.py": "from web import web\ndef test_refused():\n    assert web() == 401\n",
    }

    def gaps():
        found = json.loads(cli(project, "query", "spine", "--json").stdout)["entrances"]
        return {e["name"]: ([c["kind"] for c in e["controls"]], e["gap"]) for e in found}

    assert cli(project.write(files).commit(), "run").returncode == 0
    assert gaps() == {"web": (["totality"], GAP), "rpc": ([], GAP)}
    project.write({"web.py": files["web.py"].replace("401", "200")})
    assert cli(project, "refute", "refused", "--broke", "let them in").returncode == 0
    assert cli(project.write(files), "run").returncode == 0
    assert gaps() == {"web": (["totality"], None), "rpc": ([], GAP)}


FASTAPI = {
    **BACK,
    "App.spec.md": SPEC,
    "api/web.py": """
        from typing import Annotated
        from fastapi import APIRouter, Depends, FastAPI
        from auth.check import checked
        from mail.send import send

        app = FastAPI(on_startup=[checked])
        router = APIRouter(prefix="/api", dependencies=[Depends(checked)])
        User = Annotated[str, Depends(checked)]

        @app.get("/open")
        def opened(): send()

        @app.get("/own")
        def own(user: User): ...

        @router.get("/orders/{id}")
        def order(id: int): send()

        app.include_router(router)
    """,
}


def test_a_route_includes_what_the_framework_runs_first(project):
    found = entrances(drawn(project.write(FASTAPI)))

    assert {name: [c.kind for c in e.controls] for name, e in found.items()} == {
        "GET /open": [],
        "GET /own": ["wrapper"],
        "GET /api/orders/{id}": ["wrapper"],
    }
    assert (found["GET /open"].route, found["GET /open"].gap) == (("api", "mail"), GAP)
    assert found["GET /api/orders/{id}"].route == ("api", "auth", "mail", "store")


def test_a_declared_entrance_takes_the_place_of_the_detected_one(project):
    bullet = "- an order: One order.\n  handler: order in api/web.py\n  trust: visitor\n"

    found = entrances(drawn(project.write({**FASTAPI, "App.spec.md": SPEC + bullet})))

    assert set(found) == {"an order", "GET /open", "GET /own"}
    assert found["an order"].before == ("checked in auth/check.py",)


def test_a_literal_url_leads_from_a_page_to_its_api_route(project):
    front = {
        "web/package.json": {"dependencies": {"next": "15"}},
        "web/client.ts": """
            export const order = (id: number) => fetch(`/api/orders/${id}`);
            export const other = () => fetch("/open");
        """,
        "web/app/order/page.tsx": """
            import { order } from "../../client";
            export default function Page() { return order(1); }
        """,
        "web/app/about/page.tsx": "export default function Page() { return null; }\n",
    }

    found = drawn(project.write({**FASTAPI, **front}), View(folded=frozenset({"web"})))

    by_name = entrances(found)
    assert [(i.target, i.kind, i.sites) for i in found.interfaces if i.source == "web"] == [
        ("api", "fetch", 2)
    ]
    assert (by_name["GET /order"].route, by_name["GET /order"].gap) == (
        ("web", "api", "mail"),
        None,
    )
    assert (by_name["GET /about"].route, by_name["GET /about"].gap) == (("web",), GAP)
    assert [(s.file, s.line) for s in by_name["GET /open"].callers] == [("web/client.ts", 2)]


def test_inline_handlers_in_one_file_have_routes_of_their_own(project):
    files = {
        "api/server.ts": """
            import express from "express";
            import { save } from "../db/rows";
            import { send } from "../mail/send";
            const app = express();
            app.post("/save", (request, response) => {
              save();
            });
            app.post("/send", (request, response) => send());
        """,
        "db/rows.ts": "export function save() {}\n",
        "mail/send.ts": "export function send() {}\n",
    }

    found = drawn(project.write(files), confirm=False)

    routes = {name: entrance.route for name, entrance in entrances(found).items()}
    assert routes == {"POST /save": ("api", "db"), "POST /send": ("api", "mail")}
    assert len(found.routes) == 2
