import pytest

from coherence.edits.pixels.faults import page_fault


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Bad http://127.0.0.1:3001/api/a", "Bad http://localhost:4002/api/a"),
        ("in /assets/index-B3x_k9Qa.js:1:200", "in /assets/index-Zz-01abc.js:3:17"),
        ("Lost /_next/static/chunks/0a_k~1.js", "Lost /_next/static/chunks/zz9.js?dpl=1"),
        ("TypeError: e.map is not a function", "TypeError: Qt.map is not a function"),
        ("Cannot access 'a' before initialization", "Cannot access 'Zb' before initialization"),
        ("Oops\n    at a (x.js:1:2)", "Oops\n    at b (y.js:3:4)\n    at c (y.js:5:6)"),
        ("at 2025-01-02T03:04:05.678Z", "at 2026-02-03T04:05:06.789Z"),
    ],
)
def test_one_error_reads_the_same_in_every_build(one, other):
    assert page_fault("page", one) == page_fault("page", other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/api/a: status of 404", "/api/a: status of 500"),
        ("/api/a: status of 404", "/api/b: status of 404"),
        ("e.map is not a function", "e.filter is not a function"),
        ("Minified React error #185; visit", "Minified React error #310; visit"),
    ],
)
def test_different_errors_stay_different(one, other):
    assert page_fault("page", one) != page_fault("page", other)


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Minified React error #418; visit react.dev/errors/418?args[]=text", "server's text"),
        ("Minified React error #418; visit react.dev/errors/418?args[]=HTML", "wrongly nested"),
        ("Minified React error #423; visit", "Hydration failed"),
        ("Minified React error #425; visit", "server's text"),
        ("Hydration completed but contains mismatches.", "server's HTML"),
    ],
)
def test_hydration_errors_are_explained(message, words):
    fault = page_fault("console", message)

    assert fault.kind == "hydration"
    assert words in fault.message
