from dataclasses import replace
from datetime import date, datetime
from typing import Self
from urllib.parse import quote

from django.conf import settings
from django.db import models

from builds import stages
from builds.carriers import CARRIERS, LONGEST_NAME, Parcel
from builds.delays import Delays
from builds.models.checks import Check, MemoryCheck, StressTest
from builds.promise_record import PromiseRecord
from builds.specification import Specification
from builds.stages import Move, Stage
from orders.models import Order, OrderItem
from sizing.machines import memory_speed_with
from stock.models import Card, card_of
from workshop.calendar import local_date
from workshop.models import Permanent, PermanentQuerySet


class BuildQuerySet(PermanentQuerySet["Build"]):
    def open(self) -> Self:
        """Machines still in the shop, in queue order."""
        return self.filter(stage__in=stages.OPEN).order_by("-priority", "id")

    def with_spare_cards(self) -> list["Build"]:
        """Those with a card not yet fitted, in the order that they can best spare it."""
        with_cards = self.open().filter(
            item__card__status=Card.Status.RESERVED, item__card__is_used=False
        )
        return sorted(with_cards.reverse(), key=lambda build: not build.is_held)

    def unheld(self) -> Self:
        return self.filter(hold_reason="", held_for_sizing=False)


class Build(Permanent):
    """The making of one machine, from its order's confirmation to its delivery."""

    class Place(models.TextChoices):
        """Its list on Today. A build that can only wait is in none."""

        LEAVING = "leaving"
        TO_DO = "to_do"
        ON_TEST = "on_test"

    class Blocker(models.TextChoices):
        """What stops a machine that is packed, or is due to leave today."""

        SIZING = "sizing", "Held until the sizing call is made"
        HOLD = "hold", "On hold"
        CHANGE = "change", "A builder must read a change to it"
        CARD = "card", "Waiting for a card"
        PART = "part", "Waiting for a part"
        CALL = "call", "The customer must be rung first"
        PAYMENT = "payment", "Not paid"
        DATE = "date", "The customer wants it later"
        TOGETHER = "together", "Waiting for the rest of its order"
        UNPACKED = "unpacked", "Not packed yet"

    class Risk(models.TextChoices):
        DATE = "date"
        CONSUMER = "consumer", "May miss a consumer's 30 days for delivery"

    item = models.OneToOneField(OrderItem, models.PROTECT, related_name="build")
    stage = models.CharField(
        max_length=16, choices=[(s.value, s.label) for s in Stage], db_index=True
    )
    # When each stage so far was entered, in ISO 8601. Going back a stage forgets the later ones.
    reached = models.JSONField(default=dict)
    # Rises whenever a part changes, and so voids the checks made before.
    revision = models.PositiveSmallIntegerField(default=1)
    specification = models.JSONField(default=dict)
    priority = models.PositiveIntegerField(default=0)
    hold_reason = models.TextField(blank=True)
    # The hold ends by itself on the morning of this day.
    hold_until = models.DateField(null=True, blank=True)
    held_for_sizing = models.BooleanField(default=False)
    # How its model, extras or note have changed since assembly began, until a builder has read it.
    unread_change = models.TextField(blank=True)
    # Counted parts by SKU: those that were taken for it, and those that it is still waiting for
    # after a change. Both are empty until assembly begins.
    parts_fitted = models.JSONField(default=dict)
    parts_owed = models.JSONField(default=dict)

    estimated_dispatch_date = models.DateField("expected", null=True, blank=True)
    promised_dispatch_date = models.DateField("promised", null=True, blank=True)
    # What the promise was made from, as `PromiseRecord.as_dict` gives it.
    promise_record = models.JSONField(default=dict)
    waiting_for = models.JSONField(default=list)
    wait_reason = models.CharField(max_length=200, blank=True)
    delay_record = models.JSONField(default=dict)
    planned_test_at = models.DateTimeField(null=True, blank=True)
    planned_bench = models.PositiveSmallIntegerField(null=True, blank=True)

    carrier = models.CharField(max_length=16, choices=CARRIERS, blank=True)
    # For a courier that is not among the choices.
    carrier_name = models.CharField(max_length=LONGEST_NAME, blank=True)
    tracking_number = models.CharField(max_length=40, blank=True, db_index=True)
    dispatched_at = models.DateTimeField(null=True, blank=True, db_index=True)
    # The card that it left with, which a return may since have taken out.
    shipped_card = models.ForeignKey(Card, models.PROTECT, null=True, blank=True, related_name="+")
    # Since when its customer has been able to collect it. The promise was for that day.
    collectable_at = models.DateTimeField(null=True, blank=True)
    # As it was sold. A repair or a replacement has none of its own.
    warranty_months = models.PositiveSmallIntegerField(default=0)
    # The owner has chosen this last day, in place of the one that follows from the months.
    warranty_until = models.DateField(null=True, blank=True)
    # A machine that came back undelivered still has the checks of the build that it left as.
    checked_as = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")

    # When its label was last downloaded, and the `Order.label_key` that it was made from.
    labelled_at = models.DateTimeField(null=True, blank=True)
    label_key = models.CharField(max_length=16, blank=True)
    # The day that the label was for. It may have left then, until someone says that it did not.
    label_date = models.DateField(null=True, blank=True)

    # It was imported while on test, and its memory check is not on record.
    owes_memory_check = models.BooleanField(default=False)
    # It was imported after it had left. It has no promise and no checks, and is in no figure.
    is_past_sale = models.BooleanField(default=False)

    # What lists show. Each replan stores these, and no rule reads them.
    flags = models.JSONField(default=list, editable=False)
    place = models.CharField(max_length=8, choices=Place, blank=True, editable=False)
    blocker = models.CharField(max_length=8, choices=Blocker, blank=True, editable=False)
    risk = models.CharField(max_length=8, choices=Risk, blank=True, editable=False)

    objects = BuildQuerySet.as_manager()

    def __str__(self) -> str:
        return str(self.item)

    @property
    def order(self) -> Order:
        return self.item.order

    @property
    def card(self) -> Card | None:
        return card_of(self.item) or self.shipped_card

    @property
    def spec(self) -> Specification:
        """As it was sold, with any extra that changes its memory."""
        usual = Specification(**self.specification)
        if not (ram_gb := self.item.effect("ram_gb")):
            return usual
        speed = memory_speed_with(ram_gb, usual_gb=usual.ram_gb, usual_mts=usual.memory_speed_mts)
        return replace(usual, ram_gb=ram_gb, memory_speed_mts=speed)

    @property
    def least_memory_speed(self) -> int:
        """A lower speed in the catalogue applies at once, so that a mistyped one can be mended."""
        return min(self.spec.memory_speed_mts, self.item.machine.memory_speed_mts)

    @property
    def delays(self) -> Delays:
        return Delays.from_dict(self.delay_record)

    @property
    def is_open(self) -> bool:
        return self.stage in stages.OPEN

    @property
    def is_shipped(self) -> bool:
        return self.stage in stages.SHIPPED

    @property
    def was_collected(self) -> bool:
        return self.is_shipped and not self.carrier

    @property
    def finished_date(self) -> date | None:
        """The day to compare with its promise: when it left, or was ready to collect."""
        at = self.collectable_at or self.dispatched_at
        return at and local_date(at)

    @property
    def has_outdated_label(self) -> bool:
        return bool(self.label_key) and self.label_key != self.order.label_key

    @property
    def may_have_left_on(self) -> date | None:
        """A courier's report comes the next morning, so the shop waits before calling it late."""
        is_waiting = self.stage == Stage.READY and not (self.is_held or self.order.is_collection)
        return self.label_date if is_waiting else None

    def may_have_left(self, today: date) -> bool:
        return (self.may_have_left_on or today) < today

    @property
    def leaves_with_the_rest(self) -> bool:
        return self.order.together and not self.item.work

    @property
    def is_kept_from_work(self) -> bool:
        """Waiting for a day to leave, or for another machine, does not stop the work."""
        return bool(set(self.waiting_for) - {"date", "together"})

    @property
    def is_started(self) -> bool:
        return Stage.ASSEMBLY in self.reached

    @property
    def is_held(self) -> bool:
        return self.held_for_sizing or bool(self.hold_reason)

    @property
    def lacks_a_part(self) -> bool:
        return "part" in self.waiting_for

    @property
    def waits_longest_for(self) -> str:
        return next(iter(self.waiting_for), "")

    @property
    def promise(self) -> PromiseRecord:
        return PromiseRecord.from_dict(self.promise_record)

    @property
    def is_late(self) -> bool:
        estimate, promised = self.estimated_dispatch_date, self.promised_dispatch_date
        return bool(self.is_open and estimate and promised and estimate > promised)

    def is_overdue_with_no_date(self, today: date) -> bool:
        promised = self.promised_dispatch_date
        has_no_date = not (self.estimated_dispatch_date or self.finished_date)
        return bool(self.is_open and has_no_date and promised and today > promised)

    @property
    def date_to_give(self) -> date | None:
        """What a customer would be told now: the promise, or the estimate if that is later."""
        estimate, promised = self.estimated_dispatch_date, self.promised_dispatch_date
        return estimate and promised and max(estimate, promised)

    def stage_began(self, stage: str) -> datetime:
        return datetime.fromisoformat(self.reached[stage])

    @property
    def stage_before(self) -> Stage | None:
        """Where undo leads. A machine being reworked has parts in it, so it cannot be unstarted."""
        if self.is_past_sale or (self.stage == Stage.FINAL_CHECK and self._earlier_checks):
            return None
        if self.was_collected:
            return Stage.READY
        reworking = self.stage == Stage.ASSEMBLY and self.revision > 1
        return None if reworking else stages.stage_before(Stage(self.stage))

    def refusal(self, move: Move) -> str:
        has_card, stage = self.card is not None, Stage(self.stage)
        if self.owes_memory_check and move is stages.START_TEST:
            return f"Cannot {move.verb}: its memory check is not on record. Do that first."
        if self.owes_memory_check and move is stages.CHECK_MEMORY:
            stage = Stage.MEMORY_CHECK
        why = stages.refusal(move, stage, held=self.is_held, has_card=has_card)
        if self.stage == move.source and move.needs_parts and self.lacks_a_part:
            return f"Cannot {move.verb}: this machine is waiting for a part."
        if not why and move.needs_proof and self.unread_change:
            return f"Cannot {move.verb}: it was changed, and a builder must read the change."
        return why

    def refusal_for_lack_of_proof(self, move: Move) -> str:
        """This is apart from `refusal` because it reads the checks, which lists do not fetch."""
        if move.needs_proof and not self.is_proven:
            return (
                f"Cannot {move.verb}: the memory check and the stress test "
                "must both have passed on the parts now fitted."
            )
        return ""

    @property
    def latest_memory_check(self) -> MemoryCheck | None:
        checks = self.memory_checks.all() if self.is_started else []
        earlier = self._earlier_checks and self._earlier_checks.latest_memory_check
        return max(checks, key=lambda check: check.pk, default=earlier or None)

    @property
    def latest_test(self) -> StressTest | None:
        tests = self.tests.all() if self.is_started else []
        earlier = self._earlier_checks and self._earlier_checks.latest_test
        return max(tests, key=lambda test: test.pk, default=earlier or None)

    @property
    def _earlier_checks(self) -> "Build | None":
        earlier = self.checked_as if self.checked_as_id else None
        return earlier if earlier and earlier.revision == self.revision else None

    @property
    def running_test(self) -> StressTest | None:
        test = self.latest_test if self.stage == Stage.STRESS_TEST else None
        return test if test and test.is_running else None

    @property
    def lost_run(self) -> StressTest | None:
        """The last run, if it ended without a pass and the machine is waiting to run again."""
        test = self.latest_test if self.stage == Stage.STRESS_TEST else None
        return test if test and test.was_lost and test.revision == self.revision else None

    @property
    def result_to_undo(self) -> StressTest | None:
        """A result that a person entered can be taken back. One from the evidence cannot."""
        return self.lost_run if self.lost_run and self.lost_run.by_hand else None

    @property
    def is_proven(self) -> bool:
        """Both checks passed, on the parts that are fitted now."""
        checks = self.latest_memory_check, self.latest_test
        return all(check and self.is_proved_by(check) for check in checks)

    def is_proved_by(self, check: Check) -> bool:
        card_id = self.card.pk if self.card else None
        return check.passed and (check.revision, check.card_id) == (self.revision, card_id)

    @property
    def courier(self) -> str:
        return self.carrier_name or self.get_carrier_display()

    @property
    def parcel_details(self) -> Parcel:
        return Parcel(self.carrier, self.tracking_number, self.carrier_name)

    @property
    def parcel_url(self) -> str:
        template: str = settings.TRACKING_URLS.get(self.carrier, "") if self.tracking_number else ""
        return template.replace("{n}", quote(self.tracking_number))


class DelayNotice(models.Model):
    """A changed date that the customer was given. Until `goes_at`, it can be taken back."""

    build = models.ForeignKey(Build, models.PROTECT, related_name="delay_notices")
    new_date = models.DateField(null=True)
    goes_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.build}: {self.new_date or 'no date'}"
