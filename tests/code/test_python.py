import pytest
from support.rules import assert_as_marked, spec

STORE = """
    rows = {}
    other = 1

    class Vault:
        limit = 3

        def __init__(self):
            self._keys = {}
            self.__pin = 1

        def unseal(self):
            return 1

        def get(self):
            return 2
"""
BASE = {"app/__init__.py": "", "app/store.py": STORE, "app/door.py": "def door(): ...\n"}

SYMBOL = {
    "constant key": """
        from app import store
        KEY = "rows"
        getattr(store, KEY)  # bypass
        setattr(store, "rows", 1)  # bypass
        vars(store)["rows"]  # bypass
        store.__dict__.get("rows")  # bypass
        getattr(store, "other")
    """,
    "computed key": """
        from app import store
        def f(name, thing):
            getattr(store, name)  # possible
            getattr(thing, name)
    """,
    "module by string": """
        import sys
        from importlib import import_module
        held = sys.modules["app.store"]
        held.rows  # bypass
        sys.modules.get("app.store").rows  # bypass
        import_module(".store", "app").rows  # bypass
        import_module(".store", package=__package__).rows  # bypass
        getattr(import_module("app.store"), "rows")  # bypass
        __import__("app.store", fromlist=["x"]).rows  # bypass
    """,
    "patching": """
        from unittest.mock import patch
        from app import store
        @patch("app.store.rows")  # bypass
        def f(): ...
        patch.object(store, "rows")  # bypass
        patch("json.rows")
        SETTING = "app.store.rows"  # possible
        LABEL = "rows"
        print("see app.store.rows for more")
    """,
    "any": """
        import typing as t
        from app import store
        loose: t.Any = store
        loose.rows  # bypass
        t.cast("Any", store).rows  # bypass
    """,
    "dead code": """
        import sys
        import typing as t
        from app import store
        DEBUG = False
        if t.TYPE_CHECKING:
            pass
        else:
            store.rows  # bypass
        if sys.version_info < (3, 0):
            store.rows  # bypass
        if DEBUG:
            store.rows  # bypass
        def f():
            return 1
            store.rows  # bypass
        def g():
            if not DEBUG:
                raise ValueError
            store.rows  # bypass
        0 and store.rows  # bypass
    """,
    "aliases keep to their scope": """
        from app import store
        def f():
            data = store.rows  # bypass
            return data  # bypass
        def g(data):
            return data
    """,
    "newer syntax": """
        from app import store
        type Alias[T] = list[T]
        text = t"{store.rows}"  # bypass
        try: pass
        except ValueError, TypeError:
            store.rows  # bypass
    """,
    "a shadowed name in dead code": """
        from app import store
        def f(store):
            try: pass
            except ValueError:
                store.rows  # possible
    """,
    "an import that does not resolve": """
        from nowhere import rows  # possible
        rows  # possible
    """,
    "namesakes": """
        class Table:
            rows = 1
            def f(self):
                return self.rows
        def g(rows=1, *, more):
            return dict(rows=rows)
    """,
}


@pytest.mark.parametrize("text", SYMBOL.values(), ids=SYMBOL)
def test_symbol(project, text):
    rule = spec(("rows in app/store.py", "door"))
    assert_as_marked(project.write({**BASE, "App.spec.md": rule, "app/use.py": text}))


MEMBER = {
    "field": (
        "Vault._keys",
        """
        from app.store import Vault
        class Jar:
            def __init__(self):
                self._keys = []
        def f(vault: Vault, jar: Jar, either: Vault | Jar):
            vault._keys.clear()  # bypass
            vault._keys = {}  # bypass
            jar._keys.clear()
            either._keys  # possible
        """,
    ),
    "field set by a subclass": (
        "Vault._keys",
        """
        from app.store import Vault
        class Sub(Vault):
            def reset(self):
                self._keys = {}  # bypass
            def peek(self):
                return self._keys  # bypass
        """,
    ),
    "class attribute": (
        "Vault.limit",
        """
        from app import store
        store.Vault.limit  # bypass
        getattr(store.Vault(), "limit")  # bypass
        limit = 2
        """,
    ),
    "mangled": (
        "Vault.__pin",
        """
        from app.store import Vault
        Vault()._Vault__pin  # bypass
        """,
    ),
    "patched": (
        "Vault.unseal",
        """
        from unittest import mock
        mock.patch("app.store.Vault.unseal")  # bypass
        """,
    ),
}


