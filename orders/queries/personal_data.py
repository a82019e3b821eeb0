"""Everything that the shop holds about one customer. Export and erasure both use it."""

import re
from base64 import b64encode
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from billing.models import Credit, Document, Payment
from builds.models import Build, StressTest
from cobaltshop.selectors import enquirers
from notifications.mail_kinds import MailKind
from notifications.models import Call, Message, OptOut, Reply
from orders.models import Customer, Event, File, Order, OrderItem, Quote, Webhook
from orders.queries import webshop_orders
from returns.models import Return
from shipping.models import Shipment
from sizing.models import Sizing
from stock.models import Card
from workshop.models import Blob
from workshop.phones import format_phone, is_uk_mobile


class PersonalData:
    """The rows linked to their orders, and those with no order that have their email or number."""

    def __init__(self, customer: Customer) -> None:
        self.customer = customer
        self.orders = Order.objects.filter(customer=customer).order_by("id")
        self.items = OrderItem.objects.filter(order__customer=customer).order_by("id")
        self.builds = Build.objects.filter(item__in=self.items)
        self.tests = StressTest.objects.filter(build__in=self.builds)
        self.sizings = Sizing.objects.filter(item__in=self.items)
        self.shipments = Shipment.objects.filter(order__customer=customer)
        self.returns = Return.objects.filter(item__order__customer=customer)
        self.documents = Document.objects.filter(order__customer=customer)
        contacts = [] if customer.erased_at else [customer, *self.orders]
        self.names = {contact.name for contact in contacts}
        # Details that staff have since replaced live on in the messages that were sent to them.
        sent = Message.objects.filter(order__in=self.orders).exclude(kind__in=Message.ALERTS)
        # An accounts office's address is not their own.
        sent = sent.exclude(kind=Message.Kind.DOCUMENT)
        texted = Reply.objects.filter(order__in=self.orders, is_from_customer=True)
        self.addresses = {
            *(address for contact in contacts for address in (contact.email, contact.phone)),
            *sent.values_list("recipient", flat=True),
            *texted.values_list("phone", flat=True),
        } - {""}

    @cached_property
    def own_addresses(self) -> set[str]:
        """Their emails and numbers, less any that another customer has, such as a switchboard."""
        same = Q(email__in=self.addresses) | Q(phone__in=self.addresses)
        others = [
            *Customer.objects.filter(same).exclude(pk=self.customer.pk),
            *Order.objects.filter(same).exclude(customer=self.customer),
        ]
        return self.addresses - {each for other in others for each in (other.email, other.phone)}

    def _is_theirs(self, name: str, *addresses: str) -> bool:
        named = name.casefold() in {each.casefold() for each in self.names}
        return not (self.addresses if named else self.own_addresses).isdisjoint(addresses)

    @cached_property
    def mention(self) -> re.Pattern[str]:
        """Finds them in free text. A name of one word would find too much."""
        words = {
            *self.own_addresses,
            *map(format_phone, self.own_addresses),
            *(name for name in self.names if " " in name),
        }
        return _any_of(words)

    @cached_property
    def calls(self) -> QuerySet[Call]:
        loose = Call.objects.filter(Q(email__in=self.addresses) | Q(phone__in=self.addresses))
        ids = [c.pk for c in loose.filter(order=None) if self._is_theirs(c.name, c.email, c.phone)]
        return Call.objects.filter(Q(order__in=self.orders) | Q(pk__in=ids))

    @cached_property
    def messages(self) -> QuerySet[Message]:
        """Includes the alerts that told the adviser of their calls, which quote the script."""
        found = Q(order__in=self.orders) | Q(order=None, recipient__in=self.own_addresses)
        found |= Q(call__in=self.calls)
        return Message.objects.filter(pk__in=_ids(Message.objects.filter(found)))

    @cached_property
    def replies(self) -> QuerySet[Reply]:
        found = Q(order__in=self.orders) | Q(call__in=self.calls) | _sent_from(self.own_addresses)
        return Reply.objects.filter(pk__in=_ids(Reply.objects.filter(found)))

    @cached_property
    def files(self) -> QuerySet[File]:
        found = Q(order__in=self.orders) | Q(call__in=self.calls) | Q(reply__in=self.replies)
        return File.objects.filter(found)

    @cached_property
    def opt_outs(self) -> QuerySet[OptOut]:
        return OptOut.objects.filter(phone__in=self.own_addresses)

    @cached_property
    def events(self) -> list[int]:
        loose = Event.objects.filter(order=None).exclude(detail="").values_list("pk", "detail")
        ours = _ids(Event.objects.filter(order__in=self.orders))
        return ours + [pk for pk, detail in loose if self.mention.search(detail)]

    @cached_property
    def cards(self) -> list[Card]:
        """Those whose fault report names them."""
        return [card for card in Card.objects.exclude(fault="") if self.mention.search(card.fault)]

    @cached_property
    def webhooks(self) -> QuerySet[Webhook]:
        loose = Webhook.objects.filter(order=None).exclude(body="")
        emails = _any_of(address for address in self.own_addresses if "@" in address)
        strays = [w for w in loose.iterator() if emails.search(w.body) or self._placed(w)]
        found = Q(order__in=self.orders) | Q(pk__in=[webhook.pk for webhook in strays])
        theirs: list[Order | Webhook] = [*self.orders, *strays]
        for source in Webhook.Source:
            ids = {sale.external_id for sale in theirs if sale.source == source} - {""}
            found |= Q(source=source, external_id__in=ids)
        return Webhook.objects.filter(pk__in=_ids(Webhook.objects.filter(found)))

    def _placed(self, webhook: Webhook) -> bool:
        buyers = (
            snapshot.customer
            for snapshot in webshop_orders.snapshots([webhook])
            if snapshot.customer
        )
        return any(self._is_theirs(b["name"], b["email"].lower(), b["phone"]) for b in buyers)

    def as_dict(self, now: datetime) -> dict[str, Any]:
        contact = "name organisation email phone"
        return {
            "exported_at": now,
            "customer": _rows(
                Customer.objects.filter(pk=self.customer.pk), f"id {contact} erased_at"
            )[0],
            "orders": _rows(
                self.orders,
                f"reference status {contact} line1 line2 town postcode needed_by po_number notes "
                "not_before shipping_method other_goods source external_id placed_at confirmed_at "
                "discount carriage vat_rate vat_reason invoice_number paid_at paid_amount "
                "on_account lost_at lost_reason delivery_method together contact_name "
                "contact_phone instructions one_offs payment_link bill_name bill_email bill_line1 "
                "bill_line2 bill_town bill_postcode",
            ),
            "quotes": [
                quote | {"pdf": b64encode(quote["pdf"]).decode()}
                for quote in _rows(
                    Quote.objects.filter(order__in=self.orders),
                    "order__reference revision sent_at valid_until accepted_at priced note pdf",
                )
            ],
            "payments": _rows(
                Payment.objects.filter(order__in=self.orders),
                "order__reference date amount method reference voided_at",
            ),
            "credits": _rows(
                Credit.objects.filter(order__in=self.orders), "order__reference date amount reason"
            ),
            "documents": [
                each | {"pdf": b64encode(each["pdf"]).decode()}
                for each in _rows(
                    self.documents, "order__reference kind number date buyer lines pdf"
                )
            ],
            "machines": _rows(
                self.items,
                "order__reference position machine__name price cancelled_at sizing__workload "
                "sizing__assessment sizing__agreed build__stage build__hold_reason "
                "build__promised_dispatch_date build__dispatched_at build__carrier "
                "build__carrier_name extras workshop_note build__unread_change "
                "build__tracking_number card__serial build__shipped_card__serial work",
            ),
            "shipments": _rows(
                self.shipments,
                "order__reference dispatched_at collected_by line1 line2 town postcode",
            ),
            "returns": _rows(self.returns, "reference kind reason asked_at outcome refund_amount"),
            "stress_tests": _rows(
                self.tests, "build__item__order__reference started_at result note"
            ),
            "history": _rows(
                Event.objects.filter(pk__in=self.events), "order__reference at kind text detail"
            ),
            **_conversation(self),
            "web_shop_deliveries": _rows(self.webhooks, "source number topic received_at body"),
            "card_faults": [{"serial": card.serial, "fault": card.fault} for card in self.cards],
        }


