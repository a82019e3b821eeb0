"""The verdicts, dates and total for an order form as it stands. Nothing here writes or locks."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Max
from django.utils import timezone

from billing.queries.margins import Costs, Margin, added
from builds.models import LeadTime
from cobaltshop.selectors.queue import Newcomer, Queue
from orders.admin.phone_order_forms import LineForm, Mistake, OrderForm, line_forms
from orders.delivery import COLLECTION
from orders.drafts import parse_details
from orders.limits import MOST_MACHINES
from orders.models import Event, Machine
from orders.postcodes import Zone, parse_postcode
from orders.pricing import Terms
from sizing.queries import sizing_advice
from workshop.models import Workshop
from workshop.money import pounds


class MachineDate(NamedTuple):
    name: str
    held: bool
    lead_time: LeadTime


class Seen(NamedTuple):
    """What was on the screen, which the form sends back."""

    verdicts: str = ""
    asked: str = ""
    last_event: str = ""
    total: str = ""
    dates: str = ""

    @classmethod
    def read(cls, text: str) -> "Seen":
        return cls(*text[:400].split("|")[: len(cls._fields)])

    def __str__(self) -> str:
        return "|".join(self)


_SET_THE_DATE = ("not_before", "together", "method", "advised")


class Preview:
    """It uses whichever fields can be read, so it does not wait for the customer's details."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.shop = Workshop.current()
        self.seen = Seen.read(str(values.get("seen", "")))
        self.form, self.lines = OrderForm(values), line_forms(values, bound=True)
        self.form.full_clean()
        for line in self.lines:
            if line.is_valid():
                line.advice = sizing_advice.for_workload(
                    self.shop,
                    line.workload,
                    line.cleaned_data["machine"],
                    for_staff=True,
                    ram_gb=_ram_gb(line),
                )
        self.wanted = [line for line in self.lines if line.numbers]

    @property
    def verdicts_key(self) -> str:
        """Stands for the models and workloads whose verdicts are on the screen."""
        return _key_of(self.wanted)

    @cached_property
    def shown(self) -> Seen:
        asked = [(line.numbers, line.cleaned_data) for line in self.wanted]
        how = [self.form.cleaned_data.get(name) for name in _SET_THE_DATE]
        days = [str(each.lead_time.promised_dispatch_date) for each in self.dates]
        last_event = Event.objects.aggregate(last=Max("id"))["last"]
        total = pounds(self.total)
        return Seen(self.verdicts_key, _hashed([asked, how]), str(last_event), total, _hashed(days))

    def what_changed(self, *, dates_too: bool = True) -> str:
        """Since the figures were last shown, unless only the person's own typing moved them."""
        was, now = self.seen, self.shown
        if was.asked != now.asked and was.last_event in (now.last_event, ""):
            return ""
        news = [
            f"The total was {was.total}, and is now {now.total}." * (was.total != now.total),
            "The date has moved." * (dates_too and was.dates != now.dates),
        ]
        return " ".join(filter(None, news))

    @property
    def still_seen(self) -> Seen:
        """A live preview does not count as having shown a change that someone else made."""
        is_anothers = self.seen.asked == self.shown.asked and self.what_changed()
        return self.seen if is_anothers else self.shown

    @property
    def is_advised(self) -> bool:
        return bool(self.form.cleaned_data["advised"])

    @property
    def warnings(self) -> list[str]:
        """A key for each verdict that is a warning, by which the script can tell a new one."""
        return [_key_of([line]) for line in self.wanted if line.tone in ("warn", "bad")]

    @property
    def has_too_many(self) -> bool:
        return sum(len(line.numbers) for line in self.wanted) > MOST_MACHINES

    @cached_property
    def total(self) -> Decimal | None:
        totals = [line.total for line in self.wanted]
        return None if not totals or None in totals else sum(filter(None, totals), Decimal())

    @property
    def margin(self) -> Margin:
        costs, each = Costs(), []
        for line in self.wanted:
            own = [
                line.chosen.cost if line.chosen else None,
                costs.of_next_card,
                *(extra.cost for extra in line.chosen_extras),
            ]
            each += own * len(line.numbers)
        terms = Terms(self.shop.vat_rate, self.shop.vat_rate)
        return Margin(None if self.total is None else terms.net(self.total), added(each))

    @property
    def wrong_dates(self) -> list[Mistake]:
        ids = [self.form[name].id_for_label for name in ("needed_by", "not_before")]
        return [each for each in self.form.mistakes if each.field_id in ids]

    @property
    def needed_by(self) -> date | None:
        return self._day("needed_by")

    @property
    def zone(self) -> Zone | None:
        if not self._is_collection:
            with suppress(ValueError):
                return parse_postcode(self.form.cleaned_data.get("postcode", "")).zone
        return None

    @cached_property
    def dates(self) -> list[MachineDate]:
        if self.has_too_many or not all("machine" in line.cleaned_data for line in self.wanted):
            return []
        wanted = list(self._newcomers())
        leads = Queue(self.shop, timezone.now()).lead_times(wanted) if wanted else []
        return [
            MachineDate(f"Machine {n}" if wanted[1:] else "", new.held, lead)
            for n, (new, lead) in enumerate(zip(wanted, leads, strict=True), start=1)
        ]

    @property
    def last_day(self) -> date | None:
        """When the whole order would have left, if every machine can be given a date."""
        days = [None if each.held else each.lead_time.promised_dispatch_date for each in self.dates]
        return None if None in days else max(filter(None, days), default=None)

    @property
    def _is_collection(self) -> bool:
        return self.form.cleaned_data.get("method") == COLLECTION

    def _day(self, name: str) -> date | None:
        """A year that an order would refuse must not reach the planner."""
        day: date | None = self.form.cleaned_data.get(name)
        with suppress(ValueError):
            parse_details({"needed_by": day})
            return day
        return None

    def _newcomers(self) -> Iterator[Newcomer]:
        ids = dict(Machine.objects.values_list("slug", "pk"))
        delivery = self._day("not_before"), self.form.cleaned_data["together"], self._is_collection
        for line in self.wanted:
            held = bool(line.advice and line.advice.will_not_run and not self.is_advised)
            skus = [extra.sku for extra in line.chosen_extras]
            newcomer = Newcomer(ids[line.cleaned_data["machine"]], skus, held, *delivery)
            yield from [newcomer] * len(line.numbers)


def _key_of(lines: list[LineForm]) -> str:
    judged = [
        (line.cleaned_data["machine"], sorted(line.workload.as_dict().items()), _ram_gb(line))
        for line in lines
        if line.advice
    ]
    return _hashed(judged)


def _hashed(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]


def _ram_gb(line: LineForm) -> int | None:
    return max(filter(None, (extra.ram_gb for extra in line.chosen_extras)), default=None)
