import pytest
from PIL import Image

from coherence.edits.pixels.compare import compare, decode, difference_image, encode
from coherence.edits.pixels.model import Difference
from coherence.model.problems import InputError


def picture(colour="white", size=(10, 10), dot=None):
    image = Image.new("RGB", size, colour)
    if dot:
        image.putpixel((2, 3), dot)
    return encode(image)


@pytest.mark.parametrize(
    ("after", "difference"),
    [
        pytest.param(picture("#fefefe"), Difference(0, 0), id="within-one"),
        pytest.param(picture("#fafaf9"), Difference(100, 1), id="off-white"),
        pytest.param(picture(dot=(253, 255, 255)), Difference(1, 0.01), id="red"),
        pytest.param(picture(dot=(255, 253, 255)), Difference(1, 0.01), id="green"),
        pytest.param(picture(dot=(255, 255, 253)), Difference(1, 0.01), id="blue"),
        pytest.param(picture(size=(10, 12)), Difference(20, 1), id="taller"),
        pytest.param(picture(size=(8, 12)), Difference(36, 1), id="narrower-and-taller"),
    ],
)
def test_a_pixel_differs_when_a_channel_moves_by_more_than_one(after, difference):
    assert compare(picture(), after) == compare(after, picture()) == difference


def test_equal_bytes_are_not_decoded():
    assert compare(b"no picture", b"no picture") == Difference(0, 0)


def test_a_damaged_picture_is_named():
    with pytest.raises(InputError, match="damaged"):
        compare(picture(), picture()[:50])


def test_the_difference_image_marks_changes_on_the_dimmed_page():
    before, after = picture("black", (10, 12)), picture("black", dot=(9, 9, 9))

    image = decode(difference_image(before, after))

    assert image.size == (10, 12)
    assert image.getpixel((0, 0)) == (180, 180, 180)
    assert image.getpixel((2, 3)) == image.getpixel((0, 11)) == (230, 0, 90)
