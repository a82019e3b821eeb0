"""A customer's right to see what the shop holds about them, and to have it erased."""

from typing import Any

from django.db import transaction

from builds.services import erasure as builds
from cobaltshop.progress.dossier import Dossier
from notifications.services import erasure as notifications
from orders import erasure, inbox
from orders import services as orders
from orders.models import Customer, Machine, Webhook
from sizing import erasure as sizing
from sizing.services import Assessor
from stock import erasure as stock
from workshop import services as workshop
from workshop.acts import Act
from workshop.errors import Refused

_UNSETTLED = [Webhook.Status.WAITING, Webhook.Status.HELD]


@transaction.atomic
def export_customer(customer_id: int, act: Act) -> dict[str, Any]:
    dossier = Dossier(Customer.objects.get(pk=customer_id))
    orders.log(act, None, "export", f"Customer {customer_id}'s personal data was exported.")
    return dossier.as_dict(act.now)


@transaction.atomic
def erase_customer(customer_id: int, act: Act) -> None:
    """Doing it again is harmless, and clears whatever staff have typed since."""
    shop = workshop.lock()
    dossier = Dossier(Customer.objects.get(pk=customer_id))
    _require_settled(dossier)
    inbox.erase(dossier.webhooks)
    notifications.erase_messages(dossier.messages)
    notifications.erase_calls(dossier.calls, act.now)
    notifications.erase_replies(dossier.replies)
    notifications.forget_opt_outs(dossier.opt_outs)
    builds.erase(dossier.builds)
    stock.erase(dossier.cards, dossier.mention)
    sizing.erase(dossier.sizings, Assessor(shop, Machine.objects.all()))
    erasure.erase(dossier.customer, dossier.events, act.now)
    text = "The customer's personal data was erased."
    orders.log_all(orders.event(act, order, "erased", text) for order in dossier.orders)


def _require_settled(dossier: Dossier) -> None:
    if still_open := [str(order) for order in dossier.orders if order.is_open]:
        raise Refused(f"Still open: {', '.join(still_open)}. Dispatch or cancel that first.")
    if webhook := dossier.webhooks.filter(status__in=_UNSETTLED, order=None).first():
        raise Refused(f"{webhook} is theirs, and is still in the inbox. Take or dismiss it first.")


@transaction.atomic
def erase_sale(webhook_id: int, act: Act) -> None:
    """For a buyer who never became a customer here."""
    workshop.lock()
    webhook = Webhook.objects.get(pk=webhook_id)
    deliveries = Webhook.objects.about_the_same_sale(webhook)
    if deliveries.exclude(order=None).exists():
        raise Refused("This became an order. Erase its customer instead.")
    if deliveries.filter(status__in=_UNSETTLED).exists():
        raise Refused("A delivery about this order is still in the inbox. Dismiss it first.")
    inbox.erase(deliveries)
    orders.log(act, None, "erased", f"What the web shop sent about {webhook} was erased.")
