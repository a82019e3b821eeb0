"""People stay separate, and each stays whole."""

import pytest

from cobaltshop.workflows import customers, orders, privacy
from orders.drafts import parse_contact
from orders.models import Customer, Order
from orders.people import is_correction
from orders.queries.doubtful_customers import doubts
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import fresh
from workshop.errors import Refused

ADA = {"name": "Ada Example", "email": "ada@example.com", "phone": "07700 900001"}
BEN = {"name": "Ben Sample", "email": "ben@example.com", "phone": "07700 900002"}
MAILBOX, SWITCHBOARD = {"email": "purchasing@example.com"}, {"phone": "0113 496 0000"}
NEW_EMAIL, NEW_PHONE = {"email": "ada.e@example.com"}, {"phone": "07700 900003"}


@pytest.mark.parametrize(
    ("buyers", "people"),
    [
        ([ADA | MAILBOX, BEN | MAILBOX], 2),
        ([ADA | SWITCHBOARD, BEN | SWITCHBOARD], 2),
        ([ADA | MAILBOX, BEN | MAILBOX, ADA | MAILBOX], 2),
        ([ADA, BEN | {"name": ADA["name"]}], 2),
        ([ADA, ADA | NEW_EMAIL, ADA | NEW_EMAIL | NEW_PHONE], 1),
        ([ADA, ADA | NEW_EMAIL | {"phone": ADA["phone"]}, ADA | NEW_PHONE], 1),
        ([ADA, ADA | {"name": "Dr EXAMPLE, Áda"}], 1),
    ],
)
def test_who_counts_as_one_customer(shop, buyers, people):
    for buyer in buyers:
        shop.place(customer=buyer)
    assert Customer.objects.count() == people


def test_an_export_holds_nothing_of_a_colleagues(shop, api):
    ada = shop.order(customer=ADA | MAILBOX)
    shop.order(customer=BEN | MAILBOX, postcode="YO1 7HH")
    exported = api.get(f"/api/v1/customers/{ada.customer_id}/data/").content.decode()
    assert "+447700900001" in exported
    assert not [theirs for theirs in ("Ben", "900002", "YO1") if theirs in exported]


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        (NEW_EMAIL | NEW_PHONE, True),
        ({"name": "Ada Exampel"}, True),
        ({"name": "Ada B. Example"}, True),
        ({"name": "A. Example"}, True),
        ({"name": "B. Example"}, False),
        ({"name": "Ben Example"}, False),
        ({"name": "Ada Exampel"} | NEW_EMAIL, False),
        (BEN, False),
    ],
)
def test_what_counts_as_a_correction(change, is_same):
    assert is_correction(parse_contact(ADA), parse_contact(ADA | change)) == is_same


def test_a_correction_reaches_the_customers_record(shop):
    order = shop.place(customer=ADA)
    corrected = parse_contact(ADA | NEW_PHONE | {"name": "Ada Exampel"})
    orders.change_contact(order.pk, shop.act, contact=corrected)
    assert Customer.objects.get().contact == corrected


def test_an_order_corrected_to_a_colleague_leaves_the_first_record_as_it_was(shop):
    first, second = (shop.place(customer=ADA | SWITCHBOARD) for _ in range(2))
    orders.change_contact(second.pk, shop.act, contact=parse_contact(BEN | SWITCHBOARD))
    assert [fresh(order).customer.contact for order in (first, second)] == [
        parse_contact(buyer | SWITCHBOARD) for buyer in (ADA, BEN)
    ]


@pytest.mark.parametrize(
    ("name", "answer", "people"),
    [("Ada Exampel", "yes", 1), ("Ben Sample", "no", 2), ("Ada Married", "yes", 1)],
)
def test_find_links_a_phone_order_to_its_customer(shop, owner, name, answer, people):
    first = shop.place(customer=ADA)
    found = press("Find", owner.get("/admin/phone-order/"), find=ADA["phone"])
    asked = press("Check sizing and date", found, name=name, **NEW_EMAIL, **NEW_PHONE)
    assert f"Is {name} the same person as Ada Example?" in words(asked)
    press("Save unconfirmed", asked, same_person=answer)
    assert Customer.objects.count() == people
    assert Order.objects.latest("id").customer.contact.name == name
    assert (fresh(first).name, fresh(first).email == ADA["email"]) == (ADA["name"], people == 2)


