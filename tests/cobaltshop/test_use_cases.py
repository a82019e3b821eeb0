"""The rules that every use case and every step keeps."""

import inspect
import pkgutil
from importlib import import_module

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from cobaltshop import workflows
from cobaltshop.workflows import orders, steps
from cobaltshop.workflows.steps.editing import edit_item, edit_order
from cobaltshop.workflows.steps.locking import LockNotHeld
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from orders import services as order_services
from orders.models import Event
from orders.services import event_log
from stock import services as stock_services
from tests.support.shop import builds_of, fresh, open_calls

# Each of these must not hold the lock from start to finish, or must not wait for it.
WITHOUT_THE_LOCK = {
    "catching_up": "catch_up",
    "look_ups": "look_up",
    "accounts": "send_password_links",
    "backups": "back_up back_up_by_hand back_up_daily back_up_before has_data",
    "bench": "start_run record_report judge_running_tests judge_test add_log",
    "courier_files": "import_report",
    "imports": "import_orders",
    "card_imports": "import_cards",
    "invoices": "export_sales",
    "privacy": "erase_old_invoices forget_strangers erase_again",
    "mail": "read_mailbox receive",
    "backlog": "still_true",
    "copies": "copy_if_due download",
    "restoring": "restore",
    "planning": "learn_margins",
    "rate_limits": "allow_request",
    "sending": "send_due fetch_missing_receipts",
    "sweeps": "run_sweep schedule tidy",
    "webshops": "receive process_inbox",
    "write_backs": "write_due",
}


def public_functions(package, *, but):
    for found in pkgutil.iter_modules(package.__path__):
        module = import_module(f"{package.__name__}.{found.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and name[0] != "_" and found.name != but:
                yield found.name, function


def test_every_public_workflow_is_a_use_case_unless_it_is_listed_here():
    wrappers = {use_case(print).__code__, use_case_without_replan(print).__code__}
    others = {
        (module, function.__name__)
        for module, function in public_functions(workflows, but="use_case")
        if function.__code__ not in wrappers
    }
    assert others == {(m, name) for m, names in WITHOUT_THE_LOCK.items() for name in names.split()}


@pytest.mark.parametrize(
    "step", [step for _, step in public_functions(steps, but="locking")], ids=lambda f: f.__name__
)
def test_a_step_fails_loudly_without_the_lock(step):
    with pytest.raises(LockNotHeld, match=step.__name__):
        step()


@pytest.mark.postgres
def test_the_lock_is_not_held_after_a_use_case_fails(shop):
    order = shop.order()

    @use_case
    def fail(act):
        order_services.update(edit_order(order.pk, act), {"notes": "Half done"})
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail(shop.act)
    assert fresh(order).notes == ""
    with pytest.raises(LockNotHeld):
        edit_order(order.pk, shop.act)


@pytest.mark.postgres
def test_a_use_case_takes_the_lock_before_it_reads_anything(shop):
    order = shop.order()
    with CaptureQueriesContext(connection) as queries:
        orders.add_note(order.pk, shop.act, note="Rang back")
    first = next(query["sql"] for query in queries if query["sql"].startswith("SELECT"))
    assert 'FROM "workshop_workshop"' in first
    assert ("FOR UPDATE" in first) == (connection.vendor == "postgresql")


def test_a_use_case_ends_in_a_replan_without_asking_for_one(shop):
    [build] = builds_of(shop.order())
    use_case(lambda act: stock_services.receive(["SN-1"], None, act.now))(shop.act)
    assert (fresh(build).card.serial, open_calls()) == ("SN-1", [])


def test_a_use_case_updates_the_status_and_calls_of_an_order_that_it_edited(shop):
    order = shop.place({"machine": "cobalt"})
    assert open_calls() == ["sizing"]

    @use_case
    def cancel(act):
        order_services.cancel_item(edit_item(order.items.get().pk, act), act.now)

    cancel(shop.act)
    assert (fresh(order).status, open_calls()) == ("cancelled", [])


def test_a_use_case_that_skips_the_replan_may_not_edit_an_order(shop):
    order = shop.order()
    with pytest.raises(RuntimeError, match="needs @use_case"):
        use_case_without_replan(edit_order)(order.pk, shop.act)
    assert fresh(order).version == order.version


def test_a_misspelt_kind_of_event_is_refused(shop):
    with pytest.raises(ValueError, match="setings"):
        event_log.record(shop.act, None, "setings", "Settings changed.")
    assert not Event.objects.exists()
