"""Three months in the life of a small shop. Every name, price and reading is made up."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import partial
from itertools import cycle

from builds.stages import Stage
from cobaltshop.demo.scenario import HOUR, SampleOrder, Scenario
from cobaltshop.workflows import building, calls, catalogue, parts, quotes, returns, shop, stock
from orders.drafts import Contact
from orders.models import Machine, Order
from returns.models import Return
from sizing.workload import parse_workload
from stock.models import Card
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.models import Role
from workshop.queries import set_up

LOGINS = {"owner": Role.OWNER, "kevin": Role.SALES, "builder": Role.BUILDER}
SUPPLIER = "Example Components"

INFERENCE: dict[str, object] = {"model": "Llama-3.1-8B", "task": "inference", "seq_len": 8192}
QLORA: dict[str, object] = {"model": "Qwen3-14B", "task": "qlora"}
OFFLOAD_3B: dict[str, object] = {"model": "Llama-3.2-3B", "task": "full", "offload": "zero2"}
OFFLOAD_30B = {"params_b": 30, "task": "full", "precision": "fp16", "offload": "zero2"}


@dataclass(frozen=True)
class Sample:
    logins: list[str]
    password: str
    tracking_url: str


def build_sample_shop(now: datetime) -> Sample:
    password = secrets.token_hex(5)
    for name, role in LOGINS.items():
        shop.open_account(name, role, password)
    scenario = Scenario(now)
    scenario.at(scenario.days_ago(66), _set_up)
    _repair(scenario, _past_sales(scenario)[4])
    _work_in_hand(scenario)
    scenario.play()
    tested = Order.objects.get(items__build__stage=Stage.FINAL_CHECK)
    return Sample(list(LOGINS), password, tested.tracking_url)


def _set_up(act: Act) -> None:
    settings = {
        "adviser_email": "kevin@example.com",
        "builders_email": "workshop@example.com",
        "sales_email": "sales@example.com",
        "company_address": "Unit 4, Example Park, Sampleton",
        "vat_number": "GB 000 0000 00",
        "bank_details": "Example Bank\nSort code 00-00-00, account 00000000",
        "issues_invoices": True,
        "skipped_steps": list(set_up.STEPS),
    }
    shop.change_settings(act, changes=settings)
    # There are just too few of the Max's cases.
    for slug, price, sku, name, count in [
        ("cobalt", 4299, "CASE-G6", "Corsair case", 40),
        ("cobalt-max", 4999, "CASE-MAX", "APNX case", 7),
    ]:
        parts.add_part(act, changes={"sku": sku, "name": name}, on_hand=count)
        changes = {"price": Decimal(price), "cost": Decimal(price) // 4, "weight_kg": Decimal(18)}
        machine = Machine.objects.get(slug=slug)
        catalogue.change_machine(machine.pk, act, changes=changes, parts=[(sku, 1)])
    for sku, name, price in [
        ("SSD-4TB", "Second 4TB SSD", 299),
        ("UBUNTU", "Ubuntu installed", 49),
    ]:
        amounts = {"price": Decimal(price), "cost": Decimal(price) // 2}
        catalogue.add_extra(act, changes={"sku": sku, "name": name, **amounts})


def _cards_come(count: int, act: Act) -> None:
    bought = {"supplier": SUPPLIER, "quantity": count, "unit_cost": Decimal(1750)}
    delivery = stock.save_delivery(
        None, act, changes=bought | {"expected_date": local_date(act.now)}
    )
    first = Card.objects.count() + 1
    serials = [f"DEMO5090-{n:04}" for n in range(first, first + count)]
    stock.receive_cards(serials, act, delivery_id=delivery.pk)


def _past_sales(scenario: Scenario) -> list[SampleOrder]:
    ago, sales = scenario.days_ago, []
    scenario.at(ago(66), partial(_cards_come, 12))
    jobs = cycle([("cobalt", INFERENCE), ("cobalt", QLORA), ("cobalt-max", OFFLOAD_3B)])
    for n, (day, (machine, job)) in enumerate(zip(range(64, 16, -4), jobs, strict=False)):
        extras, is_quoted = ["SSD-4TB"] * (n % 4 == 1), n % 3 == 2
        sales.append(
            scenario.machine(
                ago(day),
                machine,
                job,
                Stage.DELIVERED,
                extras=extras,
                collects=n == 6,
                quoted=is_quoted,
            )
        )
        scenario.at(ago(day - 6), sales[-1].invoice)
    scenario.at(ago(12), sales[-2].refund_for_goodwill)
    lost = scenario.machine(ago(30), "cobalt-max", OFFLOAD_3B, None, quoted=True)
    why = "The grant did not come through."
    scenario.at(ago(22), lambda act: quotes.lose_quote(lost.order_id, act, reason=why))
    return sales


def _repair(scenario: Scenario, sale: SampleOrder) -> None:
    def book(act: Act) -> None:
        returns.book(sale.build.pk, act, kind=Return.Kind.WARRANTY, reason="No picture at all.")

    def receive(act: Act) -> None:
        returns.receive(pk := Return.objects.get().pk, act)
        returns.decide(pk, act, outcome=Return.Outcome.REPAIR, cause=Return.Cause.CARD)

    def swap_card(act: Act) -> None:
        faulty = sale.build.item.card
        building.start(sale.build.pk, act)
        stock.swap_card(sale.build.pk, act, reason="No output on any port.")
        stock.return_card(faulty.pk, act, supplier=SUPPLIER, rma_number="RMA-2041")

    scenario.at(scenario.days_ago(5), book)
    scenario.at(scenario.days_ago(2), receive)
    scenario.at(scenario.days_ago(1), swap_card)


def _keep_in_touch(scenario: Scenario, sale: SampleOrder) -> None:
    """This is the order whose tracking page the demo prints."""
    asked = scenario.days_ago(3)
    scenario.at(asked, sale.pay_deposit)
    scenario.at(asked, partial(sale.write_in, "Will it come with CUDA installed, or just Ubuntu?"))
    answer = "It will have Ubuntu, the driver and CUDA, all as we tested them. Kevin"
    scenario.at(asked + HOUR, partial(sale.answer, answer))
    scenario.at(scenario.days_ago(1), sale.photograph)


def _work_in_hand(scenario: Scenario) -> None:
    ago, now, machine = scenario.days_ago, scenario.now, scenario.machine
    scenario.at(ago(16), partial(_cards_come, 16))
    for sale in [
        machine(ago(15), "cobalt", INFERENCE, Stage.DELIVERED),
        machine(ago(12), "cobalt-max", OFFLOAD_3B, Stage.DELIVERED, fails_once=True),
    ]:
        scenario.at(ago(5), sale.invoice)
    unpaid = machine(ago(9), "cobalt", QLORA, Stage.DELIVERED, quoted=True)
    scenario.at(ago(4), partial(unpaid.invoice, paid=False))
    machine(ago(6), "cobalt", INFERENCE, Stage.DISPATCHED, reports=True)
    machine(ago(5), "cobalt", INFERENCE, Stage.READY, collects=True)
    machine(ago(4), "cobalt-max", OFFLOAD_3B, Stage.READY, reports=True)
    extras = ["SSD-4TB", "UBUNTU"]
    at = ago(4) + 2 * HOUR
    _keep_in_touch(
        scenario, machine(at, "cobalt", QLORA, Stage.FINAL_CHECK, reports=True, extras=extras)
    )
    machine(ago(3), "cobalt", INFERENCE, Stage.STRESS_TEST, test_at=now - 25 * HOUR)
    machine(ago(2), "cobalt-max", OFFLOAD_3B, Stage.STRESS_TEST, test_at=now - 9 * HOUR)
    waiting = machine(ago(2) + HOUR, "cobalt", QLORA, Stage.MEMORY_CHECK)
    question = "Could it go to our lab instead of the main office? I can send the address."
    scenario.at(now - HOUR / 2, partial(waiting.write_in, question))
    machine(ago(1), "cobalt", INFERENCE, Stage.ASSEMBLY)
    machine(ago(1) + HOUR, "cobalt", OFFLOAD_30B, Stage.QUEUED)
    machine(ago(1) + 2 * HOUR, "cobalt", QLORA, Stage.QUEUED, postcode="PO30 1AA")
    machine(ago(1) + 3 * HOUR, "cobalt", {}, Stage.CANCELLED)
    machine(ago(1) + 4 * HOUR, "cobalt-max", OFFLOAD_3B, Stage.QUEUED)
    machine(ago(2), "cobalt-max", OFFLOAD_3B, None, quoted=True, extras=["SSD-4TB"])
    machine(now - 2 * HOUR, "cobalt-max", INFERENCE, None)

    due = {"supplier": SUPPLIER, "quantity": 6, "expected_date": ago(-4).date()}
    scenario.at(ago(3), lambda act: stock.save_delivery(None, act, changes=due))
    cases = due | {"expected_date": ago(-6).date()}
    scenario.at(ago(3), lambda act: stock.save_delivery(None, act, changes=cases, part="CASE-MAX"))
    caller, job = Contact("Noor Specimen", phone="+447700900199"), parse_workload(OFFLOAD_30B)
    scenario.at(
        now - HOUR, lambda act: calls.ask_for_call(caller, "Afternoons are best.", job, act.now)
    )
