"""Reading a picture that someone has sent."""

from io import BytesIO

from PIL import Image, ImageOps

MOST_BYTES = 10_000_000
MOST_PIXELS = 30_000_000
LOGO_SIZE = (900, 270)


def logo_from(data: bytes) -> bytes:
    """A small PNG on white, or ValueError."""
    try:
        with Image.open(BytesIO(data), formats=["PNG", "JPEG", "WEBP", "GIF"]) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            small = _eight_bit(picture)
            small.thumbnail((max(LOGO_SIZE),) * 2)
            upright = ImageOps.exif_transpose(small).convert("RGBA")
    except Image.DecompressionBombError:
        raise ValueError("That picture is over 30 megapixels. Save a smaller copy.") from None
    except (OSError, SyntaxError, ValueError):
        raise ValueError("That cannot be read as a PNG, JPEG, WebP or GIF picture.") from None
    upright.thumbnail(LOGO_SIZE)
    flat, file = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright), BytesIO()
    flat.convert("RGB").save(file, "PNG")
    return file.getvalue()


def _eight_bit(picture: Image.Image) -> Image.Image:
    """Pillow clips 16-bit grey and does not scale it, which would turn a logo white."""
    if picture.mode != "I;16":
        return picture
    return picture.point(lambda level: level / 256).convert("L")
