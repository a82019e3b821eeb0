"""The page on which a customer asks a question."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.public import by_secret_link, customers_act, form_page, over_rate_limit
from cobaltshop.workflows import correspondence
from orders.models import Order
from workshop import limits
from workshop.forms import ShopForm, TextArea


class QuestionForm(ShopForm):
    question = TextArea("Your question", limit=1000)


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def ask_question(request: HttpRequest, order: Order) -> HttpResponse:
    form = QuestionForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return form_page(request, "notifications/ask_question.html", form, order=order)
    if refusal := over_rate_limit(request, limits.FORMS_PER_ORDER, order.reference):
        return refusal
    correspondence.ask_question(order.pk, customers_act(), **form.cleaned_data)
    return redirect(order.tracking_path)
