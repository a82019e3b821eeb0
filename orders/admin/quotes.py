"""The list of quotes."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.html import format_html

from cobaltshop.admin.buttons import buttons_for
from cobaltshop.admin.links import page, page_of
from cobaltshop.admin.record_lists import ReadOnlyAdmin
from cobaltshop.admin.site import require, site
from cobaltshop.selectors import search
from cobaltshop.templatetags.shop import short_day
from orders.models import Quote
from orders.models.quotes import QuoteQuerySet
from orders.queries.quote_document import quote_file
from workshop.calendar import local_date
from workshop.forms import whole_number
from workshop.models import Role
from workshop.money import pounds


class StateFilter(admin.SimpleListFilter):
    title, parameter_name = "state", "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [each for each in Quote.State.choices if each[0] != Quote.State.REPLACED]

    def queryset(self, request: HttpRequest, found: Any) -> Any:
        state = self.value()
        return found.in_state(state, timezone.localdate()) if state in Quote.State.values else found


@admin.register(Quote, site=site)
class QuoteAdmin(ReadOnlyAdmin):
    """Each order's latest revision. The order's own page has the earlier ones."""

    role = Role.SALES
    list_display = ["quote", "name", "organisation", "total", "state", "sent", "valid", "file"]
    list_filter = [StateFilter]
    search_fields = ["order__reference"]
    search_help_text = "Quote number, name, phone, email or postcode"

    def get_queryset(self, request: HttpRequest) -> QuoteQuerySet:
        return Quote.objects.latest_revisions().select_related("order")

    def get_search_results(
        self, request: HttpRequest, found: QuerySet[Quote], typed: str
    ) -> tuple[QuerySet[Quote], bool]:
        return found.filter(order__in=search.order_ids(typed)) if typed else found, False

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        def actions(quote: Quote) -> str:
            return buttons_for(request, quote.order, "accept")

        return [*self.list_display, actions]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        require(request, self.role)
        return redirect(page_of(get_object_or_404(Quote, pk=whole_number(object_id)).order))

    @admin.display(ordering="order__reference")
    def quote(self, quote: Quote) -> str:
        return str(quote)

    @admin.display(ordering="order__name")
    def name(self, quote: Quote) -> str:
        return quote.order.name

    @admin.display(ordering="order__organisation")
    def organisation(self, quote: Quote) -> str:
        return quote.order.organisation

    def total(self, quote: Quote) -> str:
        return pounds(quote.total)

    def state(self, quote: Quote) -> str:
        state = quote.state(timezone.localdate())
        return format_html('<span class="tag {}">{}</span>', state.value, state.label)

    @admin.display(ordering="sent_at")
    def sent(self, quote: Quote) -> str:
        return short_day(local_date(quote.sent_at))

    @admin.display(description="Valid until", ordering="valid_until")
    def valid(self, quote: Quote) -> str:
        return short_day(quote.valid_until)

    def file(self, quote: Quote) -> str:
        return format_html('<a class="btn" href="{}">PDF</a>', page("quote_pdf", quote.pk))


@site.page("quotes/<int:pk>.pdf", "quote_pdf", Role.SALES)
def quote_pdf(request: HttpRequest, pk: int) -> HttpResponse:
    return quote_file(get_object_or_404(Quote, pk=pk))
