"""The bench has a row for everything that the product offers."""

from pathlib import Path

import pytest


@pytest.fixture
def catalogue(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent)
    from bench.tour import catalogue

    return catalogue


def test_every_command_moment_tool_and_view_is_timed(catalogue):
    assert catalogue.untimed() == [], "Add a row for each in bench/tour."


def test_no_row_outlives_what_it_times(catalogue):
    assert catalogue.timed() - {"command ", *catalogue.offered()} == set()


def test_a_new_command_is_missed(catalogue, monkeypatch):
    monkeypatch.setitem(catalogue.coherence.table, "novel", "mass:mass")

    assert "command novel" in catalogue.untimed()
