import pytest
from support.entrances import Detecting, detect, lines

FASTAPI = {
    "app/__init__.py": "",
    "app/config.py": 'class Settings:\n    API: str = "/api"\n\nsettings = Settings()\n',
    "app/deps.py": """
        from typing import Annotated
        from fastapi import APIRouter, Depends

        def get_db(): ...
        def current_user(db=Depends(get_db)): ...
        def audit(): ...
        def needs(role):
            def check(user=Depends(current_user)): ...
            return check
        def timed(function): return function

        User = Annotated[object, Depends(current_user)]

        class AdminRouter(APIRouter):
            def __init__(self, prefix=""):
                super().__init__(prefix=prefix, dependencies=[Depends(needs("admin"))])
    """,
    "app/orders/__init__.py": "from .router import router\n",
    "app/orders/router.py": """
        import fastapi as fa
        from ..deps import User, get_db, timed

        router = fa.APIRouter(prefix="/orders")

        @router.get("")
        @router.api_route("/all", methods=["GET", "POST"])
        def index(db=fa.Depends(get_db)): ...

        @timed
        @router.delete("/{id}")
        def remove(id: int, user: User): ...
    """,
    "app/orders/files.py": """
        from app.deps import timed
        from app.orders import router

        @router.get(path="/files/{name:path}")
        @timed
        def file(name): ...
    """,
    "app/admin.py": """
        from app.deps import AdminRouter

        router = AdminRouter(prefix="/admin")

        @router.post("/reset")
        def reset(): ...
    """,
    "app/main.py": """
        from fastapi import Depends, FastAPI
        from fastapi.middleware.gzip import GZipMiddleware
        from app import admin
        from app.config import settings
        from app.deps import audit
        from app.orders import files, router

        app = FastAPI(dependencies=[Depends(audit)])
        app.add_middleware(GZipMiddleware)

        @app.middleware("http")
        async def log(request, call_next): ...

        for each in (router, admin.router):
            app.include_router(each, prefix=f"{settings.API}/v1")

        inner = FastAPI()
        app.mount("/inner", inner)

        @inner.websocket("/live")
        async def live(): ...
    """,
    "tests/test_app.py": 'from app.main import app\n@app.get("/fake")\ndef fake(): ...\n',
    "app/cache.py": 'import memo\n@memo.get("/no")\ndef cached(): ...\n',
}
FIRST = "log GZipMiddleware audit"
FASTAPI_ROUTES = {
    f"GET /api/v1/orders -> index [{FIRST} get_db]",
    f"GET|POST /api/v1/orders/all -> index [{FIRST} get_db]",
    f"DELETE /api/v1/orders/{{id}} -> remove [{FIRST} get_db current_user]",
    f"GET /api/v1/orders/files/{{name*}} -> file [{FIRST} timed]",
    f"POST /api/v1/admin/reset -> reset [{FIRST} get_db current_user needs]",
    "WEBSOCKET /inner/live -> live [log GZipMiddleware]",
}

FLASK = {
    "site_/__init__.py": """
        from flask import Flask

        def create_app():
            app = Flask(__name__)
            from site_.shop import shop
            app.register_blueprint(shop, url_prefix="/store")
            app.before_request(load_user)
            add_pages(app)
            return app

        def load_user(): ...

        def add_pages(app):
            @app.route("/")
            def home(): ...
    """,
    "site_/shop.py": """
        from flask import Blueprint
        from flask.views import MethodView
        from flask_login import login_required

        shop = Blueprint("shop", __name__, url_prefix="/replaced")
        cart = Blueprint("cart", __name__, url_prefix="/cart")
        shop.register_blueprint(cart)

        @cart.before_request
        def needs_cart(): ...

        @login_required
        @shop.route("/<int:id>", methods=["GET", "POST"])
        def too_late(id): ...

        @cart.post("/<path:rest>")
        @login_required
        def add(rest): ...

        class Item(MethodView):
            decorators = [login_required]
            def get(self): ...

        shop.add_url_rule("/item", view_func=Item.as_view("item"))

        @shop.cli.command("seed")
        def seed_shop(): ...
    """,
}
FLASK_ROUTES = {
    "GET / -> add_pages.home [load_user]",
    "GET|POST /store/{id} -> too_late [load_user]",
    "POST /store/cart/{rest*} -> add [load_user needs_cart login_required]",
    "GET /store/item -> Item.get [load_user login_required]",
    "flask shop seed -> seed_shop",
}

