import pytest

from harness.samples import COBALT, INFERENCE_8B, MAX, UNDERSIZED, order_body
from orders.models import Customer, Event, Order
from tests.support.shop import messages, open_calls
from workshop.errors import Refused

ORDERS = "/api/v1/orders/"


def changed(path, value):
    body = order_body({"machine": "cobalt", "workload": dict(INFERENCE_8B)})
    *parents, last = [int(part) if part.isdigit() else part for part in path.split(".")]
    target = body
    for parent in parents:
        target = target[parent]
    target[last] = value
    return body


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("customer", None),
        ("customer", "someone"),
        ("customer.name", " "),
        ("customer.name", "A\r\nBcc: x@example.com"),
        ("customer.name", "a\0"),
        ("customer.name", "x" * 121),
        ("customer.email", "nobody"),
        ("customer.phone", "12"),
        ("customer.phone", 7700900123),
        ("address.postcode", "ZZ99 9ZZ"),
        ("address.town", ""),
        ("address.county", "Kent"),
        ("items", []),
        ("items", [COBALT] * 51),
        ("items.0", "cobalt"),
        ("items.0.machine", "cobalt-ultra"),
        ("items.0.price", "-1"),
        ("items.0.price", True),
        ("items.0.workload.params_b", -3),
        ("items.0.workload.task", "mining"),
        ("needed_by", "01/02/2027"),
        ("needed_by", "0001-01-01"),
        ("notes", ["a"]),
        ("advised", "yes"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(api, path, value):
    reply = api.post(ORDERS, changed(path, value))
    assert (reply.status_code, list(reply.json())) == (400, [path])
    assert (Order.objects.count(), Customer.objects.count()) == (0, 0)


def test_one_way_to_reach_the_customer_is_needed_and_enough(api):
    assert api.post(ORDERS, changed("customer.email", "")).status_code == 201
    assert "customer.email" in api.post(ORDERS, changed("customer", {"name": "X"})).json()


def test_an_order_comes_back_normalised_and_assessed(api):
    order = api.post(ORDERS, order_body(COBALT, MAX, postcode="iv11aa")).json()
    assert (order["status"], order["delivery_zone"]) == ("received", "highlands")
    assert (order["address"]["postcode"], order["customer"]["phone"]) == (
        "IV1 1AA",
        "+447700900123",
    )
    assert [(i["sizing"]["match"], i["build"]) for i in order["items"]] == [("ok", None)] * 2
    assert (open_calls(), messages("confirmed")) == ([], [])


@pytest.mark.parametrize(
    ("item", "flag", "held"),
    [
        (UNDERSIZED, "Needs the Max", True),
        ({"machine": "cobalt-max", "workload": INFERENCE_8B}, "Max is money wasted", False),
        ({"machine": "cobalt"}, "Workload not known", False),
    ],
)
def test_a_mismatch_shows_in_the_admin_and_raises_a_call(shop, owner, item, flag, held):
    build = shop.build(item)
    assert (build.is_held, open_calls()) == (held, ["sizing"])
    for page in ("orders/order/", f"orders/order/{build.order.pk}/change/", "board/"):
        assert flag in owner.get(f"/admin/{page}").text


@pytest.mark.postgres
def test_a_repeated_request_makes_one_order_and_a_reused_key_is_refused(api):
    key = {"Idempotency-Key": "k1"}
    first, second = (api.post(ORDERS, order_body(), headers=key).json() for _ in range(2))
    assert first == second
    assert api.post(ORDERS, order_body(MAX), headers=key).status_code == 409
    assert Order.objects.count() == 1


def test_a_returning_customer_is_known_but_a_colleague_on_the_same_number_is_not(shop):
    switchboard = {"phone": "020 7946 0123"}
    first = shop.place(customer={"name": "A", "email": "a@example.com", **switchboard})
    assert (
        shop.place(customer={"name": "Dr A", "email": "A@Example.com"}).customer == first.customer
    )
    assert shop.place(customer={"name": "a", **switchboard}).customer == first.customer
    assert shop.place(customer={"name": "B", **switchboard}).customer != first.customer


def test_confirming_twice_or_after_cancelling_is_refused(shop, api):
    url = f"{ORDERS}{shop.place()}/"
    assert [api.post(f"{url}confirm/").status_code for _ in range(2)] == [200, 409]
    assert api.post(f"{url}cancel/", {"reason": "Changed plans"}).json()["status"] == "cancelled"
    assert "already cancelled" in api.post(f"{url}confirm/").json()["detail"]
    assert (len(messages("confirmed")), len(messages("cancelled"))) == (1, 1)


def test_a_customer_with_no_email_is_texted_instead(shop):
    shop.order(customer={"name": "X", "phone": "07700 900001"})
    assert [message.channel for message in messages("confirmed")] == ["sms"]


def test_the_log_and_the_orders_cannot_be_changed_or_deleted(shop):
    order = shop.order()
    event = order.events.first()
    attempts = [event.save, event.delete, Event.objects.all().delete, order.delete]
    attempts += [lambda: Event.objects.update(text=""), order.items.get().build.delete]
    for attempt in attempts:
        with pytest.raises(Refused):
            attempt()
