import pytest

from coherence.lifecycle.calls import _runs_coherence


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("coherence", True),
        ("cd a && uv run coherence decide x", True),
        ("python3 -m coherence run", True),
        ('"$VENV/bin/coherence" run', True),
        ("id=$(.venv/bin/coherence decide x)", True),
        ("git commit -m 'Make coherence run faster'", False),
        ("cat <<E\ncoherence run\nE", False),
        ("ls src/coherence tests", False),
    ],
)
def test_only_a_command_counts_as_running_coherence(line, expected):
    assert _runs_coherence(line, "/p") is expected