HELPED = {
    "site_/urls.py": """
        def scoped(rule):
            return f"/org{rule}"
    """,
    "site_/api.py": """
        from flask import Flask
        from flask_restful import Api, Resource
        from site_.urls import scoped

        class ScopedApi(Api):
            def add_scoped(self, resource, *urls, **options):
                urls = [scoped(url) for url in urls]
                self.add_resource(resource, *urls, **options)

        def page(name, view):
            app.add_url_rule("/pages/" + name, view_func=view)

        class Alert(Resource):
            def get(self): ...
        def about(): ...
        def terms(): ...

        app = Flask(__name__)
        api = ScopedApi(app, prefix="/api")
        api.add_scoped(Alert, "/alerts", "/alerts/<id>", endpoint="alert")
        page("about", about)
        page("terms", view=terms)

        @app.route(scoped("/login"))
        def login(): ...
    """,
}
HELPED_ROUTES = {
    "GET /api/org/alerts -> Alert.get",
    "GET /api/org/alerts/{id} -> Alert.get",
    "GET /pages/about -> about",
    "GET /pages/terms -> terms",
    "GET /org/login -> login",
}

DJANGO = {
    "conf/__init__.py": "",
    "conf/base.py": """
        MIDDLEWARE = ["shop.middleware.Tenant"]
        REST_FRAMEWORK = {
            "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
        }
    """,
    "conf/settings.py": 'from .base import *\nROOT_URLCONF = "conf.urls"\n',
    "conf/urls.py": r"""
        from django.contrib import admin
        from django.urls import include, path, re_path
        from shop.api import router

        urlpatterns = [path("admin/", admin.site.urls), path("api/", include(router.urls))]
        urlpatterns += [re_path(r"^(?P<shop>\w+)/", include(("shop.urls", "shop")))]
        urlpatterns = [path("v1/", include(urlpatterns))]
    """,
    "shop/__init__.py": "",
    "shop/middleware.py": "class Tenant:\n    def __init__(self, get_response): ...\n",
    "shop/urls.py": """
        from django.contrib.auth.decorators import login_required
        from django.urls import path
        from . import views

        urlpatterns = [
            path("pay/<int:id>/", views.pay),
            path("about/", login_required(views.about)),
            path("edit/", views.Edit.as_view()),
        ]
        urlpatterns.append(path("list/", views.Listing.as_view()))
    """,
    "shop/views.py": """
        from django.contrib.auth.decorators import login_required
        from django.contrib.auth.mixins import LoginRequiredMixin
        from django.utils.decorators import method_decorator
        from django.views import View, generic
        from django.views.decorators.http import require_POST

        @require_POST
        @login_required
        def pay(request, id): ...

        def about(request): ...

        class Edit(View):
            def get(self, request): ...
            @method_decorator(login_required)
            def post(self, request): ...

        class Listing(LoginRequiredMixin, generic.ListView): ...
    """,
    "shop/api.py": """
        from rest_framework import routers, viewsets
        from rest_framework.decorators import action
        from rest_framework.permissions import AllowAny

        class Orders(viewsets.ReadOnlyModelViewSet):
            lookup_field = "code"
            def create(self, request): ...
            @action(detail=True, methods=["post"], permission_classes=[AllowAny])
            def track(self, request, code): ...

        api = router = routers.SimpleRouter()
        api.register("orders", Orders, basename="orders")
    """,
    "shop/management/commands/prune.py": "class Command:\n    def handle(self): ...\n",
    "shop/management/commands/_shared.py": "class Command: ...\n",
}
DJANGO_ROUTES = {
    "ANY /v1/admin/{rest*} -> django.contrib.admin.site.urls [Tenant]",
    "GET /v1/api/orders/ -> Orders [Tenant IsAuthenticated]",
    "POST /v1/api/orders/ -> Orders.create [Tenant IsAuthenticated]",
    "GET /v1/api/orders/{code}/ -> Orders [Tenant IsAuthenticated]",
    "POST /v1/api/orders/{code}/track/ -> Orders.track [Tenant AllowAny]",
    "POST /v1/{shop}/pay/{id}/ -> pay [Tenant login_required]",
    "ANY /v1/{shop}/about/ -> about [Tenant login_required]",
    "GET /v1/{shop}/edit/ -> Edit.get [Tenant]",
    "POST /v1/{shop}/edit/ -> Edit.post [Tenant login_required]",
    "GET /v1/{shop}/list/ -> Listing [Tenant LoginRequiredMixin]",
    "manage.py prune -> Command",
}

