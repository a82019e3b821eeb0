import pytest
from django.db import connection
from django.db.models import CharField, Value
from django.db.models.functions import Cast, Concat
from django.test.utils import CaptureQueriesContext

from cobaltshop.selectors import search
from cobaltshop.workflows import calls, stock
from orders.drafts import Contact
from orders.models import Order
from sizing.workload import parse_workload
from tests.support.pages import words

pytestmark = pytest.mark.postgres

SEAN = {"name": "Seán O'Brien", "email": "sean.lab@example.com", "phone": "07700 900456"}


@pytest.fixture
def order(shop):
    shop.build(n=1)
    stock.receive_cards(["GX-77ABCD"], shop.act)
    return shop.order(customer=SEAN, postcode="WV10 9RU")


@pytest.mark.parametrize(
    "typed",
    [
        *("900456", "456", "07700 9004", "+44 7700 9004"),
        *("77abc", "]C1GX-77ABCD"),
        *("sean.lab", "LAB@example"),
        *("wv10", "WV109", "9ru"),
        *("obrien", "o’brien", "sean obrien", "\u200eO'Brien"),
        *("Mr Sean O'Brien", "dr. obrien", "Prof.Sean", "MISS obrien", "Mrs S. O'Brien"),
    ],
)
def test_part_of_a_detail_finds_the_order(order, typed):
    assert search.order_ids(typed) == [order.pk]


@pytest.mark.parametrize("typed", ["900456", "sean.lab"])
def test_a_builder_cannot_fish_for_contact_details(order, typed):
    assert search.order_ids(typed, by_contact=False) == []


@pytest.mark.parametrize("typed", ["%", "_", "___", ".*", "(", "\\", "45"])
def test_wildcards_and_scraps_find_nothing(order, typed):
    assert search.order_ids(typed) == []


@pytest.mark.parametrize("typed", ["darcy", "Ms Pat Darcy", "900777", "asker@"])
def test_an_enquirer_is_found_by_sales_alone(shop, staff_as, typed):
    who = Contact("Pat D'Arcy", "asker@example.com", "+447700900777")
    calls.ask_for_call(who, "", parse_workload({}), shop.act.now)
    for role, found in [("sales", True), ("builder", False)]:
        shown = staff_as(role).get("/admin/search/", {"q": typed}, follow=True)
        assert ("Pat D'Arcy" in words(shown)) == found


@pytest.fixture
def numbered(order):
    Order.objects.update(reference=Concat(Value("CB-DDDD"), Cast("pk", CharField())))
    numbers = {"po_number": "PO-77812/Lab", "invoice_number": "INV-20455"}
    Order.objects.filter(pk=order.pk).update(reference="CB-7K3R9X", **numbers)
    return order


@pytest.mark.parametrize(
    "typed",
    [
        *("7781", "po-778", "PO 77812", "po77812", "812/lab"),
        *("2045", "inv-204"),
        *("7k3", "CB-7K", "cb 7k3r", "K3R9", "3R9X", "B-7K3"),
        *("3r9x-q2", "R9X-R1", "R9X/2", "7K3R9X-Q"),
    ],
)
def test_part_of_a_number_finds_the_order(numbered, typed):
    assert search.order_ids(typed) == [numbered.pk]


@pytest.mark.parametrize("typed", ["CB", "CB-", "7K", "PO", "Q2", "Mr", "Mr Nobody", "7%2"])
def test_too_little_of_a_number_or_a_name_finds_nothing(numbered, typed):
    assert search.order_ids(typed) == []


@pytest.mark.parametrize(("typed", "found"), [("7781", True), ("7k3", True), ("2045", False)])
def test_a_builder_finds_no_invoices(numbered, typed, found):
    assert bool(search.order_ids(typed, by_contact=False)) == found


def test_a_whole_purchase_order_means_that_order_alone(numbered):
    Order.objects.exclude(pk=numbered.pk).update(po_number="PO-778")
    assert numbered.pk not in search.order_ids("po-778")
    assert len(search.order_ids("po-77")) == 2


@pytest.mark.parametrize(
    ("source", "key", "found"),
    [("import", "job-5150", True), ("import", "row-a5150f-1", False), ("phone", "a5150f", False)],
)
def test_part_of_an_imported_reference_finds_it_but_not_part_of_a_key(order, source, key, found):
    Order.objects.filter(pk=order.pk).update(source=source, external_id=key)
    assert bool(search.order_ids("5150")) == found


@pytest.mark.parametrize("typed", ["PO-7781", "K3R9", "Mr Sean"])
def test_a_search_in_part_can_use_the_indexes(numbered, typed):
    if connection.vendor != "postgresql":
        pytest.skip("Only PostgreSQL can index a search inside a value.")
    with CaptureQueriesContext(connection) as queries:
        search.order_ids(typed)
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off")
        cursor.execute(f"EXPLAIN {queries[-1]['sql']}")
        plan = str(cursor.fetchall())
    assert "order_by_part_of_number" in plan
    assert "Seq Scan" not in plan
