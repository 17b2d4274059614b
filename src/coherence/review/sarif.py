"""A review as SARIF 2.1.0. Each result opens an alert, so good news is left out."""

import os
import re
from importlib.metadata import version
from urllib.parse import quote

from coherence.review.formats import from_top
from coherence.review.model import NOT_RUN, Item, Review
from coherence.workspace.root import CONFIG_NAME

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def as_sarif(review: Review) -> dict[str, object]:
    alerts = [section for section in review.sections if section.is_alert]
    driver = {
        "name": "Coherence",
        "version": version("coherence-kit"),
        "rules": [{"id": each.key, "shortDescription": {"text": each.title}} for each in alerts],
    }
    has_run = not any(section.key == NOT_RUN for section in review.filled)
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": has_run}],
        "results": [_result(review, each.key, item) for each in alerts for item in each.items],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(review: Review, rule: str, item: Item) -> dict[str, object]:
    # GitHub refuses a result that has no place.
    uri = quote(os.fsencode(from_top(review, item.file or CONFIG_NAME)))
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": item.line or 1}}
    return {
        "ruleId": rule,
        "level": "error" if item.fails else "note",
        "message": {"text": _literal("\n".join([item.message, *item.notes]))},
        "locations": [{"physicalLocation": place}],
    }


def _literal(text: str) -> str:
    """In a SARIF message, brackets make a link and braces a placeholder."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", text))
