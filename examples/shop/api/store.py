"""The shop's data. Nothing here knows who is asking."""

from dataclasses import dataclass


@dataclass
class Order:
    id: int
    customer: str
    item: str
    cents: int
    receipt: str | None = None


_ORDERS = [
    Order(1, "ada", "Teapot", 2400),
    Order(2, "ada", "Tea towel", 650),
    Order(3, "grace", "Desk lamp", 5900),
]


def order_rows() -> list[Order]:
    return list(_ORDERS)
