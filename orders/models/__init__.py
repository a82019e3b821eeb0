from orders.models.catalogue import Extra, Machine, Sku
from orders.models.events import Event
from orders.models.files import File
from orders.models.items import OrderItem
from orders.models.orders import Customer, Order
from orders.models.quotes import Quote
from orders.models.webhooks import Webhook

__all__ = [
    "Customer",
    "Event",
    "Extra",
    "File",
    "Machine",
    "Order",
    "OrderItem",
    "Quote",
    "Sku",
    "Webhook",
]
