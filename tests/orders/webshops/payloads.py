"""Made-up web shop orders, with every field of the samples that Shopify and WooCommerce publish.

`test_reported.py` compares the fields with those samples.
"""

from dataclasses import dataclass, field
from decimal import Decimal
from zlib import crc32

WORKLOAD = {"Model": "Llama-3.1-8B", "Task": "Inference", "Sequence length": "8192"}
SHOPIFY_ID, WOOCOMMERCE_ID = 5_610_427_735_118_004_233, 4410


@dataclass(frozen=True)
class Goods:
    """One line, for either shop. `fields` replace those of the shop's own line."""

    sku: str
    quantity: int
    properties: dict
    price: Decimal
    title: str
    fields: dict = field(default_factory=dict)


def line(sku="cobalt", quantity=1, properties=WORKLOAD, *, each=4200, title="", **fields):
    return Goods(sku, quantity, properties, Decimal(each), title or f"Product {sku}", fields)


def _numbered(lines):
    """A line keeps its id for as long as it is on the order, and a new product is a new line."""
    skus = [goods.sku or goods.title for goods in lines]
    return [
        (goods, crc32(sku.encode()) % 10_000 * 100 + skus[:n].count(sku))
        for n, (goods, sku) in enumerate(zip(lines, skus, strict=True))
    ]


def _nulls(names):
    return dict.fromkeys(names.split())


def _money(**amounts):
    """Shopify gives each amount twice more, in the shop's currency and in the buyer's."""
    fields = {}
    for name, amount in amounts.items():
        pounds = {"amount": f"{amount:.2f}", "currency_code": "GBP"}
        fields[name] = pounds["amount"]
        fields[f"{name}_set"] = {"shop_money": pounds, "presentment_money": pounds}
    return fields


def _shopify_vat(gross):
    vat = _money(price=Decimal(_plus_vat(gross)["total_tax"]))
    return [{"title": "GB VAT", "rate": 0.2, "channel_liable": False, **vat}] if gross else []


def _shopify_address(street, postcode):
    return {
        "first_name": "Test",
        "last_name": "Buyer",
        "name": "Test Buyer",
        "address1": street,
        "city": "Leeds",
        "zip": postcode,
        "phone": "07700 900123",
        "province": "England",
        "province_code": "ENG",
        "country": "United Kingdom",
        "country_code": "GB",
        **_nulls("address2 company latitude longitude"),
    }


def _shopify_customer(street, postcode):
    address = _shopify_address(street, postcode)
    del address["latitude"], address["longitude"]
    return {
        "id": 7001,
        "admin_graphql_api_id": "gid://shopify/Customer/7001",
        "first_name": "Test",
        "last_name": "Buyer",
        "email": "account@example.com",
        "state": "enabled",
        "verified_email": True,
        "currency": "GBP",
        "tags": "",
        "tax_exempt": False,
        "tax_exemptions": [],
        "email_marketing_consent": {
            "state": "not_subscribed",
            **_nulls("opt_in_level consent_updated_at"),
        },
        "default_address": address
        | {"id": 7002, "customer_id": 7001, "country_name": "United Kingdom", "default": True},
        **_nulls("created_at updated_at note multipass_identifier phone sms_marketing_consent"),
    }


def shopify_line(goods, number=0):
    counts = ("quantity", "current_quantity", "fulfillable_quantity")
    return {
        "id": 9100 + number,
        "admin_graphql_api_id": f"gid://shopify/LineItem/{9100 + number}",
        "sku": goods.sku,
        "name": goods.title,
        "title": goods.title,
        "vendor": "Example",
        "product_id": 310,
        "product_exists": True,
        "variant_id": 311,
        "variant_title": None,
        **dict.fromkeys(counts, goods.quantity),
        **_money(price=goods.price, total_discount=0),
        "properties": [{"name": name, "value": value} for name, value in goods.properties.items()],
        "fulfillment_service": "manual",
        "fulfillment_status": None,
        "grams": 18_000,
        "gift_card": False,
        "requires_shipping": True,
        "taxable": True,
        "variant_inventory_management": "shopify",
        "attributed_staffs": [{"id": "gid://shopify/StaffMember/1", "quantity": 1}],
        "tax_lines": _shopify_vat(goods.price * goods.quantity),
        "duties": [],
        "discount_allocations": [],
        **goods.fields,
    }


