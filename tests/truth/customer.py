"""A customer who reads every message and page, and checks each against the shop's records.

It goes by the words alone, and imports none of the code that chose them.
"""

import re

from django.utils import timezone

from builds.models import Build
from notifications import gsm
from orders.models import Order
from returns.models import Return
from workshop.calendar import local_date, spoken
from workshop.models import Workshop

NAME = r"(?:G6 Cobalt|Cobalt Max)(?: \([a-z\d ,]+\))?"
DAY = r"(?:Mon|Tue|Wed|Thu|Fri)[a-z]* (\d+) ([A-Z][a-z]{2})"
LEFT, CANCELLED, STILL_HERE = "left", "cancelled", "still here"


def machines_by_name(order):
    """A name with "repair" in it means the machine's latest repair."""
    items = list(order.items.filter(cancelled_at=None))
    sold = [item.pk for item in items if not item.work]
    named = {}
    for item in items:
        which = f"{sold.index(item.original_id or item.pk) + 1} of {len(sold)}" * (len(sold) > 1)
        notes = ", ".join(filter(None, [which, item.work.replace("resend", "")]))
        named[item.machine.name + f" ({notes})" * bool(notes)] = item
    return named


def true_date(build):
    estimate, promised = build.estimated_dispatch_date, build.promised_dispatch_date
    return max(estimate, promised) if estimate and promised else None


