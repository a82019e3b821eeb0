from io import BytesIO

import pytest
from PIL import Image

from workshop.pictures import logo_from


@pytest.mark.parametrize(("size", "stored"), [((200, 60), (200, 60)), ((3600, 540), (900, 135))])
@pytest.mark.parametrize(
    ("mode", "colour", "kind", "seen"),
    [
        ("I;16", 78 * 256, "PNG", (78, 78, 78)),
        ("CMYK", (255, 0, 0, 0), "JPEG", (0, 255, 255)),
        ("LA", (0, 128), "PNG", (127, 127, 127)),
        ("1", 0, "PNG", (0, 0, 0)),
    ],
)
def test_a_logo_keeps_its_colour_however_it_was_saved(mode, colour, kind, seen, size, stored):
    file = BytesIO()
    Image.new(mode, size, colour).save(file, kind)

    logo = Image.open(BytesIO(logo_from(file.getvalue())))

    assert (logo.size, logo.getpixel((9, 9))) == (stored, seen)
