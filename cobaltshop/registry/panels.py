"""Every list on Today. Within a section, they appear in this order."""

from billing import panels as billing
from builds import panels as builds
from notifications import panels as notifications
from orders import panels as orders
from returns import panels as returns
from shipping import panels as shipping
from stock import panels as stock
from workshop import panels as workshop

PANELS = [
    workshop.SET_UP,
    builds.NEXT_JOB,
    notifications.CALLS,
    orders.HELD_WEB_ORDERS,
    orders.ACCEPTED_QUOTES,
    orders.TO_CONFIRM,
    notifications.FAILED_MESSAGES,
    shipping.WRITE_BACKS,
    shipping.LEAVING,
    builds.AT_RISK,
    billing.TO_CHASE,
    returns.REFUNDS,
    billing.OUT_OF_BALANCE,
    billing.LATELY_LEFT,
    billing.INVOICED_IN_PART,
    billing.PAID_AHEAD,
    orders.UNPRICED,
    returns.REFUNDS_TO_FILL_IN,
    workshop.WHO_IS_IN,
    builds.JOBS,
    builds.ON_TEST,
    returns.COMING_BACK,
    stock.DELIVERIES_DUE,
    stock.CARDS_TO_DEAL_WITH,
    stock.SHORTAGES,
    returns.CLAIMS,
    returns.COURIER_CLAIMS,
    workshop.LAST_BACKUP,
]
