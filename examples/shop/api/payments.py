"""Takes payment for orders."""

from threading import Lock

from api.gateway import charge
from api.store import Order

_paying = Lock()


def pay_once(order: Order) -> str:
    with _paying:
        if order.receipt is None:
            order.receipt = charge(order.customer, order.cents)
        return order.receipt
