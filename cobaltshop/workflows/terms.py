"""An order's discount, carriage and VAT, and its one-off lines."""

from decimal import Decimal

from cobaltshop.workflows.steps.editing import edit_order
from cobaltshop.workflows.use_case import use_case
from orders import rules
from orders import services as order_services
from orders.limits import MOST_ONE_OFFS
from orders.models import Event, Order
from orders.pricing import pennies
from orders.services import event_log
from workshop.acts import Act
from workshop.errors import Invalid, Refused
from workshop.money import percent, pounds


@use_case
def change_terms(
    order_id: int,
    act: Act,
    *,
    discount: Decimal | None = None,
    carriage: Decimal | None = None,
    vat_rate: Decimal | None = None,
    vat_reason: str | None = None,
) -> None:
    """What is not given stays as it is. A new rate of VAT keeps the net, and needs its reason."""
    order = edit_order(order_id, act)
    rules.CHANGE_TERMS.check(order)
    given = {"discount": discount, "carriage": carriage, "vat_rate": vat_rate}
    changes = {name: new for name, new in given.items() if new not in (None, getattr(order, name))}
    news = [_described(name, getattr(order, name), new) for name, new in changes.items()]
    reason = _reason_for(order, order.vat_rate if vat_rate is None else vat_rate, vat_reason)
    if reason != order.vat_reason and "vat_rate" not in changes:
        news.append("Reason for the VAT rate changed.")
    if news:
        detail = reason if reason != order.vat_reason else ""
        event_log.record(act, order, Event.Kind.PRICE, " ".join(news), detail)
    order_services.update(order, {**changes, "vat_reason": reason})


def _described(name: str, old: Decimal, new: Decimal | None) -> str:
    shown = pounds if name == "carriage" else percent
    label = "VAT" if name == "vat_rate" else name.capitalize()
    return f"{label} changed from {shown(old)} to {shown(new or Decimal())}."


def _reason_for(order: Order, rate: Decimal, given: str | None) -> str:
    if rate == order.vat_included:
        return ""
    reason = order.vat_reason if given is None and rate == order.vat_rate else given
    if not reason:
        usual = percent(order.vat_included)
        raise Invalid({"vat_reason": f"Say why VAT is {percent(rate)} and not {usual}."})
    return reason


@use_case
def add_line(order_id: int, act: Act, *, name: str, price: Decimal, quantity: int = 1) -> None:
    order = edit_order(order_id, act)
    rules.CHANGE_TERMS.check(order)
    if len(order.one_offs) >= MOST_ONE_OFFS:
        raise Refused(f"An order has at most {MOST_ONE_OFFS} one-off lines.")
    if any(each["name"] == name for each in order.one_offs):
        raise Invalid({"name": "The order has that line already. Remove it first to change it."})
    line = {"name": name, "quantity": quantity, "price": str(pennies(price))}
    order_services.update(order, {"one_offs": [*order.one_offs, line]})
    event_log.record(
        act, order, Event.Kind.PRICE, f"Line added: {quantity} at {pounds(price)}.", name
    )


@use_case
def remove_line(order_id: int, act: Act, *, name: str) -> None:
    order = edit_order(order_id, act)
    rules.CHANGE_TERMS.check(order)
    if (rest := [each for each in order.one_offs if each["name"] != name]) == order.one_offs:
        raise Invalid({"name": "The order has no such line."})
    order_services.update(order, {"one_offs": rest})
    event_log.record(act, order, Event.Kind.PRICE, "Line removed.", name)
