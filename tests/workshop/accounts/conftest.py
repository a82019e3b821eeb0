import pytest

from cobaltshop.workflows.shop import open_account
from tests.workshop.accounts.people import PASSWORD
from workshop.models import Role, User


@pytest.fixture(autouse=True)
def kevin(shop):
    open_account("kevin", Role.SALES, PASSWORD)
    User.objects.filter(username="kevin").update(email="kevin@example.com")
    return User.objects.get(username="kevin")