class Customer:
    def __init__(self):
        # By item id: the last that was heard of the machine's model, whereabouts and date.
        self.models, self.places, self.dates, self.told_at = {}, {}, {}, {}
        self.told_ready, self.read = {}, 0

    def forget_machines_in_shop(self, order):
        """What went to the old address may have gone to a stranger."""
        for build in Build.objects.open().filter(item__order=order):
            self.dates.pop(build.item_id, None)

    def reads_message(self, recipient, words):
        reference, secret = re.search(r"/track/([\w-]+)/(\w+)/", words).groups()
        order = Order.objects.get(reference=reference)
        assert secret == order.secret
        assert recipient in (order.email, order.phone)
        self.read += 1
        if "@" not in recipient:
            assert gsm.length(words) <= gsm.TWO_SEGMENTS
            assert "..." not in words
        if quoted := re.search(r"quote [\w-]+-Q(\d+)", words):
            assert (int(quoted[1]), order.is_open) == (order.quotes.count(), True)
            assert ("valid until" in words) == (order.status == "quoted")
        elif re.search("has lost|lost by|not deliver|back undelivered|has it after all", words):
            self._reads_of_undelivered_parcel(order, words)
        elif found := re.search(r"return ([\w-]+-R\d+)", words):
            self._reads_return_news(Return.objects.get(reference=found[1]), words)
        elif re.search(
            "before you come|is ready to collect|no longer waiting", words
        ) and not re.search(f"{NAME}: |had left", words):
            self._reads_collection_news(order, words)
        elif "is cancelled" in words:
            self._reads_cancellation(order, words)
        elif re.search(
            "tracking number|has not left|had left|been collected", words, re.IGNORECASE
        ):
            self._reads_parcel_news(order, words)
        elif not re.search("link to order", words):
            self._reads_dates(order, words)

    def _reads_cancellation(self, order, words):
        assert ("art of" in words) == order.items.filter(cancelled_at=None, work="").exists()
        cancelled = order.items.filter(work="").exclude(cancelled_at=None)
        assert cancelled
        self.places |= {item.pk: CANCELLED for item in cancelled}

    def _reads_return_news(self, found, words):
        claims = {
            "we have your request": found.status == "requested",
            "we are expecting": found.status == "booked",
            "has reached us": found.status == "received",
            "we will refund": found.status == "refund_due",
            "is cancelled": found.status == "cancelled",
            "we will repair": found.outcome == "repair",
            "we will replace": found.outcome == "replace",
            "found no fault": found.outcome == "no_fault",
        }
        assert {claim: claim in words.lower() for claim in claims} == claims
        if found.work:
            self._reads_dates(found.order, words)

    def _reads_of_undelivered_parcel(self, order, words):
        def is_true_of(found):
            is_over = bool(found.cancelled_at)
            claims = {
                "after all": is_over,
                "lost": found.kind == "lost" and not is_over,
                "undelivered": found.kind == "came_back" and not is_over,
                "will refund": found.status == "refund_due" and found.refund_amount != 0,
                "build you another": found.outcome == "replace",
                "send it again": found.outcome in ("resend", "repair", "no_fault"),
            }
            return {claim: claim in words for claim in claims} == claims

        parcels = Return.objects.filter(item__order=order, kind__in=["lost", "came_back"])
        found = list(filter(is_true_of, parcels))
        assert found
        assert not re.search("return|Back up|reached us|our mistake", words)
        for each in found:
            self.places[each.build.item_id] = (LEFT, each.build.tracking_number)
        if found[0].work:
            self._reads_dates(order, words)

    def _reads_collection_news(self, order, words):
        named = machines_by_name(order)
        for name, news in re.findall(
            rf"our ({NAME}) (?:has [^.]+ and )?is (ready|no longer)", words
        ):
            build = named[name].build
            assert build.is_open
            assert (news == "ready") == (
                build.stage == "ready" and order.is_collection and not build.is_held
            ) or (news == "no longer" and (order.together or order.not_before))
            self.told_ready[build.item_id] = news == "ready"

    def _reads_parcel_news(self, order, words):
        named = machines_by_name(order)
        items = {named[name] for name in re.findall(NAME, words)}
        if not items:
            # A text about several machines does not name them.
            items = {
                item for item in named.values() if (item.build.tracking_number or "?") in words
            }
        for item in items:
            build, self.models[item.pk] = item.build, item.machine.name
            if re.search("has not left|had left", words):
                assert build.is_open
                self.places[item.pk] = STILL_HERE
                self.told_ready[item.pk] = bool(re.search("ready (for you )?to collect", words))
                continue
            assert build.is_shipped
            assert build.tracking_number in words
            assert ("been collected" in words) == (not build.carrier)
            if "been delivered" in words:
                assert build.stage == "delivered" or build.returns.exists()
            self.places[item.pk] = (LEFT, build.tracking_number)
        if "on its way" in words:
            assert all(item.build.stage == "dispatched" for item in items)

    def _reads_dates(self, order, words):
        in_shop = {n: item for n, item in machines_by_name(order).items() if item.build.is_open}
        lines = dict(re.findall(rf"({NAME}): ([^.]+)\.", words))
        is_text = "\n" not in words
        if is_text and not lines and len(in_shop) > 1:
            # A text with no room for a line about each machine gives the first and last dates.
            days = sorted(filter(None, (true_date(item.build) for item in in_shop.values())))
            ends = {(str(day.day), f"{day:%b}") for day in days[:1] + days[-1:]}
            assert set(re.findall(DAY, words)) == ends
        else:
            assert lines.keys() == in_shop.keys() != set()
        for name, line in lines.items():
            item, build = in_shop[name], in_shop[name].build
            day, said = true_date(build), re.search(DAY, line)
            if line.endswith("ready to collect"):
                assert build.stage == "ready"
            else:
                assert (said and said.groups()) == (day and (str(day.day), f"{day:%b}"))
            if said:
                assert ("now" in line) == (day > build.promised_dispatch_date)
            if "no RTX 5090 is in stock" in line:
                assert build.card is None
        for item in in_shop.values():
            self.models[item.pk], self.dates[item.pk] = item.machine.name, true_date(item.build)
            self.places[item.pk], self.told_at[item.pk] = STILL_HERE, timezone.now()
        builds = [item.build for item in in_shop.values()]
        on_time = all(true_date(build) == build.promised_dispatch_date for build in builds)
        assert on_time or "back on time" not in words
        assert not on_time or not re.search("is delayed|sooner than", words)
        check_reasons(words, builds)

    def reads_page(self, order, html):
        sections = re.findall(r'<section class="card machine">(.*?)</section>', html, re.DOTALL)
        work = order.items.exclude(work="").filter(cancelled_at=None).reverse()
        for item, section in zip([*work, *order.items.filter(work="")], sections, strict=True):
            words = " ".join(re.sub(r"<[^>]+>", " ", section).split())
            assert item.machine.name in words
            assert ("Cancelled" in words) == bool(item.cancelled_at)
            if not item.cancelled_at and (build := getattr(item, "build", None)):
                check_page(words, build)

    def is_up_to_date_on(self, build):
        item = build.item
        if item.cancelled_at:
            assert item.work or self.places.get(item.pk) == CANCELLED
        elif build.is_shipped:
            assert self.places.get(item.pk) == (LEFT, build.tracking_number)
        elif build.collectable_at:
            assert self.told_ready.get(item.pk)
        else:
            assert not self.told_ready.get(item.pk)
            assert (self.places.get(item.pk), self.models.get(item.pk)) == (
                STILL_HERE,
                item.machine.name,
            )
            heard, day = self.dates[item.pk], true_date(build)
            assert heard == day or self._may_wait(build, heard, day), (heard, day)

    def _may_wait(self, build, heard, day):
        """The changes that docs/reference/dates.md says are not announced, or not announced yet."""
        calendar, today = Workshop.objects.get().calendar, local_date(timezone.now())
        if heard is None:
            return False
        if day and day < heard:
            still_late = day > build.promised_dispatch_date
            return still_late and calendar.working_days_between(day, heard) < 3
        last_told = local_date(self.told_at[build.item_id])
        told_of_a_delay_lately = heard > build.promised_dispatch_date and (
            calendar.add_working_days(last_told, 2) > today
        )
        is_close = heard <= calendar.add_working_days(today, 1)
        is_paused = build.is_held or ("together" in build.waiting_for and not day)
        return (is_paused or told_of_a_delay_lately) and not is_close