def shopify_shipping(title="Standard", price=0, **fields):
    return {
        "id": 9200,
        "title": title,
        "code": title,
        "source": "shopify",
        "is_removed": False,
        **_money(price=price, discounted_price=price),
        "tax_lines": _shopify_vat(price),
        "discount_allocations": [],
        **_nulls("carrier_identifier phone requested_fulfillment_service_id"),
        **fields,
    }


def shopify(
    state="paid", minute=0, *, lines=None, street="1 High Street", postcode="LS1 4AP", **more
):
    at, lines = f"2027-03-01T04:{minute:02}:00-05:00", lines or [line()]
    delivery = more.get("shipping_lines", [])
    total = sum(goods.price * goods.quantity for goods in lines)
    total += sum(Decimal(each["price"]) for each in delivery)
    vat = Decimal(_plus_vat(total)["total_tax"])
    totals = "subtotal_price total_price total_line_items_price current_subtotal_price"
    return {
        "id": SHOPIFY_ID,
        "admin_graphql_api_id": f"gid://shopify/Order/{SHOPIFY_ID}",
        "name": "#1001",
        "number": 1,
        "order_number": 1001,
        "confirmation_number": "Q7TEST1",
        **dict.fromkeys(["email", "contact_email"], "buyer@example.com"),
        **dict.fromkeys(["created_at", "processed_at"], "2027-03-01T04:00:00-05:00"),
        "updated_at": at,
        "cancelled_at": at if state == "cancelled" else None,
        "cancel_reason": "customer" if state == "cancelled" else None,
        "financial_status": "paid" if state == "cancelled" else state,
        **dict.fromkeys(["currency", "presentment_currency"], "GBP"),
        **_money(**dict.fromkeys([*totals.split(), "current_total_price"], total)),
        **_money(total_tax=vat, current_total_tax=vat),
        **_money(total_discounts=0, current_total_discounts=0),
        "total_shipping_price_set": _money(price=0)["price_set"],
        "total_outstanding": "0.00",
        "total_tip_received": "0.00",
        "total_weight": 18_000,
        "taxes_included": True,
        "tax_exempt": False,
        "estimated_taxes": False,
        "test": False,
        "confirmed": True,
        "buyer_accepts_marketing": False,
        "token": "0a1b2c",
        "tags": "",
        "source_name": "web",
        "customer_locale": "en-GB",
        "order_status_url": "https://shop.example.com/1/orders/0a1b2c/authenticate?key=3d4e",
        "payment_gateway_names": ["shopify_payments"],
        "customer": _shopify_customer(street, postcode),
        "billing_address": _shopify_address(street, postcode),
        "shipping_address": _shopify_address(street, postcode),
        "line_items": [shopify_line(*each) for each in _numbered(lines)],
        "shipping_lines": [shopify_shipping()],
        **{name: [] for name in ("discount_codes", "discount_applications", "note_attributes")},
        **{name: [] for name in ("tax_lines", "fulfillments", "refunds")},
        **_nulls(
            "app_id browser_ip cart_token checkout_id checkout_token client_details closed_at "
            "current_total_additional_fees_set current_total_duties_set device_id "
            "fulfillment_status landing_site landing_site_ref location_id "
            "merchant_of_record_app_id note original_total_additional_fees_set "
            "original_total_duties_set payment_terms phone po_number reference referring_site "
            "source_identifier source_url user_id"
        ),
        **more,
    }


def shopify_refund(amount, number=1, minute=30):
    """Of money alone. The fields are those of the Refund resource in Shopify's REST reference."""
    at = f"2027-03-01T04:{minute:02}:00-05:00"
    paid_back = {"kind": "refund", "status": "success", "currency": "GBP", "gateway": "bogus"}
    return {
        "id": 9300 + number,
        "order_id": SHOPIFY_ID,
        **dict.fromkeys(["created_at", "processed_at"], at),
        "refund_line_items": [],
        "order_adjustments": [{"kind": "refund_discrepancy", "amount": f"{-amount:.2f}"}],
        "transactions": [{"id": 9400 + number, "amount": f"{amount:.2f}", **paid_back}],
    }


def woocommerce_refund(amount, number=1):
    return {"id": 4500 + number, "reason": "", "total": f"{-amount:.2f}"}


def _plus_vat(gross):
    """WooCommerce gives every total without its tax."""
    net = round(Decimal(gross) / Decimal("1.2"), 2)
    return {"total": f"{net:.2f}", "total_tax": f"{gross - net:.2f}"}


