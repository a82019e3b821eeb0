from django.urls import path, re_path
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from billing import api as billing_api
from builds.api import bench, builds, dates
from cobaltshop.api import docs
from notifications import api as notification_api
from orders.api import catalogue, customers, files, orders, sales
from returns import api as return_api
from shipping import api as shipping_api
from sizing import api as sizing_api
from stock import api as stock_api
from workshop import api as workshop_api

router = SimpleRouter()
router.register("orders", orders.Orders)
router.register("customers", customers.Customers)
router.register("items", orders.Items)
router.register("files", files.Files)
router.register("quotes", sales.Quotes)
router.register("payments", billing_api.Payments)
router.register("credits", billing_api.Credits)
router.register("documents", billing_api.Documents)
router.register("machines", catalogue.Machines)
router.register("extras", catalogue.Extras)
router.register("builds", builds.Builds)
router.register("stress-tests", builds.StressTests)
router.register("shipments", shipping_api.Shipments)
router.register("write-backs", shipping_api.WriteBacks)
router.register("returns", return_api.Returns)
router.register("supplier-claims", return_api.Claims)
router.register("courier-claims", return_api.CourierClaims)
router.register("gpus", stock_api.Cards)
router.register("supplier-deliveries", stock_api.Deliveries)
router.register("parts", stock_api.Parts)
router.register("ledger", stock_api.Ledger)
router.register("language-models", sizing_api.Models)
router.register("calls", notification_api.Calls)
router.register("messages", notification_api.Messages)

urlpatterns = [
    path("sizing/", sizing_api.Sizing.as_view()),
    path("sizing-changes/", sizing_api.Changes.as_view()),
    re_path(r"^orders/(?P<reference>[A-Z0-9-]{1,20})/quote\.pdf$", sales.QuoteFile.as_view()),
    re_path(r"^documents/(?P<pk>[0-9]{1,18})/document\.pdf$", billing_api.DocumentFile.as_view()),
    re_path(r"^files/(?P<pk>[0-9]{1,18})/content$", files.Content.as_view()),
    path("emails/", notification_api.Emails.as_view()),
    path("month-end/", billing_api.MonthEndFigures.as_view()),
    path("month-end.zip", billing_api.MonthEndFile.as_view()),
    path("sales.csv", billing_api.SalesFile.as_view()),
    path("sales/invoiced/", billing_api.MarkInvoiced.as_view()),
    path("availability/", dates.Availability.as_view(), name="availability"),
    path("labels/", shipping_api.Labels.as_view()),
    path("labels.csv", shipping_api.LabelsFile.as_view()),
    path("courier-reports/", shipping_api.CourierReports.as_view()),
    path("buying/", stock_api.Buying.as_view()),
    path("workshop/margins/", dates.Margins.as_view()),
    path("workshop/", workshop_api.Settings.as_view()),
    path("workshop/thresholds/", builds.Thresholds.as_view()),
    path("bench/start/", bench.Start.as_view()),
    path("bench/report/", bench.Report.as_view()),
    path("schema/", docs.Schema.as_view(), name="schema"),
    # The split view has no inline script, so the strict CSP holds here too.
    path("docs/", SpectacularSwaggerSplitView.as_view(template_name="web/api_docs.html")),
    *router.urls,
]