def check_page(words, build):
    today, promised = local_date(timezone.now()), build.promised_dispatch_date
    assert (
        bool(
            re.search(
                rf"{NAME} (On its way|Dispatched|Delivered|Collected|Returned|Lost|Came back)",
                words,
            )
        )
        == build.is_shipped
    )
    if build.is_shipped:
        assert build.tracking_number in words
        assert not ("On its way" in words and build.returns.filter(cancelled_at=None).exists())
        is_late = local_date(build.collectable_at or build.dispatched_at) > promised
    elif "Ready to collect" in words:
        assert (build.stage, build.order.is_collection) == ("ready", True)
        is_late = local_date(build.collectable_at) > promised
    else:
        estimate = build.estimated_dispatch_date
        expected = spoken(estimate) if estimate and estimate >= today else "No date yet"
        assert (
            f"Expected to {'be ready' if build.order.is_collection else 'leave'} {expected}"
            in words
        )
        assert ("On hold" in words) == build.is_held
        is_late = bool(promised) and max(estimate or today, today) > promised
    assert bool(re.search("running late|(left|ready) later", words)) == is_late
    assert "sorry" in words or not is_late
    check_reasons(words, [build])


def check_reasons(words, builds):
    """Each thing that the words can claim, and what must be so of at least one of the builds."""
    before_a_pass = ("assembly", "memory_check", "stress_test")

    def happened(build, text):
        return build.item.events.filter(text__contains=text).exists()

    claims = {
        "the work took longer": lambda b: (
            happened(b, "Assembly started") or b.item.work == "resend"
        ),
        "has to be built": lambda b: b.stage == "assembly" and b.revision > 1,
        "has to be checked": lambda b: b.stage in before_a_pass and b.revision > 1,
        "a part was changed": lambda b: happened(b, "A part "),
        "card was faulty": lambda b: happened(b, "found faulty"),
        "card out to look": lambda b: happened(b, "found faulty"),
        "model was changed": lambda b: happened(b, "Switched from"),
        "stress test had to": lambda b: b.tests.exclude(result__in=["", "passed"]).exists(),
        "the build is on hold": lambda b: b.is_held,
        "waiting for (a|the) (late )?(delivery|graphics)": lambda b: (
            b.card is None or "part" in b.waiting_for
        ),
        "waiting for [^.]*graphics": lambda b: b.card is None,
        "waiting for [^.]*tall case": lambda b: b.item.machine.slug == "cobalt-max",
        "it was packed": lambda b: happened(b, "and packed"),
    }
    for claim, holds in claims.items():
        assert not re.search(claim, words, re.IGNORECASE) or any(map(holds, builds)), claim