CELERY = {
    "jobs/__init__.py": "",
    "jobs/celery.py": 'from celery import Celery\napp = Celery("jobs")\n',
    "jobs/tasks.py": """
        import invoke
        from celery import shared_task
        from .celery import app

        @app.task(name="mail.send")
        def send(): ...

        @shared_task
        def prune(): ...

        @invoke.task
        def build(): ...
    """,
}

COMMANDS = {
    "pyproject.toml": '[project.scripts]\nship = "tool.cli:cli"\ndock = "tool.dock:main"\n',
    "old/setup.cfg": "[options.entry_points]\nconsole_scripts =\n  old = legacy:run\n",
    "old/legacy.py": "def run(): ...\n",
    "tool/__init__.py": "",
    "tool/cli.py": """
        import click
        from tool.db import db

        @click.group()
        def cli(): ...

        @cli.command()
        @click.option("--fast")
        def load_all(fast): ...

        cli.add_command(db, "database")
    """,
    "tool/db.py": """
        import click

        @click.group()
        def db(): ...

        @db.command("up")
        def upgrade(): ...
    """,
    "tool/dock.py": """
        import typer

        app = typer.Typer()
        crew = typer.Typer()
        app.add_typer(crew, name="crew")

        @app.callback()
        def sign_in(): ...

        @crew.command()
        def hire(): ...

        def main():
            app()
    """,
}
COMMANDS_FOUND = {
    "ship -> cli",
    "ship load-all -> load_all [cli]",
    "ship database up -> upgrade [cli db]",
    "dock -> main",
    "dock crew hire -> hire [sign_in]",
    "old -> run",
}

MCP = {
    "server.py": """
        from mcp.server.fastmcp import FastMCP
        from pydantic_ai import Agent

        mcp = FastMCP("notes")
        agent = Agent()

        @mcp.tool(name="find")
        def search(): ...

        def save(): ...
        mcp.add_tool(save)

        @agent.tool
        def inner(): ...
    """
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(FASTAPI, FASTAPI_ROUTES, id="fastapi"),
        pytest.param(FLASK, FLASK_ROUTES, id="flask"),
        pytest.param(HELPED, HELPED_ROUTES, id="helpers"),
        pytest.param(DJANGO, DJANGO_ROUTES, id="django"),
        pytest.param(CELERY, {"task mail.send -> send", "task prune -> prune"}, id="celery"),
        pytest.param(COMMANDS, COMMANDS_FOUND, id="commands"),
        pytest.param(MCP, {"tool find -> search", "tool save -> save"}, id="mcp"),
    ],
)
def test_entrances_are_found_however_the_files_are_saved(project, files, expected):
    clean = detect(project, files)
    assert lines(clean) == expected

    saved = {n: b"\xef\xbb\xbf" + project.read(n).replace("\n", "\r\n").encode() for n in files}
    assert detect(project, saved) == clean


@pytest.mark.parametrize(
    "written",
    [
        "urlpatterns = router.urls",
        "urlpatterns = [*router.urls]",
        "urlpatterns = []\nurlpatterns += router.urls",
        'urlpatterns = [path("", include((router.urls, "shop"), namespace="shop"))]',
    ],
)
def test_viewsets_are_found_however_their_router_is_included(project, written):
    urls = f"from django.urls import include, path\nfrom shop.api import router\n{written}\n"

    found = detect(project, DJANGO | {"conf/urls.py": urls, "shop/urls.py": ""})

    assert "POST /orders/ -> Orders.create [Tenant IsAuthenticated]" in lines(found)


