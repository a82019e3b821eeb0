import pytest

from tests.orders.sale.selling import stock_the_catalogue


@pytest.fixture
def shop(shop):
    """A shop with prices, two extras and its company's details."""
    stock_the_catalogue(shop)
    return shop
