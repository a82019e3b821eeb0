"""Goods in: scanning cards, one after another, against the delivery that brought them."""

from dataclasses import dataclass
from functools import partial
from typing import Literal
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from cobaltshop.admin.site import act_of, site
from cobaltshop.workflows.claims import receive_replacement
from cobaltshop.workflows.stock import receive_cards
from returns.models import Claim
from stock.models import Card, Delivery
from stock.serials import doubt_about, parse_serial
from workshop.errors import Invalid
from workshop.forms import ScanField, ShopForm, whole_number
from workshop.models import Role
from workshop.text import sanitise

NO_DELIVERY = "none"
Question = Literal["which_delivery", "extra_card", "barcode"]


class ScanForm(ShopForm):
    delivery = forms.ChoiceField(required=False)
    serial = ScanField()

    def __init__(self, chosen: str) -> None:
        """Nothing is chosen for the builder, unless there is nothing to choose between."""
        # A delivery stays chosen once it is complete, so that one card more is questioned.
        cards = Delivery.objects.of_cards()
        offered = cards.awaited() | cards.filter(pk=whole_number(chosen))
        awaited = [(str(each.pk), _label(each)) for each in offered]
        awaited += [
            (key, f"The replacement for {c.card}, from {c.supplier or 'its supplier'}")
            for key, c in _undated_claims().items()
        ]
        choices = [
            *[("", "Choose…")] * bool(awaited),
            *awaited,
            (NO_DELIVERY, "Not from a recorded delivery"),
        ]
        super().__init__(initial={"delivery": chosen})
        self.fields["delivery"].choices = choices  # type: ignore[attr-defined]


def _undated_claims() -> dict[str, Claim]:
    owed = Claim.objects.owed().select_related("card", "delivery")
    return {f"claim{claim.pk}": claim for claim in owed if not claim.awaited}


def _label(delivery: Delivery) -> str:
    return f"{delivery}" + f" ({delivery.received} here)" * bool(delivery.received)


@dataclass(frozen=True)
class Scan:
    """What became of one scan. With a question, the card has not been received."""

    typed: str
    delivery: str
    text: str
    is_received: bool = False
    question: Question | None = None
    # The questions about this scan that have been answered with yes.
    confirmed: tuple[str, ...] = ()


@site.page("stock/goods-in/", "goods_in", Role.BUILDER)
def goods_in(request: HttpRequest) -> HttpResponse:
    scan = _receive(request) if request.method == "POST" else None
    form = ScanForm(scan.delivery if scan else request.GET.get("delivery", ""))
    if scan and request.headers.get("X-Requested-With") == "fetch":
        return render(request, "stock/partials/scan_reply.html", {"scan": scan, "form": form})
    if scan and not scan.question:
        (messages.success if scan.is_received else messages.error)(request, scan.text)
        return redirect(f"{request.path}?{urlencode({'delivery': scan.delivery})}")
    latest = Card.objects.select_related("item__order", "item__build", "delivery").order_by("-id")[
        :15
    ]
    return site.show(request, "stock/goods_in.html", "Goods in", form=form, scan=scan, cards=latest)


def _receive(request: HttpRequest) -> Scan:
    typed, chosen = (sanitise(request.POST.get(name, ""))[:200] for name in ("serial", "delivery"))
    scan = partial(Scan, typed, chosen, confirmed=tuple(request.POST.getlist("confirmed")))
    try:
        serial = parse_serial(typed)
    except ValueError as error:
        return scan(f"Not received: '{typed}'. {error}")
    delivery = Delivery.objects.of_cards().filter(pk=whole_number(chosen)).first()
    is_new = not Card.objects.with_serials([serial]).exists()
    if is_new and (asked := _question(serial, chosen, delivery, request.POST.getlist("confirmed"))):
        return scan(asked[1], question=asked[0])
    try:
        if claim := _undated_claims().get(chosen):
            card = receive_replacement(claim.pk, act_of(request), serial=serial)
        else:
            [card] = receive_cards(
                [serial], act_of(request), delivery_id=delivery.pk if delivery else None
            )
    except Invalid as error:
        return scan(" ".join(error.errors.values()))
    card.refresh_from_db()
    whose = f" It is for {card.item}." if card.item else ""
    return scan(f"Received {card}: {_count(card.delivery)}{whose}", is_received=True)


def _question(
    serial: str, chosen: str, delivery: Delivery | None, confirmed: list[str]
) -> tuple[Question, str] | None:
    if (doubt := doubt_about(serial)) and "barcode" not in confirmed:
        return "barcode", f"Not received: {doubt}"
    claims = _undated_claims()
    is_chosen = delivery or chosen in (NO_DELIVERY, *claims)
    if not is_chosen and (claims or Delivery.objects.of_cards().awaited().exists()):
        return "which_delivery", f"Not received yet: choose the delivery that {serial} came in."
    if delivery and not delivery.outstanding and "extra_card" not in confirmed:
        return "extra_card", (
            f"Not received yet: no more cards were expected from {delivery.supplier}. "
            f"Choose the delivery that {serial} came in."
        )
    return None


def _count(delivery: Delivery | None) -> str:
    if delivery is None:
        return "not from a recorded delivery."
    complete = " That delivery is complete." * (not delivery.outstanding)
    ordered = delivery.quantity - delivery.extra
    return f"{delivery.received} of {ordered} from {delivery.supplier}.{complete}"
