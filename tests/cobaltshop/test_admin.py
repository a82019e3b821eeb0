from datetime import timedelta

import pytest

from builds.stages import Stage
from cobaltshop.pages.report.promises import report
from cobaltshop.workflows import building, orders
from cobaltshop.workflows.sweeps import SWEEPS, Sweep, run_sweep
from harness.samples import UNDERSIZED
from orders.models import Order
from tests.support.pages import words
from tests.support.shop import MONDAY, fresh
from workshop.calendar import Calendar
from workshop.models import User, Workshop

PHONE_ORDER = {
    "visit": "0" * 16,
    "name": "Test Buyer",
    "phone": "07700 900123",
    "line1": "1 High Street",
    "town": "Leeds",
    "postcode": "ls14ap",
    "m0-machine": "cobalt",
    "m0-quantity": 2,
    "m0-price": "3999.50",
    "m0-task": "full",
    "m0-params_b": "30 billion",
}


@pytest.mark.postgres
@pytest.mark.parametrize(
    "typed",
    [
        "{reference}",
        "{code} ",
        "{reference}/1",
        "buyer 123",
        "+44 (0)7700 900 123",
        "BUYER123@example.com",
        "ls14ap",
        "sn-0002",
        "po-0042",
        "1550 1234 5678 90",
    ],
)
def test_one_box_finds_an_order_by_anything(shop, owner, typed):
    shop.build(n=456, postcode="B1 1AA")
    order = shop.build(at=Stage.DISPATCHED, po_number="PO-0042").order
    typed = typed.format(reference=order.reference, code=order.reference[3:].lower())
    assert (
        owner.get("/admin/search/", {"q": typed}).url == f"/admin/orders/order/{order.pk}/change/"
    )


@pytest.mark.postgres
@pytest.mark.parametrize("typed", ["sian", "O'Neil", "SIÂN o’neil", "test siàn"])
def test_a_name_is_found_however_its_accents_are_typed(shop, owner, typed):
    order = shop.order(customer={"name": "Test Siân O’Neil", "email": "x@example.com"})
    assert f"/{order.pk}/" in owner.get("/admin/search/", {"q": typed}).url


@pytest.mark.postgres
@pytest.mark.parametrize("typed", ["", ".*", "(a", "[b\\", "%", "_", "'; --", "x\ty", "x" * 5000])
def test_odd_searches_find_nothing_and_break_nothing(shop, owner, typed):
    shop.order()
    found = owner.get("/admin/search/", {"q": typed}, follow=True)
    assert (found.status_code, found.context["cl"].result_count) == (200, 0 if typed else 1)


def test_a_stale_tab_is_refused_and_keeps_what_was_typed(shop, owner):
    order = shop.order()
    url = f"/admin/do/order/{order.pk}/details/"
    opened = owner.get(url).context["version"]
    orders.change_details(order.pk, shop.act, details={"po_number": "Theirs"})
    reply = owner.post(url, {"version": opened, "po_number": "Mine"})
    assert "Someone changed this" in reply.text
    assert 'value="Mine"' in reply.text
    assert fresh(order).po_number == "Theirs"


def test_a_replan_makes_no_tab_stale_but_a_person_does(shop, owner, api):
    build = shop.build()
    version = build.item.version
    shop.wait(days=2)
    shop.sweep()
    owner.post(f"/admin/do/build/{build.pk}/start/", {"version": version})
    assert fresh(build).stage == Stage.ASSEMBLY
    stale = api.post(f"/api/v1/builds/{build.pk}/assembled/", {"version": version})
    assert stale.status_code == 409


def test_opening_a_buttons_address_changes_nothing(shop, owner):
    build = shop.build()
    assert owner.get(f"/admin/do/build/{build.pk}/start/").status_code == 200
    assert fresh(build).stage == Stage.QUEUED


def test_a_button_never_leads_off_the_site(shop, owner):
    build = shop.build()
    reply = owner.post(f"/admin/do/build/{build.pk}/start/?next=https://example.com/admin/")
    assert reply.url == f"/admin/builds/build/{build.pk}/change/"


def test_records_cannot_be_edited_or_deleted_through_djangos_own_forms(shop, owner):
    build = shop.build()
    for record in (f"builds/build/{build.pk}", f"orders/order/{build.order.pk}"):
        for verb in ("change", "delete"):
            assert owner.post(f"/admin/{record}/{verb}/", {"stage": "ready"}).status_code == 403


