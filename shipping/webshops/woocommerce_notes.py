"""A WooCommerce order's status, and the note that stands in if it cannot have fulfilments."""

import html
from typing import Any

from shipping.webshops.values import Fulfilment
from shipping.webshops.woocommerce_api import RestApi, meta, meta_data

# This is kept on the order, because one shipment can complete it and another can be undone.
COMPLETED_BY = "_cobaltshop_completed_by"


def sync_note(api: RestApi, wanted: Fulfilment) -> None:
    path, heading = f"orders/{wanted.order_id}/notes", f"Shipment {wanted.key}: "
    notes = api.get(path, list)
    with api.http.reading():
        texts = {note["id"]: html.unescape(note["note"]) for note in notes}
    ours = [text for _, text in sorted(texts.items()) if text.startswith(heading)]
    text = heading + _news(wanted)
    if (ours or wanted.machines) and ours[-1:] != [text]:
        api.write("POST", path, {"note": html.escape(text, quote=False), "customer_note": False})


def sync_status(api: RestApi, wanted: Fulfilment, order: dict[str, Any]) -> None:
    with api.http.reading():
        status, we_completed = order["status"], meta(order).get(COMPLETED_BY)
        # Completing a cash on delivery order would mark it as paid.
        can_complete = status == "processing" and order["payment_method"] != "cod"
    if wanted.is_last and wanted.machines and can_complete:
        change = {"status": "completed", "meta_data": meta_data({COMPLETED_BY: wanted.key})}
    elif not wanted.is_last and status == "completed" and we_completed:
        change = {"status": "processing", "meta_data": meta_data({COMPLETED_BY: ""})}
    else:
        return
    api.write("PUT", f"orders/{wanted.order_id}", change)


def _news(wanted: Fulfilment) -> str:
    if not (count := len(wanted.machines)):
        return "the dispatch was undone."
    machines = "1 machine" if count == 1 else f"{count} machines"
    how = f"sent by {wanted.courier}" if wanted.carrier else "collected"
    numbers = ", ".join(wanted.tracking_numbers)
    return f"{machines} {how}." + (f" Tracking: {numbers}." if numbers else "")
