"""The forms under Connections. A secret is never put back in a page: left blank, it stays."""

import re
from email.utils import formataddr
from typing import Any, ClassVar
from urllib.parse import quote, unquote, urlsplit

from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from cobaltshop.templatetags.shop import moment
from notifications.transports import email, mailbox, sms
from orders.models import Webhook
from shipping.clients import client_for
from workshop.admin.account_forms import PasswordAgainForm
from workshop.connections import SECRETS, Connections, from_environment
from workshop.emails import parse_email
from workshop.errors import Refused
from workshop.forms import ParsedField
from workshop.phones import parse_phone
from workshop.text import as_pasted, clean_line

LOOPBACK = ("localhost", "127.0.0.1", "::1")
SHORTEST_SECRET = 16


def line(label: str, **more: Any) -> ParsedField:
    widget = forms.TextInput(
        {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}
    )
    parse = more.pop("parse", lambda typed: clean_line(typed, 500))
    return ParsedField(parse, label=label, widget=widget, **more)


def secret(label: str, **more: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, widget=widget, max_length=500, **more)


def web_address(typed: str) -> str:
    """Keys go with every request, so plain HTTP is only for this computer."""
    text = as_pasted(typed)
    parts = urlsplit(text if "://" in text else f"https://{text}")
    is_safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
    if not (is_safe and parts.hostname and parts.port != 0) or set(text) & set("@?# "):
        raise ValueError("Write it like https://shop.example.com")
    return parts.geturl().rstrip("/")


class ConnectionForm(PasswordAgainForm):
    """A field in capitals is the setting of that name."""

    title: ClassVar[str]
    about = ""
    # The settings that it stores. It is set up if the first of them is.
    names: ClassVar[tuple[str, ...]]
    # If this one changes, the secrets must be typed again, or they could be sent anywhere.
    address = ""

    anyway = forms.BooleanField(label="Save it even if the test fails", required=False)

    def __init__(self, request: HttpRequest, given: Connections) -> None:
        self.given = given
        super().__init__(request, initial=self.starting_values())
        for name in filter(from_environment, self.names):
            for field in self.fields_of(name):
                del self.fields[field]
        for name in (name for name in SECRETS if name in self.fields and given[name]):
            self.fields[name].required = False
            self.fields[name].help_text = "One is saved. Leave this blank to keep it."
        self.order_fields([name for name in self.fields if name not in ("anyway", "password")])
        self.fields["password"].label = "Your own password for this shop"
        self.fields["password"] = self.fields.pop("password")

    @classmethod
    def is_set_up(cls, given: Connections) -> bool:
        return bool(given[cls.names[0]])

    @classmethod
    def summary(cls, given: Connections) -> str:
        return ""

    @classmethod
    def test(cls, given: Connections) -> None:
        """Raises an error whose words say what is wrong."""
        raise NotImplementedError

    @classmethod
    def set_elsewhere(cls) -> list[str]:
        return list(filter(from_environment, cls.names))

    def fields_of(self, setting: str) -> list[str]:
        return [setting]

    def starting_values(self) -> dict[str, Any]:
        return {name: self.given[name] for name in self.names if name not in SECRETS}

    def changes(self) -> dict[str, str]:
        typed = {name: self.cleaned_data[name] for name in self.names if name in self.fields}
        was = self.given[self.address] if self.address else ""
        has_moved = was and typed.get(self.address, was) != was
        keeps = (name for name in SECRETS if not has_moved or "WEBHOOK" in name)
        return typed | {
            name: self.given.stored.get(name, "") for name in keeps if typed.get(name) == ""
        }


