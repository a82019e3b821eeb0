"""Every page, button and route, tried by every role.

The expected roles are written here and not read from the code, and anything new that is not
listed fails the walk.
"""

import re
from dataclasses import replace

import pytest
from django.db import transaction
from django.urls import URLResolver
from drf_spectacular.generators import SchemaGenerator
from rest_framework.test import APIClient

from builds.stages import Stage
from cobaltshop.admin.urls import site
from cobaltshop.registry.actions import ACTION_SETS
from cobaltshop.workflows import orders
from workshop.declarations.action import Action, Button
from workshop.models import Role

OWNER = {"owner"}
SALES, BUILDERS = OWNER | {"sales"}, OWNER | {"builder"}
STAFF = SALES | BUILDERS
ANYONE = STAFF | {"visitor"}


def table(*groups):
    """Full names only. A pattern would also cover a new name that nobody had thought about."""
    return {name: roles for roles, names in groups for name in names}


def under(prefix, names):
    return [f"{prefix}{name}" for name in names.split()]


def record_pages(*lists):
    return [f"{name}/{page}" for name in lists for page in ("", "ID/change/", "ID/history/")]


def posts(path, names):
    return [f"POST {path}/ID/{name}/" for name in names.split()]


def reads(paths):
    return [f"GET {path}/{one}" for path in paths.split() for one in ("", "ID/")]


