"""The menu. Each entry is a row of tabs, and a reader sees those that their role may open."""

from collections.abc import Callable
from typing import NamedTuple

from django.db.models import Exists

from cobaltshop.admin import links
from orders.models import Webhook
from workshop.connections import Connections
from workshop.models import Role, User, Workshop


class Tab(NamedTuple):
    title: str
    url_name: str
    role: Role | None = None
    # Other pages that belong under it. So does any page whose address begins with one of theirs.
    also: tuple[str, ...] = ()
    # This is asked only on the pages that draw the tab, so it may make a query.
    is_in_use: Callable[[], bool] = lambda: True

    @property
    def path(self) -> str:
        return links.page(self.url_name)


def _has_web_shop() -> bool:
    shop = Workshop.objects.annotate(has_heard=Exists(Webhook.objects.all())).only("sealed").get()
    secrets = (Connections(shop)[f"{source.name}_WEBHOOK_SECRET"] for source in Webhook.Source)
    return shop.has_heard or any(secrets)


SALES, BUILDER, OWNER = Role.SALES, Role.BUILDER, Role.OWNER
MENU = {
    "Today": [Tab("Today", "index")],
    "Inbox": [
        Tab("Conversations", "conversations", SALES, ("notifications_reply_changelist",)),
        Tab("Calls", "calls", SALES, ("notifications_call_changelist",)),
        Tab("Other mail", "other_mail", SALES),
        Tab("Web shop orders", "orders_webhook_changelist", SALES, is_in_use=_has_web_shop),
    ],
    "Orders": [
        Tab("Orders", "orders_order_changelist", SALES),
        Tab("Quotes", "orders_quote_changelist", SALES),
    ],
    "Workshop": [
        Tab("Board", "board"),
        Tab("Timeline", "timeline"),
        Tab("Builds", "builds_build_changelist"),
        Tab("Shipping", "shipping", BUILDER),
        Tab("Returns", "returns_return_changelist"),
    ],
    "Stock": [
        Tab("Cards", "stock", None, ("stock_card_changelist", "stock_delivery_changelist")),
        Tab("Parts", "parts", None, ("stock_part_changelist",)),
        Tab("Goods in", "goods_in", BUILDER),
        Tab("What to buy", "buying"),
    ],
    "Customers": [Tab("Customers", "orders_customer_changelist", SALES, ("doubtful_customers",))],
    "Money": [
        Tab("To invoice", "invoicing", SALES),
        Tab("Owed", "owed", SALES),
        Tab("Month end", "month_end", OWNER),
        Tab("Export for Xero", "export_sales", OWNER),
        Tab("Report", "report", OWNER),
    ],
    "Settings": [
        Tab("Shop", "settings", OWNER),
        Tab("Range", "range", OWNER),
        Tab("Staff", "staff", OWNER, ("workshop_user_changelist",)),
        Tab("Connections", "connections", OWNER),
        Tab("Backups", "backups", OWNER),
        Tab("Sent messages", "notifications_message_changelist", SALES, ("previews",)),
        Tab("Sizing", "sizing", SALES),
        Tab("Import", "import"),
        Tab(
            "Advanced",
            "advanced",
            OWNER,
            ("margins", "snippets", "skus", "orders_event_changelist"),
        ),
    ],
}


class Link(NamedTuple):
    title: str
    path: str
    is_current: bool


def menu_for(user: User, here: str) -> tuple[list[Link], list[Link]]:
    """The reader's entries, and the tabs of the one that this page is under."""
    current, entries, tabs = _tab_at(here), [], []
    for title, all_tabs in MENU.items():
        if own := [tab for tab in all_tabs if user.holds(tab.role)]:
            entries.append(Link(title, own[0].path, current in own))
        if current in own:
            shown = (tab for tab in own if tab == current or tab.is_in_use())
            tabs = [Link(tab.title, tab.path, tab == current) for tab in shown]
    return entries, tabs if len(tabs) > 1 else []


def _tab_at(here: str) -> Tab | None:
    """The longest match wins. Every address begins with Today's, so that one must match whole."""
    pages = {
        links.page(name): tab
        for tabs in MENU.values()
        for tab in tabs
        for name in (tab.url_name, *tab.also)
    }
    matches = (path for path in pages if here.startswith(path) and path != links.page("index"))
    return pages.get(max(matches, key=len, default=here))
