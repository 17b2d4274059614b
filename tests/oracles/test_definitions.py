import pytest

from coherence.oracles.definitions import find_definition

PY, JS = "tests/test_a.py", "a.test.ts"
CLASS = "class TestA:\n    def test_x(self):\n        assert f()\n"
PLAIN = "def test_x():\n    assert f()\n"
NESTED = "describe('cart', () => { it('adds up', () => { f() }) })"


def find(via, path, text):
    return find_definition(via, path, text.encode())


@pytest.mark.parametrize(
    ("via", "path", "text", "is_defined"),
    [
        *(
            (via, PY, CLASS, True)
            for via in ("test_x", "TestA", "TestA::test_x", "TestA.test_x", "test_x[a.b]")
        ),
        ("tests/test_a.py::TestA::test_x", PY, CLASS, True),
        ("tests/test_b.py::TestA::test_x", PY, CLASS, False),
        ("test_", PY, CLASS, False),
        ("test_x", PY, "# def test_x(): pass\ns = 'test_x'", False),
        ("test_x", PY, "def helper():\n    def test_x(): pass", False),
        *((via, JS, NESTED, True) for via in ("cart", "adds up", "cart adds up", "cart > adds up")),
        ("adds", JS, NESTED, False),
        ("Adds up", JS, NESTED, False),
        ("adds up", JS, "// it('adds up', () => {})\n/a/.test('adds up')", False),
        ("it's é", JS, r"test('it\'s \u00e9', () => {})", True),
        ("a b", JS, "import { test as check } from 'vitest'; check(`a ` + 'b', () => {})", True),
        ("inner", JS, "test('outer', async (t) => { await t.test('inner', () => {}) })", True),
        ("test_x", "notes.md", PLAIN, False),
    ],
)
def test_titles_match_exactly(via, path, text, is_defined):
    assert (find(via, path, text) is not None) is is_defined


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        (PLAIN, ""),
        ("@pytest.mark.skip\n" + PLAIN, "skip"),
        ("@pytest.mark.skipif(A, reason='')\n" + CLASS, "skip"),
        ("@pytest.mark.xfail\n" + PLAIN, "xfail"),
        ("from unittest import skip as off\n@off('')\n" + CLASS, "skip"),
        ("later = pytest.mark.skip()\n@later\n" + PLAIN, "skip"),
        ("later = pytest.mark.skip()\n" + PLAIN, ""),
        (PLAIN + "pytestmark = [pytest.mark.skip]", "skip"),
        (CLASS + "    __test__ = False", "skip"),
        ("if A:\n    pytest.skip('', allow_module_level=True)\n" + PLAIN, "skip"),
        (PLAIN + "    pytest.skip()", "skip"),
        (CLASS + "    def setUp(self): self.skipTest('')", "skip"),
        ("@pytest.fixture(autouse=True)\ndef off(): pytest.skip()\n" + PLAIN, "skip"),
        (PLAIN + "    rows(skip=1).skip(2)\n@pytest.mark.skip\ndef test_y(): pass", ""),
    ],
)
def test_python_marks(text, mark):
    assert find("test_x", PY, text).mark == mark


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        (NESTED, ""),
        (NESTED.replace("it(", "it.skip("), "skip"),
        (NESTED.replace("it(", "xit("), "skip"),
        (NESTED.replace("describe(", "describe.skipIf(ci)("), "skip"),
        (NESTED.replace("it(", "it.failing("), "xfail"),
        ("it.todo('adds up')", "todo"),
        ("test('adds up', { skip: 'later' }, () => {})", "skip"),
        ("test('adds up', { skip: false }, (t) => { rows.skip(1) })", ""),
        ("test('adds up', (t) => { t.skip() })", "skip"),
        ("test('adds up', ({ skip }) => { skip() })", "skip"),
        (NESTED + "; it.only('other', () => {})", "skip"),
        (NESTED + "; it.skip('other', () => {})", ""),
    ],
)
def test_script_marks(text, mark):
    assert find("adds up", JS, text).mark == mark


PYTHON = "ALL = ['a', 'b']\ndef test_x():\n    for a, b in ALL:\n        assert f(a) == b, 'no'\n"
SCRIPT = "const all = ['a'];\nit('test_x', t => { expect(f(all)).toEqual({a: 1}); });"


@pytest.mark.parametrize(
    ("path", "old", "new", "is_same"),
    [
        (PY, "'", '"', True),
        (PY, "\n", "  # why\r\n", True),
        (PY, "    ", "\t", True),
        (PY, "ALL =", "\ufeffimport os\ndef test_y(): pass\nALL =", True),
        (PY, "():\n", '():\n    """Says why."""\n', True),
        (PY, "f(a) == b", "(\n f(\n a,\n ) == b\n)", True),
        (PY, "a, b in", "(a, b) in", True),
        (PY, "==", "!=", False),
        (PY, ", 'b'", "", False),
        (PY, "        assert", "        pass\n    assert", False),
        (JS, "'", '"', True),
        (JS, ";", " // why\r\n", True),
        (JS, "t =>", "(t) =>", True),
        (JS, "{a: 1}", '{\n"a": 1,\n}', True),
        (JS, "a: 1", "a: 2", False),
        (JS, "['a']", "[]", False),
        (JS, "{ expect", "{ return; expect", False),
    ],
)
def test_the_fingerprint_follows_meaning(path, old, new, is_same):
    text = PYTHON if path == PY else SCRIPT
    assert old in text
    before, after = (find("test_x", path, each) for each in (text, text.replace(old, new)))
    assert (before.fingerprint == after.fingerprint) is is_same
