from django.urls import path, re_path

from billing import views as billing_views
from builds import views as build_views
from cobaltshop.pages import home, tracking
from cobaltshop.web import health
from notifications import views as notification_views
from orders import views as order_views
from returns import views as return_views
from shipping import views as shipping_views
from sizing import views as sizing_views

_ORDER = r"^track/(?P<reference>[A-Z0-9-]{1,20})/(?P<secret>[a-z0-9]{1,64})/"
_MACHINE = r"(?P<position>[0-9]{1,4})/"

urlpatterns = [
    path("", home.home, name="home"),
    path("sizing/", sizing_views.which_machine, name="sizing"),
    path("sizing/look-up/", sizing_views.look_up, name="look_up"),
    path("sizing/call/", sizing_views.ask_for_call, name="ask_for_call"),
    path("track/", tracking.find_order, name="find_order"),
    re_path(_ORDER + "$", tracking.order_page, name="tracking"),
    re_path(_ORDER + "ask/$", notification_views.ask_question, name="ask_question"),
    re_path(_ORDER + "files/$", order_views.send_files, name="send_files"),
    re_path(_ORDER + "files/(?P<pk>[0-9]{1,18})/$", order_views.file_content, name="file"),
    re_path(_ORDER + "accept/$", order_views.accept_quote, name="accept_quote"),
    re_path(_ORDER + r"quote\.pdf$", order_views.quote_pdf, name="quote_pdf"),
    re_path(
        _ORDER + r"documents/(?P<pk>[0-9]{1,18})\.pdf$",
        billing_views.document_pdf,
        name="document_pdf",
    ),
    re_path(_ORDER + "workload/$", sizing_views.declare_workload, name="declare_workload"),
    re_path(
        _ORDER + f"workload/{_MACHINE}$",
        sizing_views.declare_workload,
        name="declare_workload",
    ),
    re_path(_ORDER + f"certificate/{_MACHINE}$", build_views.certificate, name="certificate"),
    re_path(_ORDER + f"arrived/{_MACHINE}$", shipping_views.arrived, name="arrived"),
    re_path(_ORDER + f"return/{_MACHINE}$", return_views.ask_for_return, name="ask_for_return"),
    path("burnin.pyz", build_views.command, name="bench_command"),
    path("healthz", health.healthz),
]
