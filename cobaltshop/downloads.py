"""Files that the admin, the API and the customer's pages all hand out."""

from io import BytesIO

from django.http import Http404, HttpResponse

from cobaltshop.import_export import xero
from cobaltshop.selectors.sales import Period, sales_in
from orders.models import Quote
from workshop.downloads import attachment
from workshop.models import Workshop


def quote_file(quote: Quote) -> HttpResponse:
    if not quote.pdf:
        raise Http404("It was erased with the customer's personal data.")
    return attachment(bytes(quote.pdf), "application/pdf", quote.file_name)


def sales_file(period: Period) -> HttpResponse:
    file = BytesIO()
    xero.write_sales(file, sales_in(period), Workshop.objects.get())
    name = f"sales-{period.first_date}-to-{period.last_date}.csv"
    return attachment(file.getvalue(), "text/csv; charset=utf-8", name)
