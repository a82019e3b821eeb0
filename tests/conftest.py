import gc
import os
from importlib import import_module

import pytest
import time_machine
from django.apps import apps
from django.conf import settings as django_settings
from django.core.cache import cache
from django.test import Client
from hypothesis import is_hypothesis_test
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright
from rest_framework.test import APIClient

from cobaltshop.workflows.shop import issue_token
from harness.fakes import FakeMail, FakeTwilio
from harness.servers import Postgres, Redis
from tests.support.needs import need, program
from tests.support.shop import MONDAY, Shop
from workshop.models import Role, User

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def forget():
    """A shop keeps a few things outside its database, and no test may see another's."""
    cache.clear()
    (django_settings.DATA_DIR / "database-was-full").unlink(missing_ok=True)


@pytest.fixture
def shop(db):
    """A new shop at 10:00 on Monday 1 March 2027."""
    # A test that commits ends by emptying every table, the migrations' rows included.
    import_module("orders.migrations.0002_catalogue").open_the_shop(apps, None)
    with time_machine.travel(MONDAY, tick=False) as clock:
        yield Shop(clock)


@pytest.fixture
def api_as(shop):
    def sign_in(role):
        token = issue_token(f"api-{role}", Role(role), shop.act)
        return APIClient(headers={"Authorization": f"Bearer {token}"})

    return sign_in


@pytest.fixture
def api(api_as):
    return api_as("owner")


@pytest.fixture
def staff_as(shop):
    def sign_in(role):
        client = Client()
        user, _ = User.objects.get_or_create(username=role, role=role)
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def owner(staff_as):
    return staff_as("owner")


@pytest.fixture
def twilio(settings):
    with FakeTwilio() as fake:
        for name, value in fake.settings.items():
            setattr(settings, name, value)
        yield fake


@pytest.fixture
def mail(settings):
    with FakeMail() as fake:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_URL, settings.DEFAULT_FROM_EMAIL = fake.url, "shop@example.com"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", fake.port
        yield fake


@pytest.fixture(scope="module")
def postgres():
    need(Postgres.programs(), "PostgreSQL")
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    program("redis-server")
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    chromium = program(os.environ.get("CHROMIUM", "chromium"))
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield launched
        launched.close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Adds the marks that follow from a test's fixtures, before `-m` and xdist read them."""
    for item in items:
        uses_http = {"api_as", "client", "staff_as"} & set(item.fixturenames)
        if uses_http or is_hypothesis_test(item.function):
            item.add_marker(pytest.mark.slow)
        if {"django_assert_num_queries", "django_assert_max_num_queries"} & set(item.fixturenames):
            item.add_marker(pytest.mark.postgres)
    # Otherwise every full garbage collection walks all the imported modules and collected tests.
    gc.freeze()
