import json
from datetime import date
from decimal import Decimal

import pytest
from axes.models import AccessAttempt

from builds.stages import Stage
from cobaltshop.workflows import files, mail, payments, returns, sizing, undelivered
from cobaltshop.workflows.shop import add_time_off
from harness.samples import UNDERSIZED, email_from, photo
from orders.models import Machine, Sku, Webhook
from returns.models import Claim
from shipping.models import WriteBack
from tests.billing.books import invoice, pay
from tests.orders.sale.selling import quoted, stock_the_catalogue
from tests.sizing.configs import LLAMA_8B
from workshop.uploads import prepare


@pytest.fixture
def records(shop, api):
    """A shop with at least one of every kind of record that has a button."""
    shop.build(at=Stage.FINAL_CHECK), shop.build(UNDERSIZED), shop.delivery(1, date(2027, 4, 1))
    add_time_off(
        shop.act,
        changes={"first_date": date(2027, 5, 4), "last_date": date(2027, 5, 4), "whole_shop": True},
    )
    sizing.add_model(shop.act, name="Newcomer-8B", config=json.dumps(LLAMA_8B))
    stock_the_catalogue(shop), quoted(shop), shop.part("CASE", 1)
    left = shop.build(at=Stage.DISPATCHED)
    invoice(shop, left.order), pay(shop, left.order, 100)
    payments.give_credit(left.order.pk, shop.act, amount=Decimal(1), reason="Late")
    returns.book(left.pk, shop.act, kind="warranty", reason="No picture")
    undelivered.lost(shop.build(at=Stage.DISPATCHED).pk, shop.act, outcome="refund")
    WriteBack.objects.create(shipment=left.parcel.shipment, due_at=shop.act.now)
    Claim.objects.create(card=left.card, sent_at=shop.act.now)
    AccessAttempt.objects.create(username="x", ip_address="192.0.2.1", failures_since_start=5)
    files.add_to_build(left.pk, shop.act, uploads=[prepare("case.jpg", photo())])
    mail.receive(email_from("stranger@example.com", "Hello").as_bytes(), shop.act.now)
    Sku.objects.create(code="g6", machine=Machine.objects.first())
    Webhook.objects.create(source="shopify", body="{}", status="held", received_at=shop.act.now)
