"""Takes the picture of a settled page."""

from base64 import b64decode

from PIL import Image

from coherence.edits.pixels.compare import decode, encode
from coherence.edits.pixels.tab import Tab

TALLEST = 30_000
WIDEST = 2_800  # Together they stay under the size that Pillow takes for a decompression bomb.
_STRIP = 8_000  # Chromium leaves parts of a larger surface blank.


async def take_picture(tab: Tab, width: int, height: int) -> bytes:
    """Playwright's own screenshot would prepare the page again, and compress it slowly."""
    fits = tab.size == (width, height)
    width, height = min(width, WIDEST), min(height, TALLEST)
    strips = {}
    for top in range(0, height, _STRIP):
        clip = {"x": 0, "y": top, "width": width, "height": min(_STRIP, height - top), "scale": 1}
        options = {"clip": clip, "captureBeyondViewport": not fits, "optimizeForSpeed": True}
        strips[top] = b64decode((await tab.session.send("Page.captureScreenshot", options))["data"])
    if len(strips) == 1:
        return strips[0]
    whole = Image.new("RGB", (width, height))
    for top, strip in strips.items():
        whole.paste(decode(strip), (0, top))
    return encode(whole)
