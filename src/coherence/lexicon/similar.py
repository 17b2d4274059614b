"""Finds concepts that mean nearly the same, with a small embedding model on this machine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from coherence.lexicon.model import Concept
from coherence.model.problems import UnavailableError
from coherence.model.quoting import one_line, quoted

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "onnx/model.onnx")
_BATCH, _MOST_TOKENS = 64, 256


class Likeness(Struct, frozen=True):
    concept: str
    other: str
    score: float  # The cosine.


def near_duplicates(concepts: Sequence[Concept], model: str, least: float) -> list[Likeness]:
    vectors = _embed(list(map(_described, concepts)), model)
    scores = vectors @ vectors.T
    pairs = [
        Likeness(concepts[a].name, concepts[b].name, round(float(scores[a, b]), 2))
        for a, b in zip(*(scores >= least).nonzero(), strict=True)
        if a < b and not _are_told_apart(concepts[a], concepts[b])
    ]
    return sorted(pairs, key=lambda pair: -pair.score)


def nearest(text: str, concepts: Sequence[Concept], model: str) -> list[Likeness]:
    vectors = _embed([text, *map(_described, concepts)], model)
    scored = zip(concepts, vectors[1:] @ vectors[0], strict=True)
    found = [Likeness(concept.name, text, round(float(score), 2)) for concept, score in scored]
    return sorted(found, key=lambda each: -each.score)


def _described(concept: Concept) -> str:
    return f"{concept.name}: {concept.definition}"


def _are_told_apart(a: Concept, b: Concept) -> bool:
    return a.name in b.not_to_be_confused_with or b.name in a.not_to_be_confused_with


def _embed(texts: list[str], model: str) -> Any:
    """One unit vector for each text: the mean over its tokens."""
    try:
        import numpy
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation
    except ImportError as error:
        raise UnavailableError(
            "This needs the `similar` extra. In a clone of Coherence: pip install '.[similar]'"
        ) from error
    words, weights = (str(_file(model, name)) for name in _FILES)
    tokenizer, fit = Tokenizer.from_file(words).compile(), Truncation(_MOST_TOKENS)
    session, sums = onnxruntime.InferenceSession(weights), []
    for start in range(0, len(texts), _BATCH):
        batch = tokenizer.encode_batch(
            texts[start : start + _BATCH], padding=Padding(), truncation=fit
        )
        fields = {
            "input_ids": "ids",
            "attention_mask": "attention_mask",
            "token_type_ids": "type_ids",
        }
        given = {
            key: numpy.array([getattr(e, name) for e in batch]) for key, name in fields.items()
        }
        tokens = session.run(None, {each.name: given[each.name] for each in session.get_inputs()})[
            0
        ]
        sums.append((tokens * given["attention_mask"][..., None]).sum(axis=1))
    vectors = numpy.concatenate(sums)
    return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)


def _file(model: str, name: str) -> Path:
    """From a folder, else from Hugging Face's cache, which the first use fills."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if (local := Path(model, name)).is_file():
        return local
    try:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"{name} of the model {quoted(model)} could not be had: {one_line(str(error))} "
            "Check the name and the network, or give --model a folder."
        ) from error
