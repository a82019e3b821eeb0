"""The list of builds, and a build's own page."""

from typing import Any

from django.contrib import admin
from django.db.models import Case, F, Prefetch, QuerySet, When
from django.http import HttpRequest
from django.utils import timezone

from builds.models import Build, StressTest
from builds.queries.parts_list import parts_list
from builds.stages import Stage
from cobaltshop.admin import buttons
from cobaltshop.admin.record_lists import ExportableAdmin
from cobaltshop.admin.site import site, staff
from cobaltshop.import_export import exports
from cobaltshop.selectors import records, search
from cobaltshop.templatetags.shop import short_day
from returns import queries as return_queries
from shipping.models import destination_of
from shipping.queries import dispatch_gate
from stock.queries.holds import kept_for_holds
from workshop.forms import whole_number
from workshop.models import Workshop

_STAGE_NUMBER = Case(*(When(stage=stage, then=n) for n, stage in enumerate(Stage)))


@admin.register(Build, site=site)
class BuildAdmin(ExportableAdmin):
    export = exports.BUILDS
    role = None
    list_display = [
        "build",
        "customer",
        "machine",
        "stage_name",
        "flags",
        "card",
        "expected",
        "promised",
    ]
    list_filter = ["stage"]
    row_buttons = ("main",)
    search_fields = ["tracking_number"]
    search_help_text = "Reference, name, postcode, serial or tracking number"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Build]:
        on_a_bench = StressTest.objects.filter(build__stage=Stage.STRESS_TEST)
        tests = Prefetch("tests", on_a_bench)
        return records.all_builds_for_rows().prefetch_related(tests, "shipped_card")

    def get_object(self, request: HttpRequest, object_id: str, *args: Any) -> Build | None:
        return records.builds_with_checks().filter(pk=whole_number(object_id)).first()

    def get_search_results(
        self, request: HttpRequest, found: QuerySet[Build], typed: str
    ) -> tuple[QuerySet[Build], bool]:
        ids = search.order_ids(typed, by_contact=staff(request).sells)
        return found.filter(item__order__in=ids) if typed else found, False

    @admin.display(ordering="item__order__reference")
    def build(self, build: Build) -> str:
        return str(build)

    @admin.display(ordering="item__order__name")
    def customer(self, build: Build) -> str:
        return build.order.name

    @admin.display(ordering="item__machine__name")
    def machine(self, build: Build) -> str:
        return build.spec.name

    @admin.display(ordering="item__card__serial")
    def card(self, build: Build) -> str:
        return str(build.card or "")

    @admin.display(description="Stage", ordering=_STAGE_NUMBER)
    def stage_name(self, build: Build) -> str:
        return build.get_stage_display()

    def flags(self, build: Build) -> str:
        return buttons.flags(build)

    @admin.display(ordering=F("estimated_dispatch_date").asc(nulls_last=True))
    def expected(self, build: Build) -> str:
        return short_day(build.estimated_dispatch_date) if build.is_open else ""

    @admin.display(ordering="promised_dispatch_date")
    def promised(self, build: Build) -> str:
        return short_day(build.promised_dispatch_date)

    def page_context(self, request: HttpRequest, build: Build) -> dict[str, Any]:
        events = build.item.events.for_builders().order_by("-id")
        is_ready = build.stage == Stage.READY and not build.is_held
        ready = Build.objects.unheld().filter(item__order=build.order, stage=Stage.READY)
        leaving = [each.pk for each in ready] if is_ready else []
        stopped_by = dispatch_gate.refusal(build, timezone.localdate(), leaving) if is_ready else ""
        kept = kept_for_holds(timezone.now()) if build.is_held or build.lacks_a_part else []
        is_sold = not build.item.work
        sold_id = build.item.original_id or build.item_id
        return {
            "parts": parts_list(build),
            "title": f"{build} · {build.spec.name}",
            "events": events,
            "kept_for_holds": [each for each in kept if build.lacks_a_part or each[0] == build],
            "to": destination_of(build),
            "deadlines": return_queries.deadlines(
                build.item, Workshop.current(), timezone.localdate()
            )
            if is_sold and build.is_shipped
            else None,
            "stopped_by": stopped_by,
            "returns": return_queries.returns().filter(item=sold_id).order_by("-id"),
        }
