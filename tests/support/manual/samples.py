"""The files that the manual's examples speak of, beyond the shop's."""

EXPORT = {
    "api/export.py": "from api import store\n\n\ndef export():\n    return store.order_rows()\n"
}
NO_RULES = dict.fromkeys(
    [
        *("Shop.spec.md", "api/Api.spec.md", "api/Api.practice.md", "web/Web.spec.md"),
        *("coherence.config.json", ".coherence/runs/shop.jsonl"),
    ]
)
FASTAPI = {
    "App.spec.md": "# App\n\nTakes orders.\n",
    "app/__init__.py": "",
    "app/auth.py": "_SESSIONS = {}\n\ndef current_user(token):\n    return _SESSIONS[token]\n",
    "app/debug.py": "from app import auth\n\ndef dump():\n    return auth._SESSIONS\n",
    "app/main.py": """
        from fastapi import Depends, FastAPI
        from app.auth import current_user

        app = FastAPI()

        @app.get("/orders")
        def list_orders(user=Depends(current_user)): ...

        @app.post("/orders")
        def add_order(user=Depends(current_user)): ...

        @app.post("/orders/import")
        def import_orders(): ...
    """,
}
LAYERED = {
    "shop/__init__.py": "",
    "shop/clock.py": "",
    "shop/money/__init__.py": "",
    "shop/web/__init__.py": "",
    "shop/web/views.py": "",
    "shop/billing/__init__.py": "",
    "shop/billing/api.py": "",
    "shop/billing/errors.py": "class Declined(Exception): ...\n",
    "shop/billing/late.py": "from shop.web import views\n",
}
ORDERS = {
    "store.py": "ROWS = []\ndef load_orders():\n    return ROWS\ndef save_order(): ...\n",
    "api.py": "from .store import load_orders\ndef list_orders():\n    return load_orders()\n",
}
