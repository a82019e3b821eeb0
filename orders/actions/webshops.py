"""What sales can do about a web shop's webhook, and the owner about its SKUs."""

from functools import partial
from typing import Any

from django import forms

from cobaltshop.admin.links import page, page_of
from cobaltshop.workflows import privacy, webshops
from orders import rules
from orders.actions.items import price_field
from orders.actions.order_fields import AddressFields, ContactFields, DeliveryFields, DetailFields
from orders.limits import MOST_EXTRAS, MOST_MACHINES
from orders.models import Extra, Machine, Sku, Webhook
from orders.queries.webshop_orders import WebshopOrder
from orders.webshops.extras import shared_out
from orders.webshops.request_builder import EXTRA, other_goods_note, prices
from orders.webshops.snapshots import LONGEST_CODE, Line
from workshop.declarations.action import Action, ActionSet, Button
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Invalid
from workshop.forms import ParsedField
from workshop.models import Role
from workshop.phones import format_phone
from workshop.text import clean_line

UNCHOSEN = "?"


def _named(goods: Machine | Extra) -> str:
    """What is retired is offered too, because the web shop may have sold it all the same."""
    return f"{goods} (retired)" if goods.retired else str(goods)


class MachineField(forms.ChoiceField):
    """Nothing is chosen at first, because a slip here would build a machine or drop one."""

    def __init__(self, label: str, **more: Any) -> None:
        machines = [(each.slug, _named(each)) for each in Machine.objects.all()]
        extras = [(EXTRA + each.sku, f"Extra: {_named(each)}") for each in Extra.objects.all()]
        choices = [(UNCHOSEN, "Choose…"), *machines, *extras, ("", "Other goods, not built here")]
        super().__init__(label=label, choices=choices, required=False, initial=UNCHOSEN, **more)

    def validate(self, value: str) -> None:
        super().validate(value)
        if value == UNCHOSEN:
            raise forms.ValidationError("Choose a machine, or other goods.")


class CorrectionForm(ActionForm, DeliveryFields, DetailFields, AddressFields, ContactFields):
    """The order as it was read, with a row for each of its lines, since any may be a machine."""

    def __init__(self, *args: Any, record: Webhook, **kwargs: Any) -> None:
        self.sale = WebshopOrder(record)
        self.goods = [each for each in self.sale.newest.lines if each.quantity]
        super().__init__(*args, record=record, **kwargs)
        for n, goods in enumerate(self.rows):
            self.fields |= {
                f"machine{n}": MachineField(
                    goods.title or goods.sku, help_text=goods.sku and f"SKU {goods.sku}"
                ),
                f"quantity{n}": forms.IntegerField(label="How many", min_value=1),
                f"price{n}": price_field(help_text="Each. Blank for the list price."),
            }

    @property
    def rows(self) -> list[Line]:
        return self.goods or [Line("", "Machine", 1)]

    def _item(self, goods: Line) -> dict[str, Any]:
        return self.sale.request_builder.item(goods, self.sale.newest)

    def starting_values(self, webhook: Webhook) -> dict[str, Any]:
        request = self.sale.request
        values = {
            **request["customer"],
            **request["address"],
            **request["delivery"],
            "po_number": request["po_number"],
        }
        # Which goods are not built here is for this form to settle.
        unsettled = set(map(other_goods_note, self.goods))
        notes = [note for note in request["notes"].split("\n") if note not in unsettled]
        for n, goods in enumerate(self.rows):
            meaning = self.sale.request_builder.meaning(goods)
            values[f"machine{n}"] = UNCHOSEN if meaning is None else meaning
            values[f"price{n}"] = prices(goods, self.sale.newest)[0].get("price")
            values[f"quantity{n}"] = goods.quantity
        return values | {"phone": format_phone(values.get("phone", "")), "notes": "\n".join(notes)}

    def arguments(self) -> dict[str, Any]:
        given, items, extras, others = self.cleaned_data, [], [], []
        for n, goods in enumerate(self.rows):
            chosen, price, count = (
                given[f"{name}{n}"] for name in ("machine", "price", "quantity")
            )
            units: list[dict[str, Any]] = list(prices(goods, self.sale.newest))
            # The web shop's own prices keep the odd pennies of a line that does not divide.
            if {f"price{n}", f"quantity{n}"} & set(self.changed_data):
                units = [{"price": price}] * min(count, MOST_MACHINES * MOST_EXTRAS + 1)
            if chosen.startswith(EXTRA):
                extras += [{"sku": chosen.removeprefix(EXTRA), **unit} for unit in units]
            elif chosen:
                item = self._item(goods) | {"machine": chosen}
                items += [item | unit for unit in units[: MOST_MACHINES + 1]]
            else:
                others.append(goods)
        if not items:
            raise Invalid({"machine0": "Choose which line is a machine. If none is, dismiss this."})
        order = {"customer": self.part(ContactFields), "address": self.part(AddressFields)}
        details = self.details(DetailFields) | {
            "notes": "\n".join([*map(other_goods_note, others), given["notes"]]),
            "other_goods": "\n".join(map(str, others)),
            **{name: self.sale.request[name] for name in ("shipping_method", "billing")},
        }
        return {
            "order": order | details | {"items": shared_out(items, extras)},
            "lines": {goods.key: given[f"machine{n}"] for n, goods in enumerate(self.goods)},
        }