def test_a_phone_order_is_saved_only_after_its_verdict_was_shown_and_only_once(shop, owner):
    shop.cards()
    unseen = owner.post("/admin/phone-order/", PHONE_ORDER | {"do": "confirm"}, follow=True)
    assert "Machines 1 to 2 : they will be held for a sizing call" in words(unseen)
    assert "No date until the sizing is agreed" in unseen.text
    assert not Order.objects.exists()
    form = PHONE_ORDER | {"do": "confirm", "seen": unseen.context["preview"].verdicts_key}
    assert len({owner.post("/admin/phone-order/", form).url for _ in range(2)}) == 1
    assert [str(item.price) for item in Order.objects.get().items.all()] == ["3999.50"] * 2


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"postcode": "LS1"}, "postcode"),
        ({"phone": ""}, "phone"),
        ({"needed_by": "2027-02-01"}, "needed_by"),
    ],
)
def test_a_phone_orders_mistakes_show_beside_their_fields(shop, owner, change, field):
    reply = owner.post("/admin/phone-order/", PHONE_ORDER | change | {"do": "save"}, follow=True)
    assert field in reply.context["form"].errors


def test_a_returning_customer_is_filled_in(shop, owner):
    shop.order(n=7, postcode="WV1 1AA")
    form = PHONE_ORDER | {"do": "find", "find": "07700900007"}
    shown = owner.post("/admin/phone-order/", form, follow=True).context
    assert (shown["form"]["name"].value(), shown["form"]["postcode"].value()) == (
        "Test Buyer 7",
        "WV1 1AA",
    )
    assert shown["lines"][0][0]["params_b"].value() == "30 billion"


def test_today_warns_when_even_one_sweep_has_stopped(shop, owner, monkeypatch):
    def stopped():
        for name in SWEEPS:
            run_sweep(name, shop.act.now)
        return "background jobs have stopped" in owner.get("/admin/").text

    monkeypatch.delitem(SWEEPS, "backup", raising=False)
    assert not stopped()
    monkeypatch.setitem(SWEEPS, "dates", Sweep(lambda now: 1 / 0))
    shop.wait(minutes=6)
    assert stopped()


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"benches": 0}, "benches"),
        ({"closes": "08:00"}, "closes"),
        ({"courier": "18:00"}, "courier"),
        ({"phone": "ring us"}, "phone"),
        ({"name": "Two\nlines"}, "name"),
        ({"benchs": 2}, "benchs"),
    ],
)
def test_settings_that_cannot_work_are_refused(api, change, field):
    assert list(api.patch("/api/v1/workshop/", change).json()) == [field]
    assert Workshop.objects.get().version == 1


def test_the_shops_name_and_adviser_reach_every_page(shop, api, client):
    api.patch(
        "/api/v1/workshop/", {"name": "Example PCs", "adviser": "Sam", "phone": "020 7946 0123"}
    )
    text = client.get("/sizing/", {"params_b": 70, "task": "full"}).text
    assert "Call Sam on 020 7946 0123" in text
    assert "Kevin" not in text


def test_the_owner_adds_staff_but_cannot_demote_themselves(shop, owner):
    new = {
        "username": "new",
        "role": "sales",
        "password1": "a long phrase",
        "password2": "a long phrase",
    }
    owner.post("/admin/workshop/user/add/", new)
    me = User.objects.get(username="owner")
    owner.post(f"/admin/workshop/user/{me.pk}/change/", {"username": "owner", "role": "builder"})
    assert dict(User.objects.values_list("username", "role")) == {"new": "sales", "owner": "owner"}
    assert owner.login(
        username="new", password="a long phrase", request=owner.request().wsgi_request
    )


def test_the_report_counts_what_happened(shop):
    shop.build(at=Stage.DISPATCHED)
    late = shop.build(at=Stage.STRESS_TEST)
    shop.run_test(late, "failed", hours=8 * 24)
    shop.advance(late, Stage.DISPATCHED)
    building.hold(shop.build(UNDERSIZED).pk, shop.act, reason="Ask")
    shop.build({"machine": "cobalt"})
    charts = report(MONDAY - timedelta(days=1), shop.act.now, Calendar())
    assert [chart.figure for chart in charts] == ["50%", "4 days", "Stress test", "50%", "1", "0%"]
    assert charts[0].values == {"Early": 1, "On the day": 0, "1 day late": 0, "2 or more late": 1}
