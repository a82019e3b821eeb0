from typing import Self

from django.db import models
from django.db.models import Q, Sum

from orders.models.items import OrderItem
from orders.models.orders import Order
from workshop import uploads
from workshop.models import Blob, User


class FileQuerySet(models.QuerySet["File"]):
    def seen_by(self, user: User) -> Self:
        """Builders see what is about a machine, and no paperwork or mail."""
        return self if user.sells else self.exclude(item=None)

    def for_link(self, order: Order) -> Self:
        return self.filter(order=order, for_customer=True).order_by("id")

    def have_room_for(self, size: int, most_files: int, most_bytes: int) -> bool:
        held = self.aggregate(files=models.Count("pk"), bytes=Sum("size", default=0))
        return bool(held["files"] < most_files and held["bytes"] + size <= most_bytes)


class File(models.Model):
    """A photo or a paper. One that is about a machine or a return has its order too."""

    # How much may come from outside: through one order's link, by email about one order, and by
    # email from everyone who has no order.
    MOST_FROM_A_LINK = (40, 100_000_000)
    MOST_BY_EMAIL = (200, 100_000_000)
    MOST_FROM_STRANGERS = (1000, 200_000_000)

    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="files")
    item = models.ForeignKey(OrderItem, models.PROTECT, null=True, related_name="files")
    # These apps import this one, so their models are named here and not imported.
    came_back = models.ForeignKey("returns.Return", models.PROTECT, null=True, related_name="files")
    reply = models.ForeignKey(
        "notifications.Reply", models.PROTECT, null=True, related_name="files"
    )
    call = models.ForeignKey("notifications.Call", models.PROTECT, null=True, related_name="files")

    name = models.CharField(max_length=uploads.LONGEST_NAME + 5)
    content_type = models.CharField(max_length=40)
    size = models.PositiveIntegerField()
    content = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    thumbnail = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    for_customer = models.BooleanField(default=False)
    from_outside = models.BooleanField(default=False)
    added_at = models.DateTimeField()
    added_by = models.CharField(max_length=150)

    objects = FileQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="shown_file_has_an_order",
                condition=Q(for_customer=False) | Q(order__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_photo(self) -> bool:
        return self.thumbnail_id is not None

    @property
    def caption(self) -> str:
        return self.name.rpartition(".")[0] if self.is_photo else self.name
