"""Lines that end in `hit` must be found, and no others."""

from textwrap import dedent

import pytest

from coherence.lexicon.finder import Finder
from coherence.lexicon.load import load_lexicon
from coherence.workspace.config import Config

PYTHON = """
    import http.client
    from httpx import Client, AsyncClient as async_client  # hit
    from rest import TestCase
    from app.legacy import get_client

    class ClientAccount:  # hit
        line_items: list  # hit

        def __init__(self, client_id):  # hit
            self.client = Client(client_cert=1)  # hit
            other.client = get_client().client_name

    class Tests(TestCase):
        client_class = None
        client_colour = None  # hit

        def make_client(self, client_options): ...

        @override
        def drop_client(self): ...

    def test_it(client):
        client.get("client_id", row["client"], Client(kind={"client": 1}))
        for a, (b, clients) in x: ...  # hit
        with x as CLIENT: ...  # hit
        # Tell the client. hit
        # Made by Client, like httpx.Client.
        raise Error("no such client")  # hit
        entry = 1  # hit
        # An entry, a clientele, and the client certificate.
        clientele = client_certificates = HTTPClient2 = 1  # hit
        clientele = client_certificates = 1
        fields = {"client_id": 1}  # hit
        résumé_text = 1  # hit

    @app.get("/line-items")  # hit
    def route(): ...
"""
TYPESCRIPT = """
    "use client";
    import { QueryClient, Base } from "query-client";
    import { ApolloClient as DataClient } from "apollo"; // hit
    const { createClient } = require("redis");
    const made = new QueryClient({ clientId: 1, onClient() {} });
    const options: Options = { clientId: 1 };
    const own = { clientId: 1 }; // hit
    interface Props { lineItems: string } // hit
    enum Kind { Client } // hit
    function view({ clientX }, event) { return <A client={event.clientY} />; }
    function other({ x: clientX }) {} // hit
    const text = <p>Dear client</p>; // hit
    const style = "line-item"; // hit
    if (made.kind === "client") made.client = 1;
    class Mine extends Base {
      getClient() {}
      pickClient() {} // hit
      override dropClient() {}
    }
"""
MARKDOWN = """
    Each Client pays. hit
    CLIENTS pay too. hit
    Add a line
    for each. An entry is fine, and so are client certificates and a clientele.
    But `entry` is code. hit
    Send a resume. hit
    Send a RÉSUMÉ. hit
    Two line-items, or `lineItem`. hit
    See https://example.com/client/docs, `httpx.Client` and @apollo/client.
    There is a row in the cart, and a lineitem.
    ```python
    from httpx import Client
    client = Client()  # hit
    ```
"""


@pytest.mark.parametrize(
    ("path", "text"), [("a.py", PYTHON), ("a.tsx", TYPESCRIPT), ("a.md", MARKDOWN)], ids="ptm"
)
@pytest.mark.parametrize("saved", ["plain", "bom-crlf"])
def test_chosen_names_are_found_and_borrowed_ones_are_not(worded, path, text, saved):
    text = dedent(text)
    raw = text.encode() if saved == "plain" else text.replace("\n", "\r\n").encode("utf-8-sig")
    library = "class TestCase:\n    client_class = 1\n    def make_client(self, a): ...\n"
    worded.write(
        {
            path: raw,
            ".venv/bin/python": "",
            ".venv/lib/python3.11/site-packages/rest/cases.py": library,
            "node_modules/query-client/index.d.ts": "export class Base { getClient(): void }",
        }
    )

    hits = finder(worded).in_file(path)

    marked = [n for n, line in enumerate(text.splitlines(), 1) if line.endswith(" hit")]
    assert sorted({hit.line for hit in hits}) == marked


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("notes.md", "Each line\n  item counts.", [1]),
        ("notes.md", "A line\n\nItem two.", []),
        ("a.py", "line\nitem = 1", []),
        ("deploy.yaml", "a: 1\nclient-name: x", [2]),
        (
            "a.css",
            "a { client: 1; b: client }\n.client {}\n--client-x: 1\n/* A client */",
            [2, 3, 4],
        ),
        ("a.html", '<client>\n<a client="1">\n<a class="client">\n<p>Dear client', [3, 4]),
        ("a.html", "<p>An entry</p>\n{{ entry }}\n<p id=entry>", [2, 3]),
        ("web/client-list.ts", "export {}", [0]),
        ("clients/__init__.py", "x = 1", [0]),
        ("package.json", '{"client": 1}', []),
        ("pnpm-lock.yaml", "client: 1", []),
        ("history.py", "client = 1", [1]),
        ("image.bin", "\0 client", []),
    ],
)
def test_other_texts(worded, path, text, lines):
    assert [hit.line for hit in finder(worded.write({path: text})).in_file(path)] == lines


def test_a_name_that_another_concept_bears_is_not_looked_for(project):
    concepts = [
        {"name": "order", "definition": "A purchase.", "rejected": ["cart", "Ζώνη"]},
        {"name": "cart", "definition": "What may become an order."},
    ]
    project.write({"lexicon.json": {"concepts": concepts}, "a.md": "A cart.\nΖΩΝΗ\nζωνηφόρος"})  # noqa: RUF001

    assert [hit.line for hit in finder(project).in_file("a.md")] == [2]


def finder(project):
    lexicon = load_lexicon(project.root, Config())
    assert lexicon.problems == ()
    return Finder(project.root, lexicon, None)
