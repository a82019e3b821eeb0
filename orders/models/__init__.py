from orders.models.catalogue import Machine, Sku
from orders.models.events import Event
from orders.models.orders import Customer, Order, OrderItem
from orders.models.webhooks import Webhook

__all__ = ["Customer", "Event", "Machine", "Order", "OrderItem", "Sku", "Webhook"]
