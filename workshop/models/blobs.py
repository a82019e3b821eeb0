from django.db import models


class Blob(models.Model):
    """A file's bytes. They are in the database, which every host and every backup already has."""

    # Their SHA-256, so the same bytes are stored once and can never change.
    digest = models.CharField(primary_key=True, max_length=64)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.digest

    @staticmethod
    def read(digest: str | None) -> bytes:
        return bytes(Blob.objects.values_list("data", flat=True).get(pk=digest or ""))
