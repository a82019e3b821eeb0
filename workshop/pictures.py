"""Reading a picture that someone has sent."""

import threading
from io import BytesIO
from typing import NamedTuple

import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

MOST_BYTES = 10_000_000
MOST_PIXELS = 30_000_000
LOGO_SIZE = (900, 270)
# Phones take photos of up to 50 megapixels unless they are told otherwise.
MOST_PHOTO_PIXELS = 64_000_000
PHOTO_SIDE, THUMBNAIL_SIDE = 2048, 320
# A large picture takes hundreds of megabytes while it is open, so they take turns.
_decoding = threading.Lock()

pillow_heif.register_heif_opener(thumbnails=False)
# Each reader here has a lower limit of its own, and a plainer message than Pillow's warning.
Image.MAX_IMAGE_PIXELS = None


class Photo(NamedTuple):
    data: bytes
    thumbnail: bytes
    content_type: str
    endings: tuple[str, ...]


def photo_from(data: bytes) -> Photo | None:
    """Upright, scaled down and with nothing but its pixels. None if it is not a picture."""
    try:
        with _decoding, Image.open(BytesIO(data), formats=["JPEG", "PNG", "WEBP", "HEIF"]) as sent:
            if sent.width * sent.height > MOST_PHOTO_PIXELS:
                raise Image.DecompressionBombError
            is_drawing, profile = sent.format == "PNG", sent.info.get("icc_profile")
            is_rgb = sent.mode in ("RGB", "RGBA")
            sent.draft(None, (PHOTO_SIDE, PHOTO_SIDE))
            small = _eight_bit(sent)
            small.thumbnail((PHOTO_SIDE, PHOTO_SIDE))
            flat = _on_white(ImageOps.exif_transpose(small))
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise ValueError("It is over 64 megapixels. Send a smaller copy.") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError):
        raise ValueError("The picture is damaged or cut short.") from None
    whole = _saved(flat, "PNG" if is_drawing else "JPEG", profile if is_rgb else None)
    flat.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    kind = ("image/png", ("png",)) if is_drawing else ("image/jpeg", ("jpg", "jpeg"))
    return Photo(whole, _saved(flat, "JPEG"), *kind)


def _on_white(picture: Image.Image) -> Image.Image:
    """A new picture, so none of the old one's metadata comes with it."""
    flat, with_alpha = Image.new("RGB", picture.size, "white"), picture.convert("RGBA")
    flat.paste(with_alpha, mask=with_alpha)
    return flat


def _saved(picture: Image.Image, kind: str, profile: bytes | None = None) -> bytes:
    picture.save(file := BytesIO(), kind, quality=85, icc_profile=profile)
    return file.getvalue()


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
    return _saved(_on_white(upright), "PNG")


def _eight_bit(picture: Image.Image) -> Image.Image:
    """Pillow clips 16-bit grey and does not scale it, which would turn a logo white."""
    if picture.mode != "I;16":
        return picture
    return picture.point(lambda level: level / 256).convert("L")