@pytest.mark.parametrize(("member", "text"), MEMBER.values(), ids=MEMBER)
def test_member(project, member, text):
    rule = spec((f"{member} in app/store.py", "door"))
    assert_as_marked(project.write({**BASE, "App.spec.md": rule, "app/use.py": text}))


def test_a_common_name_is_possible_only_where_its_owner_is_in_reach(project):
    files = {
        "App.spec.md": spec(("Vault.get in store.py", "door")),
        "app/factory.py": "from app.store import Vault\ndef make():\n    return Vault()\n",
        "app/near.py": "from app.factory import make\nmake().get()  # possible\n{}.get(1)\n",
        "app/far.py": "def f(thing):\n    thing.get()\n",
    }
    assert_as_marked(project.write(BASE | files))


def test_a_function_named_like_a_lists_method_is_possible_only_on_its_modules_name(project):
    files = {
        "App.spec.md": spec(("append in app/log.py", "door")),
        "app/log.py": "def append(line): ...\ndef door():\n    append(1)\n",
        "app/use.py": """
            from app.log import door
            def f(rows, groups, log):
                rows.append(1)
                groups[0].append(1)
                log.append(1)  # possible
        """,
    }
    assert_as_marked(project.write(files))


def test_module(project):
    files = {
        "App.spec.md": spec(("app/store.py", "door")),
        "app/door.py": """
            from app import store
            from app.store import Vault
            def door():
                return store.rows, Vault()
            def beside():
                return Vault()  # bypass
        """,
        "app/forms.py": """
            import importlib
            from . import store  # bypass
            from .store import (  # bypass
                other,
            )
            importlib.import_module("app.store")  # bypass
        """,
        "app/dotted.py": "import app.store  # bypass\napp.store.rows  # bypass\n",
        "app/second_hand.py": "from app.door import Vault  # bypass\nfrom app.door import door\n",
        "app/star.py": "from app.store import *  # bypass\n",
        "app/decoy.py": "from cloud import store\nstore.x\ndef f(a):\n    a.store.y\n",
    }
    assert_as_marked(project.write(BASE | files))


def test_module_with_its_door_inside(project):
    files = {
        "App.spec.md": spec(("app/store.py", "Vault")),
        "app/good.py": """
            import app.store
            from app import store
            from app.store import Vault
            store.Vault().unseal(), app.store.Vault, Vault()
        """,
        "app/bad.py": """
            from app import store
            from app.store import Vault, other  # bypass
            store.rows  # bypass
        """,
    }
    assert_as_marked(project.write(BASE | files))


@pytest.mark.parametrize("init", [{"app/db/__init__.py": ""}, {}], ids=["regular", "namespace"])
def test_package(project, init):
    files = {
        "App.spec.md": spec(("app/db/", "app/db/api.py")),
        "app/db/tables.py": "class Row: ...\n",
        "app/db/api.py": "from .tables import Row\ndef load(): ...\n",
        "app/good.py": "from app.db.api import load, Row\nfrom app.db import api\napi.load()\n",
        "app/bad.py": """
            from app.db.tables import Row  # bypass
            from app.db import tables  # bypass
        """,
    }
    assert_as_marked(project.write(BASE | files | init))


def test_wildcards_reexport_only_what_python_would(project):
    files = {
        "App.spec.md": spec(
            ("rows in store.py", "door"),
        ),
        "app/one.py": "from app.store import *  # bypass\n",
        "app/two.py": "from .one import *  # bypass\n",
        "app/three.py": "from app.door import *\n",
        "app/door.py": "from app.store import rows\n__all__ = ['door']\ndef door(): ...\n",
    }
    assert_as_marked(project.write(BASE | files))


SAVED_AS = {
    "BOM": b"\xef\xbb\xbffrom app.store import rows  # bypass\n",
    "CRLF": b"from app import store\r\n\r\nstore.rows  # bypass\r\n",
    "declared encoding": "# coding: gbk\nimport app.store as s\n'中', s.rows  # bypass\n".encode(
        "gbk"
    ),
    "undeclared encoding": b"from app import store\n'\xe9\xe9', store.rows  # bypass\n",
    "form feed": b"from app import store\n\x0c\nstore.rows  # bypass\n",
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_saved(project, content):
    rule = spec(("rows in app/store.py", "door"))
    assert_as_marked(project.write({**BASE, "App.spec.md": rule, "app/use.py": content}))
