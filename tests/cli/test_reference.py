from support.shop import CHECKOUT

from coherence.cli.reference import reference


def test_the_command_reference_is_current():
    page = (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8")

    assert page.splitlines() == reference().splitlines(), "Run `make docs`."
    assert "#### hooks install" in page and "- `--dry-run`" in page
