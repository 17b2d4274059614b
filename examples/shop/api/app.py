"""The WSGI application."""

import json
from wsgiref.simple_server import make_server

from api import routes
from api.sessions import NotSignedInError


def dispatch(method: str, path: str, token: str) -> object:
    match method, path.strip("/").split("/"):
        case "GET", ["orders"]:
            return routes.list_orders(token)
        case "POST", ["orders", number, "payment"] if number.isdecimal():
            return routes.pay_order(token, int(number))
    raise LookupError(path)


def application(environ, start_response):
    token = environ.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ")
    try:
        status, body = "200 OK", dispatch(environ["REQUEST_METHOD"], environ["PATH_INFO"], token)
    except NotSignedInError:
        status, body = "401 Unauthorized", {"error": "Sign in first."}
    except LookupError:
        status, body = "404 Not Found", {"error": "Not found."}
    start_response(status, [("Content-Type", "application/json")])
    return [json.dumps(body).encode()]


if __name__ == "__main__":
    make_server("127.0.0.1", 8000, application).serve_forever()
