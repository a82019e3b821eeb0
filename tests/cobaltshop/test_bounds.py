"""What one request can make the shop store, spend or send back."""

import json
from unittest.mock import patch

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from drf_spectacular.generators import SchemaGenerator

from cobaltshop.import_export.order_rows import OrderRows
from cobaltshop.workflows import privacy
from cobaltshop.workflows.imports import ImportOptions, import_orders
from cobaltshop.workflows.orders import cancel_order
from notifications.models import Call, Message
from sizing.forms import WorkloadForm
from workshop import limits

FORMS = {
    "/sizing/": [*WorkloadForm().fields],
    "/sizing/call/": ["name", "phone", "email", "said"],
    "/track/": ["contact", "reference"],
    "/admin/login/": ["username", "password", "next"],
    "/admin/forgot-password/": ["email"],
}


@pytest.mark.parametrize("path", FORMS)
@pytest.mark.parametrize("length", [7_000, 250_000, 2_400_000])
def test_no_form_sends_back_much_of_what_it_refuses(shop, client, mail, path, length):
    for name in FORMS[path]:
        reply = client.post(path, {name: '"' * length}, follow=True)
        assert (reply.status_code < 500, len(reply.content) < 150_000) == (True, True), name


def test_a_config_that_is_too_long_is_named_and_the_rest_is_kept(shop, client):
    reply = client.post("/sizing/", {"config": "x" * 150_000, "model": "My own model"})
    assert (reply.status_code, "My own model" in reply.text) == (400, True)
    assert "100" in str(reply.context["form"].errors["config"])


def test_the_api_lists_only_so_many_problems(shop, client):
    body = json.dumps({str(n): 0 for n in range(20_000)})
    reply = client.post("/api/v1/sizing/", body, "application/json")
    assert (reply.status_code, len(reply.content) < 20_000) == (400, True)


@pytest.mark.parametrize(("asked", "starts"), [("", b"openapi:"), ("?format=json", b"{")])
def test_the_schema_is_made_once(shop, client, asked, starts):
    first = client.get(f"/api/v1/schema/{asked}")
    with patch.object(SchemaGenerator, "get_schema", side_effect=AssertionError):
        assert client.get(f"/api/v1/schema/{asked}").content == first.content
    assert first.content.startswith(starts)


@pytest.mark.postgres
def test_many_addresses_cannot_store_forms_without_end(shop):
    for n in range(limits.KEPT_FORMS.times + 5):
        Client(REMOTE_ADDR=f"192.0.2.{n}").post("/admin/phone-order/", {"notes": "x"})
    assert Session.objects.count() == limits.KEPT_FORMS.times


@pytest.mark.slow
@pytest.mark.parametrize("reference", ["{n}", "1"])
def test_a_sheet_of_far_too_many_machines_is_refused_before_they_are_all_read(shop, reference):
    row = f"{reference},Test Buyer,buyer@example.com,1 High Street,Leeds,LS1 4AP,cobalt,50\n"
    sheet = "reference,name,email,address,town,postcode,machine,quantity\n"
    sheet += "".join(row.format(n=n) for n in range(2000))
    parser = OrderRows
    with patch.object(parser, "items", autospec=True, side_effect=parser.items) as read:
        result = import_orders(sheet.encode(), shop.act, ImportOptions())
    assert "over 30,000 machines" in str(result.issues.problems)
    assert read.call_count <= 600


@pytest.mark.postgres
def test_a_customer_with_a_great_many_calls_can_be_exported_and_erased(shop):
    order, now = shop.order(), shop.act.now
    times = {"raised_at": now, "due_at": now, "closed_at": now}
    calls = Call.objects.bulk_create(
        Call(reason="enquiry", name=order.name, phone=order.phone, **times) for _ in range(1200)
    )
    Message.objects.bulk_create(
        Message(kind="call", cause=call.pk, call=call, body="Ring", created_at=now, due_at=now)
        for call in calls
    )
    cancel_order(order.pk, shop.act, reason="No")
    assert len(privacy.export_customer(order.customer_id, shop.act)["calls"]) > 1200
    privacy.erase_customer(order.customer_id, shop.act)
    assert not Call.objects.exclude(phone="").exists()
    assert not Message.objects.exclude(body="").exists()