class SkuForm(ActionForm):
    suggestible = ("code",)
    code = ParsedField(
        partial(clean_line, limit=LONGEST_CODE),
        label="SKU",
        help_text="For a product that has no SKU, give its title. Letter case is ignored.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["machine"] = MachineField("What is it?")

    def arguments(self) -> dict[str, Any]:
        code, chosen = self.cleaned_data["code"], self.cleaned_data["machine"]
        kind = "extra" if chosen.startswith(EXTRA) else "machine"
        return {"code": code, kind: chosen.removeprefix(EXTRA)}


def _lost_by_dismissing(webhook: Webhook) -> str:
    lines = "; ".join(map(str, webhook.left_off))
    return lines and f"This stays off the order, and nothing is built for it: {lines}."


def _about_dismissing(webhook: Webhook) -> str:
    copies = "" if webhook.external_id else " Any copies of it go too."
    return f"{webhook.reason}\n\nThis takes it off the list, and changes no order.{copies}"


def _remapping_warning(held: int) -> str:
    if not held:
        return ""
    orders = "1 order was" if held == 1 else f"{held} orders were"
    return f"Saved. {orders} read before this, so nothing was added or changed: see the inbox."


_ABOUT_THEIR_FIGURES = (
    "The web shop's VAT, delivery charge, other goods, payments and refunds are added, each with "
    "its own date. No customer is told. If a sale is in your accounts, correct it there too."
)
WEBHOOK = ActionSet[Webhook](
    model=Webhook,
    actions=[
        Action(
            "correct",
            workflow=webshops.correct,
            role=Role.SALES,
            allowed=lambda webhook: (
                rules.REPLAY_WEBHOOK(webhook) and webhook.external_id and not webhook.order_id
            ),
            form=CorrectionForm,
            button=Button(
                "Fix and import",
                tone="main",
                about="It is imported as you leave it here, and confirmed if it has been paid for.",
            ),
        ),
        Action(
            "replay",
            workflow=webshops.replay,
            role=Role.SALES,
            allowed=lambda webhook: rules.REPLAY_WEBHOOK(webhook) and webhook.external_id,
            button=Button(
                "Try again", warning=lambda reason: reason and f"It still needs attention. {reason}"
            ),
        ),
        Action(
            "figures",
            workflow=webshops.use_their_figures,
            role=Role.OWNER,
            allowed=rules.USE_THEIR_FIGURES,
            form=ActionForm,
            button=Button(
                "Use the web shop's figures",
                tone="main",
                about=_ABOUT_THEIR_FIGURES,
                warning=lambda left: left and f"Saved, but it still needs attention. {left}",
            ),
        ),
        Action(
            "dismiss",
            workflow=webshops.dismiss,
            role=Role.SALES,
            allowed=rules.DISMISS_WEBHOOK,
            form=ActionForm,
            button=Button("Dismiss", about=_about_dismissing, caution=_lost_by_dismissing),
        ),
        Action(
            "erase",
            workflow=privacy.erase_sale,
            role=Role.OWNER,
            allowed=lambda w: not w.order_id and w.status in Webhook.SETTLED,
            form=ActionForm,
            button=Button(
                "Erase",
                tone="danger",
                about="Blanks all that the web shop sent about this order. It cannot be undone.",
            ),
        ),
    ],
    home=page_of,
)
SKU = ActionSet[Sku](
    model=Sku,
    actions=[
        Action("remove", workflow=webshops.remove_sku, role=Role.OWNER, button=Button("Remove"))
    ],
    home=lambda _: page("skus"),
)
NEW_SKU = ActionSet[None](
    name="skus",
    actions=[
        Action(
            "sku",
            workflow=webshops.map_sku,
            role=Role.OWNER,
            form=SkuForm,
            button=Button(
                "Map a SKU",
                tone="main",
                about=(
                    "Orders in the inbox that were waiting for this SKU are dealt with at once. "
                    "If it meant something else before, the orders it affects return to the inbox."
                ),
                warning=_remapping_warning,
            ),
        ),
        Action(
            "figures",
            workflow=webshops.use_all_their_figures,
            role=Role.OWNER,
            form=ActionForm,
            button=Button(
                "Use the web shop's figures for all",
                about=_ABOUT_THEIR_FIGURES,
                warning=lambda left: (
                    f"Saved. Orders that still need attention: {left}." * bool(left)
                ),
                on_record_page=False,
            ),
        ),
    ],
    home=lambda _: page("skus"),
)
