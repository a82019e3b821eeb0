"""Any mix of workflows, outages and clock jumps leaves every customer with the truth.

To cover a new workflow, add a rule for it. To search harder, set TRUTH_EXAMPLES and TRUTH_SEED.
"""

import os
import sys
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from builds.models import Build, StressTest
from builds.stages import ROUTE, Stage
from cobaltshop.workflows import (
    building,
    calls,
    checking,
    correspondence,
    dispatching,
    extras,
    orders,
    parts,
    placing,
    quotes,
    returns,
    sizing,
    stock,
    undelivered,
)
from cobaltshop.workflows.shop import add_time_off
from harness.samples import COBALT, INFERENCE_8B, MAX, OFFLOAD_3B, OFFLOAD_30B, UNDERSIZED
from notifications.models import Call, Message
from orders.drafts import Address, Contact, ItemDraft
from orders.models import Machine, Order
from returns.models import Return
from shipping.models import Parcel
from sizing.workload import parse_workload
from stock.models import Card, Delivery
from tests.support.shop import MONDAY, builds_of, fresh
from tests.support.summaries import check_summaries
from tests.truth.customer import Customer
from workshop.calendar import local_date
from workshop.errors import Refused

pytestmark = pytest.mark.slow

ONE = st.integers(0, 5)
WHY = {"reason": "Because"}
MACHINES = st.lists(
    st.sampled_from([COBALT, MAX, UNDERSIZED, {"machine": "cobalt"}]), min_size=1, max_size=2
)
DELIVERIES = st.sampled_from([{}, {}, {"together": True}, {"method": "collection"}])
DECISIONS = ["repair", "replace", "refund", "no_fault"]
REACHED_BY = st.sampled_from(["both", "email", "phone"])
MAIL_TROUBLE = st.sampled_from(["RCPT 451", "DATA 451", "RCPT 550", "hang up"])
TEXT_TROUBLE = st.sampled_from([(429, {"code": 20429}), (400, {"code": 21211}), "hang up", "drop"])


def pick(rows, n):
    rows = list(rows.order_by("id"))
    if not rows:
        raise Refused("There is nothing to do that to.")
    return rows[n % len(rows)]


def _reachable(stage, order):
    """A machine that is collected is never on its way."""
    return Stage.DELIVERED if order.is_collection and stage == Stage.DISPATCHED else stage


def move(**strategies):
    """A rule that the shop may refuse. How much is sent after it is left to chance."""

    def decorate(function):
        def attempt(self, then, **values):
            self.shop.wait(seconds=1)
            with suppress(Refused):
                function(self, **values)
            if then == "send":
                self.send()
            elif then == "catch up":
                self.catch_up()

        attempt.__name__ = function.__name__
        return rule(then=st.sampled_from(["catch up", "send", "go on"]), **strategies)(attempt)

    return decorate


