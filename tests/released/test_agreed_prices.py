"""Release 1.0 did not record whether a price was agreed, so the upgrade works it out."""

from decimal import Decimal
from importlib import import_module

from django.apps import apps

from cobaltshop.workflows import sizing
from cobaltshop.workflows.catalogue import change_machine
from harness.samples import COBALT
from orders.models import Machine, OrderItem


def test_an_old_list_price_is_not_taken_for_an_agreed_one(shop):
    def list_at(price):
        shop.wait(hours=1)
        cobalt = Machine.objects.get(slug="cobalt")
        change_machine(cobalt.pk, shop.act, changes={"price": Decimal(price)})
        shop.wait(hours=1)

    list_at(4299)
    _, haggled = shop.place(COBALT, COBALT).items.all()
    sizing.change_price(haggled.pk, shop.act, price=Decimal(4000))
    list_at(4399)
    shop.place(COBALT, COBALT | {"price": "4100"})
    OrderItem.objects.update(price_agreed=False)

    import_module("orders.migrations.0005_fill_prices_and_card_history").mark_agreed_prices(
        apps, None
    )
    assert list(OrderItem.objects.order_by("id").values_list("price", "price_agreed")) == [
        (4299, False),
        (4000, True),
        (4399, False),
        (4100, True),
    ]
