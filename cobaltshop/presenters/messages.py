"""What each email and text says. This gathers the facts; templates/messages/ has the words."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from builds.models import Build, StressTest
from builds.queries import dates_told
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_of
from cobaltshop.selectors.labels import name_of
from notifications.content import Content, Link
from notifications.models import Call, Message
from notifications.queries import call_lists, ringing
from orders.models import Order, OrderItem, Quote
from orders.pricing import Totals
from returns import queries as return_queries
from returns.models import Return
from shipping.queries import collection, shipments
from workshop.calendar import local_date
from workshop.models import User, Workshop

Alert, Kind = Message.Alert, Message.Kind


def content_for(message: Message, shop: Workshop, now: datetime) -> Content:
    """What the message says if it is written now. `message_rules` says whether it should be."""
    order, item, kind = message.order, message.item, Kind(message.kind)
    match kind:
        case Kind.CONFIRMED if order:
            link_went_astray = bool(records.former_addresses_with_link(order))
            return confirmed(shop, order, link_went_astray=link_went_astray)
        case Kind.SCHEDULED | Kind.DELAYED if order:
            return date_notice(shop, order, _last_delay_told(message, order))
        case Kind.SWITCHED if item:
            return switched(shop, item)
        case Kind.DISPATCHED | Kind.CORRECTED | Kind.COLLECTED if message.shipment:
            boxes = message.shipment.other_boxes
            return shipment(kind, shop, shipments.builds_that_left(message), boxes)
        case Kind.RECALLED if item:
            return recalled(shop, item.build)
        case Kind.READY if order:
            return ready(shop, order, collection.last_told_ready(message, order))
        case Kind.RETURN | Kind.REPAIR if (
            order and item and (found := return_queries.latest_for(item))
        ):
            return about_return(shop, order, found)
        case Kind.CANCELLED if item:
            return cancelled(shop, item)
        case Kind.LINK if order:
            return link(shop, order)
        case Kind.QUOTE if message.quote:
            return quotation(shop, message.quote)
        case Kind.WRITTEN if order:
            return written(shop, order, message.text)
        case Kind.CALL if call := call_lists.call_to_announce(message):
            return urgent_call(shop, call)
        case Kind.DIGEST:
            return digest(shop, call_lists.for_morning_email(shop, local_date(now)))
        case Kind.BENCH if item:
            return bench(shop, item.build, Alert(message.alert), message.test)
        case Kind.TRIAL:
            return test_message(shop)
    raise ValueError(f"A {kind} message needs a link to what it is about.")


@dataclass(frozen=True)
class MachineDate:
    """One machine's line in a message about dates."""

    build: Build
    day: date | None
    delayed: bool
    # It is still late, but less so than the customer was last told.
    sooner: bool


def confirmed(shop: Workshop, order: Order, *, link_went_astray: bool = False) -> Content:
    links = []
    if any(not item.sizing.workload for item in records.items_in_shop(order)):
        links.append(Link("Tell us what you will run", _order_url("declare_workload", order)))
    facts = {
        "calls": ringing.reasons_to_ring(ringing.open_call_reasons(order)),
        "link_went_astray": link_went_astray,
        "totals": _totals_to_give(order),
    }
    return _with_dates(Kind.CONFIRMED, shop, order, _machine_dates(order), facts, links)


def _totals_to_give(order: Order) -> Totals | None:
    """A web shop has sent its own total, which may include things that are not counted here."""
    return None if order.is_from_web_shop else bill_of(order).totals


def date_notice(shop: Workshop, order: Order, last_delay: Message | None) -> Content:
    """News of a delay if any machine is late. Otherwise, of a first date or of a delay's end."""
    machines = _machine_dates(order, last_delay)
    late = [machine for machine in machines if machine.delayed]
    facts = {
        "first_late": late[0].build if late else None,
        "all_sooner": all(machine.sooner for machine in late),
        "back_on_time": last_delay is not None and all(machine.day for machine in machines),
        "is_new_promise": any(m.day and m.build.promise.replaces_one_given for m in machines),
        "any_date": any(machine.day for machine in machines),
    }
    return _with_dates(Kind.DELAYED if late else Kind.SCHEDULED, shop, order, machines, facts)


