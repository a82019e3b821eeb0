from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import Q

from notifications.mail_kinds import MailKind
from notifications.models.calls import Call
from orders.models import Order
from workshop.models import Blob
from workshop.phones import format_phone

_UNREAD = Q(raw__isnull=False)
_FROM_STRANGERS = Q(channel="email", order=None, call=None, raw=None, is_gone=False)


class ReplyQuerySet(models.QuerySet["Reply"]):
    def unread(self) -> Self:
        return self.filter(_UNREAD).order_by("id")

    def shown(self) -> Self:
        return self.filter(raw=None, is_gone=False)

    def from_strangers(self) -> Self:
        return self.filter(_FROM_STRANGERS)


class Reply(models.Model):
    """Something that was sent to the shop: a text, an email or a request for a call."""

    # A stranger's mail leaves the shop after this long, or sooner if there is more than this.
    STRANGERS_KEPT_FOR, MOST_FROM_STRANGERS = timedelta(days=30), 2000

    class Channel(models.TextChoices):
        SMS = "sms", "Text"
        EMAIL = "email"
        PAGE = "page", "Request for a call"

    channel = models.CharField(max_length=5, choices=Channel, default=Channel.SMS)
    # Twilio's id, or an email's fingerprint. It outlasts the words, so nothing is stored twice.
    provider_id = models.CharField(max_length=64, unique=True)
    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="replies")
    # The call that it raised or joined, which is all that an enquirer has.
    call = models.ForeignKey(Call, models.PROTECT, null=True, related_name="replies")
    received_at = models.DateTimeField()
    phone = models.CharField(max_length=32, db_index=True)
    body = models.TextField(blank=True)

    # An email as it came, until it has been read.
    raw = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(
        max_length=10,
        choices=[(k.value, k.label) for k in MailKind],
        default=MailKind.MESSAGE.value,
    )
    sender = models.CharField(max_length=254, blank=True, db_index=True)
    sender_name = models.CharField(max_length=120, blank=True)
    subject = models.TextField(blank=True)
    quoted = models.TextField(blank=True)
    # The ids that an answer must give in its References. The last is this email's own.
    references = models.TextField(blank=True)
    # What the shop has to say about it, such as which files it could not keep.
    remark = models.TextField(blank=True)
    is_from_customer = models.BooleanField(default=True)
    is_kept = models.BooleanField(default=False)
    is_gone = models.BooleanField(default=False)

    objects = ReplyQuerySet.as_manager()

    class Meta:
        verbose_name = "message received"
        verbose_name_plural = "messages received"
        indexes = [models.Index(fields=["id"], condition=_FROM_STRANGERS, name="reply_of_stranger")]

    def __str__(self) -> str:
        return f"{self.label} from {self.who}"

    @property
    def label(self) -> str:
        is_ordinary = self.kind == MailKind.MESSAGE
        return self.get_channel_display() if is_ordinary else self.get_kind_display()

    @property
    def who(self) -> str:
        if self.sender and self.sender_name:
            return f"{self.sender_name} <{self.sender}>"
        return self.sender or format_phone(self.phone) or "nobody known"

    @property
    def is_from_stranger(self) -> bool:
        return self.channel == self.Channel.EMAIL and not (self.order_id or self.call_id)

    @property
    def words(self) -> str:
        """What a call shows of it."""
        words = (self.body or self.subject or "An email with no words.")[:1000]
        return words if self.is_from_customer else f"From {self.who}, not the customer: “{words}”"


class Mailbox(models.Model):
    """How far the shop has read in its mailbox. It has one row."""

    # The account and the folder. Another mailbox starts afresh.
    name = models.TextField()
    since = models.DateField()
    uid_validity = models.BigIntegerField(default=0)
    last_uid = models.BigIntegerField(default=0)
    problem = models.TextField(blank=True)
    failing_since = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return "The shop's mailbox"
