import re
from typing import Self

from django.db import models

from orders.models.orders import Order
from orders.webshops.snapshots import Line
from orders.webshops.unknown_lines import LEFT_OFF
from workshop.models import Versioned


def plain_number(typed: str) -> str:
    return typed.strip().lstrip("#").upper()[:64]


class WebhookQuerySet(models.QuerySet["Webhook"]):
    def waiting(self) -> Self:
        return self.filter(status=Webhook.Status.WAITING).order_by("id")

    def held(self) -> Self:
        return self.filter(status=Webhook.Status.HELD).order_by("id")

    def numbered(self, typed: str) -> Self:
        number = plain_number(re.sub(r"(?i)^\s*(shopify|woocommerce) ", "", typed))
        return self.filter(number=number) if number else self.none()

    def about_the_same_sale(self, webhook: "Webhook") -> Self:
        if not webhook.external_id:
            return self.filter(pk=webhook.pk)
        return self.filter(source=webhook.source, external_id=webhook.external_id).order_by("id")


class Webhook(Versioned):
    """One webhook from a web shop, as it came."""

    class Source(models.TextChoices):
        SHOPIFY = "shopify"
        WOOCOMMERCE = "woocommerce", "WooCommerce"

    class Status(models.TextChoices):
        WAITING = "waiting"
        HELD = "held", "Needs attention"
        DONE = "done"
        DISMISSED = "dismissed"
        ERASED = "erased"

    UNSETTLED = (Status.WAITING, Status.HELD)
    SETTLED = (Status.DONE, Status.DISMISSED)
    NOT_ACTED_ON = (Status.HELD, Status.DISMISSED)

    source = models.CharField("web shop", max_length=20, choices=Source)
    topic = models.CharField(max_length=60, blank=True)
    # The web shop's id for the order, and the number that its customer knows, with no "#".
    external_id = models.CharField(max_length=64, blank=True)
    number = models.CharField(max_length=64, blank=True, db_index=True)
    body = models.TextField(blank=True)
    # Repeats are known by content: WooCommerce can give two orders one delivery id. It is empty
    # for a body that can rightly come twice.
    digest = models.CharField(max_length=64, blank=True)
    received_at = models.DateTimeField()

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    reason = models.TextField(blank=True)
    # The lines that are not on the order, and will be added if their SKUs are mapped to machines.
    unknown_lines = models.JSONField(default=list)
    # Its order's money is not the web shop's. It is null until an upgrade has compared them.
    money_differs = models.BooleanField(null=True, default=False)
    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="webhooks")

    objects = WebhookQuerySet.as_manager()

    class Meta:
        verbose_name = "webhook"
        verbose_name_plural = "web shop inbox"
        constraints = [
            models.UniqueConstraint(
                name="delivered_once", fields=["source", "digest"], condition=~models.Q(digest="")
            )
        ]
        indexes = [
            models.Index(fields=["status", "id"], name="webhook_by_status"),
            models.Index(fields=["source", "external_id"], name="webhook_by_sale"),
        ]

    def __str__(self) -> str:
        known_as = f"#{self.number}" if self.number else self.external_id or "webhook"
        return f"{self.get_source_display()} {known_as}"

    @property
    def is_held(self) -> bool:
        return self.status == self.Status.HELD

    @property
    def can_be_replayed(self) -> bool:
        is_unfinished = not self.order_id or bool(self.unknown_lines)
        return is_unfinished and self.status in self.NOT_ACTED_ON

    @property
    def left_off(self) -> list[Line]:
        return [Line(**line) for line in self.unknown_lines]

    @property
    def other_reasons(self) -> list[str]:
        """Why it needs attention, apart from its unknown lines."""
        return [text for text in self.reason.splitlines() if not text.startswith(LEFT_OFF)]