def _last_delay_told(message: Message, order: Order) -> Message | None:
    """The delay notice that this one follows. An unsaved message has no recipient yet."""
    theirs = order.messages.filter(kind__in=dates_told.DATE_NOTICES).customer_may_know_of()
    if message.pk:
        theirs = theirs.filter(recipient=message.recipient).exclude(pk=message.pk)
    last = theirs.first()
    return last if last and last.kind == Kind.DELAYED else None


def switched(shop: Workshop, item: OrderItem) -> Content:
    facts = {
        "item": item,
        "totals": _totals_to_give(item.order),
        "calls": ringing.reasons_to_ring(ringing.open_call_reasons(item.order)),
    }
    return _with_dates(Kind.SWITCHED, shop, item.order, _machine_dates(item.order), facts)


def _machine_dates(order: Order, last_delay: Message | None = None) -> list[MachineDate]:
    machines = []
    # "Sooner than we said" is untrue if what we said never reached them.
    last_delay = None if last_delay and last_delay.status == Message.Status.FAILED else last_delay
    for build in records.builds_in_shop(order):
        day, told = build.date_to_give, last_delay and last_delay.dates.get(str(build.item_id))
        sooner = bool(day and told and day < date.fromisoformat(told))
        machines.append(MachineDate(build, day, dates_told.is_delayed(build), sooner))
    return machines


def _with_dates(
    kind: Message.Kind,
    shop: Workshop,
    order: Order,
    machines: Sequence[MachineDate],
    facts: Mapping[str, object],
    links: Sequence[Link] = (),
) -> Content:
    days = sorted({machine.day for machine in machines if machine.day})
    undated = sum(machine.day is None for machine in machines)
    summary = {"days": days, "undated": undated, "any_late": any(m.delayed for m in machines)}
    works = {machine.build.item.work for machine in machines}
    # News of a repair alone must not read as though the order itself were late.
    noun = works.pop() if len(works) == 1 else ""
    names = {
        "noun": noun or "order",
        "about": f"{noun} for order {order}" if noun else f"order {order}",
    }
    content = _to_customer(kind, shop, order, links, machines=machines, **summary, **names, **facts)
    return replace(content, dates=dates_told.dates_of(order))


def shipment(
    kind: Message.Kind, shop: Workshop, builds: Sequence[Build], other_boxes: Sequence[str] = ()
) -> Content:
    """For machines that left together, and for a correction to their parcels."""
    first, is_one = builds[0], len(builds) == 1
    numbers = {build.tracking_number: build.parcel_url for build in builds}
    links = [
        Link(f"Track {'the parcel' if len(numbers) == 1 else number} with {first.courier}", url)
        for number, url in numbers.items()
        if url
    ]
    for build in builds:
        label = "Your test certificate" if is_one else f"Certificate: {name_of(build.item)}"
        links.append(Link(label, _order_url("certificate", first.order, build.item.position)))
    facts = {
        "builds": builds,
        "build": first,
        "what": name_of(first.item) if is_one else f"{len(builds)} machines",
        "numbers": list(dict.fromkeys([*numbers, *other_boxes])),
        "other_boxes": other_boxes,
        "delivered": all(map(_has_arrived, builds)),
    }
    content = _to_customer(kind, shop, first.order, links, **facts)
    return replace(content, covers=[build.item_id for build in builds])


def _has_arrived(build: Build) -> bool:
    return build.stage == Stage.DELIVERED or build.returns.standing().exists()


def recalled(shop: Workshop, build: Build) -> Content:
    return _to_customer(Kind.RECALLED, shop, build.order, build=build)


def ready(shop: Workshop, order: Order, told_before: Collection[int] = ()) -> Content:
    """`told_before` has the ids of the items that they last heard were ready."""
    builds = collection.ready_to_collect(order)
    here = records.builds_in_shop(order)
    facts = {
        "builds": builds,
        "no_longer": [b for b in here if b.item_id in told_before and b not in builds],
        "must_pay": shop.require_payment and order.awaits_payment and order.is_open,
    }
    content = _to_customer(Kind.READY, shop, order, (), **facts)
    return replace(content, covers=[build.item_id for build in builds])


