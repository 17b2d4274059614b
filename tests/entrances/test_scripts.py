import pytest
from support.entrances import Detecting, detect, lines

EXPRESS = {
    "app.js": """
        const express = require("express");
        const { auth, log } = require("./middleware");
        const app = express();
        app.get("/early", (req, res) => res.end());
        app.use(log);
        app.use("/admin", auth, require("./admin"));
        app.get("/administrator", function open(req, res) {});
        require("./shop")(app);
        [{ path: "/v2", router: require("./admin") }].forEach(({ path, router }) => {
          app.use(path, router);
        });
        app.use((error, req, res, next) => {});
        app.get("env");
        new Map().get("/key", log);
    """,
    "middleware.js": "exports.auth = (req, res, next) => {};\nexports.log = function () {};\n",
    "admin.js": """
        const router = require("express").Router();
        const wrap = require("express-async-handler");
        const { auth } = require("./middleware");
        const remove = wrap(async (req, res) => {});
        router.route("/users/:id").get(show).delete([auth], remove);
        function show(req, res) {}
        module.exports = router;
    """,
    "shop.js": 'module.exports = (app) => {\n  app.all("/shop/*", serve);\n};\nfunction serve() {}',
}
EXPRESS_ROUTES = {
    "GET /early -> app.js",
    "GET /administrator -> open [log]",
    "GET /admin/users/{id} -> show [log auth]",
    "DELETE /admin/users/{id} -> remove [log auth express-async-handler]",
    "GET /v2/users/{id} -> show [log]",
    "DELETE /v2/users/{id} -> remove [log auth express-async-handler]",
    "ANY /shop/{rest*} -> serve [log]",
}

HONO = {
    "src/make.ts": """
        import { Hono } from "hono";
        export function make() { return new Hono(); }
    """,
    "src/books.ts": """
        import { make } from "./make";
        const list = () => {};
        const add = () => {};
        export default make().get("/", list).post(add);
    """,
    "src/admin.ts": """
        import { make } from "./make.js";
        export const admin = make();
        const wipe = () => {};
        admin.on(["PUT", "DELETE"], "/:id{[0-9]+}", wipe);
    """,
    "src/index.ts": """
        import { Hono } from "hono";
        import { jwt } from "hono/jwt";
        import { logger } from "hono/logger";
        import books from "./books";
        import { admin } from "./admin";
        const app = new Hono<{ Bindings: object }>().basePath("/api");
        app.use(logger());
        app.use("/admin/*", jwt({}));
        app.use("/boo", jwt({}));
        app.route("/books", books).route("/admin", admin);
    """,
}
HONO_ROUTES = {
    "GET /api/books -> list [logger]",
    "POST /api/books -> add [logger]",
    "PUT|DELETE /api/admin/{id} -> wipe [logger jwt]",
}