class MailServerForm(ConnectionForm):
    """The parts of one address, such as smtp+tls://name:password@host:587."""

    schemes: ClassVar[dict[str, tuple[str, int]]]

    host = line("Server")
    scheme = forms.ChoiceField(label="Encryption")
    port = forms.IntegerField(
        required=False, min_value=1, max_value=65535, help_text="Leave it blank for the usual one."
    )
    account = line("Account name", required=False, help_text="Usually the whole email address.")
    account_password = secret("The account's password", required=False)

    def __init__(self, request: HttpRequest, given: Connections) -> None:
        self.was = urlsplit(given[self.names[0]])
        super().__init__(request, given)
        if "scheme" in self.fields:
            choices = [(name, f"{how} ({port})") for name, (how, port) in self.schemes.items()]
            self.fields["scheme"] = forms.ChoiceField(label="Encryption", choices=choices)
            if self.was.password:
                self.fields[
                    "account_password"
                ].help_text = "Leave this blank to keep the saved one."

    @classmethod
    def summary(cls, given: Connections) -> str:
        parts = urlsplit(given[cls.names[0]])
        return " at ".join(filter(None, [unquote(parts.username or ""), parts.hostname]))

    def fields_of(self, setting: str) -> list[str]:
        parts = ["host", "scheme", "port", "account", "account_password", "folder"]
        return [p for p in parts if p in self.fields] if setting == self.names[0] else [setting]

    def starting_values(self) -> dict[str, Any]:
        was = self.was
        return super().starting_values() | {
            "host": was.hostname,
            "scheme": was.scheme,
            "port": was.port,
            "account": unquote(was.username or ""),
            "folder": unquote(was.path.strip("/")) or "INBOX",
        }

    def clean_host(self) -> str:
        host = as_pasted(self.cleaned_data["host"]).lower()
        if not re.fullmatch(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?", host):
            raise forms.ValidationError("Give only the server's name, such as mail.example.com.")
        return host

    def clean(self) -> None:
        typed = self.cleaned_data
        if self.errors or "host" not in typed:
            return
        if typed["scheme"] in ("smtp", "imap") and typed["host"] not in LOOPBACK:
            self.add_error(
                "scheme", "Only a server on this same computer may go without encryption."
            )
        elif typed["account"] and not typed["account_password"]:
            if (typed["host"], typed["account"]) != (self.initial["host"], self.initial["account"]):
                self.add_error("account_password", "Type the password for this server and account.")
            typed["account_password"] = unquote(self.was.password or "")

    def changes(self) -> dict[str, str]:
        typed, changes = self.cleaned_data, super().changes()
        if "host" not in typed:
            return changes
        user, password = (quote(typed[name], safe="") for name in ("account", "account_password"))
        sign_in, port = user and f"{user}:{password}@", f":{typed['port']}" if typed["port"] else ""
        folder = f"/{quote(typed['folder'])}" if typed.get("folder") else ""
        return changes | {
            self.names[0]: f"{typed['scheme']}://{sign_in}{typed['host']}{port}{folder}"
        }


def _sender(typed: str) -> str:
    name = clean_line(typed, 300).rpartition("<")[0].strip(' "')
    return formataddr((name, parse_email(typed)))


class SendingForm(MailServerForm):
    title, names = "Sending email", ("EMAIL_URL", "DEFAULT_FROM_EMAIL")
    about = "Your mail provider calls these its SMTP settings. The test sends nothing."
    schemes = {"smtp+tls": ("STARTTLS", 587), "smtp+ssl": ("TLS", 465), "smtp": ("None", 25)}

    DEFAULT_FROM_EMAIL = line(
        "Send from",
        parse=_sender,
        help_text="Such as: Our Shop <orders@example.com>. Replies and bounces go there.",
    )

    @classmethod
    def test(cls, given: Connections) -> None:
        email.check(given)


class ReadingForm(MailServerForm):
    title, names = "Reading email", ("IMAP_URL",)
    about = (
        "The IMAP settings of the mailbox that the shop sends from. The shop reads what comes from "
        "today, and changes nothing there. Microsoft 365 takes no password for IMAP, so forward "
        "that mail to a mailbox that does."
    )
    schemes = {"imaps": ("TLS", 993), "imap+tls": ("STARTTLS", 143), "imap": ("None", 143)}

    folder = line("Folder")

    @classmethod
    def test(cls, given: Connections) -> None:
        mailbox.check(given)


def _account_sid(typed: str) -> str:
    if not sms.ACCOUNT_SID.fullmatch(sid := as_pasted(typed)):
        raise ValueError("An account SID is AC and 32 more characters. An API key will not do.")
    return sid


def _texts_from(typed: str) -> str:
    sender = as_pasted(typed)
    sender = sender if re.search("[A-Za-z]", sender) else parse_phone(sender)
    if not sms.SENDER.fullmatch(sender):
        raise ValueError("Give a UK number, a Messaging Service's MG… id or a name of up to 11.")
    return sender


def _hook(name: str) -> str:
    return f"{settings.PUBLIC_URL}{reverse(name).rstrip('/')}/"


class TextsForm(ConnectionForm):
    title, names = "Texts", sms.SETTINGS

    TWILIO_ACCOUNT_SID = line("Twilio account SID", parse=_account_sid)
    TWILIO_AUTH_TOKEN = secret("Auth token")
    TWILIO_FROM = line("Send from", parse=_texts_from, help_text="Your Twilio number.")

    def __init__(self, request: HttpRequest, given: Connections) -> None:
        super().__init__(request, given)
        self.about = (
            "These are on Twilio's console. To hear replies, set the number's webhook for incoming "
            f"messages there to {_hook('twilio_inbound')}. The test sends nothing."
        )

    @classmethod
    def is_set_up(cls, given: Connections) -> bool:
        return sms.is_set_up(given)

    @classmethod
    def summary(cls, given: Connections) -> str:
        return f"From {given['TWILIO_FROM']}"

    @classmethod
    def test(cls, given: Connections) -> None:
        sms.check(given)


class WebShopForm(ConnectionForm):
    source: ClassVar[Webhook.Source]
    needs: ClassVar[str]

    def __init__(self, request: HttpRequest, given: Connections) -> None:
        super().__init__(request, given)
        self.about = (
            f"Orders come in once its webhooks are sent to {_hook(f'{self.source}_hook')} with the "
            "same secret. The rest is optional, and lets the shop mark orders there as dispatched."
        )

    @classmethod
    def summary(cls, given: Connections) -> str:
        last = Webhook.objects.filter(source=cls.source).order_by("id").only("received_at").last()
        heard = (
            f"Its last webhook came on {moment(last.received_at)}."
            if last
            else "No webhook has come yet."
        )
        return (
            f"{heard} Dispatches are {'' if client_for(cls.source, given) else 'not '}written back."
        )

    @classmethod
    def test(cls, given: Connections) -> None:
        if client := client_for(cls.source, given):
            client.check()
        elif given[cls.address]:
            raise Refused(f"Writing back also needs {cls.needs}.")


class ShopifyForm(WebShopForm):
    title, source, address = "Shopify", Webhook.Source.SHOPIFY, "SHOPIFY_STORE_URL"
    needs = "a client ID and secret, or an access token"

    SHOPIFY_WEBHOOK_SECRET = secret("Webhook secret", min_length=SHORTEST_SECRET)
    SHOPIFY_STORE_URL = line("The store's myshopify.com address", parse=web_address, required=False)
    SHOPIFY_CLIENT_ID = line("Client ID", required=False)
    SHOPIFY_CLIENT_SECRET = secret("Client secret", required=False)
    SHOPIFY_ACCESS_TOKEN = secret("Or an access token", required=False)
    names = tuple(
        f"SHOPIFY_{each}"
        for each in ("WEBHOOK_SECRET", "STORE_URL", "CLIENT_ID", "CLIENT_SECRET", "ACCESS_TOKEN")
    )


class WooCommerceForm(WebShopForm):
    title, source, address = "WooCommerce", Webhook.Source.WOOCOMMERCE, "WOOCOMMERCE_URL"
    needs = "a consumer key and secret"

    WOOCOMMERCE_WEBHOOK_SECRET = secret("Webhook secret", min_length=SHORTEST_SECRET)
    WOOCOMMERCE_URL = line("The site's address", parse=web_address, required=False)
    WOOCOMMERCE_KEY = secret("Consumer key", required=False)
    WOOCOMMERCE_SECRET = secret("Consumer secret", required=False)
    names = tuple(f"WOOCOMMERCE_{each}" for each in ("WEBHOOK_SECRET", "URL", "KEY", "SECRET"))