def about_return(shop: Workshop, order: Order, found: Return) -> Content:
    """Once there is work to do, the message gives its date."""
    item = next(each for each in order.items.all() if each.pk == found.item_id)
    facts = {"return": found, "item": item}
    if found.status == Return.Status.IN_WORK:
        return _with_dates(Kind.REPAIR, shop, order, _machine_dates(order), facts)
    return _to_customer(Kind.RETURN, shop, order, (), **facts)


def cancelled(shop: Workshop, item: OrderItem) -> Content:
    """About this machine, and any others that were cancelled together with it."""
    order = item.order
    items = [each for each in records.sold_items(order) if each.cancelled_at == item.cancelled_at]
    left = records.uncancelled_items(order)
    return _to_customer(Kind.CANCELLED, shop, order, items=items, left=left)


def link(shop: Workshop, order: Order) -> Content:
    return _to_customer(Kind.LINK, shop, order)


def quotation(shop: Workshop, quote: Quote) -> Content:
    order, bill = quote.order, quote.bill
    is_open = order.is_quoted and not quote.accepted_at
    facts = {"shop": shop, "order": order, "quote": quote, "bill": bill, "is_open": is_open}
    label = "See or accept your quote" if is_open else "Follow your order"
    return Content(Kind.QUOTE, facts, [Link(label, order.tracking_url)])


def written(shop: Workshop, order: Order, text: str) -> Content:
    reply = Link("Reply or ask a question", _order_url("ask_question", order))
    return _to_customer(Kind.WRITTEN, shop, order, [reply], text=text)


def _to_customer(
    kind: str, shop: Workshop, order: Order, links: Sequence[Link] = (), **facts: object
) -> Content:
    follow = Link("See your quote" if order.is_quoted else "Follow your order", order.tracking_url)
    return Content(kind, {"shop": shop, "order": order, **facts}, [follow, *links])


# Messages to staff name no customer. They link to the admin, which knows who may see what.


def urgent_call(shop: Workshop, call: Call) -> Content:
    page = _admin_link("Open the call", "notifications_call_change", call.pk)
    return Content(Kind.CALL, {"shop": shop, "call": call}, [page])


def digest(shop: Workshop, groups: Sequence[Sequence[Call]]) -> Content:
    page = _admin_link("Open the call list", "calls")
    return Content(Kind.DIGEST, {"shop": shop, "groups": groups}, [page])


def bench(shop: Workshop, build: Build, alert: Message.Alert, test: StressTest | None) -> Content:
    page = _admin_link("Open the build", "builds_build_change", build.pk)
    details = test.problems if test and alert == Alert.RESULT else []
    context = {"shop": shop, "build": build, "news": _bench_news(build, alert, test)}
    return Content(Kind.BENCH, context | {"details": details}, [page])


def _bench_news(build: Build, alert: Message.Alert, test: StressTest | None) -> str:
    if test is None:
        return f"should start its stress test now, on bench {build.planned_bench}"
    result = (
        "passed, and needs its final check" if test.passed else f"ended its test: {test.result}"
    )
    return {
        Alert.TIME_UP: f"has run its 24 hours on bench {test.bench}",
        Alert.OVERDUE: f"is overdue for a test result, and holds bench {test.bench}",
        Alert.SILENT: f"has stopped reporting from bench {test.bench}",
        Alert.RESULT: result,
    }[alert]


def test_message(shop: Workshop) -> Content:
    return Content(Kind.TRIAL, {"shop": shop}, [Link("Open the shop", _url("home"))])


def password_link(shop: Workshop, user: User) -> Content:
    who, token = (
        urlsafe_base64_encode(str(user.pk).encode()),
        default_token_generator.make_token(user),
    )
    link = Link("Choose a new password", _url("admin:new_password", who, token))
    return Content("password", {"shop": shop, "user": user}, [link])


def _admin_link(label: str, page: str, *args: int) -> Link:
    return Link(label, _url(f"admin:{page}", *args))


def _order_url(name: str, order: Order, *args: object) -> str:
    return _url(name, order.reference, order.secret, *args)


def _url(name: str, *args: object) -> str:
    return settings.PUBLIC_URL + reverse(name, args=args)
