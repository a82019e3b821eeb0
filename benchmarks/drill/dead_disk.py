"""A shop takes orders with photos and loses its disk. A new one starts from the second place."""

import shutil
from base64 import b64encode
from pathlib import Path
from urllib.parse import urlsplit

import requests

from benchmarks.drill.audit import Audit
from harness.processes import Api, Deployment
from harness.samples import order_body, photo
from harness.servers import Postgres


def drill(
    folder: Path, postgres: Postgres | None, place: dict[str, str], orders: int = 10
) -> Audit:
    """`place` has the settings for the second place. With no PostgreSQL, the shop uses SQLite."""
    settings = place | {"BACKUP_PASSPHRASE": "a passphrase for the drill"}

    def new_shop() -> Deployment:
        return Deployment(
            folder, settings | {"DATABASE_URL": postgres.new_database() if postgres else ""}
        )

    with new_shop() as shop:
        shop.serve()
        api = shop.api()
        kept = dict(_order_with_a_photo(api, n) for n in range(orders))
        shop.kill("web")
        shop.command("shell", "-c", _AN_HOUR_PASSES)
        shop.command("sweep")
    shutil.rmtree(folder / "data")
    with new_shop() as shop:
        shop.command("restore", settings["BACKUP_TO"])
        shop.serve()
        photos = {path: requests.get(shop.url + path, timeout=60).content for path in kept}
        api.url = f"{shop.url}/api/v1/"
        api.post("orders/", order_body())
        found = len(api.get("orders/")["results"]) - 1
    name = "PostgreSQL" if postgres else "SQLite"
    return Audit(
        {f"Orders with photos restored after a dead disk, on {name}": found},
        {
            f"Orders lost with the disk, on {name}": orders - found,
            f"Photos lost with the disk, on {name}": sum(photos[p] != kept[p] for p in kept),
        },
    )


_AN_HOUR_PASSES = """
from datetime import timedelta
from django.db.models import F
from workshop.models import SecondPlace
SecondPlace.objects.update(tried_at=F("tried_at") - timedelta(hours=1))
"""


def _order_with_a_photo(api: Api, n: int) -> tuple[str, bytes]:
    """The photo's address under the customer's own link, and what that gives."""
    order = api.post("orders/", order_body(n=n))
    picture = {"name": "case.jpg", "file": b64encode(photo(shade=20 * n)).decode()}
    api.post(f"orders/{order['reference']}/files/", picture | {"for_customer": True})
    [file] = api.get(f"files/?order={order['reference']}")["results"]
    path = f"{urlsplit(order['tracking_url']).path}files/{file['id']}/"
    return path, api.send("GET", f"files/{file['id']}/content").content
