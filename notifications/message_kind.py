"""One kind of email and text, with everything that the outbox needs to know about it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from typing import TypeVar

from notifications import channels
from notifications.content import Content, Link
from notifications.models import Message
from orders.models import Order, OrderItem
from workshop.models import Workshop

T = TypeVar("T")


@dataclass(frozen=True)
class Draft:
    """A message at the moment when it is written, which is again just before it goes."""

    message: Message
    shop: Workshop
    now: datetime

    @property
    def order(self) -> Order:
        return self.needs(self.message.order)

    @property
    def item(self) -> OrderItem:
        return self.needs(self.message.item)

    def needs(self, subject: T | None) -> T:
        if subject is None:
            raise ValueError(f"A {self.message.kind} message needs a link to what it is about.")
        return subject

    def has_newer(self) -> bool:
        """A later message of its kind, about the same machine, says all that it would."""
        message = self.message
        same = self.order.messages.filter(kind=message.kind, item=message.item_id)
        return same.filter(id__gt=message.pk).exclude(status=Message.Status.WITHDRAWN).exists()


@dataclass(frozen=True)
class MessageKind:
    name: Message.Kind
    _: KW_ONLY
    # It has a block for each of the subject, the email and the text.
    template: str
    # This gathers the facts for the template, as they are now.
    write: Callable[[Draft], Content]
    # The words are never stale, so this asks only whether there is still anything to say.
    is_needed: Callable[[Draft], object] = lambda draft: True
    # An urgent message goes by every channel, and raises a call if none works. These words
    # complete the sentence "No message telling them ... got through."
    urgent_news: str = ""
    # What the owner's page of previews shows.
    samples: Callable[[Workshop, datetime], Sequence[Content]] = lambda shop, now: ()

    def content(self, shop: Workshop, links: Sequence[Link], **facts: object) -> Content:
        return Content(self.name, self.template, {"shop": shop, **facts}, links)

    def to_customer(
        self, shop: Workshop, order: Order, links: Sequence[Link] = (), **facts: object
    ) -> Content:
        label = "See your quote" if order.is_quoted else "Follow your order"
        return self.content(shop, [Link(label, order.tracking_url), *links], order=order, **facts)

    def is_urgent(self, message: Message) -> bool:
        """News that a delay is over goes the same ways as news of the delay did."""
        return bool(self.urgent_news) or message.delay_notice_id is not None

    def addresses(self, message: Message, shop: Workshop) -> channels.Addresses:
        return channels.for_new(message, shop, is_urgent=self.is_urgent(message))
