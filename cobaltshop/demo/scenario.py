"""Acts out made-up orders through the real workflows."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal
from email.message import EmailMessage
from functools import partial

from builds.models import Build, StressTest
from builds.stages import ROUTE, Stage
from cobaltshop.demo import bench, people
from cobaltshop.demo.photo import inside_the_case
from cobaltshop.selectors.order_reader import order_reader
from cobaltshop.workflows import (
    building,
    checking,
    correspondence,
    dispatching,
    files,
    invoices,
    mail,
    orders,
    payments,
    placing,
    quotes,
)
from orders.delivery import COLLECTION, COURIER
from orders.drafts import Arrival
from workshop.acts import Act
from workshop.calendar import Calendar, local_date

HOUR = timedelta(hours=1)


class Scenario:
    """Collects what happens when, then plays it in order, so that every rule sees a true clock."""

    def __init__(self, now: datetime) -> None:
        self.now, self.calendar = now, Calendar()
        self.events: list[tuple[datetime, Callable[[Act], object]]] = []
        self.buyers = 0

    def days_ago(self, working_days: int) -> datetime:
        day = self.calendar.add_working_days(local_date(self.now), -working_days)
        return self.calendar.at(day, time(9, 30))

    def at(self, when: datetime, event: Callable[[Act], object]) -> None:
        self.events.append((min(when, self.now), event))

    def play(self) -> None:
        for when, event in sorted(self.events, key=lambda entry: entry[0]):
            event(Act("demo", when))

    def machine(
        self,
        ordered_at: datetime,
        machine: str,
        workload: Mapping[str, object],
        until: Stage | None,
        *,
        postcode: str = "LS1 4AP",
        test_at: datetime | None = None,
        fails_once: bool = False,
        reports: bool = False,
        extras: Sequence[str] = (),
        collects: bool = False,
        quoted: bool = False,
    ) -> "SampleOrder":
        """One order, taken as far as `until`. None leaves it unconfirmed."""
        self.buyers += 1
        sale = SampleOrder(self.buyers, reports, collects)
        item = {"machine": machine, "workload": workload, "extras": list(extras)}
        self.at(ordered_at, partial(sale.place, item, postcode))
        if quoted:
            self.at(ordered_at, lambda act: quotes.send_quote(sale.order_id, act))
        if until:
            self.at(ordered_at, sale.accept if quoted else sale.confirm)
        if until is Stage.CANCELLED:
            self.at(ordered_at + HOUR, sale.cancel)
        elif until:
            self._work(sale, ordered_at, ROUTE[: ROUTE.index(until) + 1], test_at, fails_once)
        return sale

    def _work(
        self,
        sale: "SampleOrder",
        at: datetime,
        route: tuple[Stage, ...],
        test_at: datetime | None,
        fails_once: bool,
    ) -> None:
        for stage in route[1:]:
            hours, step = sale.steps[stage]
            at = self.calendar.add_working_time(at, hours * HOUR)
            self.at(at, step)
            if stage is Stage.STRESS_TEST:
                self.at(test_at or at, sale.start_test)
                if fails_once:
                    self.at(at := at + 19 * HOUR, sale.fail_test)
                    self.at(at := self.calendar.next_open(at), sale.start_test)
                at += 24 * HOUR


class SampleOrder:
    def __init__(self, number: int, reports: bool, collects: bool) -> None:
        """A machine that `reports` runs the bench command. Any other is checked by hand."""
        self.number, self.reports, self.collects, self.order_id = number, reports, collects, 0
        self.buyer = people.buyer(number)
        # For each stage: working hours since the step before, and the step that reaches it.
        self.steps: dict[Stage, tuple[float, Callable[[Act], object]]] = {
            Stage.ASSEMBLY: (0.5, lambda act: building.start(self.build.pk, act)),
            Stage.MEMORY_CHECK: (4, lambda act: building.finish_assembly(self.build.pk, act)),
            Stage.STRESS_TEST: (1, self.check_memory),
            Stage.FINAL_CHECK: (0.5, self.pass_test),
            Stage.READY: (1, lambda act: building.pack(self.build.pk, act, extras_fitted=True)),
            Stage.DISPATCHED: (7, self.dispatch),
            Stage.DELIVERED: (6, lambda act: dispatching.say_it_arrived(self.build.pk, act)),
        }

    @property
    def build(self) -> Build:
        """The sale's, or that of its repair once there is one."""
        return Build.objects.filter(item__order=self.order_id).latest("id")

    def place(self, item: Mapping[str, object], postcode: str, act: Act) -> None:
        draft = order_reader()(
            {
                "customer": self.buyer._asdict(),
                "address": {
                    "line1": people.street(self.number),
                    "town": "Sampleton",
                    "postcode": postcode,
                },
                "items": [item],
                "delivery": {"method": COLLECTION if self.collects else COURIER},
            }
        )
        self.order_id = placing.place_order(Arrival(draft, "phone"), act).pk

    def confirm(self, act: Act) -> None:
        placing.confirm_order(self.order_id, act)

    def accept(self, act: Act) -> None:
        quotes.accept_quote(self.order_id, act, po_number=f"PO-{4400 + self.number}")

    def invoice(self, act: Act, *, paid: bool = True) -> None:
        invoice = invoices.issue(self.order_id, act, kind="invoice")
        if paid:
            payments.add_payment(self.order_id, act, amount=invoice.gross)

    def pay_deposit(self, act: Act) -> None:
        deposit = invoices.issue(self.order_id, act, kind="invoice", amount=Decimal(2000))
        payments.add_payment(self.order_id, act, amount=deposit.gross)

    def refund_for_goodwill(self, act: Act) -> None:
        why = "The box arrived dented."
        payments.add_refund(self.order_id, act, amount=Decimal(50), goodwill=why)

    def write_in(self, text: str, act: Act) -> None:
        email = EmailMessage()
        email["From"] = f"{self.buyer.name} <{self.buyer.email}>"
        email["Subject"], email["Date"] = "My workstation", act.now
        email.set_content(text)
        mail.receive(email.as_bytes(), act.now)

    def answer(self, text: str, act: Act) -> None:
        correspondence.write_to_customer(self.order_id, act, text=text, answers_question=True)

    def photograph(self, act: Act) -> None:
        files.add_to_build(self.build.pk, act, uploads=[inside_the_case()], for_customer=True)

    def cancel(self, act: Act) -> None:
        orders.cancel_order(self.order_id, act, reason="The project was put back.")

    def check_memory(self, act: Act) -> None:
        machine = self.build.item.machine
        checking.check_memory(
            self.build.pk, act, installed_gb=machine.ram_gb, speed_mts=machine.memory_speed_mts
        )

    def start_test(self, act: Act) -> None:
        if self.reports:
            bench.start(self.build, act.now)
        else:
            checking.start_test(self.build.pk, act)

    def pass_test(self, act: Act) -> None:
        if self.reports:
            bench.finish(self.build, act.now)
        else:
            self.end_test(StressTest.Result.PASSED, "", act)

    def fail_test(self, act: Act) -> None:
        self.end_test(StressTest.Result.FAILED, "A power lead was not fully home.", act)

    def end_test(self, result: StressTest.Result, note: str, act: Act) -> None:
        checking.record_result(self.build.tests.latest("id").pk, act, result=result, note=note)

    def dispatch(self, act: Act) -> None:
        number = f"{15501000000000 + self.number}"
        if self.collects:
            dispatching.collected(self.build.pk, act, collected_by=self.buyer.name)
        else:
            dispatching.dispatch(self.build.pk, act, carrier="dpd", tracking_number=number)
