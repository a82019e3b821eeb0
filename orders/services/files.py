"""Storing photos and files, and deleting them."""

from collections.abc import Collection
from typing import Any

from django.db.models import F, QuerySet

from orders.models import File, Order
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.uploads import Upload


def add(upload: Upload, act: Act, *, for_customer: bool = False, **where: Any) -> tuple[File, bool]:
    """The same file in the same place is stored once. Also says whether it is new."""
    details = {
        "content_type": upload.content_type,
        "size": len(upload.data),
        "thumbnail_id": workshop_services.store_blob(upload.thumbnail)
        if upload.thumbnail
        else None,
        "added_at": act.now,
        "added_by": act.by,
    }
    place = dict.fromkeys(["order", "item", "came_back", "reply", "call"]) | where
    content = workshop_services.store_blob(upload.data)
    file, is_new = File.objects.get_or_create(
        details, name=upload.name, content_id=content, **place
    )
    if for_customer:
        show(file, for_customer=True)
    Order.objects.filter(pk=file.order_id or 0).update(has_files=True)
    return file, is_new


def show(file: File, *, for_customer: bool) -> None:
    file.for_customer = for_customer
    file.save(update_fields=["for_customer"])


def move(files: QuerySet[File], order: Order | None) -> None:
    """What one customer could see is not shown to the next."""
    if files.update(order=order, for_customer=False) and order:
        Order.objects.filter(pk=order.pk).update(has_files=True)


def erase(files: QuerySet[File]) -> None:
    blobs = [digest for pair in files.values_list("content", "thumbnail") for digest in pair]
    files.delete()
    workshop_services.delete_unused_blobs(blobs)


def forget_thumbnails(digests: Collection[str]) -> None:
    """Each of those photos is shown whole in place of its small copy."""
    File.objects.filter(thumbnail__in=digests).update(thumbnail=F("content"))
    workshop_services.delete_unused_blobs(digests)
