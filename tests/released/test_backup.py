"""Each release's backup is of its demo shop. `facts.json` is what that release's API said of it."""

import json
from datetime import datetime
from io import StringIO
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db.models import Sum
from django.utils import timezone
from rest_framework.test import APIClient

from billing.models import Payment
from builds.models import Build
from builds.stages import Stage
from harness.samples import COBALT
from notifications.models import Message
from orders.models import Order
from returns.models import Return
from tests.billing.books import delivered, rows
from tests.orders.sale.selling import stock_the_catalogue
from tests.returns.test_returns import come_back
from tests.support.shop import builds_of, fresh
from tests.support.summaries import check_summaries
from workshop.models import Workshop

pytestmark = pytest.mark.postgres

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/shop.backup"))


def within(then, now):
    """`now`, less whatever fields have been added since `then`."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: within(then[name], now[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [within(*pair) for pair in zip(then, now, strict=True)]
    return now


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_shop_opens_whole_and_carries_on(shop, client, release):
    facts = json.loads((release / "facts.json").read_text())
    shop.clock.move_to(datetime.fromisoformat(facts["taken_at"]))
    call_command("restore", release / "shop.backup", stdout=StringIO())

    assert {label: apps.get_model(label).objects.count() for label in facts["rows"]} == facts[
        "rows"
    ]
    check_summaries(timezone.now())
    paid = {o["reference"]: o["paid_amount"] for o in facts["orders"] if o.get("paid_amount")}
    stored = Payment.objects.values_list("order__reference").annotate(Sum("amount")).order_by()
    assert {reference: f"{amount:.2f}" for reference, amount in stored} == paid
    api = APIClient(headers={"Authorization": f"Bearer {facts['token']}"})
    orders = api.get("/api/v1/orders/").json()["results"]
    assert within(facts["orders"], orders) == facts["orders"]
    for order in facts["orders"]:
        assert order["reference"] in client.get(order["tracking_url"]).text
    assert client.post("/admin/login/", facts["login"]).status_code == 302

    builds = (item["build"] for order in facts["orders"] for item in order["items"])
    imported = set(Build.objects.filter(is_past_sale=True).values_list("pk", flat=True))
    left = [build for build in builds if build and build["id"] not in imported]
    shipments = api.get("/api/v1/shipments/").json()["results"]
    assert (
        {
            box["build"]: (each["carrier"], box["tracking_number"], each["dispatched_at"])
            for each in shipments
            for box in each["parcels"]
        }
        == {
            build["id"]: (build["carrier"], build["tracking_number"], build["dispatched_at"])
            for build in left
            if build["dispatched_at"]
        }
        != {}
    )
    assert not Build.objects.filter(shipped_card=None).exclude(dispatched_at=None).exists()

    shop.sweep()
    assert shop.advance(Build.objects.filter(stage=Stage.READY).first(), Stage.DELIVERED).is_proven
    assert shop.order().status == "confirmed"


@pytest.mark.django_db(transaction=True)
def test_only_machines_with_no_warranty_of_their_own_take_the_setting(shop):
    recorded, old = builds_of(shop.order(COBALT, COBALT))
    call_command("migrate", "builds", "0010", verbosity=0)
    Build.objects.filter(pk=old.pk).update(warranty_months=None)
    Workshop.objects.update(warranty_months=36)
    call_command("migrate", verbosity=0)
    assert (fresh(recorded).warranty_months, fresh(old).warranty_months) == (12, 36)


@pytest.mark.django_db(transaction=True)
def test_the_upgrade_invents_no_refund_and_works_out_one_that_is_due(shop):
    stock_the_catalogue(shop)
    orders = [delivered(shop, n=n) for n in (1, 2)]
    was_paid, is_due = (come_back(shop, builds_of(order)[0]) for order in orders)
    told = Message.objects.count()
    call_command("migrate", "billing", "0001", verbosity=0)
    Order.objects.update(paid_amount=4200, paid_at=timezone.now(), machines=None)
    Return.objects.update(outcome="refund")
    Return.objects.filter(pk=was_paid.pk).update(refunded_at=timezone.now())
    call_command("migrate", verbosity=0)

    assert list(Return.objects.refunded_with_no_amount()) == [was_paid]
    assert (fresh(is_due).refund_amount, Message.objects.count()) == (4200, told)
    assert [(fresh(o).total, rows(o), fresh(o).balance) for o in orders] == [
        (4200, [4200], 0),
        (4200, [4200], -4200),
    ]
