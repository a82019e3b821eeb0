"""Made-up orders, emails and photos."""

from email.message import EmailMessage
from email.utils import make_msgid
from io import BytesIO
from typing import Any

from PIL import ExifTags, Image

INFERENCE_8B = {"model": "Llama-3.1-8B", "task": "inference", "seq_len": 8192}
OFFLOAD_3B = {"model": "Llama-3.2-3B", "task": "full", "offload": "zero2"}
OFFLOAD_30B = {"params_b": 30, "task": "full", "precision": "fp16", "offload": "zero2"}

COBALT = {"machine": "cobalt", "workload": INFERENCE_8B}
MAX = {"machine": "cobalt-max", "workload": OFFLOAD_3B}
UNDERSIZED = {"machine": "cobalt", "workload": OFFLOAD_30B}

PARCEL = {"carrier": "dpd", "tracking_number": "15501234567890"}


def order_body(*items: Any, n: int = 123, postcode: str = "LS1 4AP", **more: Any) -> dict[str, Any]:
    """In the API's request shape. `n`, from 0 to 999, picks the customer."""
    return {
        "customer": {
            "name": f"Test Buyer {n}",
            "email": f"buyer{n}@example.com",
            "phone": f"07700 900{n:03}",
        },
        "address": {"line1": "1 High Street", "town": "Leeds", "postcode": postcode},
        "items": list(items or [COBALT]),
        **more,
    }


def email_from(
    sender: str, text: str, *, subject: str = "My order", answers: str = "", **files: bytes
) -> EmailMessage:
    """A person's email to the shop. Each file's name has `_` in place of its dot."""
    email = EmailMessage()
    email["From"], email["To"], email["Subject"] = sender, "sales@example.com", subject
    email["Message-ID"] = make_msgid(domain="example.com")
    if answers:
        email["In-Reply-To"] = email["References"] = answers
    email.set_content(text)
    for name, data in files.items():
        email.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return email


def photo(width: int = 300, height: int = 200, kind: str = "JPEG", shade: int = 90) -> bytes:
    """As a phone held upright saves it: on its side, with a tag that says so, and a location."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (52.0, 35.0, 0.0)}
    picture = Image.new("RGB", (width, height), (30, 80, shade))
    picture.save(file := BytesIO(), kind, exif=exif.tobytes())
    return file.getvalue()
