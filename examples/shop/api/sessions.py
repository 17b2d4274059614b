"""Who is asking, and what they may see."""

from api.store import Order, order_rows

_CUSTOMERS_BY_TOKEN = {"ada-token": "ada", "grace-token": "grace"}


class NotSignedInError(Exception):
    pass


def orders_for(token: str) -> list[Order]:
    customer = _CUSTOMERS_BY_TOKEN.get(token)
    if customer is None:
        raise NotSignedInError
    return [order for order in order_rows() if order.customer == customer]
