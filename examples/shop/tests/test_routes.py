import inspect

import pytest
from api import routes
from api.sessions import NotSignedInError

ROUTES = [route for _, route in inspect.getmembers(routes) if inspect.getmodule(route) is routes]


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_refuses_strangers(route):
    others = list(inspect.signature(route).parameters)[1:]
    with pytest.raises(NotSignedInError):
        route("no-such-token", *(1 for _ in others))
