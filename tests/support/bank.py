"""A small web application with every part that a map can show."""

FILES = {
    "coherence.config.json": {"name": "bank"},
    "Bank.spec.md": """
        # Bank

        Keeps balances.

        ## trust levels
        - public (outside): anyone who can send a request
        - account: one customer's money
        """,
    "web/Web.spec.md": "# Web\n\nAnswers requests.\n\nowners: edge-team\n",
    "web/__init__.py": "",
    "web/app.py": """
        from flask import Flask

        from ledger.door import balance_of
        from rates.table import rate

        app = Flask(__name__)


        @app.get("/balance")
        def balance():
            return balance_of("ada")


        @app.get("/rates")
        def rates():
            return rate("EUR") + rate("USD")
        """,
    "rates/Rates.spec.md": """
        # Rates

        Knows exchange rates.

        ## invariants
        - rates are fresh: No rate is older than a day.
          because: a stale rate loses money
          kinds: none
        """,
    "rates/__init__.py": "",
    "rates/table.py": "def rate(currency):\n    return 1\n",
    "rates/live/__init__.py": "",
    "rates/live/feed.py": "from rates.table import rate\n\nEURO = rate('EUR')\n",
    "ledger/Ledger.spec.md": """
        # Ledger

        Holds the rows.

        ## invariants
        - one door: Rows are read after a check of their owner.
          protects: ROWS in rows.py
          chokepoint: balance_of in door.py
          because: a direct read shows another customer's money
          crossing: public -> account
          kinds: none
        """,
    "ledger/__init__.py": "",
    "ledger/rows.py": "ROWS = {}\n",
    "ledger/door.py": """
        from ledger.rows import ROWS


        def balance_of(owner):
            return ROWS[owner]
        """,
}
BYPASS = {"rates/table.py": "from ledger.rows import ROWS\n\n\ndef rate(currency):\n    return 1\n"}
MENDED = {"rates/table.py": FILES["rates/table.py"]}


def without_its_rule(project):
    text = project.read("ledger/Ledger.spec.md")
    return project.write({"ledger/Ledger.spec.md": text.partition("## invariants")[0]})
