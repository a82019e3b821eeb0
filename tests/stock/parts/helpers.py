from datetime import date

from tests.support.shop import builds_of, fresh


def march(day):
    return date(2027, 3, day)


def one(shop, *items, **more):
    """The build of a confirmed order."""
    return builds_of(shop.order(*items, **more))[0]


def dates(build):
    build = fresh(build)
    return build.estimated_dispatch_date, build.promised_dispatch_date


def ledger(part):
    entries = list(part.ledger.order_by("id"))
    assert sum(entry.change for entry in entries) == entries[-1].on_hand == fresh(part).on_hand
    return [(entry.kind, entry.change) for entry in entries]


def last_email(mail):
    to_buyers = [email for email in mail.emails if email["To"].startswith("buyer")]
    return " ".join(to_buyers[-1].get_body(["plain"]).get_content().split())
