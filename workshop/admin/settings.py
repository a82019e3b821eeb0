"""The Settings pages."""

from datetime import timedelta

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.debug import sensitive_post_parameters
from knox.models import AuthToken

from cobaltshop.admin.links import page
from cobaltshop.admin.site import act_of, site
from cobaltshop.workflows.shop import issue_token
from workshop.admin.account_forms import PasswordAgainForm
from workshop.errors import Refused
from workshop.models import Logo, Role, TimeOff, User, Workshop
from workshop.queries import sign_ins

MOST_LOCKS = 20


@site.page("settings/", "settings", Role.OWNER)
def shop_page(request: HttpRequest) -> HttpResponse:
    today = timezone.localdate()
    shown = {
        "shop": Workshop.current(),
        "time_off": TimeOff.objects.filter(last_date__gte=today).reverse(),
        "past_time_off": TimeOff.objects.filter(last_date__lt=today),
        "has_logo": Logo.objects.exclude(png=b"").exists(),
    }
    return site.show(request, "workshop/settings.html", "Shop settings", **shown)


@site.page("settings/logo.png", "logo", Role.OWNER)
def logo(request: HttpRequest) -> HttpResponse:
    return HttpResponse(Logo.current(), content_type="image/png")


@site.page("settings/staff/", "staff", Role.OWNER)
def staff_page(request: HttpRequest) -> HttpResponse:
    shown = {
        "shop": Workshop.current(),
        "staff": User.objects.order_by("-is_active", "username"),
        "locks": sign_ins.locks(timezone.now())[:MOST_LOCKS],
    }
    return site.show(request, "workshop/staff.html", "Staff", **shown)


@site.page("settings/advanced/", "advanced", Role.OWNER)
def advanced_page(request: HttpRequest) -> HttpResponse:
    tokens = AuthToken.objects.select_related("user").order_by("created")
    return site.show(
        request, "workshop/advanced.html", "Advanced", shop=Workshop.current(), tokens=tokens
    )


class TokenForm(PasswordAgainForm):
    name = forms.SlugField(
        label="What will use it?",
        max_length=40,
        help_text="One word for the history, such as till.",
        error_messages={"invalid": "Use one word, of letters, digits and hyphens."},
    )
    role = forms.ChoiceField(choices=Role.choices, initial=Role.SALES)
    field_order = ["name", "role"]

    def clean_name(self) -> str:
        name = str(self.cleaned_data["name"])
        if any(user.has_usable_password() for user in User.objects.filter(username=name)):
            raise forms.ValidationError("That is a member of staff. Give the program its own name.")
        # Reloading the page that shows a token would otherwise make another.
        lately = timezone.now() - timedelta(minutes=10)
        if AuthToken.objects.filter(user__username=name, created__gt=lately).exists():
            raise forms.ValidationError(
                "It was given one just now. For another, revoke that first."
            )
        return name


@site.page("settings/advanced/token/", "new_token", Role.OWNER)
@sensitive_post_parameters()
def new_token(request: HttpRequest) -> HttpResponse:
    if (form := TokenForm(request)).is_valid():
        typed = form.cleaned_data
        try:
            token = issue_token(typed["name"], Role(typed["role"]), act_of(request))
        except Refused as error:
            form.add_error("name", str(error))
        else:
            return site.show(request, "workshop/new_token.html", "Your new token", token=token)
    return site.show(
        request, "workshop/form.html", "Make a token", form=form, back=page("advanced")
    )