class EnquirerData:
    """The same, for someone who has never ordered."""

    def __init__(self, call: Call) -> None:
        self.calls = enquirers.calls_of(call)
        own = {each.email for each in self.calls}
        own = (own | {each.phone for each in self.calls if is_uk_mobile(each.phone)}) - {""}
        heard = Reply.objects.filter(Q(call__in=self.calls) | _sent_from(own))
        self.replies = Reply.objects.filter(pk__in=_ids(heard))
        self.messages = Message.objects.filter(call__in=self.calls)
        self.files = File.objects.filter(Q(call__in=self.calls) | Q(reply__in=self.replies))
        customers = Order.objects.filter(phone__in=own).values("phone")
        self.opt_outs = OptOut.objects.filter(phone__in=own).exclude(phone__in=customers)

    def as_dict(self, now: datetime) -> dict[str, Any]:
        return {"exported_at": now, **_conversation(self)}


def _sent_from(addresses: Collection[str]) -> Q:
    """What is on no order, and comes from one of these or is a machine's report about one."""
    found = Q(phone__in=addresses) | Q(sender__in=addresses)
    for address in (each for each in addresses if "@" in each):
        found |= Q(call=None, body__icontains=address) & ~Q(kind=MailKind.MESSAGE)
    return Q(order=None) & found


def _conversation(data: PersonalData | EnquirerData) -> dict[str, Any]:
    by_text = Q(channel=Reply.Channel.SMS)
    return {
        "calls": _rows(
            data.calls,
            "order__reference reason raised_at closed_at name email phone said workload "
            "script outcome note",
        ),
        "messages": _rows(
            data.messages.exclude(kind__in=Message.ALERTS),
            "order__reference kind channel recipient cc created_at status subject body text",
        ),
        "texts_received": _rows(
            data.replies.filter(by_text), "order__reference phone received_at body"
        ),
        "emails_received": _rows(
            data.replies.exclude(by_text),
            "order__reference channel sender sender_name received_at subject body quoted",
        ),
        "files": [
            each | {"content": b64encode(Blob.read(each["content"])).decode()}
            for each in _rows(data.files, "order__reference name content_type added_at content")
        ],
        "opt_outs": _rows(data.opt_outs, "phone since_at"),
    }


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    """Whole words only: ann@example.com is not in jo.ann@example.com or ann@example.com.au."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![\w.+-])(?:{choices})(?!\.?\w)", re.IGNORECASE)


def _ids(rows: QuerySet[Any]) -> list[int]:
    """The ids are read at once, because erasure blanks the fields by which rows were found."""
    return list(rows.values_list("pk", flat=True))


def _rows(rows: QuerySet[Any], paths: str) -> list[dict[str, Any]]:
    """`build__stage` comes out as `stage`, but `order__reference` as `order`."""
    renamed = {
        "order__reference": "order",
        "machine__name": "machine",
        "card__serial": "gpu_serial",
        "build__shipped_card__serial": "gpu_serial_when_it_left",
    }
    names = [renamed.get(path) or path.rpartition("__")[2] for path in paths.split()]
    values = rows.order_by("pk").values_list(*paths.split())
    return [dict(zip(names, row, strict=True)) for row in values]
