"""Each case says which definitions `start` uses. Files beside the first are the same throughout."""

import pytest

from coherence.code.languages import language_of
from coherence.code.module_graph import ModuleGraph
from coherence.code.symbols import Symbols
from coherence.workspace.tree import Tree

LIBRARY = {
    "lib/__init__.py": "from lib.store import save as keep\nfrom .store import *\n",
    "lib/store.py": "def save(): ...\ndef load(): ...\nclass Base:\n    def run(self): ...\n",
    "lib/store.ts": """
        export function save() {}
        export default function load() {}
        export class Base { run() {} }
        export const api = { list() {}, drop: () => {} };
    """,
    "lib/index.ts": """
        export * from "./store";
        export * as all from "./store";
        export { save as keep, default as load } from "./store";
    """,
    "lib/old.js": "function save() {}\nmodule.exports = { save, keep: save, load() {} };\n",
    "lib/one.js": "module.exports = function () {};\n",
}
PYTHON = [
    ("from lib.store import save, load\ndef start(): save()", {"save"}),
    ("import lib.store\ndef start(): lib.store.save()", {"save"}),
    ("import lib.store\ndef start(): lib.keep()", {"save"}),
    ("import lib.store as s\ndef start(): s.load()", {"load"}),
    ("from lib import keep, load\ndef start(): return keep, load", {"save", "load"}),
    ("from lib import *\ndef start(): load()", {"load"}),
    ("def start():\n    from lib.store import load\n    load()", {"load"}),
    ("from lib import load\ndef start(x): return f'{load()}'", {"load"}),
    ("from lib import load\ndef start(load): load()", set()),
    ("from lib import load\ndef start(*load): load()", set()),
    ("from lib import load\ndef start(load=load): load()", {"load"}),
    ("from lib import load\ndef start(x):\n    for load in x: load()", set()),
    ("from lib import load\ndef start(x):\n    with x as load: load()", set()),
    ("from lib import load\ndef start(x): return [load for load in x]", set()),
    ("from lib import load\ndef start(x): return [load for load in x], load()", {"load"}),
    ("from lib import load\ndef start(x): x(load=1); x.load; 'load'  # load", set()),
    ("from lib import load\n@load\ndef start(): ...", {"load"}),
    ("from lib import Base\nclass A(Base): ...\none = A()\ndef start(): one.run()", {"Base.run"}),
    ("from lib import Base\nclass A(Base):\n    def start(self): self.run()", {"Base.run"}),
    ("def make():\n    def helper(): ...\n    def start(): helper()", {"make.helper"}),
    ("a = b.c\nb = a.d\ndef start(): a.e()", {"a"}),
    (
        "from lib import load\ndef start(): return " + "(1 + " * 3000 + "load()" + ")" * 3000,
        {"load"},
    ),
    ("\ufefffrom lib import load\r\ndef start():\r\n\tload()  \r\n", {"load"}),
    ("from lib import load\ndef start():\n    load()\ndef broken(:\n", {"load"}),
]
SCRIPT = [
    ('import { save as s, api } from "./lib/store"; function start() { s() }', {"save"}),
    ('import get from "./lib/store"; const start = () => get()', {"load"}),
    ('import * as lib from "./lib"; function start() { lib.keep(); lib.load() }', {"save", "load"}),
    ('import { all } from "./lib"; function start() { all.api!.list() }', {"api.list"}),
    ('import { save } from "./lib"; function start({ save }) { save() }', set()),
    ('import { save } from "./lib"; const start = save => save()', set()),
    ('import { save } from "./lib"; function start() { save(); const save = 1 }', set()),
    ('import { save } from "./lib"; function start() { { let save } return { save } }', {"save"}),
    ('import { save } from "./lib"; function start(x) { x.save(); return { save: 1 } }', set()),
    ('import { Base } from "./lib"; class A extends Base { start() { this.run() } }', {"Base.run"}),
    (
        'import { Base } from "./lib"; const b = new Base(); const start = () => b.run()',
        {"Base.run"},
    ),
    ('import { Base } from "./lib"; export default function start() { return <Base /> }', {"Base"}),
    ('const { keep, load } = require("./lib/old"); const start = () => keep()', {"keep"}),
    ('const old = require("./lib/old"); exports.start = () => old.save()', {"save"}),
    ('const one = require("./lib/one"); module.exports = { start() { one() } }', {"default"}),
    ('function start() { require("./lib/old").load() }', {"load"}),
    ('async function start() { const { save } = await import("./lib"); save() }', {"save"}),
    ('const start = lazy(() => import("./lib/store"))', {"load"}),
]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [("main.py", *case) for case in PYTHON] + [("main.tsx", *case) for case in SCRIPT],
    ids=lambda value: value[-60:] if isinstance(value, str) else "",
)
def test_a_use_leads_to_its_definition(project, path, text, expected):
    tree = Tree(project.write({**LIBRARY, path: text.encode()}).root, ())
    tree.refresh()
    symbols = Symbols(ModuleGraph(tree))

    used = {found.name for user, _, found in symbols.uses(path) if user.name.endswith("start")}

    assert any(name.endswith("start") for name in symbols.outline(path).definitions)
    assert used == expected


@pytest.mark.parametrize("shallow", [True, False])
def test_what_a_callback_or_block_declares_is_not_top_level(shallow):
    text = b"""describe("a", () => {
      function helper() {}
      const twin = () => {
      };
    });
    if (x) { class Inner {} }
    function twin() {}
    """
    language = language_of("a.ts")

    found = language.outline(language.parse("a.ts", text), shallow).top_level

    assert [(each.name, each.line) for each in found] == [("twin", 7)]
