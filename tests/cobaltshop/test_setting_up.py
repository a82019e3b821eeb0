"""A new shop's first steps, and the settings that it refuses."""

import re
from datetime import date

import pytest

from builds.stages import Stage
from cobaltshop.admin.links import page_of
from cobaltshop.workflows import catalogue, privacy
from cobaltshop.workflows.shop import add_time_off
from orders.models import Machine
from tests.import_export.samples import ADA, run_import, sheet
from tests.support.shop import fresh
from workshop.errors import Invalid
from workshop.models import TimeOff, Workshop
from workshop.queries.set_up import STEPS, steps_left


def left():
    return steps_left(Workshop.objects.get())


def test_importing_first_finishes_only_its_own_step(shop, owner):
    assert (left(), "Take the first order" in owner.get("/admin/").text) == (list(STEPS), True)
    run_import(sheet(ADA | {"status": "Building", "serial": "SN-1"}))
    assert left() == [step for step in STEPS if step not in ("restore", "order")]


def test_a_step_goes_when_it_is_done(shop, owner, staff_as, mail, twilio):
    shop.set(adviser_email="kevin@example.com", guide_only=False)
    Machine.objects.update(price=4000), staff_as("sales"), shop.build(at=Stage.DISPATCHED)
    assert (left(), "Set up first" in owner.get("/admin/").text) == ([], False)


@pytest.mark.parametrize("step", STEPS)
def test_any_step_can_be_skipped(shop, owner, step):
    assert re.search(rf'name="step"\s+value="{step}"', owner.get("/admin/").text)
    for _ in range(2):
        owner.post("/admin/do/steps/new/skip/", {"step": step})
    assert left() == [other for other in STEPS if other != step]


def test_two_models_cannot_share_a_name(shop):
    pk = Machine.objects.get(slug="cobalt").pk
    with pytest.raises(Invalid, match="Another model"):
        catalogue.change_machine(pk, shop.act, changes={"name": " cobalt  MAX"})


@pytest.mark.parametrize("number", ["0113 496 0123", "+33 6 12 34 56 78"])
def test_texts_need_a_uk_mobile(shop, api, number):
    reply = api.patch("/api/v1/workshop/", {"adviser_mobile": number})
    assert (reply.status_code, "UK mobile" in reply.text) == (400, True)


def test_a_closure_last_year_is_refused_and_an_old_one_can_be_removed(shop, owner):
    days = {"first_date": date(2026, 3, 8), "last_date": date(2026, 3, 9), "whole_shop": True}
    with pytest.raises(Invalid, match="Check the year"):
        add_time_off(shop.act, changes=days)
    assert not TimeOff.objects.exists()
    old = TimeOff.objects.create(**days)
    assert f"/do/timeoff/{old.pk}/remove/" in owner.get("/admin/settings/").text


@pytest.mark.parametrize("stage", [Stage.DISPATCHED, Stage.DELIVERED])
def test_an_erased_order_offers_only_what_can_be_done(shop, owner, stage):
    build = shop.build(at=stage)
    privacy.erase_customer(build.order.customer_id, shop.act)
    build = fresh(build)
    pages = [*map(page_of, (build.order, build)), f"/admin/returns/return/?q={build.card}"]
    pages += [page_of(message) for message in build.order.messages.all()]
    pages += ["/admin/builds/build/?stage__exact=" + stage, "/admin/orders/order/"]
    text = "".join(owner.get(page).text for page in pages)
    assert set(re.findall(r"/admin/do/(\w+)/\d+/([\w-]+)/", text)) == {
        ("order", name) for name in ("invoice", "pay")
    }