BUTTONS = table(
    (OWNER, ["order/move-up", "customer/erase", "webhook/erase", "sku/remove", "skus/sku"]),
    (OWNER, ["workshop/change", "workshop/thresholds", "machine/change", "authtoken/revoke"]),
    (OWNER, [*under("workshop/", "hours policies sign-in"), "outbox/trial", "steps/skip"]),
    (OWNER, ["webhook/figures", "skus/figures"]),
    (STAFF, ["calendar/time-off", "timeoff/remove"]),
    (OWNER, ["workshop/basis", "languagemodel/add", "addedmodel/remove"]),
    (OWNER, ["user/reset-two-factor", "accessattempt/clear"]),
    (SALES, under("order/", "confirm note contact address details replace-link cancel customer")),
    (OWNER, ["workshop/company", "catalogue/model", "catalogue/extra", "extra/change"]),
    (OWNER, ["sales/invoiced", "return/fill-in", "workshop/invoicing", "workshop/logo"]),
    (SALES, under("order/", "pay refund credit how-to-pay issue pro-forma add-line remove-line")),
    (
        SALES,
        [
            "payment/void",
            "credit/take-back",
            "document/send",
            "return/refund-amount",
            "return/close",
        ],
    ),
    (
        SALES,
        under("order/", "quote revise accept lose reopen add-machine terms invoice write call"),
    ),
    (SALES, [*under("orderitem/", "workload assess switch price cancel extras"), "card/cost"]),
    (SALES, under("call/", "keep switch done no_answer workload note order quote")),
    (SALES, under("customer/", "merge checked")),
    (SALES, under("message/", "resend dismiss")),
    (SALES, under("webhook/", "correct replay dismiss")),
    (SALES, ["delivery/change", "stock/order-cards"]),
    (BUILDERS, under("build/", "start assembled memory test pack dispatch")),
    (BUILDERS, under("build/", "swap-card swap-part correct-tracking undo fit-card read-change")),
    (BUILDERS, under("stresstest/", "result log take-back")),
    (BUILDERS, under("card/", "take-out quarantine send-back restock")),
    (BUILDERS, under("card/", "forget-uuid serial strike-off delivery")),
    (STAFF, under("build/", "hold hold-until release pass-card-on take-card")),
    (OWNER, ["part/change", "parts/add", "machine/parts", "workshop/margins"]),
    (
        SALES,
        ["part/order", "order/edit", "build/return", *under("writeback/", "retry dismiss")],
    ),
    (SALES, under("return/", "accept decide decide-again refunded cancel")),
    (
        STAFF,
        ["build/delivered", "build/collected", "return/receive", "claim/change", "claim/settle"],
    ),
    (STAFF, ["return/undo-receipt", "build/came-back", "build/still-here", "claim/reopen"]),
    (SALES, ["build/lost", "return/take-back", *under("courierclaim/", "change settle reopen")]),
    (OWNER, ["build/warranty", "call/erase", *under("workshop/", "checklist paragraphs numbers")]),
    (OWNER, under("outbox/", "send-waiting drop-waiting")),
    (
        SALES,
        ["order/files", "call/write", "call/contact", *under("reply/", "move enquiry keep delete")],
    ),
    (STAFF, ["build/files", "return/files", *under("file/", "show hide remove")]),
    (STAFF, ["part/count", "delivery/receive", "delivery/take-back"]),
)
PAGES = table(
    (OWNER, ["report/", "settings/", "settings/messages/", "skus/", "customer-data/ID/"]),
    (OWNER, [*record_pages("orders/event", "workshop/user"), "workshop/user/ID/password/"]),
    (OWNER, under("orders/order/export.", "csv xlsx")),
    (OWNER, under("builds/build/export.", "csv xlsx")),
    (OWNER, under("stock/card/export.", "csv xlsx")),
    (SALES, ["calls/", "phone-order/", "customers-to-check/", "sizing/"]),
    (SALES, ["phone-order/preview/", "invoicing/owed/", "calls/for-order/ID/"]),
    (OWNER, under("settings/", "range/ staff/ advanced/")),
    (STAFF, under("stock/", "parts/ buying/")),
    (OWNER, ["invoicing/month-end/", "settings/logo.png"]),
    (SALES, ["documents/ID.pdf", "inbox/", "inbox/other-mail/"]),
    (OWNER, ["enquirer-data/ID/", "account/reset-two-factor/", "settings/advanced/token/"]),
    (OWNER, [f"settings/connections/{page}" for page in ("", "ID/", "ID/test/", "ID/remove/")]),
    (OWNER, [f"settings/backups/{page}" for page in ("", "passphrase/", "download/", "restore/")]),
    (STAFF, ["files/ID/"]),
    (SALES, record_pages("orders/order", "orders/customer", "orders/webhook")),
    (SALES, record_pages("notifications/call", "notifications/message", "notifications/reply")),
    (SALES, [*record_pages("orders/quote"), "quotes/ID.pdf", "invoicing/"]),
    (OWNER, ["invoicing/export/", "settings/margins/", "settings/lead-time/"]),
    (BUILDERS, ["stock/goods-in/", "shipping/", "shipping/report/"]),
    (STAFF, ["", "board/", "timeline/", "stock/", "search/", "import/", "import/progress/"]),
    (
        STAFF,
        ["account/", *under("account/", "email/ two-factor/ recovery-codes/ new-codes/ turn-off/")],
    ),
    (ANYONE, ["forgot-password/", "new-password/ID/ID/"]),
    (STAFF, under("print/ID/", "ticket/ packing-note/ certificate/")),
    (STAFF, ["tests/ID/", "tests/ID/output/ID/", "logs/ID/"]),
    (STAFF, record_pages("builds/build", "stock/card", "stock/delivery", "stock/part")),
    (STAFF, record_pages("returns/return")),
)
ROUTES = table(
    (ANYONE, ["POST sizing/", "GET availability/"]),
    # These take a build's own key, and no token.
    (set(), ["POST bench/start/", "POST bench/report/"]),
    (OWNER, ["PATCH workshop/", "PATCH workshop/thresholds/", "POST orders/ID/move-up/"]),
    (OWNER, ["GET customers/ID/data/", "POST customers/ID/erase/"]),
    (SALES, [*reads("orders customers calls messages"), "GET items/ID/"]),
    (SALES, ["POST orders/", "PATCH orders/ID/"]),
    (SALES, posts("orders", "confirm cancel address contact notes replace-link customer")),
    (SALES, [*posts("customers", "merge checked"), "GET customers/doubtful/"]),
    (OWNER, ["POST language-models/", "DELETE language-models/ID/"]),
    (SALES, ["GET language-models/", "GET sizing-changes/"]),
    (
        SALES,
        [*posts("items", "workload assess switch price cancel extras"), *posts("gpus", "cost")],
    ),
    (SALES, posts("orders", "quote accept lose reopen items terms invoice messages calls")),
    (SALES, [*reads("machines extras"), "GET quotes/", "GET orders/ID/quote.pdf"]),
    (OWNER, ["POST machines/", "PATCH machines/ID/", "POST extras/", "PATCH extras/ID/"]),
    (OWNER, ["GET sales.csv", "POST sales/invoiced/", "GET month-end/", "GET month-end.zip"]),
    (SALES, posts("orders", "payments refunds credits documents how-to-pay lines remove-line")),
    (SALES, [*reads("payments credits documents"), "GET documents/ID/document.pdf"]),
    (
        SALES,
        [*posts("payments", "void"), *posts("credits", "take-back"), *posts("documents", "send")],
    ),
    (SALES, posts("returns", "refund-amount")),
    (OWNER, posts("returns", "fill-in")),
    (BUILDERS, posts("builds", "read-change")),
    (SALES, [*posts("calls", "resolve"), *posts("messages", "resend dismiss")]),
    (SALES, ["POST supplier-deliveries/", "PATCH supplier-deliveries/ID/"]),
    (BUILDERS, posts("builds", "start assembled memory-check stress-tests pack dispatch")),
    (BUILDERS, posts("builds", "swap-card swap-part correct-tracking undo fit-card")),
    (BUILDERS, posts("stress-tests", "logs result")),
    (BUILDERS, ["POST gpus/", "DELETE gpus/ID/"]),
    (BUILDERS, posts("gpus", "serial forget-uuid quarantine send-back restock take-out delivery")),
    (STAFF, [*reads("builds gpus supplier-deliveries"), "GET stress-tests/ID/"]),
    (STAFF, ["GET workshop/", "GET workshop/thresholds/"]),
    (STAFF, posts("builds", "hold hold-until release pass-card-on take-card")),
    (STAFF, [*reads("parts"), *posts("parts", "count"), "GET ledger/", "GET buying/"]),
    (STAFF, posts("supplier-deliveries", "receive take-back")),
    (STAFF, [*reads("shipments returns supplier-claims"), *posts("builds", "delivered collected")]),
    (STAFF, [*posts("returns", "receive undo-receipt"), *posts("supplier-claims", "settle")]),
    (STAFF, ["PATCH supplier-claims/ID/", *posts("supplier-claims", "reopen")]),
    (STAFF, posts("builds", "came-back still-here")),
    (SALES, [*posts("builds", "lost"), *posts("returns", "take-back"), *reads("courier-claims")]),
    (SALES, posts("courier-claims", "change settle reopen")),
    (OWNER, posts("builds", "warranty")),
    (SALES, ["POST emails/", *posts("orders", "files")]),
    (
        STAFF,
        [
            "GET files/",
            "GET files/ID/content",
            *posts("builds", "files"),
            *posts("returns", "files"),
        ],
    ),
    (BUILDERS, posts("shipments", "tracking")),
    (SALES, [*posts("returns", "accept decide refunded cancel"), *posts("builds", "returns")]),
    (SALES, [*reads("write-backs"), *posts("write-backs", "retry dismiss")]),
    (
        BUILDERS,
        ["GET labels/", "GET labels.csv", "POST courier-reports/", *posts("orders", "dispatch")],
    ),
    (OWNER, ["POST parts/", "PATCH parts/ID/", "GET workshop/margins/"]),
)


