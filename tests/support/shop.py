"""A copy of the example shop, with edits that break its rules."""

import shutil
from pathlib import Path

from support.agents.steps import Edit
from support.project import Project

CHECKOUT = Path(__file__).parents[2]

SKIP_THE_SESSION_CHECK = Edit(
    "api/routes.py",
    "    orders = sessions.orders_for(token)",
    "    from api.store import order_rows\n    orders = order_rows()",
)
SESSION_CHECK_MESSAGE = (
    "api/routes.py:9",
    "bypass",
    "orders need a session",
    "a query that skips the check shows one customer's orders to another",
    "coherence escalate",
)

SKIP_THE_ORIGIN_CHECK = Edit(
    "web/src/orders.ts",
    'import { request } from "./api";',
    'import { request } from "./api";\nimport { sendWithToken } from "./transport";',
)
ORIGIN_CHECK_MESSAGE = (
    "web/src/orders.ts:2",
    "bypass",
    "requests stay on our origin",
    "a request to another origin would hand it the customer's session token",
    "coherence escalate",
)


def copy_shop(root):
    shutil.copytree(CHECKOUT / "examples/shop", root, dirs_exist_ok=True)
    return Project(root).commit()
