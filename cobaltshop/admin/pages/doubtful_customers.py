"""The list of customers whose records may be wrong. Nothing changes until staff say so."""

from django.http import HttpRequest, HttpResponse

from cobaltshop.admin.site import site
from cobaltshop.selectors.doubtful_customers import doubts
from workshop.models import Role


@site.page("customers-to-check/", "doubtful_customers", Role.SALES)
def doubtful_customers(request: HttpRequest) -> HttpResponse:
    return site.show(
        request, "admin/shop/doubtful_customers.html", "Customers to check", doubts=doubts()
    )
