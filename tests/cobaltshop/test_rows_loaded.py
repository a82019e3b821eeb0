"""A page loads the rows that it shows, and no more as the queue grows."""

import io

import pytest

from builds.models import Build
from builds.stages import Stage
from cobaltshop.workflows import imports
from tests.support.databases import rows_fetched
from tests.support.shop import builds_of

pytestmark = pytest.mark.postgres


def queue_up(shop, numbers):
    """Every other order is at risk, since it is needed sooner than it can leave."""
    sheet = io.StringIO()
    print("Order,Name,Email,Address,Town,Postcode,Machine,Needed by", file=sheet)
    for n in numbers:
        who, needed = f"Buyer {n},b{n}@example.com", "2027-03-02" * (n % 2)
        print(f"{n},{who},1 Example Road,Leeds,LS1 4AB,G6 Cobalt,{needed}", file=sheet)
    imports.import_orders(sheet.getvalue().encode(), shop.act, imports.ImportOptions(confirm=True))


def test_no_page_loads_more_rows_for_a_longer_queue(shop, staff_as):
    owner, builder = staff_as("owner"), staff_as("builder")
    on_test = shop.build(at=Stage.STRESS_TEST).order
    queue_up(shop, range(60))
    last = shop.order(n=2)
    shop.cards(70)
    most_rows = {
        (owner, last.tracking_path): 8,
        (owner, f"/admin/orders/order/{on_test.pk}/change/"): 12,
        (owner, f"/admin/builds/build/{builds_of(last)[0].pk}/change/"): 20,
        (owner, "/admin/orders/order/"): 55,
        (owner, "/admin/builds/build/"): 210,
        (owner, "/admin/"): 150,
        (builder, "/admin/"): 90,
    }

    def loaded(client, path):
        with rows_fetched() as rows:
            assert client.get(path).status_code == 200
        return rows

    short = {page: loaded(*page) for page in most_rows}
    queue_up(shop, range(60, 180))
    assert Build.objects.open().count() == 182
    for page, most in most_rows.items():
        rows = loaded(*page)
        assert 0 < rows.total() <= most, (page, rows)
        assert rows.total() <= short[page].total(), (page, rows, short[page])
