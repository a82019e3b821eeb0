import pytest


@pytest.fixture
def case(shop):
    """One case is on the shelf, and only the Cobalt Max needs it. Cards are plentiful."""
    shop.cards(6)
    return shop.part("APNX", 1, "APNX C1 case", cobalt_max=1)
