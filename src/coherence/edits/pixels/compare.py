"""Compares two pictures of a page."""

from io import BytesIO
from typing import TYPE_CHECKING

from coherence.edits.pixels.browser import need_extra
from coherence.edits.pixels.model import Difference
from coherence.model.problems import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

# Anti-aliasing moves a channel by 1. More would hide #ffffff against #fdfdfd.
_MOVED = [0, 0] + [255] * 254
_MARK = (230, 0, 90)


def compare(before: bytes, after: bytes) -> Difference:
    if before == after:
        return Difference(0, 0.0)
    old, new = decode(before), decode(after)
    pixels = _changed(old, new).histogram()[255]
    return Difference(pixels, pixels / (new.width * new.height) if old.size == new.size else 1.0)


def difference_image(before: bytes, after: bytes) -> bytes:
    """The later page dimmed, with each changed pixel marked, and all that only one page has."""
    old, new = decode(before), decode(after)
    from PIL import Image

    changed = _changed(old, new)
    picture = Image.new("RGB", changed.size, "white")
    picture.paste(new.convert("L").point(lambda level: 180 + level * 75 // 255))
    picture.paste(_MARK, mask=changed)
    return encode(picture)


def decode(png: bytes) -> "Image":
    need_extra()
    from PIL import Image

    try:
        return Image.open(BytesIO(png), formats=["PNG"]).convert("RGB")
    except (OSError, SyntaxError) as error:
        raise InputError("A picture of a page is damaged. Begin the edit again.") from error


def encode(picture: "Image") -> bytes:
    file = BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()


def _changed(old: "Image", new: "Image") -> "Image":
    """White where they differ or only one of them reaches."""
    from PIL import Image, ImageChops

    changed = Image.new("L", (max(old.width, new.width), max(old.height, new.height)))
    for picture in (old, new):
        changed.paste(255, (0, 0, *picture.size))
    red, green, blue = ImageChops.difference(old, new).split()  # Of the part that both have.
    changed.paste(ImageChops.lighter(ImageChops.lighter(red, green), blue).point(_MOVED))
    return changed
