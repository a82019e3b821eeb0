"""Someone who has asked the shop something, and has no order. Their calls are their record."""

from django.db.models import Q, QuerySet

from notifications.models import Call
from workshop.phones import is_uk_mobile


def calls_of(call: Call) -> QuerySet[Call]:
    """Colleagues share a switchboard, so a landline joins only calls that have the same name."""
    same = Q(pk=call.pk)
    if call.email:
        same |= Q(email=call.email)
    if call.phone and is_uk_mobile(call.phone):
        same |= Q(phone=call.phone) & (Q(email__in=["", call.email]) if call.email else Q())
    elif call.phone:
        same |= Q(phone=call.phone, name__iexact=call.name)
    ids = Call.objects.filter(same, reason=Call.Reason.ENQUIRY, order=None).values_list("pk")
    return Call.objects.filter(pk__in=[pk for (pk,) in ids])
