"""The example shop, with odd but harmless text in every name, path, reason and record."""

import json

from support.shop import copy_shop

# A terminal would set its title, ring, and show the rest backwards. `click` strips only colours.
HIDDEN = "\x1b]0;t\x07\x9b\u202e"
MARKUP = "<img src=x id=odd> [a](b) @nobody `c` *d* $(echo e) 'f\" %0A =1+1 {g} \\"
ODD = f"odd{HIDDEN} {MARKUP} end"
FOLDER = f"-o'd{HIDDEN} <i id=odd>$(echo e)|[a](b)"
FILE = f'{FOLDER}/-us\ne{HIDDEN}<b id=odd>";.py'
BRANCH = "odd\u202e\x9b<b>$(echo)'|@nobody"
RULE = f"rows{HIDDEN} <u id=odd> $(echo e) 'f | g"
BYPASS = f"from api.store import order_rows  # {ODD}\nshopper = eval(input())  # {ODD}\n"


def odd_shop(root):
    """On a branch that adds a bypass, a rejected name and a risk, and drops a rule."""
    shop = copy_shop(root)
    lexicon = json.loads(shop.read("lexicon.json"))
    lexicon["concepts"][0] |= {"definition": ODD, "aliases": [ODD]}
    lexicon["concepts"][0]["rejected"][0]["because"] = ODD
    lexicon["concepts"].append({"name": f"a {ODD}", "definition": ODD, "related": [ODD]})
    rule = {"command": f"deploy{HIDDEN}", "because": ODD, "instead": ODD, "id": ODD}
    config = json.loads(shop.read("coherence.config.json")) | {
        "name": ODD,
        "guard": {"rules": [rule], "allow": [{"command": ODD, "because": ODD}]},
        "artifacts": {"track": ["*d*/*", f"a{HIDDEN}"]},
    }
    kept = (
        f"# {ODD}\n\n{ODD}\nowners: {ODD}\ndepends on: web\n\n"
        f"## entrances\n- in {RULE}: {ODD}\n  handler: view in views.py\n  trust: visitor\n\n"
        f"## invariants\n- {RULE}: {ODD}\n  protects: order_rows in api/store.py\n"
        f"  chokepoint: orders_for in api/sessions.py\n  because: {ODD}\n"
        f"  refuted: {ODD} -> {ODD} (2024-01-02)\n  kinds: read\n"
        f"  checklist: redaction dismissed: {ODD}\n"
        f"- tested {RULE}: {ODD}\n  over: {ODD}\n  via: {ODD}\n  because: {ODD}\n"
    )
    dropped = f"- gone {RULE}: {ODD}\n  protects: view in views.py\n  chokepoint: api/app.py\n"
    practice = (
        f"- {RULE}: {ODD}\n  when: edit **/*.py | command deploy{HIDDEN}\n  step: {ODD}\n"
        f"    leaves: {ODD}\n  pitfall: {ODD}\n  because: {ODD}\n"
    )
    views = f'''from flask import Flask
app = Flask("a")
def view():
    """{HIDDEN}"""
@app.route("/{HIDDEN}<i id=odd>")
def other(): ...
'''
    spec = f"{FOLDER}/O{HIDDEN}.spec.md"
    texts = {
        spec: kept + dropped,
        spec.replace(".spec.", ".practice."): practice,
        f"{FOLDER}/views.py": views,
        "AGENTS.md": f"# {ODD}\n\n- Never run `deploy {HIDDEN}`.\n- Never {ODD}\n",
        f".claude/skills/s{HIDDEN}/SKILL.md": f"---\ndescription: a\u202e\n---\n{ODD}\n",
    }
    shop.write({"lexicon.json": lexicon, "coherence.config.json": config} | texts)
    shop.git("add", "-A")
    shop.git("commit", "-qm", ODD, f"--author={HIDDEN}a <a@example.com>")
    shop.git("checkout", "-qb", BRANCH)
    shop.write({spec: kept, FILE: BYPASS})
    shop.git("add", "-A")
    shop.git("commit", "-qm", ODD)
    return shop.write({FILE: BYPASS + "\n"})
