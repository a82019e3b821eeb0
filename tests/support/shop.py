"""Runs a shop through its workflows, on a clock that the test moves."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count

from django.utils import timezone

from builds.models import Build, StressTest
from builds.stages import ROUTE, Stage
from cobaltshop.selectors.order_reader import order_reader
from cobaltshop.workflows import building, catalogue, checking, dispatching, parts, placing, stock
from cobaltshop.workflows.shop import change_settings
from cobaltshop.workflows.sweeps import SWEEPS
from cobaltshop.workflows.use_case import use_case
from harness.samples import PARCEL, order_body
from notifications.models import Call, Message
from orders.drafts import Arrival
from orders.models import Machine, Order
from workshop.acts import Act
from workshop.errors import Refused

MONDAY = datetime(2027, 3, 1, 10, tzinfo=UTC)
BEFORE_THE_TEST = ROUTE[: ROUTE.index(Stage.STRESS_TEST)]


class Shop:
    def __init__(self, clock):
        self.clock, self.numbers = clock, count(1)

    @property
    def act(self):
        return Act("tester", timezone.now())

    def wait(self, **duration):
        self.clock.shift(timedelta(**duration))

    def go_to(self, *when):
        self.clock.move_to(datetime(*when, tzinfo=UTC))

    def sweep(self, *names):
        """Unlike the real runner, this lets an error through."""
        for name in names or [name for name in SWEEPS if name != "backup"]:
            SWEEPS[name].run(timezone.now())

    def set(self, **changes):
        change_settings(self.act, changes=changes)

    def cards(self, how_many=1, delivery=None):
        serials = [f"SN-{next(self.numbers):04}" for _ in range(how_many)]
        return stock.receive_cards(serials, self.act, delivery_id=delivery and delivery.pk)

    def part(self, sku, on_hand, name="", **needed_by_model):
        """A counted part. For example, `cobalt_max=2` makes each Cobalt Max need two."""
        part = parts.add_part(self.act, changes={"sku": sku, "name": name or sku}, on_hand=on_hand)
        for slug, quantity in needed_by_model.items():
            machine = Machine.objects.get(slug=slug.replace("_", "-"))
            others = [(use.part.sku, use.quantity) for use in machine.part_uses.all()]
            needs = [*others, (sku, quantity)]
            catalogue.change_machine(machine.pk, self.act, changes={}, parts=needs)
        return part

    def delivery(self, quantity, expected_date, part=None):
        fields = {"supplier": "Example Parts", "quantity": quantity, "expected_date": expected_date}
        return stock.save_delivery(None, self.act, changes=fields, part=part.sku if part else "")

    def move(self, delivery, **changes):
        stock.save_delivery(delivery.pk, self.act, changes=changes)

    def send(self, **after):
        self.wait(**after)
        self.sweep("messages")

    def place(self, *items, **more):
        draft = order_reader()(order_body(*items, **more))
        return placing.place_order(Arrival(draft, "api"), self.act)

    def order(self, *items, **more):
        """A confirmed order."""
        order = self.place(*items, **more)
        placing.confirm_order(order.pk, self.act)
        return Order.objects.get(pk=order.pk)

    def build(self, *items, at=Stage.QUEUED, **more):
        """One machine with a card, taken as far as a stage."""
        self.cards()
        return self.advance(builds_of(self.order(*items, **more))[0], at)

    def advance(self, build, to):
        """Ends as `walk` does, but replans only once for the moves that come before the test."""
        if (build := fresh(build)).stage in BEFORE_THE_TEST and build.stage != to:
            # A refusal undoes them all. The walk then gets as far as it can, and meets it again.
            with suppress(Refused):
                _prepare(build, to, self.act)
        return self.walk(build, to)

    def walk(self, build, to):
        """One use case for each move, as staff would make them."""
        while (build := fresh(build)).stage != to:
            self.step(build)
        return build

    def step(self, build):
        match build.stage:
            case Stage.QUEUED:
                building.start(build.pk, self.act)
            case Stage.ASSEMBLY:
                building.finish_assembly(build.pk, self.act)
            case Stage.MEMORY_CHECK:
                checking.check_memory(build.pk, self.act, **_right_memory(build))
            case Stage.STRESS_TEST:
                self.run_test(build, "passed")
            case Stage.FINAL_CHECK:
                building.pack(build.pk, self.act, extras_fitted=build.item.has_instructions)
            case Stage.READY if build.order.is_collection:
                dispatching.collected(build.pk, self.act, collected_by="Test Driver")
            case Stage.READY:
                dispatching.dispatch(build.pk, self.act, **PARCEL)
            case _:
                dispatching.mark_delivered(build.pk, self.act)

    def run_test(self, build, result, hours=24):
        test = fresh(build).running_test or checking.start_test(build.pk, self.act)
        self.wait(hours=hours)
        checking.record_result(test.pk, self.act, result=StressTest.Result(result))


@use_case
def _prepare(build, to, act):
    """These moves read nothing from the plan. Starting the test does, to choose its bench."""
    moves = {
        Stage.QUEUED: (building.start, {}),
        Stage.ASSEMBLY: (building.finish_assembly, {}),
        Stage.MEMORY_CHECK: (checking.check_memory, _right_memory(build)),
    }
    while build.stage != to and build.stage in moves:
        move, values = moves[build.stage]
        move.__wrapped__(build.pk, act, **values)
        build = fresh(build)


def _right_memory(build):
    return {"installed_gb": build.spec.ram_gb, "speed_mts": build.item.machine.memory_speed_mts}


def fresh(record):
    return type(record).objects.get(pk=record.pk)


def builds_of(order):
    return list(Build.objects.filter(item__order=order).order_by("id"))


def messages(kind, **filters):
    return list(Message.objects.filter(kind=kind, **filters).order_by("id"))


def open_calls():
    return sorted(Call.objects.open().values_list("reason", flat=True))
