"""The list and record pages that each app's admin starts from."""

from tempfile import TemporaryFile
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.text import capfirst

from cobaltshop.admin.buttons import buttons_for
from cobaltshop.admin.site import require, site, staff
from cobaltshop.import_export.exports import Export
from workshop.calendar import local_date
from workshop.models import Role
from workshop.sheets.writing import WRITERS


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """A list that `role` may read. Its records change only through their buttons."""

    role: Role | None = Role.OWNER
    # The tones or names of the buttons to show on each row.
    row_buttons: tuple[str, ...] = ()
    # A template to draw above the list.
    above_list = ""
    actions = None
    list_per_page = 50
    list_max_show_all = 50
    show_full_result_count = False
    ordering = ["-id"]

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return staff(request).holds(self.role)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Only the list's own filters. Django's default lets an address probe any column."""
        own = [getattr(f, "parameter_name", f) for f in self.list_filter]
        return lookup.removesuffix("__exact") in own

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        def actions(record: Model) -> str:
            return buttons_for(request, record, *self.row_buttons)

        return [*self.list_display, *([actions] if self.row_buttons else [])]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Django searches, filters, sorts and pages the list. Its editing forms are left out."""
        require(request, self.role)
        try:
            listing = self.get_changelist_instance(request)
        except IncorrectLookupParameters:
            return redirect(request.path)
        title = capfirst(str(self.opts.verbose_name_plural))
        return site.show(request, "admin/list.html", title, cl=listing, **extra_context or {})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        require(request, self.role)
        if request.method == "POST":
            raise PermissionDenied
        record = self.get_object(request, object_id)
        if record is None:
            raise Http404
        shown, name = self.page_context(request, record), str(self.opts.model_name)
        template, title = f"{self.opts.app_label}/{name}.html", shown.pop("title", str(record))
        return site.show(request, template, title, **{name: record}, **shown)

    def history_view(self, request: HttpRequest, object_id: str, *args: Any) -> HttpResponse:
        """Django's own history is empty here. Each record's page shows the event log."""
        return self.change_view(request, object_id)  # type: ignore[no-any-return]

    def page_context(self, request: HttpRequest, record: Any) -> dict[str, Any]:
        """For the record's own page, whose template is `APP/MODEL.html`."""
        return {}


class OrderColumn:
    """Django would sort a foreign key by its id, which is not what the column shows."""

    @admin.display(description="Order", ordering="order__reference")
    def reference(self, record: Any) -> str:
        return str(record.order or "")


class ExportableAdmin(ReadOnlyAdmin):
    """A list that the owner can download, just as it is filtered."""

    export: Export
    above_list = "admin/partials/export.html"

    def get_urls(self) -> list[URLPattern]:
        view = site.admin_view(self.export_view)
        name = f"{self.opts.app_label}_{self.opts.model_name}"
        downloads = [
            path(f"export.{kind}", view, {"kind": kind}, name=f"{name}_export_{kind}")
            for kind in WRITERS
        ]
        return [*downloads, *super().get_urls()]

    def export_view(self, request: HttpRequest, kind: str) -> HttpResponseBase:
        require(request, Role.OWNER)
        try:
            found = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters:
            raise Http404 from None
        file = TemporaryFile()  # noqa: SIM115 (the response closes it)
        self.export.write(file, kind, found)
        file.seek(0)
        name = f"{self.export.name}-{local_date(timezone.now())}.{kind}"
        return FileResponse(file, as_attachment=True, filename=name)
