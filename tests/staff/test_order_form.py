"""New quote or order without its script, and the preview that the script asks for."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from cobaltshop.workflows import calls
from orders.drafts import Contact
from orders.models import Order
from sizing.workload import parse_workload
from tests.support.forms import form_with, press
from tests.support.pages import words

FORM, PREVIEW = "/admin/phone-order/", "/admin/phone-order/preview/"
CHECK, ADD, CONFIRM = "Check sizing and date", "Add a different machine", "Save and confirm"
ADDRESS = {"line1": "1 High Street", "town": "Leeds", "postcode": "LS1 4AP"}
BUYER = {"name": "Test Buyer", "phone": "07700 900123", **ADDRESS}
TOO_BIG = {"m0-task": "full", "m0-params_b": "30"}
PLAIN = {"name": "Pat Plain", "phone": "07700 900201", "organisation": "Example Labs"}
OTHER = {"name": "Pat Other", "phone": "07700 900202"}


def values_on(page):
    return form_with("Find", page).values


def preview(owner, **typed):
    return owner.post(PREVIEW, filled(owner, **typed))


def filled(owner, **typed):
    values = values_on(owner.get(FORM)) | typed
    return {name: value for name, value in values.items() if value is not None}


def back_to(page):
    return page.client.get(page.wsgi_request.get_full_path(), follow=True)


def test_the_plainest_order_is_confirmed_with_one_press(shop, owner):
    press(CONFIRM, owner.get(FORM), **BUYER)
    assert Order.objects.get().status == "confirmed"


def test_a_verdict_that_was_never_shown_stops_the_save_once(shop, owner):
    warned = press(CONFIRM, owner.get(FORM), **BUYER, **TOO_BIG)
    assert ("Read the verdicts" in words(warned), Order.objects.count()) == (True, 0)
    press(CONFIRM, warned)
    assert Order.objects.count() == 1


def test_the_date_and_total_come_before_the_customers_details(shop, owner):
    shop.cards(2)
    typed = {"m0-quantity": "2", "m0-price": "1000", "postcode": "LS"}
    shown = words(preview(owner, **typed))
    assert "Total with VAT: £2,000.00" in shown
    assert "Machine 2: Promise" in shown
    assert "required" not in shown
    assert "postcode" not in shown


def test_checking_forgives_blanks_and_saving_does_not(shop, owner):
    checked = press(CHECK, owner.get(FORM), **TOO_BIG)
    assert "it will be held" in words(checked)
    assert "correcting" not in words(checked)
    assert "Address : This is required" in words(press(CONFIRM, checked))


@pytest.mark.postgres
def test_a_preview_stores_nothing_and_takes_no_lock(shop, owner):
    typed = filled(owner, **BUYER, **TOO_BIG)
    with CaptureQueriesContext(connection) as queries:
        assert "will be held" in words(owner.post(PREVIEW, typed))
    assert all(q["sql"].startswith("SELECT") and "FOR UPDATE" not in q["sql"] for q in queries)


@pytest.mark.parametrize(
    "typed",
    [
        *({"m0-quantity": each} for each in ("", "0", "-1", "51", "x", "9" * 30)),
        *({"m0-machine": "gone"}, {"m0-price": "1e"}, {"m0-params_b": "lots"}),
        *({"not_before": "9999-12-31"}, {"needed_by": "0002-01-01"}, {"customer": "x"}),
    ],
    ids=str,
)
def test_half_typed_values_break_nothing(shop, owner, typed):
    assert preview(owner, **typed).status_code == 200
    assert press(CHECK, owner.post(FORM, filled(owner, **typed), follow=True)).status_code == 200


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"m0-quantity": "0"}, "An order has 1 to 50 machines"),
        ({"m0-params_b": "lots"}, "Or how big is it? :"),
        ({"contact_phone": "12"}, "Their phone :"),
        ({"needed_by": "2027-06-01", "not_before": "2027-07-01"}, "Must not arrive before :"),
    ],
)
def test_a_refusal_uses_the_forms_words(shop, owner, typed, said):
    refused = words(press(CONFIRM, owner.get(FORM), **BUYER, **typed))
    assert said in refused
    assert not any(name.removeprefix("m0-") in refused for name in typed if "_" in name)


@pytest.mark.parametrize("typed", ["Mr Pat Plain", "plain", "pat example labs"])
def test_find_fills_in_the_one_person_with_that_name(shop, owner, typed):
    shop.place(customer=OTHER)
    shop.place(customer=PLAIN), shop.place(customer=PLAIN)
    assert values_on(press("Find", owner.get(FORM), find=typed))["phone"] == PLAIN["phone"]


@pytest.mark.parametrize("typed", ["Pat", "Example Labs", "lain"])
def test_find_offers_what_it_cannot_be_sure_of(shop, owner, typed):
    order, _ = shop.place(customer=PLAIN), shop.place(customer=OTHER)
    asked = press("Find", owner.get(FORM), find=typed, notes="Typed first.")
    assert values_on(asked)["name"] == ""
    chosen = values_on(press(f"Pat Plain (Example Labs, LS1 4AP, {order})", asked))
    assert (chosen["name"], chosen["notes"]) == ("Pat Plain", "Typed first.")


def test_find_offers_enquirers_beside_customers(shop, owner):
    shop.place(customer=PLAIN)
    asker = Contact("Pat Asker", "", "+447700900203")
    calls.ask_for_call(asker, "", parse_workload({}), shop.act.now)
    asked = press("Find", owner.get(FORM), find="pat")
    assert values_on(press("Pat Asker (enquiry, 07700 900203)", asked))["name"] == "Pat Asker"


def test_the_preview_asks_whether_a_new_name_is_the_same_person(shop, owner):
    found = {"customer": shop.place(customer=PLAIN).customer_id}
    assert "Is Pat Other the same person as Pat Plain?" in words(preview(owner, **found, **OTHER))


def test_adding_a_machine_leads_to_it(shop, owner):
    assert form_with(ADD, owner.get(FORM)).press(ADD, follow=False).url.endswith("#line-2")


@pytest.mark.parametrize("label", ["Find", ADD, CHECK, CONFIRM])
def test_back_after_any_press_gives_what_was_typed(shop, owner, label):
    typed = {"name": "Test Buyer", "notes": "Side door.", **TOO_BIG}
    page = press(label, owner.get(FORM), **typed)
    assert page.wsgi_request.method == "GET"
    owner.get("/admin/stock/")
    assert typed.items() <= values_on(back_to(page)).items()


def test_what_was_typed_is_for_one_person_and_one_day(shop, owner, staff_as):
    page = press(CHECK, owner.get(FORM), **BUYER)
    assert values_on(staff_as("sales").get(page.wsgi_request.get_full_path()))["name"] == ""
    shop.wait(hours=13)
    assert values_on(back_to(page))["name"] == ""


def test_back_after_saving_gives_a_new_form(shop, owner):
    checked = press(CHECK, owner.get(FORM), **BUYER)
    press(CONFIRM, checked)
    again = back_to(checked)
    assert f"That form was saved as {Order.objects.get()}" in words(again)
    assert values_on(again)["name"] == ""
    assert "Test Buyer" not in str(dict(owner.session))


def test_the_same_order_on_a_new_form_is_saved_only_after_a_warning(shop, owner):
    press(CONFIRM, owner.get(FORM), **BUYER)
    warned = press(CONFIRM, owner.get(FORM), **BUYER)
    assert f"has just been saved as {Order.objects.get()}" in words(warned)
    press(CONFIRM, warned), press(CONFIRM, warned)
    assert Order.objects.count() == 2
