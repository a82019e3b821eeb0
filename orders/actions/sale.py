"""The buttons that quote an order, confirm it or add to it."""

from django.utils import timezone

from cobaltshop.selectors import records
from cobaltshop.workflows import placing, quotes
from orders import rules
from orders.actions.sale_forms import AddMachineForm, ConfirmForm, LoseForm, QuoteForm
from orders.actions.terms import if_invoiced_or_paid
from orders.models import Order, Quote
from orders.queries import quote_rules
from orders.serializers import requests
from workshop.calendar import written
from workshop.declarations.action import Action, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.models import Role


def _why_not_quote(order: Order) -> str:
    return quote_rules.refusal_to_send(records.order(order.pk))


def _before_accepting(order: Order) -> str:
    order = records.order(order.pk)
    return quote_rules.refusal_to_staff(order, records.latest_quote(order))


def _about_accepting(order: Order) -> str:
    quote = records.latest_quote(order)
    if quote and quote.state(timezone.localdate()) is Quote.State.EXPIRED:
        return (
            f"{quote} expired on {written(quote.valid_until)}. Accepting it keeps its prices. "
            "To use today's, go back and revise the quote."
        )
    return f"This confirms the order at the prices in {quote}, and tells the customer."


def _unsent_warning(quote: Quote) -> str:
    message = quote.messages.first()
    if message is None or not message.went_nowhere:
        return ""
    return f"Quote {quote} is saved, but was not sent. {message.reason} Pass on its PDF yourself."


def _sending(
    name: str, label: str, status: Order.Status, route: Route | None = None
) -> Action[Order]:
    return Action(
        name,
        workflow=quotes.send_quote,
        role=Role.SALES,
        allowed=lambda order: order.status == status and not order.is_from_web_shop,
        form=QuoteForm,
        button=Button(
            label,
            template="orders/partials/quote_preview.html",
            caution=_why_not_quote,
            warning=_unsent_warning,
            done="The quote for {} is on its way.",
        ),
        route=route,
    )


SELLING: list[Action[Order]] = [
    Action(
        "confirm",
        workflow=placing.confirm_order,
        role=Role.SALES,
        allowed=lambda order: order.status == Order.Status.RECEIVED,
        form=ConfirmForm,
        button=Button("Confirm order", tone="main", template="orders/partials/promise.html"),
        route=Route("Queues its machines and tells the customer.", body=requests.Confirmation),
    ),
    Action(
        "accept",
        workflow=quotes.accept_quote,
        role=Role.SALES,
        allowed=lambda order: order.is_quoted,
        form=ConfirmForm,
        button=Button(
            "Accept quote",
            tone="main",
            about=_about_accepting,
            template="orders/partials/promise.html",
            refusal=_before_accepting,
            done="{} is confirmed.",
        ),
        route=Route("Confirms a quoted order, at the quoted prices.", body=requests.Confirmation),
    ),
    _sending(
        "quote",
        "Send a quote",
        Order.Status.RECEIVED,
        Route("Sends a quote, or a new revision.", body=requests.NewQuote),
    ),
    _sending("revise", "Send a revised quote", Order.Status.QUOTED),
    Action(
        "lose",
        workflow=quotes.lose_quote,
        role=Role.SALES,
        allowed=rules.LOSE_QUOTE,
        form=LoseForm,
        button=Button(
            "Mark quote as lost",
            tone="danger",
            about=(
                "The customer is sent nothing, and can no longer accept it. You can reopen it "
                "later."
            ),
        ),
        route=Route("The quote was lost.", body=requests.Loss),
    ),
    Action(
        "reopen",
        workflow=quotes.reopen_quote,
        role=Role.SALES,
        allowed=rules.REOPEN_QUOTE,
        form=ActionForm,
        button=Button(
            "Reopen quote",
            about="Its last revision stands again, with the same prices and valid-until date.",
        ),
        route=Route("A lost quote stands again."),
    ),
    Action(
        "add-machine",
        workflow=placing.add_machines,
        role=Role.SALES,
        allowed=rules.CHANGE_WHILE_OPEN,
        form=AddMachineForm,
        button=Button(
            "Add a machine", template="orders/partials/adding.html", caution=if_invoiced_or_paid
        ),
    ),
]
