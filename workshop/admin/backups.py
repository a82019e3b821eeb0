"""The Backups page, and restoring a new shop from one."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.debug import sensitive_post_parameters

from cobaltshop.admin.links import page
from cobaltshop.admin.site import act_of, site, staff
from cobaltshop.backups.archive import TEMP_SUFFIX
from cobaltshop.workflows import copies, restoring, shop
from orders.models import Order
from workshop.admin import backup_forms, connections
from workshop.admin.account_forms import PasswordAgainForm
from workshop.connections import Connections, from_environment
from workshop.errors import Invalid, Refused
from workshop.forms import whole_number
from workshop.models import Role
from workshop.queries import backups


@site.page("settings/backups/", "backups", Role.OWNER)
def backups_page(request: HttpRequest) -> HttpResponse:
    given = Connections()
    shown = {
        "provider": connections.row("backups", given),
        "copy": backups.second_copy(given, timezone.now()),
        "has_passphrase": bool(given["BACKUP_PASSPHRASE"]),
        "is_passphrase_fixed": bool(from_environment("BACKUP_PASSPHRASE")),
        "daily_at": backups.last_daily(),
        "is_new": not Order.objects.exists(),
    }
    return site.show(request, "workshop/backups.html", "Backups", **shown)


@site.page("settings/backups/passphrase/", "passphrase", Role.OWNER)
@sensitive_post_parameters()
def passphrase(request: HttpRequest) -> HttpResponse:
    """It is shown once, stored nowhere, and counts only when it has been typed back."""
    if from_environment("BACKUP_PASSPHRASE"):
        return redirect("admin:backups")
    if request.method != "POST" and "proof" not in request.GET:
        words = backup_forms.new_passphrase()
        shown = {"passphrase": words, "proof": backup_forms.proof_of(words)}
        return site.show(request, "workshop/passphrase.html", "Save this passphrase", **shown)
    form = backup_forms.PassphraseForm(request, initial={"proof": request.GET.get("proof")})
    if not form.is_valid():
        return site.show(
            request, "workshop/form.html", "Use this passphrase", form=form, back=page("backups")
        )
    changes = {"BACKUP_PASSPHRASE": form.cleaned_data["passphrase"]}
    shop.change_connection(act_of(request), title="The passphrase for backups", changes=changes)
    messages.success(request, "Every backup from now on opens with that passphrase.")
    return redirect("admin:backups")


@site.page("settings/backups/download/", "download_backup", Role.OWNER)
@sensitive_post_parameters()
def download(request: HttpRequest) -> Any:
    if not Connections()["BACKUP_PASSPHRASE"]:
        return redirect("admin:passphrase")
    if (form := PasswordAgainForm(request)).is_valid():
        name = f"cobaltshop-{timezone.localtime():%Y-%m-%d-%H%M}.zip"
        return FileResponse(copies.download(act_of(request)), as_attachment=True, filename=name)
    about = "It holds the whole shop, with its photos, and opens only with your passphrase."
    return site.show(
        request, "workshop/form.html", "Download now", form=form, about=about, back=page("backups")
    )


@site.page("settings/backups/restore/", "restore", Role.OWNER)
@sensitive_post_parameters()
def restore(request: HttpRequest) -> HttpResponse:
    if Order.objects.exists():
        messages.error(request, "This shop has orders, so it cannot be restored over from here.")
        return redirect("admin:backups")
    if "piece" in request.FILES:
        return _add_piece(request)
    form = backup_forms.RestoreForm(request, files=request.FILES or None)
    if form.is_valid() and (remarks := _restore(request, form)):
        logout(request)
        messages.success(request, " ".join([*remarks, "Sign in with an account from that shop."]))
        return redirect("admin:login")
    about = "This takes up to a few minutes. If anything is wrong, nothing changes."
    return site.show(
        request,
        "workshop/form.html",
        "Restore from a backup",
        form=form,
        about=about,
        back=page("index"),
    )


def _upload(request: HttpRequest) -> Path:
    settings.BACKUP_DIR.mkdir(mode=0o700, exist_ok=True)
    path: Path = settings.BACKUP_DIR / f".upload-{staff(request).pk}{TEMP_SUFFIX}"
    path.touch(mode=0o600)
    return path


def _add_piece(request: HttpRequest, name: str = "piece") -> HttpResponse:
    with _upload(request).open("r+b") as file:
        file.truncate(min(whole_number(request.POST.get("at")), file.seek(0, 2)))
        file.seek(0, 2)
        shutil.copyfileobj(request.FILES.getlist(name)[0], file)
    return HttpResponse(status=204)


def _restore(request: HttpRequest, form: backup_forms.RestoreForm) -> list[str]:
    if form.cleaned_data["backup"]:
        _add_piece(request, "backup")
    address = form.cleaned_data["BACKUP_TO"] or _upload(request)
    try:
        done = restoring.restore(address, timezone.now(), replace=True, **form.settings())
    except (Invalid, Refused) as error:
        form.add_error(
            None, " ".join(error.errors.values()) if isinstance(error, Invalid) else str(error)
        )
        return []
    finally:
        _upload(request).unlink()
    return replace(done, replaced_shop=None).remarks
