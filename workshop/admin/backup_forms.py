"""The forms for the second place, its passphrase, and a restore."""

import re
import secrets
from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.utils.crypto import constant_time_compare, salted_hmac

from cobaltshop.backups.place import ANOTHER_SHOPS, Place
from workshop.admin.account_forms import PasswordAgainForm
from workshop.admin.connection_forms import ConnectionForm, line, secret, web_address
from workshop.connections import Connections
from workshop.errors import Refused
from workshop.forms import ShopForm
from workshop.models import SecondPlace
from workshop.text import as_pasted, clean_line

# These cannot be mistaken for one another in handwriting. Twenty-five of them make 122 bits.
_LETTERS = "abcdefghjkmnpqrstvwxyz23456789"
S3_SETTINGS = ("AWS_ENDPOINT_URL", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


def _place(typed: str) -> str:
    address = clean_line(typed, 500).strip("\"'").rstrip("/")
    if not (address.startswith("s3://") or Path(address).is_absolute()):
        raise ValueError("Give a whole path, such as /mnt/backups/shop, or s3://bucket/shop.")
    return address


class WhereForm(ShopForm):
    BACKUP_TO = line(
        "Folder or bucket",
        parse=_place,
        help_text="A folder on another disk, such as /mnt/backups/shop, or s3://bucket/shop.",
    )
    AWS_ENDPOINT_URL = line(
        "For a bucket: the service's address",
        parse=web_address,
        required=False,
        help_text="Leave it blank for Amazon's.",
    )
    AWS_REGION = line("Region", required=False)
    AWS_ACCESS_KEY_ID = line("Access key", required=False)
    AWS_SECRET_ACCESS_KEY = secret("Secret key", required=False)


class PlaceForm(WhereForm, ConnectionForm):
    title, names, address = "The second place", ("BACKUP_TO", *S3_SETTINGS), "AWS_ENDPOINT_URL"
    about = "Each hour the shop puts an encrypted copy of itself there, and reads it back."

    def clean_BACKUP_TO(self) -> str:
        address = str(self.cleaned_data["BACKUP_TO"])
        if Path(address).is_absolute() and Path(address).resolve().is_relative_to(
            settings.DATA_DIR
        ):
            raise forms.ValidationError(
                "That is the shop's own folder, which would be lost with it."
            )
        return address

    @classmethod
    def summary(cls, given: Connections) -> str:
        place = Path(given["BACKUP_TO"])
        is_same = place.is_dir() and place.stat().st_dev == settings.DATA_DIR.stat().st_dev
        return (
            given["BACKUP_TO"]
            + " is on the shop's own disk, so a dead disk would take both." * is_same
        )

    @classmethod
    def test(cls, given: Connections) -> None:
        place = Place(given["BACKUP_TO"], given, create=True)
        place.check()
        ours = SecondPlace.objects.values_list("shop_id", flat=True).first()
        if any(copy.shop_id != ours for copy in place.copies()):
            raise Refused(ANOTHER_SHOPS)


def new_passphrase() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(5)) for _ in range(5))


def proof_of(passphrase: str) -> str:
    return salted_hmac("passphrase", passphrase, algorithm="sha256").hexdigest()


def as_typed(passphrase: str) -> str:
    """One of the shop's own may have been copied from paper, in capitals or with spaces."""
    letters = re.sub(r"[\s-]", "", as_pasted(passphrase)).lower()
    is_ours = re.fullmatch(f"[{_LETTERS}]{{25}}", letters)
    return "-".join(re.findall(".{5}", letters)) if is_ours else passphrase


class PassphraseForm(PasswordAgainForm):
    """Its page does not show the passphrase, so only someone who has saved it can go on."""

    proof = forms.CharField(widget=forms.HiddenInput)
    passphrase = secret("The passphrase, from where you saved it")
    field_order = ["passphrase"]

    def clean_passphrase(self) -> str:
        typed = as_typed(self.cleaned_data["passphrase"])
        if not constant_time_compare(proof_of(typed), self.data.get("proof", "")):
            raise forms.ValidationError("That is not it. If you have lost it, go back for another.")
        return typed


class RestoreForm(WhereForm, PasswordAgainForm):
    backup = forms.FileField(
        label="A backup that you downloaded",
        required=False,
        widget=forms.FileInput({"data-in-pieces": True}),
    )
    # The script sends a file ahead in pieces, because a request is limited and a backup is not.
    sent_ahead = forms.CharField(widget=forms.HiddenInput, required=False)
    passphrase = secret("Its passphrase", required=False)
    field_order = ["backup", "BACKUP_TO", *S3_SETTINGS, "passphrase"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["BACKUP_TO"].required = False
        self.fields["BACKUP_TO"].label = "Or the folder or bucket with the hourly copies"
        self.fields["password"].label = "The password that you have just signed in with"

    def clean(self) -> None:
        typed = self.cleaned_data
        has_file = typed.get("backup") or typed.get("sent_ahead")
        if not self.errors and bool(has_file) == bool(typed["BACKUP_TO"]):
            raise forms.ValidationError("Choose a file or give a place, but not both.")

    def settings(self) -> dict[str, str]:
        typed = {name: self.cleaned_data[name] for name in ("BACKUP_TO", *S3_SETTINGS)}
        typed["BACKUP_PASSPHRASE"] = as_typed(self.cleaned_data["passphrase"])
        return {name: value for name, value in typed.items() if value}