NEXT = {
    "web/package.json": {"dependencies": {"next": "16"}},
    "web/tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["./src/*"]}}},
    "web/src/proxy.ts": """
        export function proxy() {}
        export const config = { matcher: ["/account/:path*", "/api/((?!hooks).*)"] };
    """,
    "web/src/lib.ts": "export const withAuth = (f) => f;\nexport function handle() {}\n",
    "web/src/app/layout.tsx": "export default function Root() {}\n",
    "web/src/app/(shop)/account/page.tsx": """
        export default function Account() {
          async function save() { "use server"; }
          return <form action={save} />;
        }
    """,
    "web/src/app/_parts/page.tsx": "export default function Hidden() {}\n",
    "web/src/app/api/orders/[id]/route.ts": """
        import { withAuth } from "@/lib";
        export async function GET() {}
        export const DELETE = withAuth(async () => {});
        export const dynamic = "force-dynamic";
    """,
    "web/src/app/api/hooks/test/route.ts": 'export { handle as POST } from "@/lib";\n',
    "web/src/app/actions.ts": '"use server";\nexport async function pay() {}\nfunction own() {}\n',
    "web/src/pages/_app.tsx": "export default function App() {}\n",
    "web/src/pages/api/[...all].ts": "export default function legacy() {}\n",
    "other/app/page.tsx": "export default function NotNext() {}\n",
}
NEXT_ROUTES = {
    "GET /account -> Account [proxy Root]",
    "GET /api/orders/{id} -> GET [proxy]",
    "DELETE /api/orders/{id} -> DELETE [proxy withAuth]",
    "POST /api/hooks/test -> handle",
    "ANY /api/{all*} -> legacy [proxy]",
    "action pay -> pay",
    "action save -> Account.save",
}

TOOLS = {
    "package.json": {"name": "@acme/notes", "bin": "./dist/main.js"},
    "tsconfig.json": {"compilerOptions": {"outDir": "dist", "rootDir": "src"}},
    "src/main.ts": """
        import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
        const server = new McpServer({});
        const save = async () => {};
        server.registerTool("save", {}, save);
    """,
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(EXPRESS, EXPRESS_ROUTES, id="express"),
        pytest.param(HONO, HONO_ROUTES, id="hono"),
        pytest.param(NEXT, NEXT_ROUTES, id="next"),
        pytest.param(TOOLS, {"tool save -> save", "notes -> src/main.ts"}, id="tools"),
    ],
)
def test_entrances_are_found_however_the_files_are_saved(project, files, expected):
    clean = detect(project, files)
    assert lines(clean) == expected

    saved = {n: b"\xef\xbb\xbf" + project.read(n).replace("\n", "\r\n").encode() for n in files}
    assert detect(project, saved) == clean


API = """
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/api/orders/{id}")
    @app.delete("/api/orders/{id}")
    @app.get("/api/orders/latest")
    @app.get("/api/orders")
    def orders(): ...
"""


@pytest.mark.parametrize(
    ("call", "route"),
    [
        ("fetch(`/api/orders/${id}`)", "GET /api/orders/{id}"),
        ('fetch("/api/orders/" + id, { method: "delete" })', "DELETE /api/orders/{id}"),
        ('fetch("/api/orders/latest?n=1")', "GET /api/orders/latest"),
        ("fetch(`${BASE}/orders`)", "GET /api/orders"),
        ("fetch(`${process.env.API}/api/orders`)", "GET /api/orders"),
        ('axios.get("/orders")', "GET /api/orders"),
        ("<a onClick={() => fetch(urls.one(id))} />", "GET /api/orders/{id}"),
        ('fetch("/orders")', None),
        ('fetch("https://example.com/api/orders")', None),
        ('fetch("/api/orders", { method: "POST" })', None),
        ("fetch(`/api/orders/${id}`, options)", None),
        ("fetch(url)", None),
    ],
)
def test_a_written_out_request_is_linked_to_its_route(project, call, route):
    page = 'const BASE = "/api";\nconst urls = { one: (id) => `${BASE}/orders/${id}` };\n'
    page += f"export const load = (id, url, options) =>\n  {call};\n"

    found = detect(project, {"api.py": API, "page.tsx": page}).fetches

    assert [(f.symbol, f.line, f.entrance) for f in found] == [("load", 4, route)] * bool(route)


@pytest.mark.parametrize("files", [EXPRESS, HONO, NEXT])
def test_half_written_code_is_normal_input(project, files):
    detecting = Detecting(project.write(files))
    whole = detecting()
    for name in files:
        text = project.read(name)
        for end in range(0, len(text), 29):
            project.write({name: text[:end].encode()})
            detecting()
        project.write({name: text.encode()})

    assert detecting() == whole


def test_a_chain_of_hundreds_of_routes_is_read_whole(project):
    chain = "".join(f'.get("/{n}", () => {{}})\n' for n in range(600))
    text = f'import {{ Hono }} from "hono";\nexport default new Hono()\n{chain}'

    assert len(detect(project, {"app.ts": text}).entrances) == 600


@pytest.mark.parametrize(
    ("name", "filler", "url"),
    [("base", "", "/api"), ("base.min", "", "/{?}"), ("base", "0;" * 4000, "/{?}")],
    ids=["written", "named-minified", "long-lines"],
)
def test_an_import_is_not_followed_into_a_bundle(project, name, filler, url):
    files = {
        f"{name}.js": f'export const base = "/api";{filler}',
        "app.js": f"""
            import express from "express";
            import {{ base }} from "./{name}.js";
            express().get(base, () => 1);
        """,
    }

    assert [each.partition(" ->")[0] for each in lines(detect(project, files))] == [f"GET {url}"]
