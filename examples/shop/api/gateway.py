"""The payment provider's sandbox. Every call is a new charge."""

from uuid import uuid4


def charge(customer: str, cents: int) -> str:
    print(f"Charged {customer} {cents / 100:.2f}")
    return uuid4().hex
