"""What an examination finds."""

from typing import Literal

from msgspec import Struct


class Symptom(Struct, frozen=True):
    subject: str  # A host's name, or "project".
    status: Literal["ok", "warning", "dead"]
    message: str
    fix: str = ""
