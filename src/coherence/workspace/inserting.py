"""Adds lines to a user's text file, whose own lines keep their bytes."""


def with_lines(content: bytes, added: bytes, after: int | None = None) -> bytes:
    """After that many lines, or at the end, and with the file's line ends."""
    ending, lines = b"\r\n" if b"\r\n" in content else b"\n", content.splitlines(keepends=True)
    before = b"".join(lines[:after])
    unended = ending if before and not before.endswith((b"\n", b"\r")) else b""
    new = b"".join(line + ending for line in added.splitlines())
    return before + unended + new + content[len(before) :]
