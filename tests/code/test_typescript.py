import pytest
from support.rules import assert_as_marked, check, places, spec

from coherence.code.typescript.language import TypeScript

STORE = """
    export const rows = new Map<string, number>();
    export const other = 1;
    export interface Row { id: number }
    export class Vault {
      static limit = 3;
      constructor(public pin = 1) {}
      unseal() { return 1; }
    }
"""
BASE = {
    "tsconfig.json": {"compilerOptions": {"module": "esnext", "moduleResolution": "bundler"}},
    "src/store.ts": STORE,
    "src/door.ts": "export function door() {}\n",
}

SYMBOL = {
    "casts.ts": """
        import * as store from "./store";
        (store as any).rows;  // bypass
        (<any>store)["rows"];  // bypass
        (store as unknown as { rows: unknown }).rows;  // bypass
        const loose: any = store;
        loose.rows;  // bypass
        const held = store as any;
        held.rows;  // bypass
        const { rows: taken } = store as any;  // bypass
        ({ rows: 1 } as any).rows;
    """,
    "keys.ts": """
        import * as store from "./store";
        store[`rows`];  // bypass
        Reflect.get(store, "rows");  // bypass
        const labels = ["rows"];
    """,
    "require.ts": """
        declare const require: any;
        require("./store")["rows"];  // bypass
        const store = require("./store");
        store.rows;  // bypass
        const { rows } = require("./store");  // bypass
        rows.clear();  // bypass
        export {};
    """,
    "require.js": """
        require("./store")["rows"];  // bypass
    """,
    "made.mjs": """
        import { createRequire } from "node:module";
        const load = createRequire(import.meta.url);
        load("./store").rows;  // bypass
    """,
    "no-semicolons.ts": """
        import { other } from "./store"
        import { rows as data } from "./store"  // bypass
        data.clear()  // bypass
        function f(data: number) { return data }
    """,
    "reexports.ts": """
        export * from "./store";  // bypass
        export * as all from "./store";  // bypass
        export { rows as default } from "./store";  // bypass
        export * from "./door";
    """,
    "labels.ts": """
        import * as store from "./store";
        export type One = [rows: number];
        export type Maybe = [rows?: number];
        export type Many = [...rows: number[]];
        export type Keyed = { [rows: string]: number };
        export type Held = [held: typeof store.rows];  // bypass
    """,
    "unresolved.ts": """
        import { rows } from "./nowhere";  // possible
        rows.clear();  // possible
    """,
}


@pytest.mark.parametrize(("name", "text"), SYMBOL.items(), ids=SYMBOL)
def test_symbol(project, name, text):
    rule = spec(("rows in src/store.ts", "door"))
    assert_as_marked(project.write({**BASE, "App.spec.md": rule, f"src/{name}": text}))


def test_a_default_reexport_is_followed(project):
    files = {
        "App.spec.md": spec(("rows in src/store.ts", "door")),
        "src/a.ts": 'export { rows as default } from "./store";  // bypass\n',
        "src/b.ts": 'export { default as again } from "./a";  // bypass\n',
        "src/c.ts": 'import anything from "./a";  // bypass\nanything.clear();  // bypass\n',
    }
    assert_as_marked(project.write(BASE | files))


@pytest.mark.parametrize(
    ("member", "use"),
    [
        ("Vault.unseal", "new Vault()?.unseal();"),
        ("Vault.unseal", "const { unseal } = new Vault();"),
        ("Vault.unseal", "(new Vault() as any).unseal();"),
        ("Vault.limit", "Vault.limit;"),
        ("Vault.pin", "new Vault()['pin'];"),
        ("Row.id", "export const f = (row: Row) => row.id;"),
    ],
)
def test_member(project, member, use):
    text = f'import {{ Vault, Row }} from "./store";\n{use}  // bypass\n'
    rule = spec((f"{member} in store.ts", "door"))
    assert_as_marked(project.write({**BASE, "App.spec.md": rule, "src/use.ts": text}))


@pytest.mark.parametrize("function", ["() => 1", "async <T>() => 1", "function named() {}"])
@pytest.mark.parametrize(
    ("name", "declaration", "callee"),
    [
        ("lock.ts", "export class Lock { open = FUNCTION }", "new Lock().open"),
        ("lock.ts", "export class Lock { static open = FUNCTION }", "Lock.open"),
        ("lock.ts", "export const Lock = { open: FUNCTION }", "Lock.open"),
        (
            "lock.js",
            "export class Lock { constructor() { this.open = FUNCTION } }",
            "new Lock().open",
        ),
    ],
)
def test_call_of_a_member_that_holds_a_function(project, name, declaration, callee, function):
    is_typed = name.endswith(".ts")
    files = {
        "App.spec.md": spec((f"Lock.open in {name}", "door")),
        "door.ts": "export function door() {}\n",
        name: declaration.replace(
            "FUNCTION", function if is_typed else function.replace("<T>", "")
        ),
        f"use.{name}": f'import {{ Lock }} from "./lock.js";\n{callee}();  // bypass\n',
    }
    assert_as_marked(project.write(files))


