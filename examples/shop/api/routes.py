"""What each request does."""

from dataclasses import asdict

from api import payments, sessions


def list_orders(token: str) -> list[dict]:
    orders = sessions.orders_for(token)
    return [asdict(order) for order in orders]


def pay_order(token: str, order_id: int) -> dict:
    by_id = {order.id: order for order in sessions.orders_for(token)}
    return {"receipt": payments.pay_once(by_id[order_id])}
