import pytest

from tests.orders.sale.selling import stock_the_catalogue


@pytest.fixture(autouse=True)
def priced(shop):
    """A G6 Cobalt is £4,200, a Cobalt Max £4,800, and the shop has its company details."""
    stock_the_catalogue(shop)
