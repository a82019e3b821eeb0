"""Compares the shop's records with what the API clients and the providers received."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.drill.stack import FIRST_WEB_ID, Stack
from benchmarks.drill.staff import SimulatedStaff
from harness.servers import wait_for

_PAYMENTS = "SELECT order_id, count(*) FROM billing_payment WHERE method != 'web_shop' GROUP BY 1"
_HEARD = (
    "SELECT reference, count(*) FROM notifications_reply JOIN orders_order o ON o.id = order_id"
    " GROUP BY 1"
)


@dataclass(frozen=True)
class Audit:
    figures: dict[str, int]
    # Each of these must be 0.
    breaches: dict[str, int]

    def __or__(self, other: "Audit") -> "Audit":
        return Audit(self.figures | other.figures, self.breaches | other.breaches)

    @property
    def broken(self) -> dict[str, int]:
        return {promise: times for promise, times in self.breaches.items() if times}


def audit(stack: Stack, staff: SimulatedStaff) -> Audit:
    orders = dict(stack.sql("SELECT reference, status FROM orders_order"))
    builds = _builds(stack)
    cards = Counter(build["gpu_serial"] for build in builds if not build["work"])
    by_courier = sum(bool(build["carrier"]) for build in builds)
    repairs = Counter(build["order"] for build in builds if build["work"])
    [(shipments,)] = stack.sql("SELECT count(*) FROM shipping_shipment")
    fulfilments = [len(stack.shopify.fulfilments(FIRST_WEB_ID + n)) for n in staff.from_web_shop]
    texts = Counter((text["to"], text["body"]) for text in stack.twilio.texts)
    emails = Counter(email["Message-ID"].strip("<>").split("@")[0] for email in stack.mail.emails)
    doubts = dict(stack.sql("SELECT key::text, doubts FROM notifications_message"))
    notices = _count_dispatch_notices(stack, texts, emails)
    paid = Counter(dict(stack.sql(_PAYMENTS)))
    heard = _emails_heard(stack, len(staff.acknowledged))
    by_phone = len(staff.acknowledged) - len(staff.from_web_shop)
    figures = {
        "Payments recorded": paid.total(),
        "Emails read from the mailbox": heard.total(),
        "Orders acknowledged": len(staff.acknowledged),
        "Machines collected": len(builds) - by_courier,
        "Machines repaired and sent again": repairs.total(),
        "Fulfilments written to Shopify": sum(fulfilments),
        "Requests that failed and were repeated": len(staff.failed_requests),
        "Dispatch notices that reached a provider": notices["arrived"],
        "Dispatch notices shown to staff as failed": notices["failed"],
        "Texts that Twilio took": texts.total(),
        "Emails that the mail server took": emails.total(),
        "Emails repeated after an unclear attempt": emails.total() - len(emails),
    }
    breaches = {
        "Orders lost or left undispatched": sum(
            orders.get(r) != "dispatched" for r in staff.acknowledged
        ),
        "Orders stored twice": len(orders.keys() - set(staff.acknowledged)),
        "Payments lost or doubled": by_phone - len(paid) + paid.total() - len(paid),
        "Incoming emails lost or doubled": sum(heard[r] != 1 for r in staff.acknowledged),
        "Cards given twice": cards.total() - len(cards),
        "Shipments or repairs stored twice": shipments
        - len(builds)
        + repairs.total()
        - len(repairs),
        "Fulfilments missing or doubled": sum(count != 1 for count in fulfilments),
        "Dispatch notices lost in silence": abs(
            2 * by_courier - notices["arrived"] - notices["failed"]
        ),
        "Texts sent twice": texts.total() - len(texts),
        "Emails repeated for no recorded reason": sum(
            n - 1 > doubts[key] for key, n in emails.items()
        ),
    }
    return Audit(figures, breaches)


def _emails_heard(stack: Stack, sent: int) -> Counter[str]:
    """By order. The mailbox is read only twice a minute."""
    with suppress(TimeoutError):
        wait_for(lambda: sum(n for _, n in stack.sql(_HEARD)) >= sent, "the mailbox to be read")
    return Counter(dict(stack.sql(_HEARD)))


def _builds(stack: Stack) -> list[dict[str, object]]:
    page = stack.api.get("builds/")
    builds = list(page["results"])
    while page["next"]:
        page = stack.api.get(page["next"].removeprefix(stack.api.url))
        builds += page["results"]
    return builds


def _count_dispatch_notices(
    stack: Stack, texts: Counter[tuple[str, str]], emails: Counter[str]
) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    for key, recipient, body, status, dealt_with in stack.sql(
        "SELECT key::text, recipient, body, status, dealt_with FROM notifications_message"
        " WHERE kind = 'dispatched'"
    ):
        if status == "failed" and not dealt_with:
            outcomes["failed"] += 1
        elif key in emails or (recipient, body) in texts:
            outcomes["arrived"] += 1
    return outcomes
