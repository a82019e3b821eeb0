import gc
import os
import shutil

import pytest
import time_machine
from django.conf import settings as django_settings
from django.core.cache import cache
from django.test import Client
from hypothesis import is_hypothesis_test
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright
from rest_framework.test import APIClient

from cobaltshop.workflows.shop import issue_token
from harness.dovecot import Dovecot
from harness.fakes import FakeMail, FakeTwilio
from harness.servers import Postgres, Redis
from tests.support.databases import migrate_once, open_the_shop
from tests.support.needs import need, program
from tests.support.shop import MONDAY, Shop
from workshop.models import Role, User

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# At the default of 700, the collector would keep stopping to look at objects that are about to die.
gc.set_threshold(50_000)

IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    own_folder = tmp_path_factory.getbasetemp()
    return migrate_once(own_folder.parent if IS_WORKER else own_folder)


@pytest.fixture(scope="session")
def django_db_keepdb(request, django_db_keepdb, django_db_modify_db_settings):
    """Gives each xdist worker a migrated SQLite file, which pytest-django is told to keep."""
    database = django_settings.DATABASES["default"]
    if not (IS_WORKER and "sqlite" in database["ENGINE"]):
        return django_db_keepdb
    shutil.copy(request.getfixturevalue("migrated_file"), database["TEST"]["NAME"])
    return True


@pytest.fixture
def migrated(tmp_path, migrated_file):
    """Spares `Deployment(tmp_path)` its migrations. A test of the first start does without."""
    (tmp_path / "data").mkdir(mode=0o700)
    shutil.copy(migrated_file, tmp_path / "data/shop.sqlite3")


@pytest.fixture(autouse=True)
def forget():
    """A shop keeps a few things outside its database, and no test may see another's."""
    cache.clear()
    (django_settings.DATA_DIR / "database-was-full").unlink(missing_ok=True)


@pytest.fixture
def shop(db):
    """A new shop at 10:00 on Monday 1 March 2027."""
    open_the_shop()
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
        settings.EMAIL_URL, settings.DEFAULT_FROM_EMAIL = fake.url, "shop@example.com"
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


@pytest.fixture
def dovecot(settings):
    need(Dovecot.program(), "Dovecot")
    with Dovecot() as server:
        settings.IMAP_URL = server.url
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


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Adds the marks that follow from a test's fixtures, before `-m` and xdist read them."""
    for item in items:
        uses_http = {"api_as", "client", "staff_as", "dovecot"} & set(item.fixturenames)
        if uses_http or is_hypothesis_test(item.function):
            item.add_marker(pytest.mark.slow)
        if {"django_assert_num_queries", "django_assert_max_num_queries"} & set(item.fixturenames):
            item.add_marker(pytest.mark.postgres)
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    yield
    # A long test that began last would leave the other workers idle.
    items.sort(key=lambda item: not item.get_closest_marker("early"))
    # Otherwise every full garbage collection walks all the imported modules and collected tests.
    gc.freeze()
