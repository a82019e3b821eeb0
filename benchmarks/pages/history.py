"""A shop with a long past and 60 machines open.

The open machines and one delivered order go through the real workflows. The rest of the past is
that order copied in SQL, with every row that hangs from it, under other names and numbers.
"""

import io
from datetime import datetime, timedelta
from decimal import Decimal

from django.core.management.color import no_style
from django.db import connection, models

from benchmarks import import_speed
from builds.models import Build, MemoryCheck, StressTest
from builds.stages import Stage
from cobaltshop.demo.sample import INFERENCE, OFFLOAD_3B, OFFLOAD_30B, QLORA
from cobaltshop.demo.scenario import Scenario
from cobaltshop.workflows import imports, stock
from notifications.models import Message
from orders.models import Customer, Event, Machine, Order, OrderItem
from shipping.models import Parcel, Shipment
from sizing.models import Sizing
from stock.models import Card, Delivery
from workshop.acts import Act
from workshop.sheets.writing import WRITERS

OPEN = 60
TABLES = [Customer, Order, OrderItem, Sizing, Card, Build, MemoryCheck, StressTest]
TABLES += [Shipment, Parcel, Event, Message]
# SQL for the columns that must differ between copies, where n numbers the copy.
DIFFERENT = {
    "reference": "'CB-' || (100000 + n)",
    "name": "'Past Buyer ' || n",
    "email": "'past' || n || '@example.com'",
    "phone": "'+447700900' || (500 + n %% 500)",
    "postcode": "'LS' || (2 + n %% 27) || ' ' || (n %% 10) || 'AB'",
    "serial": "'PAST-' || n",
    "tracking_number": "'' || (15500000000000 + n)",
    "cause": "cause || ':' || n",
}


def fill(orders: int, now: datetime) -> tuple[Order, list[str]]:
    """Returns an order that is on the test bench, and every open order's tracking path."""
    Machine.objects.update(price=Decimal(4200))
    _one_delivered_order(now)
    _copy(orders - OPEN)
    _open_machines(now)
    _analyse()
    confirmed = Order.objects.filter(status=Order.Status.CONFIRMED)
    on_test = confirmed.filter(items__build__stage=Stage.STRESS_TEST).latest("id")
    return on_test, [order.tracking_path for order in confirmed]


def _analyse() -> None:
    """A real shop grows slowly enough for the database to keep its statistics up to date."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "ANALYZE")


def _one_delivered_order(now: datetime) -> None:
    scenario = Scenario(now)
    stock.receive_cards(["PAST-1"], Act.of_the_shop(scenario.days_ago(400)))
    scenario.machine(scenario.days_ago(400), "cobalt", INFERENCE, Stage.DELIVERED)
    scenario.play()


def _copy(total: int) -> None:
    with connection.cursor() as cursor:
        for table in TABLES:
            fields, name = table._meta.concrete_fields, table._meta.db_table
            columns = ", ".join(f'"{field.column}"' for field in fields)
            values = ", ".join(_value(field, table._default_manager.count()) for field in fields)
            cursor.execute(
                "WITH RECURSIVE copies(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies "
                f"WHERE n < %s) INSERT INTO {name} ({columns}) SELECT {values} FROM copies, {name}",
                [total],
            )
        for sql in connection.ops.sequence_reset_sql(no_style(), TABLES):
            cursor.execute(sql)


def _value(field: "models.Field[object, object]", rows: int) -> str:
    column = f'"{field.column}"'
    if field.primary_key or field.related_model in TABLES:
        return f"{column} + (n - 1) * {rows if field.primary_key else 1}"
    if isinstance(field, models.UUIDField):
        on_postgres = connection.vendor == "postgresql"
        return "gen_random_uuid()" if on_postgres else "lower(hex(randomblob(16)))"
    return DIFFERENT.get(field.name, column)


def _open_machines(now: datetime) -> None:
    scenario, hour = Scenario(now), timedelta(hours=1)
    began = Act.of_the_shop(scenario.days_ago(6))
    stock.receive_cards([f"OPEN-{n}" for n in range(30)], began)
    for days in (5, 15):
        due = {
            "supplier": "Example",
            "quantity": 20,
            "expected_date": scenario.days_ago(-days).date(),
        }
        stock.save_delivery(None, began, changes=due)
    for n, stage in enumerate([Stage.READY, Stage.READY, Stage.FINAL_CHECK]):
        scenario.machine(scenario.days_ago(5) + n * hour, "cobalt", QLORA, stage)
    for n in range(3):
        started = now - (5 + n) * hour
        scenario.machine(scenario.days_ago(3), "cobalt", QLORA, Stage.STRESS_TEST, test_at=started)
    for stage in (Stage.MEMORY_CHECK, Stage.ASSEMBLY, Stage.ASSEMBLY):
        scenario.machine(scenario.days_ago(2), "cobalt-max", OFFLOAD_3B, stage)
    while scenario.buyers < OPEN:
        workload = OFFLOAD_30B if scenario.buyers % 20 == 0 else INFERENCE
        scenario.machine(scenario.days_ago(1), "cobalt", workload, Stage.QUEUED)
    scenario.play()


def lengthen_queue(machines: int, now: datetime) -> int:
    """Brings the open machines up to this many. Returns the id of the delivery that they await."""
    more, act = machines - Build.objects.open().count(), Act.of_the_shop(now)
    last = Delivery.objects.latest("expected_date")
    stock.save_delivery(last.pk, act, changes={"quantity": last.quantity + more})
    if more:
        sheet = io.BytesIO()
        WRITERS["csv"](sheet, import_speed.HEADER, import_speed.rows(more, f"Q{machines}"))
        imports.import_orders(sheet.getvalue(), act, imports.ImportOptions(confirm=True))
    if (found := Build.objects.open().count()) != machines:
        raise RuntimeError(f"The queue has {found} machines, and not {machines}.")
    _analyse()
    return last.pk