@pytest.mark.parametrize(
    ("declaration", "clause", "mark"),
    [
        ("interface Lock<T> { open(): T }", "implements", "bypass"),
        ("interface Lock<T> { readonly open: () => T }", "implements", "bypass"),
        ("type Lock<T> = { open(): T }", "implements", "bypass"),
        ("abstract class Lock<T> { abstract open(): T }", "extends", "bypass"),
        ("class Lock<T> { open = () => 0 as T }", "extends", "bypass"),
        ("class Lock<T> { open() { return 0 as T } }", "extends", "other code"),
    ],
)
def test_member_through_an_implementation(project, declaration, clause, mark):
    files = {
        "App.spec.md": spec(("Lock.open in src/lock.ts", "door")),
        "src/lock.ts": f"export {declaration}\n",
        "src/kinds.ts": f"""
            import * as lock from "./lock";
            export class Padlock {clause} lock.Lock<number> {{
              static open() {{ return 0; }}
              open() {{ return 1; }}
            }}
            export class Small extends Padlock {{ open = () => 2; }}
            export class Box<T> {{}}
            export class Window extends Box<lock.Lock<number>> {{ open() {{ return 3; }} }}
        """,
        "src/use.ts": f"""
            import {{ Padlock, Small, Window }} from "./kinds";
            new Padlock().open();  // {mark}
            new Small().open();  // {mark}
            Padlock.open();
            new Window().open();
        """,
    }
    assert_as_marked(project.write(BASE | files))


@pytest.mark.parametrize(
    "exports",
    ["module.exports = { rows };", "exports.rows = rows;", "module.exports = { rows: rows };"],
)
def test_commonjs(project, exports):
    files = {
        "App.spec.md": spec(("rows in store.js", "door")),
        "store.js": f"const rows = new Map();\n{exports}\n",
        "door.js": """
            const { rows } = require("./store");
            exports.door = function () { return rows.size; };
        """,
        "use.js": """
            const store = require("./store");
            store.rows.clear();  // bypass
        """,
    }
    assert_as_marked(project.write(files))


def test_module(project):
    files = {
        "App.spec.md": spec(("src/store.ts", "door")),
        "src/door.ts": """
            import * as store from "./store";
            import type { Row } from "./store";
            export const door = (row: Row) => store.rows;
            export const beside = () => store.other;  // bypass
        """,
        "src/forms.ts": """
            import "./store";  // bypass
            export { other } from "./store.js";  // bypass
            export const later = () => import("./store");  // bypass
            export let row: import("./store").Row;  // bypass
        """,
        "src/old.js": 'require("./store");  // bypass\n',
        "src/deep/store.ts": "export const x = 1;\n",
        "src/deep/decoy.ts": 'import { x } from "./store";\n',
    }
    assert_as_marked(project.write(BASE | files))


def test_package_with_its_index_as_the_door(project):
    files = {
        "App.spec.md": spec(("src/db/", "src/db/index.ts")),
        "src/db/tables.ts": "export class Table {}\n",
        "src/db/index.ts": 'export { Table } from "./tables";\n',
        "src/good.ts": 'import { Table } from "./db";\nnew Table();\n',
        "src/bad.ts": 'import { Table } from "./db/tables";  // bypass\n',
    }
    assert_as_marked(project.write(BASE | files))


def test_module_with_its_door_inside(project):
    files = {
        "App.spec.md": spec(("src/store.ts", "Vault")),
        "src/good.ts": """
            import { Vault } from "./store";
            import * as store from "./store";
            new Vault(); new store.Vault().unseal();
        """,
        "src/bad.ts": """
            import { Vault, other } from "./store";  // bypass
            import * as store from "./store";
            store.rows;  // bypass
        """,
    }
    assert_as_marked(project.write(BASE | files))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_saved(project, encoding):
    text = 'import * as store from "./store"; "é", store.rows;\r\n'
    rule = spec(("rows in src/store.ts", "door"))
    project.write({**BASE, "App.spec.md": rule, "src/use.ts": text.encode(encoding)})

    assert places(check(project)[0].bypasses) == {"src/use.ts:1"}


@pytest.mark.parametrize(
    "text",
    [
        "interface F {\n  <A>(a: A): Set<A>\n  <A, B = never>(a: A, b: B): Set<B>\n}",
        "type F = {\n  (): void // one\n  /** two */\n  <\n    const A = 1\n  >(a: A): A\n}",
        "interface Box<in out A, out B = never,\n  in C = never> {}",
        'export type * from "./a"',
        "type Said<A extends string> = `a \\`b\\` ${A}`",
        "for (const [a, out] of b) if (a, out in c) d\nconst e = f(2,\n  <A>(a: A) => a)",
    ],
)
def test_valid_syntax_that_the_grammar_lacks(text):
    assert not TypeScript().parse("a.ts", text.encode()).root.has_error
