import json
from decimal import Decimal

import pytest

from orders import webshops
from orders.webshops.charges import charges_of
from orders.webshops.request_builder import RequestBuilder
from orders.webshops.snapshots import Payment, money_moved
from sizing.product_options import read_product_options
from tests.orders.webshops.payloads import (
    PAYLOADS,
    REFUND,
    SHIPPING,
    line,
    shopify,
    shopify_shipping,
    woocommerce,
    woocommerce_fee,
    woocommerce_option,
)

READER = RequestBuilder({"cobalt": "cobalt", "mat": None}, read_product_options)
UNPAID, PAID, ENDED = Payment


def snapshot(payload):
    return webshops.read(
        "woocommerce" if "billing" in payload else "shopify", "", json.dumps(payload)
    )


def request(payload):
    return READER.request(snapshot(payload))


@pytest.mark.parametrize("payload", PAYLOADS.values())
def test_both_shops_give_the_same_request(payload):
    workload = {"model": "Llama-3.1-8B", "task": "inference", "seq_len": 8192}
    assert request(payload(lines=[line("COBALT", 2), line("mat")])) == {
        "customer": {
            "name": "Test Buyer",
            "email": "buyer@example.com",
            "phone": "+447700900123",
            "organisation": "",
        },
        "address": {"line1": "1 High Street", "line2": "", "town": "Leeds", "postcode": "LS1 4AP"},
        "billing": {"name": "Test Buyer", "line1": "1 High Street", "line2": ""}
        | {"town": "Leeds", "postcode": "LS1 4AP"},
        "delivery": {"method": "courier"},
        "items": [{"machine": "cobalt", "workload": workload, "price": "4200.00"}] * 2,
        "other_goods": "1 x Product mat (mat)",
        "po_number": "",
        "shipping_method": "Standard",
        "notes": "Also ordered, not built here: 1 x Product mat (mat)",
    }


@pytest.mark.parametrize(
    ("payload", "payment"),
    [
        *((shopify(s), UNPAID) for s in ["pending", "authorized", "partially_paid", "expired"]),
        *((shopify(s), PAID) for s in ["paid", "partially_refunded"]),
        *((shopify(s), ENDED) for s in ["refunded", "voided", "cancelled"]),
        *((woocommerce(s), UNPAID) for s in ["pending", "on-hold", "failed", "from-a-plugin"]),
        *((woocommerce(s), PAID) for s in ["processing", "completed"]),
        *((woocommerce(s), ENDED) for s in ["cancelled", "refunded", "trash"]),
        (woocommerce("processing", payment_method="cod"), UNPAID),
        (woocommerce("from-a-plugin", date_paid_gmt="2027-03-01T09:00:00"), PAID),
    ],
)
def test_each_status_maps_to_unpaid_paid_or_cancelled(payload, payment):
    assert snapshot(payload).payment is payment


def test_a_price_is_what_was_paid_for_one_machine():
    goods = line(
        quantity=2, discount_allocations=[{"amount": "400"}], tax_lines=[{"price": "1600"}]
    )
    assert request(shopify(lines=[goods]))["items"][0]["price"] == "4000.00"
    assert request(shopify(lines=[goods], taxes_included=False))["items"][0]["price"] == "4800.00"


def test_a_price_in_another_currency_is_not_taken_for_pounds():
    read = request(shopify(currency="EUR"))
    assert "price" not in read["items"][0]
    assert "Sold in EUR" in read["notes"]


def test_an_invalid_phone_number_goes_in_the_notes_when_there_is_an_email():
    payload = woocommerce()
    payload["billing"]["phone"] = "ask reception"
    read = request(payload)
    assert (read["customer"]["phone"], read["notes"]) == ("", "Phone given as: ask reception")


def test_a_workload_may_be_asked_once_for_the_whole_basket():
    asked = [{"name": "Model size", "value": "30B"}, {"name": "Gift", "value": "yes"}]
    read = request(shopify(lines=[line(properties={})], note_attributes=asked))
    assert (read["items"][0]["workload"], read["notes"]) == ({"params_b": 30}, "Gift: yes")


def test_one_bad_answer_leaves_the_workload_undeclared_and_is_noted():
    read = request(shopify(lines=[line(properties={"Task": "full", "Model size": "huge"})]))
    assert read["items"][0]["workload"] == {}
    assert "Model size: huge" in read["notes"]