def expected(roles_by_name, name):
    name = re.sub(r"<[^>]+>|\{\w+\}", "ID", name)
    assert name in roles_by_name, f"Say in this file who may use {name}"
    return roles_by_name[name]


def let_in(clients, ask):
    """The roles that are let in. Nothing that they do there is kept."""
    admitted = set()
    for role, client in clients.items():
        with transaction.atomic():
            reply = ask(client)
            transaction.set_rollback(True)
        assert reply.status_code < 500
        if reply.status_code not in (401, 403) and "/login/" not in reply.get("Location", ""):
            admitted.add(role)
    return admitted


@pytest.fixture
def browsers(staff_as, client):
    return {role: staff_as(role) for role in STAFF} | {"visitor": client}


def test_every_button_lets_in_only_its_roles(records, browsers):
    check_buttons(browsers)


@pytest.mark.parametrize("role", [Role.SALES, Role.BUILDER])
def test_a_new_button_fails_until_its_roles_are_listed(records, browsers, monkeypatch, role):
    gift = Action("gift", button=Button("Gift"), role=role, workflow=lambda pk, act: None)
    monkeypatch.setitem(ACTION_SETS, "order", replace(ACTION_SETS["order"], actions=[gift]))
    with pytest.raises(AssertionError, match="order/gift"):
        check_buttons(browsers)


