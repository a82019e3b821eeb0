"""Orders that were read when a SKU meant something else.

Staff may have put them right by hand since, so none is changed. Each goes back to the inbox.
"""

from collections import Counter
from collections.abc import Collection
from datetime import datetime

from cobaltshop.selectors import records
from cobaltshop.workflows.steps.locking import step
from orders import services as order_services
from orders.models import Order, Sku, Webhook
from orders.queries.webshop_orders import WebshopOrder, recent_sales
from orders.services import inbox
from orders.webshops.request_builder import other_goods_note
from orders.webshops.snapshots import Payment


@step
def hold_affected(sku: Sku, dealt_with: Collection[str], now: datetime, *, was_extra: bool) -> int:
    """`dealt_with` are the web shops' ids of orders to leave alone. Returns how many it held."""
    withdraw_notices(sku)
    if not (sku.machine or sku.extra):
        _stop_asking_for(sku)
    held = 0
    for sale in recent_sales(now):
        has_it = any(line.code == sku.code and line.quantity for line in sale.newest.lines)
        is_live = sale.payment is not Payment.CANCELLED and not sale.newest.draft
        if has_it and is_live and sale.webhook.external_id not in dealt_with:
            if order := sale.order:
                keys = {line.key for line in sale.newest.lines if line.code == sku.code}
                kept = {key: meaning for key, meaning in order.web_lines.items() if key not in keys}
                order_services.update(order, {"web_lines": kept})
            held += _hold_order(sale, order, sku, was_extra) if order else _hold_sale(sale, sku)
    return held


@step
def withdraw_notices(sku: Sku) -> None:
    """What the inbox says of a SKU's last change is wrong as soon as it changes again."""
    opening = _now_means(sku)
    for webhook in Webhook.objects.held().filter(reason__contains=opening):
        kept = [reason for reason in webhook.other_reasons if not reason.startswith(opening)]
        inbox.settle(webhook, kept, webhook.left_off)


def _stop_asking_for(sku: Sku) -> None:
    for webhook in Webhook.objects.held().exclude(unknown_lines=[]):
        if (kept := [ln for ln in webhook.left_off if ln.code != sku.code]) != webhook.left_off:
            inbox.settle(webhook, webhook.other_reasons, kept)


def _now_means(sku: Sku) -> str:
    return f"SKU {sku} now means "


def _hold_sale(sale: WebshopOrder, sku: Sku) -> bool:
    if not sku.machine or sale.newest.fulfilled or sale.webhook.status != Webhook.Status.DONE:
        return False
    why = f"{_now_means(sku)}{sku.machine}, and this was passed over. Try again places it."
    inbox.settle(sale.webhook, [why])
    return True


def _hold_order(sale: WebshopOrder, order: Order, sku: Sku, was_extra: bool) -> bool:
    webhook, lines = sale.webhook, [line for line in sale.newest.lines if line.code == sku.code]
    reasons, left_off = (webhook.other_reasons, webhook.left_off) if webhook.is_held else ([], [])
    wanted = Counter(item["machine"] for item in sale.request["items"])
    items = records.uncancelled_items(order)
    fitted = sum(item.extra_skus.count(sku.extra.sku) for item in items) if sku.extra else 0
    lacks_extra = sku.extra and fitted < sum(line.quantity for line in lines)
    machines_match = wanted == Counter(item.machine.slug for item in items)
    if machines_match and not (lacks_extra or was_extra):
        return False
    if (sku.machine or sku.extra) and all(other_goods_note(line) in order.notes for line in lines):
        # Only one webhook may carry these lines, or they could be added twice.
        inbox.forget_lines(sale.webhooks, sku.code)
        left_off = [*(line for line in left_off if line.code != sku.code), *lines]
    else:
        change = "Change its extras" if machines_match else "Switch or cancel its machines"
        reasons.append(
            f"{_now_means(sku)}{sku.meaning}, and {order} was placed before that. "
            f"{change} to match, and then dismiss this."
        )
    inbox.settle(webhook, reasons, left_off)
    return True
