import pytest

from orders.models import Order, Sku, Webhook
from tests.orders.webshops.payloads import line, shopify, woocommerce_error
from tests.orders.webshops.webhooks import send_webhook


@pytest.fixture
def sales(staff_as):
    return staff_as("sales")


def held():
    return Webhook.objects.held().get()


def do(webhook, action):
    return f"/admin/do/webhook/{webhook.pk}/{action}/"


def correct(client, webhook, **changes):
    form = client.get(do(webhook, "correct")).context["form"]
    shown = {field.name: field.value() or "" for field in form}
    return client.post(do(webhook, "correct"), shown | changes)


ABROAD = shopify()["shipping_address"] | {"country_code": "FR"}


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"postcode": "LS1"}, "not a full UK postcode"),
        ({"lines": [line("G6-64")]}, "known machine: 1 x Product G6-64 (G6-64)"),
        ({"lines": [line(quantity=10**9)]}, "1 to 50 machines"),
        ({"lines": [line(current_quantity="two")]}, "not a count"),
        ({"shipping_address": None}, "Address: This is required"),
        ({"shipping_address": ABROAD}, "outside the UK (FR)"),
        ({"test": True}, "test order"),
        (
            {"fulfillment_status": "fulfilled", "created_at": "2026-01-05T10:00Z"},
            "already fulfilled",
        ),
    ],
)
def test_a_held_order_shows_its_reason_on_the_today_page_and_in_the_inbox(sales, change, reason):
    send_webhook("shopify", shopify(**change))
    assert not Order.objects.exists()
    for page in ("", "orders/webhook/?q=%231001", f"orders/webhook/{held().pk}/change/"):
        assert reason in sales.get(f"/admin/{page}").text
    assert sales.get(do(held(), "correct")).status_code == 200


def test_sales_correct_an_order_and_later_webhooks_keep_the_correction(web, sales):
    wrong = {"postcode": "LS1", "lines": [line("G6-64"), line("mat")]}
    web.sends("pending", **wrong)
    web.sends("paid", 1, **wrong)
    assert "Choose a machine, or other goods" in correct(sales, held(), machine0="cobalt").text
    assert "Choose which line" in correct(sales, held(), machine0="", machine1="").text
    chosen = {"machine0": "cobalt", "machine1": ""}
    assert "not a full UK postcode" in correct(sales, held(), **chosen).text
    assert correct(sales, held(), **chosen, postcode="ls14ap").status_code == 302
    web.sends("paid", 2, **wrong)
    order = Order.objects.get()
    assert (order.status, order.postcode) == ("confirmed", "LS1 4AP")
    assert order.notes == "Also ordered, not built here: 1 x Product mat (mat)"
    assert order.items.get().sizing.workload["task"] == "inference"
    assert not Webhook.objects.held().exists()
    web.sends("cancelled", 3, **wrong)
    assert Order.objects.get().status == "cancelled"


def test_a_correction_in_the_web_shop_clears_the_inbox(web):
    web.sends(postcode="LS1")
    web.sends("paid", 1)
    assert (Order.objects.get().status, Webhook.objects.held().count()) == ("confirmed", 0)


def test_the_owner_maps_a_sku_which_places_the_order_once(web, owner, sales):
    web.sends(lines=[line("G6-Max")])
    assert "still needs attention" in sales.post(do(held(), "replay"), follow=True).text
    mapping = {"code": "g6-MAX", "machine": "cobalt-max"}
    assert sales.post("/admin/do/skus/new/sku/", mapping).status_code == 403
    webhook = held()
    assert "g6-max" in owner.post("/admin/do/skus/new/sku/", mapping, follow=True).text
    assert Order.objects.get().status == "confirmed"
    for _ in range(2):
        sales.post(do(webhook, "replay"))
    assert Order.objects.get().items.get().machine.slug == "cobalt-max"


def test_an_order_for_only_known_other_goods_is_ignored(web, owner):
    owner.post("/admin/do/skus/new/sku/", {"code": "mat", "machine": ""})
    web.sends(lines=[line("MAT")])
    assert (Webhook.objects.get().status, Order.objects.count()) == ("done", 0)


def test_a_default_sku_can_be_overridden_and_then_restored(owner):
    owner.post("/admin/do/skus/new/sku/", {"code": "Cobalt", "machine": ""})
    assert Sku.objects.meanings() == {"cobalt": None, "cobalt-max": "cobalt-max"}
    owner.post(f"/admin/do/sku/{Sku.objects.get().pk}/remove/")
    assert Sku.objects.meanings() == {"cobalt": "cobalt", "cobalt-max": "cobalt-max"}


def test_a_dismissed_order_is_held_again_when_paid_and_never_placed_automatically(web, sales):
    web.sends("pending", postcode="LS1")
    sales.post(do(held(), "dismiss"))
    web.sends("pending", 1)
    assert not Webhook.objects.held().exists()
    web.sends("paid", 2)
    assert not Order.objects.exists()
    sales.post(do(held(), "replay"))
    assert Order.objects.get().status == "confirmed"


def test_a_builder_sees_nothing_of_the_inbox(web, staff_as):
    web.sends(postcode="LS1")
    builder = staff_as("builder")
    for page in ("/admin/orders/webhook/", "/admin/skus/", do(held(), "correct")):
        assert builder.get(page).status_code == 403
    assert "#1001" not in builder.get("/admin/").text


def test_an_error_in_place_of_an_order_is_shown_each_time_it_comes(sales):
    for _ in range(2):
        for _ in range(3):
            send_webhook("woocommerce", woocommerce_error())
        assert "recreate each webhook" in sales.get("/admin/").text
        sales.post(do(Webhook.objects.held().last(), "dismiss"))
        assert not Webhook.objects.held().exists()


@pytest.mark.postgres
def test_rows_that_need_attention_come_first_in_the_inbox(sales):
    for number in (1, 2, 3, 4):
        postcode = "LS1" if number % 2 else "LS1 4AP"
        send_webhook("shopify", shopify(id=number, name=f"#{number}", postcode=postcode))
    rows = sales.get("/admin/orders/webhook/").context["cl"].result_list
    assert [webhook.number for webhook in rows] == ["3", "1", "4", "2"]