def test_find_offers_everyone_behind_a_shared_mailbox(shop, owner):
    ada, _ = shop.place(customer=ADA | MAILBOX), shop.place(customer=BEN | MAILBOX)
    found = press("Find", owner.get("/admin/phone-order/"), find=MAILBOX["email"])
    chosen = form_with("Find", press(f"Ada Example (LS1 4AP, {ada})", found)).values
    assert (chosen["customer"], chosen["phone"]) == (str(ada.customer_id), ADA["phone"])


@pytest.fixture
def mixed(shop):
    """Two people's orders on one record, as release 1.0 would have filed them."""
    ada, ben = shop.place(customer=ADA | MAILBOX), shop.place(customer=BEN | MAILBOX)
    Order.objects.update(customer=ben.customer)
    ada.customer.delete()
    return fresh(ada), fresh(ben)


def test_a_mixed_record_is_listed_and_moving_an_order_takes_its_details_away(mixed, owner):
    ada, ben = mixed
    assert "Ada Example" in words(owner.get("/admin/customers-to-check/"))
    assert Customer.objects.count() == 1
    press("Move to another customer", open_action(owner, ben, "customer"), customer="new")
    assert [fresh(order).customer.contact for order in mixed] == [ada.contact, ben.contact]
    assert doubts().mixed == []


def test_a_record_that_is_right_leaves_the_list(mixed, api):
    [listed] = api.get("/api/v1/customers/doubtful/").json()["mixed"]
    assert api.post(f"/api/v1/customers/{listed['id']}/checked/").status_code == 200
    assert doubts().mixed == []


def test_a_split_person_is_listed_and_stays_whole_once_merged(shop, owner):
    kept, other = shop.place(customer=ADA), shop.place(customer=ADA | NEW_EMAIL | NEW_PHONE)
    assert doubts().split == [(kept.customer, other.customer)]
    form = open_action(owner, kept.customer, "merge")
    press("Merge with another customer", form, reference=other.reference)
    shop.place(customer=ADA | NEW_EMAIL | {"phone": ""})
    assert Customer.objects.get().orders.count() == 3
    assert fresh(other).contact == other.contact
    assert doubts().split == []


@pytest.mark.parametrize(
    ("second", "listed"),
    [
        (BEN | MAILBOX | {"name": "A Example"}, 1),
        (BEN | {"phone": ADA["phone"]}, 1),
        (BEN | MAILBOX, 0),
    ],
)
def test_which_pairs_are_listed(shop, second, listed):
    shop.place(customer=ADA | MAILBOX)
    shop.place(customer=second)
    assert len(doubts().split) == listed


def test_moving_and_merging_over_the_api(shop, api):
    ada, ben, third = (shop.place(customer=buyer) for buyer in (ADA, BEN, BEN | {"name": "B"}))
    moved = api.post(f"/api/v1/orders/{third.reference}/customer/", {"customer": ada.customer_id})
    assert moved.json()["customer_id"] == ada.customer_id
    merge = f"/api/v1/customers/{ada.customer_id}/merge/"
    assert api.post(merge, {"customer": 999}).status_code == 400
    assert api.post(merge, {"customer": ada.customer_id}).status_code == 409
    assert api.post(merge, {"customer": ben.customer_id}).status_code == 200
    assert Customer.objects.get().orders.count() == 3


def test_an_erased_customer_is_never_joined_to_anyone(shop):
    ada, ben = shop.place(customer=ADA), shop.place(customer=BEN)
    orders.cancel_order(ada.pk, shop.act, reason="No")
    privacy.erase_customer(ada.customer_id, shop.act)
    with pytest.raises(Refused, match="erased"):
        customers.merge_customers(ben.customer_id, shop.act, duplicate_id=ada.customer_id)
    with pytest.raises(Refused, match="erased"):
        customers.move_order(ben.pk, shop.act, customer_id=ada.customer_id)
