"""Every action, by the kind of record that it acts on."""

from typing import Any

from billing.actions import invoices, payments
from builds.actions import builds, stress_tests
from notifications.actions import calls, mail, outbox
from orders.actions import catalogue, customers, files, items, orders, webshops
from returns.actions import claims, undelivered
from returns.actions import returns as return_actions
from shipping import actions as shipping_actions
from sizing import actions as sizing_actions
from stock.actions import cards, parts
from workshop.actions import settings, staff
from workshop.declarations.action import ActionSet

_SETS: list[ActionSet[Any]] = [
    orders.ORDER,
    items.ITEM,
    builds.BUILD,
    stress_tests.TEST,
    shipping_actions.WRITE_BACK,
    return_actions.RETURN,
    claims.CLAIM,
    undelivered.COURIER_CLAIM,
    cards.CARD,
    cards.DELIVERY,
    parts.PART,
    parts.NEW_PART,
    calls.CALL,
    outbox.MESSAGE,
    mail.REPLY,
    files.FILE,
    customers.CUSTOMER,
    webshops.WEBHOOK,
    webshops.SKU,
    settings.SETTINGS,
    catalogue.MACHINE,
    catalogue.EXTRA,
    settings.TIME_OFF,
    settings.TOKEN,
    staff.STAFF,
    staff.LOCK,
    sizing_actions.ADDED_MODEL,
    sizing_actions.NEW_MODEL,
    cards.NEW_STOCK,
    settings.NEW_TIME_OFF,
    webshops.NEW_SKU,
    catalogue.NEW_GOODS,
    payments.PAYMENT,
    payments.CREDIT,
    invoices.DOCUMENT,
    invoices.SALES,
    settings.STEPS,
    outbox.TRIAL,
]
ACTION_SETS = {each.kind: each for each in _SETS}