@pytest.mark.parametrize("payload", PAYLOADS.values())
@pytest.mark.parametrize("junk", [None, "", 7, True, [], [None], {}, "\0\ud800", 1e999])
def test_junk_in_any_field_is_read_or_refused_but_never_crashes(payload, junk):
    source = payload.__name__
    damaged = [payload() | {name: junk} for name in payload()]
    for part in ("line_items", "shipping_lines"):
        [sound] = payload()[part]
        damaged += [payload() | {part: [sound | {name: junk}]} for name in sound]
    option, fee = woocommerce_option("pa_task", "full"), woocommerce_fee("Discount", -60)
    damaged += [payload(lines=[line(meta_data=[option | {name: junk}])]) for name in option]
    damaged += [payload() | {"fee_lines": [fee | {name: junk}]} for name in fee]
    refund = REFUND[source](100)
    damaged += [payload() | {"refunds": [refund | {name: junk}]} for name in refund]
    refusals = set()
    for each in damaged:
        try:
            READER.request(snapshot := webshops.read(source, "", json.dumps(each)))
            charges_of(snapshot, READER.is_built, Decimal(20)), money_moved([snapshot])
        except ValueError as error:
            refusals.add(str(error))
    assert all("order id" in why or "not a count" in why for why in refusals)


@pytest.mark.parametrize(
    ("source", "payload", "number"),
    [
        ("shopify", shopify(), "#1001"),
        ("shopify", shopify(name="UK-1001-A"), "UK-1001-A"),
        ("shopify", shopify(name=None), "1001"),
        ("woocommerce", woocommerce(number="W-77"), "W-77"),
    ],
)
def test_an_order_is_known_by_the_number_that_its_buyer_sees(source, payload, number):
    assert webshops.identify(source, json.dumps(payload))[1] == number


@pytest.mark.parametrize(
    ("fees", "prices"),
    [
        ([-300], ["4530.00", "4530.00"]),
        ([-300, -120], ["4470.00", "4470.00"]),
        ([120], ["4680.00", "4680.00"]),
        ([-99_000], ["0.00", "0.00"]),
    ],
)
def test_a_negative_fee_is_a_discount(fees, prices):
    fee_lines = [woocommerce_fee("Adjustment", amount) for amount in fees]
    read = request(woocommerce(lines=[line(quantity=2, each=4680)], fee_lines=fee_lines))
    assert [item["price"] for item in read["items"]] == prices
    assert read["notes"] == ("Also charged: Adjustment, 120.00." if fees == [120] else "")


def test_other_goods_bear_their_share_of_a_negative_fee():
    lines = [line(each=4500), line("mat", each=1500)]
    read = request(woocommerce(lines=lines, fee_lines=[woocommerce_fee("Discount", -600)]))
    assert read["items"][0]["price"] == "4050.00"


@pytest.mark.parametrize(
    "options",
    [
        [("pa_task", "full", "Task", "Full"), ("pa_model-size", "70b", "Model size", "70B")],
        [("pa_task", "full", "What for?", "The whole model"), ("pa_params", "x", "Size", "70B")],
        [("pa_a", "a", "Use case", "<p>full</p>"), ("pa_model-size", "70b", "Size", "Large")],
        [("attribute_pa_task", "full", " ", " "), ("pa_model-size", "70b", " ", " ")],
    ],
)
def test_a_global_attribute_is_read_by_its_label_or_its_slug(options):
    others = [("pa_colour", "black-blue", "Colour", "Black &amp; blue"), ("_reduced_stock", "1")]
    meta_data = [woocommerce_option(*option) for option in options + others]
    read = request(woocommerce(lines=[line(meta_data=meta_data)]))
    assert read["items"][0]["workload"] == {"task": "full", "params_b": 70}
    assert read["notes"] == "Options for Product cobalt: Colour: Black & blue"


@pytest.mark.parametrize("source", PAYLOADS)
def test_a_shipping_method_says_what_was_paid_for_it(source):
    services = [SHIPPING[source]("Before 10:30", 48), SHIPPING[source]("Insured")]
    read = request(PAYLOADS[source](shipping_lines=services))
    assert read["shipping_method"] == "Before 10:30 (£48.00); Insured"


def test_a_shipping_method_that_was_taken_off_is_left_out():
    services = [shopify_shipping("Saturday", 30, is_removed=True), shopify_shipping()]
    assert request(shopify(shipping_lines=services))["shipping_method"] == "Standard"


def test_a_purchase_order_that_is_too_long_goes_whole_into_the_notes():
    read = request(shopify(po_number="7" * 61))
    assert (read["po_number"], read["notes"]) == ("", f"Purchase order: {'7' * 61}")
