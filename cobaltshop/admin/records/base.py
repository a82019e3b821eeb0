from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from unfold.admin import ModelAdmin

from cobaltshop.admin.buttons import buttons_for
from cobaltshop.admin.site import require, site, staff
from workshop.models import Role


class Records(ModelAdmin):  # type: ignore[misc]
    """A list that `role` may read. Its records change only through their buttons."""

    role: Role | None = Role.OWNER
    # The tones or names of the buttons to show on each row.
    row_buttons: tuple[str, ...] = ()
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
        own = [f if isinstance(f, str) else f.parameter_name for f in self.list_filter]
        return lookup.removesuffix("__exact") in own

    def get_list_display(self, request: HttpRequest) -> list[str | Callable[[Model], str]]:
        def next_step(record: Model) -> str:
            return buttons_for(request, record, *self.row_buttons)

        return [*self.list_display, *([next_step] if self.row_buttons else [])]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = {"title": str(self.opts.verbose_name_plural).capitalize()}
        response: HttpResponse = super().changelist_view(request, title | (extra_context or {}))
        return response

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        require(request, self.role)
        if request.method == "POST":
            raise PermissionDenied
        record = self.get_object(request, object_id)
        if record is None:
            raise Http404
        if (shown := self.page_context(request, record)) is None:
            return super().change_view(request, object_id, *args, **kwargs)
        name = str(self.opts.model_name)
        return site.show(request, name, shown.pop("title", str(record)), **{name: record}, **shown)

    def page_context(self, request: HttpRequest, record: Any) -> dict[str, Any] | None:
        """For a record with a template of its own. None leaves it to Django's read-only form."""
        return None