class AnyDay(RuleBasedStateMachine):
    def __init__(self, shop, mail, twilio, client, customers):
        super().__init__()
        self.shop, self.mail, self.twilio, self.client = shop, mail, twilio, client
        self.customer, self.people, self.emails_read, self.texts_read = Customer(), 0, 0, 0
        customers.append(self.customer)
        self.parcels = 0
        for queue in (mail.emails, mail.script, twilio.texts, twilio.script):
            queue.clear()
        shop.clock.move_to(MONDAY)
        self.savepoint = transaction.savepoint()

    def teardown(self):
        try:
            if sys.exc_info()[0] is None:
                self.catch_up()
        finally:
            transaction.savepoint_rollback(self.savepoint)

    @property
    def act(self):
        return self.shop.act

    def day(self, days):
        return local_date(timezone.now()) + timedelta(days=days)

    def new_contact(self, reached_by):
        self.people += 1
        email = f"buyer{self.people}@example.com" * (reached_by != "phone")
        return Contact("Test Buyer", email, f"+447700900{self.people:03}" * (reached_by != "email"))

    def send(self):
        self.shop.sweep("messages")
        for email in self.mail.emails[self.emails_read :]:
            if email["To"].startswith("buyer"):
                words = f"{email['Subject']}\n{email.get_body(['plain']).get_content()}"
                self.customer.reads_message(email["To"], words)
        for text in self.twilio.texts[self.texts_read :]:
            self.customer.reads_message(text["to"], text["body"])
        self.emails_read, self.texts_read = len(self.mail.emails), len(self.twilio.texts)

    def send_failures_again(self):
        for message in Message.objects.needing_attention():
            try:
                correspondence.resend(message.pk, self.act)
            except Refused:
                correspondence.dismiss(message.pk, self.act)

    @initialize(
        cards=st.integers(0, 2),
        machines=MACHINES,
        reached_by=REACHED_BY,
        outage=st.booleans(),
        late=st.booleans(),
        at=st.sampled_from(ROUTE),
        cases=st.integers(0, 3),
        delivery=DELIVERIES,
    )
    def open_the_shop(self, cards, machines, reached_by, outage, at, late, cases, delivery):
        self.case = self.shop.part("CASE", cases, "tall case", cobalt_max=1)
        self.shop.set(adviser_email="kevin@example.com", builders_email="bench@example.com")
        self.shop.cards(cards)
        on_order = self.shop.delivery(2, self.day(7))
        customer = vars(self.new_contact(reached_by))
        order = self.shop.order(*machines, customer=customer, delivery=delivery)
        self.mail.script.extend(["RCPT 451"] * 3 * outage)
        self.send()
        with suppress(Refused):
            self.shop.walk(builds_of(order)[0], _reachable(at, order))
        if late:
            self.shop.move(on_order, expected_date=self.day(25))
            self.shop.wait(minutes=31)
            self.send()

    # The clock and the providers

    @move(
        minutes=st.sampled_from([2, 29, 31, 240, 700, 1440, 4400, 15_000]),
        dates_swept=st.booleans(),
    )
    def time_passes(self, minutes, dates_swept):
        self.shop.wait(minutes=minutes)
        if dates_swept:
            self.shop.sweep("dates", "stress_tests", "calls")

    @move(mail=st.lists(MAIL_TROUBLE, max_size=4), texts=st.lists(TEXT_TROUBLE, max_size=3))
    def providers_misbehave(self, mail, texts):
        self.mail.script.extend(mail)
        self.twilio.script.extend(texts)

    # Sales

    @move(machines=MACHINES, reached_by=REACHED_BY, confirmed=st.booleans())
    def take_order(self, machines, reached_by, confirmed):
        if Order.objects.count() < 3:
            take = self.shop.order if confirmed else self.shop.place
            take(*machines, customer=vars(self.new_contact(reached_by)))

    @move(n=ONE)
    def confirm(self, n):
        placing.confirm_order(pick(Order.objects.filter(status="received"), n).pk, self.act)

    @move(machines=MACHINES, reached_by=REACHED_BY, revised=st.booleans())
    def win_a_quote(self, machines, reached_by, revised):
        if Order.objects.count() < 3:
            priced = [machine | {"price": "4000"} for machine in machines]
            order = self.shop.place(*priced, customer=vars(self.new_contact(reached_by)))
            for _ in range(1 + revised):
                quotes.send_quote(order.pk, self.act)
            quotes.accept_quote(order.pk, self.act)

    @move(n=ONE, machine=st.sampled_from([COBALT, UNDERSIZED]))
    def add_machine(self, n, machine):
        if (order := pick(Order.objects, n)).items.count() < 3:
            placing.add_machines(order.pk, self.act, items=[ItemDraft(**machine)])

    @move(n=ONE, parts_change=st.booleans())
    def change_the_note(self, n, parts_change):
        build = pick(Build.objects.open(), n)
        extras.change_extras(build.item_id, self.act, workshop_note=f"As of {self.act.now}")
        extras.read_change(build.pk, self.act, parts_change=parts_change)

    @move(n=ONE, whole_order=st.booleans())
    def cancel(self, n, whole_order):
        item = pick(Build.objects.open(), n).item
        if whole_order:
            orders.cancel_order(item.order_id, self.act, **WHY)
        else:
            orders.cancel_machine(item.pk, self.act, **WHY)

    @move(n=ONE, reached_by=REACHED_BY, replace_link=st.booleans())
    def change_contact(self, n, reached_by, replace_link):
        order, contact = pick(Order.objects, n), self.new_contact(reached_by)
        orders.change_contact(order.pk, self.act, contact=contact, replace_link=replace_link)
        self.customer.forget_machines_in_shop(order)

    @move(n=ONE, postcode=st.sampled_from(["YO1 7HH", "PO30 1AA"]))
    def change_address(self, n, postcode):
        address = Address("9 New Road", "Newtown", postcode)
        orders.change_address(pick(Order.objects, n).pk, self.act, address=address)

    @move(n=ONE, replace=st.booleans())
    def send_link(self, n, replace):
        order = pick(Order.objects, n)
        if replace:
            orders.replace_link(order.pk, self.act)
        else:
            orders.resend_links(order.phone or order.email, "", self.act.now)

    @move(n=ONE)
    def switch_model(self, n):
        item = pick(Build.objects.open(), n).item
        other = Machine.objects.exclude(pk=item.machine_id).get()
        sizing.switch_machine(item.pk, self.act, machine=other.slug)

    @move(
        n=ONE,
        workload=st.sampled_from([INFERENCE_8B, OFFLOAD_3B, OFFLOAD_30B]),
        by_staff=st.booleans(),
    )
    def change_workload(self, n, workload, by_staff):
        change = sizing.change_workload if by_staff else sizing.declare_workload
        change(pick(Build.objects, n).item_id, self.act, workload=parse_workload(workload))

    @move(n=ONE, outcome=st.sampled_from(["keep", "switch", "no_answer"]))
    def make_call(self, n, outcome):
        call = pick(Call.objects.open(), n)
        outcome = outcome if call.reason == "sizing" else "done"
        calls.resolve_call(call.pk, self.act, outcome=Call.Outcome(outcome))

    @move(n=ONE)
    def send_again(self, n):
        correspondence.resend(pick(Message.objects.missed(), n).pk, self.act)

    @move(n=ONE)
    def move_up(self, n):
        building.move_up(pick(Order.objects, n).pk, self.act, **WHY)

    @move(n=ONE, days=st.sampled_from([2, 12, 30, None]))
    def change_not_before(self, n, days):
        details = {"not_before": days and self.day(days)}
        orders.change_details(pick(Order.objects, n).pk, self.act, details=details)

    # Stock and capacity

    @move(days=st.sampled_from([1, 10, None]))
    def cases_are_ordered_or_come(self, days):
        if days:
            self.shop.delivery(2, self.day(days), self.case)
        else:
            parts.receive_parts(pick(self.case.deliveries, 0).pk, self.act, quantity=1)

    @move(on_hand=st.integers(0, 2))
    def stock_take(self, on_hand):
        parts.count_part(self.case.pk, self.act, on_hand=on_hand, **WHY)

    @move(n=ONE, on_order=st.booleans())
    def card_arrives(self, n, on_order):
        self.shop.cards(1, pick(Delivery.objects.awaited().of_cards(), n) if on_order else None)

    @move(n=ONE, days=st.sampled_from([1, 7, 9, 21, 22, 40, None]))
    def delivery_moves(self, n, days):
        changes = {"expected_date": self.day(days or 0), "cancelled": days is None}
        stock.save_delivery(pick(Delivery.objects, n).pk, self.act, changes=changes)

    @move(n=ONE)
    def card_is_freed(self, n):
        card = pick(Card.objects.to_take_out() | Card.objects.filter(status="quarantined"), n)
        if card.item:
            stock.take_out_card(card.pk, self.act)
        else:
            stock.restock_card(card.pk, self.act, **WHY)

    @move(first=st.integers(1, 9), days=st.integers(0, 9), whole_shop=st.booleans())
    def time_off(self, first, days, whole_shop):
        span = {"first_date": self.day(first), "last_date": self.day(first + days)}
        add_time_off(self.act, changes=span | {"whole_shop": whole_shop})

    # Building

    @move(n=ONE, steps=st.sampled_from([1, 3, 6]))
    def build(self, n, steps):
        build = pick(Build.objects.exclude(stage__in=[Stage.CANCELLED, Stage.DELIVERED]), n)
        last = ROUTE.index(Stage.DELIVERED if build.is_shipped else Stage.DISPATCHED)
        to = ROUTE[min(ROUTE.index(build.stage) + steps, last)]
        self.shop.walk(build, _reachable(to, build.order))

    @move(n=ONE, result=st.sampled_from(["failed", "interrupted"]))
    def test_goes_wrong(self, n, result):
        self.shop.run_test(pick(Build.objects.filter(stage=Stage.STRESS_TEST), n), result, hours=20)

    @move(n=ONE, setback=st.sampled_from([building.swap_part, stock.swap_card]))
    def setback(self, n, setback):
        setback(pick(Build.objects.open(), n).pk, self.act, **WHY)

    @move(n=ONE, card=ONE, spare=st.booleans())
    def use_another_card(self, n, card, spare):
        build = pick(Build.objects.open(), n)
        if spare:
            stock.take_spare_card(build.pk, self.act)
        else:
            stock.fit_card(build.pk, self.act, serial=pick(Card.objects, card).serial)

    @move(n=ONE, take_back=st.booleans())
    def start_test_or_take_back_result(self, n, take_back):
        if take_back:
            checking.take_back_result(pick(StressTest.objects, n).pk, self.act, **WHY)
        else:
            checking.start_test(pick(Build.objects.filter(stage=Stage.STRESS_TEST), n).pk, self.act)

    @move(n=ONE, pass_card_on=st.booleans())
    def hold_or_release(self, n, pass_card_on):
        build = pick(Build.objects.open(), n)
        (building.release if build.hold_reason else building.hold)(build.pk, self.act, **WHY)
        if pass_card_on:
            stock.pass_card_on(build.pk, self.act)

    @move(n=ONE, days=st.sampled_from([1, 12]))
    def hold_until(self, n, days):
        building.hold(pick(Build.objects.open(), n).pk, self.act, until=self.day(days), **WHY)

    @move(n=ONE)
    def undo(self, n):
        building.undo(pick(Build.objects.exclude(stage=Stage.QUEUED), n).pk, self.act, **WHY)

    @move(n=ONE, digit=st.integers(1, 9))
    def correct_tracking(self, n, digit):
        build = pick(Build.objects.exclude(dispatched_at=None), n)
        dispatching.correct_tracking(
            build.pk, self.act, carrier="dpd", tracking_number=f"1550123456789{digit}"
        )

    # Leaving, and coming back

    @move(n=ONE, method=st.sampled_from(["courier", "collection"]), together=st.booleans())
    def change_delivery(self, n, method, together):
        details = {"delivery_method": method, "together": together}
        orders.change_details(pick(Order.objects, n).pk, self.act, details=details)

    @move(n=ONE, boxes=st.sampled_from([1, 3]))
    def dispatch_whole_order(self, n, boxes):
        order = pick(Order.objects, n)
        for build in Build.objects.open().filter(item__order=order):
            self.shop.walk(build, Stage.READY)
        self.parcels += boxes
        numbers = [f"1550{self.parcels - box:010}" for box in range(boxes)]
        if order.items.count() <= 3:
            dispatching.dispatch_order(order.pk, self.act, carrier="dpd", tracking_numbers=numbers)

    @move(n=ONE, by_customer=st.booleans(), outcome=st.sampled_from([None, *DECISIONS]))
    def machine_comes_back(self, n, by_customer, outcome):
        build = pick(Build.objects.exclude(dispatched_at=None).filter(item__position__lt=4), n)
        if build.order.items.count() < 4:
            start = returns.ask if by_customer else returns.book
            found = start(build.pk, self.act, kind="warranty", **WHY)
            if outcome:
                returns.receive(found.pk, self.act)
                returns.decide(found.pk, self.act, outcome=outcome)

    @move(n=ONE, step=st.sampled_from(["receive", "undo", "cancel", *DECISIONS]))
    def return_moves_on(self, n, step):
        found = pick(Return.objects.open(), n)
        if step == "receive":
            returns.receive(found.pk, self.act)
        elif step == "undo":
            returns.undo_receipt(found.pk, self.act)
        elif step == "cancel":
            returns.cancel(found.pk, self.act, **WHY)
        elif step in ("replace", "refund") or found.kind != "lost":
            returns.decide(found.pk, self.act, outcome=step)

    @move(n=ONE, fate=st.sampled_from(["replace", "refund", "came back"]), front=st.booleans())
    def parcel_goes_wrong(self, n, fate, front):
        if not Build.objects.filter(stage=Stage.DISPATCHED).exists():
            self.shop.cards()
            build = pick(Build.objects.open(), n)
            self.shop.walk(build, _reachable(Stage.DISPATCHED, build.order))
        build = pick(Build.objects.filter(stage=Stage.DISPATCHED), n)
        if build.order.items.count() < 4 and fate == "came back":
            undelivered.came_back(build.pk, self.act)
        elif build.order.items.count() < 4:
            undelivered.lost(build.pk, self.act, outcome=fate, to_front=front)

    @move(n=ONE)
    def parcel_turns_up(self, n):
        undelivered.take_back(pick(Return.objects.open(), n).pk, self.act, **WHY)

    @move(n=ONE)
    def numbers_were_crossed(self, n):
        shipment = pick(Parcel.objects.exclude(build=None), n).shipment
        numbers = [parcel.tracking_number for parcel in shipment.parcels.all()][::-1]
        if shipment.carrier:
            dispatching.replace_numbers(shipment.pk, self.act, tracking_numbers=numbers)

    # What must hold

    @invariant()
    def no_used_card_is_given_out_by_the_shop(self):
        assert not Card.objects.filter(is_used=True, status__in=["free", "reserved"]).exists()

    @invariant()
    def each_machine_that_has_left_is_in_one_shipment(self):
        left = Build.objects.exclude(dispatched_at=None).values_list("pk", "tracking_number")
        parcels = Parcel.objects.exclude(build=None).values_list("build", "tracking_number")
        assert set(left) == set(parcels)

    @invariant()
    def what_lists_show_is_up_to_date(self):
        check_summaries()

    @invariant()
    def every_tracking_page_is_true(self):
        for order in Order.objects.all():
            self.customer.reads_page(order, self.client.get(order.tracking_path).text)

    @invariant()
    def every_case_is_on_the_shelf_or_in_a_machine(self):
        brought_in = self.case.ledger.filter(kind__in=["counted", "received"])
        fitted = sum(build.parts_fitted.get("CASE", 0) for build in Build.objects.all())
        assert sum(entry.change for entry in brought_in) == fresh(self.case).on_hand + fitted

    def catch_up(self):
        """Once the providers recover, the last that was heard of each machine is its state."""
        self.mail.script.clear()
        self.twilio.script.clear()
        for _ in range(20):
            self.shop.wait(seconds=1)
            self.shop.sweep("dates")
            self.send()
            self.send_failures_again()
            if not (waiting := Message.objects.unfinished().order_by("due_at").first()):
                break
            self.shop.clock.move_to(max(waiting.due_at, timezone.now()))
        assert not Message.objects.unfinished().exists()
        for build in Build.objects.all():
            self.customer.is_up_to_date_on(build)


@pytest.mark.early
def test_every_message_and_page_is_true_whatever_happens(shop, mail, twilio, client):
    customers = []
    machine = seed(int(os.environ.get("TRUTH_SEED", 1)))(
        lambda: AnyDay(shop, mail, twilio, client, customers)
    )
    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=int(os.environ.get("TRUTH_EXAMPLES", 40)),
            stateful_step_count=40,
            suppress_health_check=list(HealthCheck),
            # Shrinking a failure takes many minutes, and the steps are readable without it.
            phases=[Phase.generate],
        ),
    )
    assert sum(customer.read for customer in customers) > len(customers)
