"""A review as SARIF 2.1.0. Each result opens an alert, so good news is left out."""

import os
import re
from urllib.parse import quote

from coherence.lifecycle.installation import own_version
from coherence.review.formats import from_top
from coherence.review.model import NOT_RUN, Item, Review
from coherence.workspace.root import CONFIG_NAME

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def as_sarif(review: Review) -> dict[str, object]:
    alerts = [section for section in review.sections if section.is_alert]
    return log(
        [{"id": each.key, "shortDescription": {"text": each.title}} for each in alerts],
        [_of_item(review, each.key, item) for each in alerts for item in each.items],
        has_run=not any(section.key == NOT_RUN for section in review.filled),
    )


def log(
    rules: list[dict[str, object]], results: list[dict[str, object]], has_run: bool
) -> dict[str, object]:
    driver = {"name": "Coherence", "version": own_version(), "rules": rules}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": has_run}],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def result(rule: str, level: str, message: str, path: str, line: int) -> dict[str, object]:
    """`path` is from the top of the repository."""
    place = {"artifactLocation": {"uri": quote(os.fsencode(path))}, "region": {"startLine": line}}
    return {
        "ruleId": rule,
        "level": level,
        "message": {"text": _literal(message)},
        "locations": [{"physicalLocation": place}],
    }


def _of_item(review: Review, rule: str, item: Item) -> dict[str, object]:
    # GitHub refuses a result that has no place.
    path = from_top(review, item.file or CONFIG_NAME)
    message = "\n".join([item.message, *item.notes])
    return result(rule, "error" if item.fails else "note", message, path, item.line or 1)


def _literal(text: str) -> str:
    """In a SARIF message, brackets make a link and braces a placeholder."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", text))