def test_trust_follows_what_runs_first(project):
    trust = {each.name: each.trust for each in detect(project, DJANGO | CELERY | MCP).entrances}

    assert trust["GET /v1/{shop}/edit/"] == trust["POST /v1/api/orders/{code}/track/"] == "public"
    assert trust["POST /v1/{shop}/edit/"] == trust["GET /v1/api/orders/"] == "user"
    assert [trust[n] for n in ("task prune", "tool save", "manage.py prune")] == [
        *("worker", "agent", "operator")
    ]


def test_an_answer_after_edits_equals_a_cold_one(project):
    warm = Detecting(project.write(FASTAPI))
    seen = [warm()]
    for edit in (
        {"app/config.py": FASTAPI["app/config.py"].replace("/api", "/rest")},
        {"app/cache.py": 'from app.main import app\n@app.put("/cache")\ndef put(): ...\n'},
        {"app/admin.py": None},
        {"app/deps.py": FASTAPI["app/deps.py"].replace("db=Depends(get_db)", "")},
        {"app/admin.py": FASTAPI["app/admin.py"]},
    ):
        project.write(edit)
        assert warm() == Detecting(project)() != seen[-1]
        seen.append(warm())


def test_an_edit_elsewhere_is_not_linked_again(project):
    warm = Detecting(project.write(FASTAPI | {"app/plain.py": "x = 1\n"}))
    first = warm()

    project.write({"app/plain.py": "x = 22\n"})

    assert warm() is first


def test_a_part_that_only_running_would_tell_is_marked(project):
    text = """
        import os
        from fastapi import FastAPI
        app = FastAPI()
        @app.get(os.getenv("BASE", "/v2") + "/a")
        @app.get(os.environ["BASE"] + "/b")
        def both(): ...
    """
    assert lines(detect(project, {"main.py": text})) == {"GET /v2/a -> both", "GET /{?}/b -> both"}


def test_a_manifest_that_cannot_be_read_is_named(project):
    found = detect(project, COMMANDS | {"pyproject.toml": "[project", "package.json": "{"})

    assert found.unreadable == ("package.json", "pyproject.toml")
    assert "old -> run" in lines(found)


def test_hundreds_of_routes_fall_into_short_groups_with_the_open_ones_first(project):
    nouns = {"shop/orders": 20, "shop/carts": 20, "users": 9, "ping": 1}
    text = "from fastapi import Depends, FastAPI\napp = FastAPI()\ndef current_user(): ...\n"
    for noun, count in nouns.items():
        for n in range(count):
            text += f'@app.get("/api/{noun}/{{id}}/{n}")\ndef f(u=Depends(current_user)): ...\n'
    text += '@app.post("/api/users/join")\ndef join(): ...\n'

    found = detect(project, {"main.py": text}).entrances

    assert found[0].name == "POST /api/users/join"
    assert list(dict.fromkeys(each.group for each in found)) == [
        *("/api/users", "/api/shop/carts", "/api/shop/orders", "/api")
    ]


def test_two_applications_with_one_path_get_names_of_their_own(project):
    text = 'from flask import Flask\napp = Flask("a")\n@app.get("/health")\ndef health(): ...\n'

    found = detect(project, {"a/app.py": text, "b/app.py": text}).entrances

    assert [each.name for each in found] == ["GET /health (a/app.py)", "GET /health (b/app.py)"]


@pytest.mark.parametrize("files", [FASTAPI, FLASK, DJANGO, COMMANDS])
def test_half_written_code_is_normal_input(project, files):
    detecting = Detecting(project.write(files))
    whole = detecting()
    for name in files:
        text = project.read(name)
        for end in range(0, len(text), 41):
            project.write({name: text[:end].encode()})
            detecting()
        project.write({name: text.encode()})

    assert detecting() == whole


@pytest.mark.parametrize(
    ("decorator", "trust"),
    [("admins_only", "user"), ("staff_only", "user"), ("read_only", "public")],
)
def test_trust_is_suggested_from_a_decorators_name(project, decorator, trust):
    text = f"from flask import Flask\napp = Flask('a')\n@app.get('/')\n@{decorator}\ndef a(): ...\n"

    assert [each.trust for each in detect(project, {"app.py": text}).entrances] == [trust]