def woocommerce_option(key, value, label=None, shown=None):
    display = {"display_key": label or key, "display_value": shown or value}
    return {"id": 880, "key": key, "value": value, **display}


def woocommerce_line(goods, number=0):
    paid = _plus_vat(goods.price * goods.quantity)
    return {
        "id": 510 + number,
        "name": goods.title,
        "sku": goods.sku,
        "quantity": goods.quantity,
        "product_id": 61,
        "variation_id": 0,
        "tax_class": "",
        "parent_name": None,
        **paid,
        "subtotal": paid["total"],
        "subtotal_tax": paid["total_tax"],
        "taxes": [{"id": 1, "total": paid["total_tax"], "subtotal": paid["total_tax"]}],
        "price": float(goods.price) / 1.2,
        "meta_data": [woocommerce_option(*option) for option in goods.properties.items()],
        **goods.fields,
    }


def woocommerce_shipping(title="Standard", price=0):
    names = {"id": 520, "method_title": title, "method_id": "flat_rate", "instance_id": "1"}
    return {**names, **_plus_vat(price), "taxes": [], "meta_data": []}


def woocommerce_fee(name, amount):
    tax = {"tax_class": "", "tax_status": "taxable", "taxes": []}
    return {"id": 530, "name": name, **tax, **_plus_vat(amount), "meta_data": []}


def woocommerce(
    state="paid", minute=0, *, lines=None, street="1 High Street", postcode="LS1 4AP", **more
):
    lines = lines or [line()]
    charges = [*more.get("shipping_lines", []), *more.get("fee_lines", [])]
    total = sum(goods.price * goods.quantity for goods in lines)
    total += sum(Decimal(each["total"]) + Decimal(each["total_tax"]) for each in charges)
    vat = _plus_vat(total)["total_tax"]
    place = "first_name last_name company address_1 address_2 city state postcode country"
    empty = dict.fromkeys(place.split(), "")
    times = {
        "date_created": "2027-03-01T09:00:00",
        "date_modified": f"2027-03-01T09:{minute:02}:00",
        "date_paid": "2027-03-01T09:00:00" if state == "paid" else None,
        "date_completed": None,
    }
    collection = "https://shop.example.com/wp-json/wc/v3/orders"
    return {
        "id": WOOCOMMERCE_ID,
        "parent_id": 0,
        "number": "1001",
        "order_key": "wc_order_0a1b",
        "created_via": "store-api",
        "version": "10.3.0",
        "cart_hash": "",
        "currency": "GBP",
        "status": "processing" if state == "paid" else state,
        **times,
        **{f"{name}_gmt": at for name, at in times.items()},
        **dict.fromkeys(["discount_total", "discount_tax", "shipping_total", "shipping_tax"], "0"),
        "total": f"{total:.2f}",
        "total_tax": vat,
        "cart_tax": vat,
        "prices_include_tax": True,
        "customer_id": 0,
        "customer_ip_address": "192.0.2.1",
        "customer_user_agent": "Test",
        "customer_note": "",
        "billing": empty
        | {"first_name": "Test", "last_name": "Buyer", "address_1": street, "city": "Leeds"}
        | {"postcode": postcode, "country": "GB"}
        | {"email": "buyer@example.com", "phone": "07700 900123"},
        "shipping": empty | {"phone": ""},
        "payment_method": "stripe",
        "payment_method_title": "Card",
        "transaction_id": "",
        "meta_data": [{"id": 870, "key": "is_vat_exempt", "value": "no"}],
        "line_items": [woocommerce_line(*each) for each in _numbered(lines)],
        "tax_lines": [
            {"id": 540, "rate_id": 1, "rate_code": "GB-VAT-1", "label": "VAT", "compound": False}
            | {"tax_total": vat, "shipping_tax_total": "0.00", "meta_data": []}
        ],
        "shipping_lines": [woocommerce_shipping()],
        "fee_lines": [],
        "coupon_lines": [],
        "refunds": [],
        "_links": {
            "self": [{"href": f"{collection}/{WOOCOMMERCE_ID}"}],
            "collection": [{"href": collection}],
        },
        **more,
    }


def woocommerce_error(code="woocommerce_rest_cannot_view", status=401):
    return {"code": code, "message": "Not allowed.", "data": {"status": status}}


PAYLOADS = {"shopify": shopify, "woocommerce": woocommerce}
SHIPPING = {"shopify": shopify_shipping, "woocommerce": woocommerce_shipping}
REFUND = {"shopify": shopify_refund, "woocommerce": woocommerce_refund}
