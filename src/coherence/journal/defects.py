"""What is known of a defect by now."""

from collections.abc import Iterable

from coherence.journal.records import Decision, Defect, Record, Resolution


def classification(defect: Defect, answers: Iterable[Record]) -> dict[str, str]:
    """The defect's own words, overlaid by each classification and then by its resolution."""
    answers = list(answers)
    layers = [
        defect,
        *(each.classifies for each in answers if isinstance(each, Decision)),
        *(each for each in answers if isinstance(each, Resolution)),
    ]
    return {
        name.strip("_"): value
        for layer in layers
        for name in ("class_", "introduced", "caught")
        if (value := getattr(layer, name, None))
    }
