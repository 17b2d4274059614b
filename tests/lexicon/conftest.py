import pytest


@pytest.fixture
def worded(project):
    customer = {
        "name": "customer",
        "definition": "A person who pays for orders. They may hold several accounts.",
        "aliases": ["buyer"],
        "instances": ["client certificate"],
        "rejected": [{"alternative": "client", "because": "that is the program in the browser"}],
    }
    line = {
        "name": "order line",
        "definition": "One product in an order.",
        "rejected": ["line item / entry (as a noun)", "résumé", "a row in the cart"],
    }
    return project.write({"lexicon.json": {"concepts": [customer, line]}}).commit()