def check_buttons(browsers):
    for kind, action_set in ACTION_SETS.items():
        pk = action_set.model.objects.values_list("pk", flat=True)[0] if action_set.model else "new"
        for action in action_set.actions:
            url, roles = (
                f"/admin/do/{kind}/{pk}/{action.name}/",
                expected(BUTTONS, f"{kind}/{action.name}"),
            )
            for method in ("get", "post"):
                assert let_in(browsers, lambda c: getattr(c, method)(url)) == roles, url  # noqa: B023


def admin_routes(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from admin_routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def test_every_page_lets_in_only_its_roles(records, browsers):
    routes = [route for route in admin_routes(site.get_urls()) if not re.match(NOT_OURS, route)]
    assert len(routes) > 40
    for route in routes:
        url = "/admin/" + re.sub(r"<[^>]+>", str(_an_id(route)), route)
        assert let_in(browsers, lambda c: c.get(url)) == expected(PAGES, route), url  # noqa: B023


def _an_id(route):
    models = [
        m for m in site._registry if route.startswith(f"{m._meta.app_label}/{m._meta.model_name}/")
    ]
    return (models and models[0].objects.values_list("pk", flat=True).first()) or 1


# The buttons' one view, Django's pages for one's own account, and its add, delete and redirect.
NOT_OURS = r"do/|log(in|out)/|password_change/|jsi18n/|autocomplete/|r/|\^|\("
NOT_OURS += r"|.*/(add|delete|<path:object_id>)/$"


def test_every_api_route_lets_in_only_its_roles(records, api_as):
    clients = {role: api_as(role) for role in STAFF} | {"visitor": APIClient()}
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    assert len(paths) > 50
    for path, methods in paths.items():
        url = re.sub(r"\{\w+\}", "1", path)
        for method in methods:
            roles = expected(ROUTES, f"{method.upper()} {path.removeprefix('/api/v1/')}")
            assert let_in(clients, lambda c: getattr(c, method)(url)) == roles, path  # noqa: B023


def test_a_builder_sees_of_a_customer_only_what_a_parcel_needs(shop, staff_as, api_as):
    build = shop.build({"machine": "cobalt", "price": "4321.00"}, at=Stage.READY, notes="Haggled")
    orders.add_note(build.order.pk, shop.act, note="Haggled")
    builder = staff_as("builder")
    paths = ["", "board/", "builds/build/", f"builds/build/{build.pk}/change/", "stock/card/"]
    seen = "".join(builder.get(f"/admin/{path}").text for path in paths)
    seen += api_as("builder").get("/api/v1/builds/").text
    label = builder.get(f"/admin/print/{build.pk}/packing-note/").text
    assert "1 High Street" in label
    for private in ("buyer123@", "4321", "4,321", "Haggled", build.order.secret):
        assert private not in seen + label
    assert (
        not builder.get("/admin/builds/build/", {"q": "buyer123@example.com"})
        .context["cl"]
        .result_count
    )
    assert builder.get("/admin/builds/build/?item__order__email__startswith=b").status_code == 400
