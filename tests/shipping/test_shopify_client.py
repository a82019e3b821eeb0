"""The Shopify client, and the rules that it shares with the WooCommerce client."""

import json
import time
import traceback
from dataclasses import replace

import pytest
import time_machine

from harness.fake_shopify import FakeShopify
from shipping.webshops import transport
from shipping.webshops.shopify import Shopify
from shipping.webshops.values import Fulfilment, WebshopError
from tests.orders.webshops import payloads

pytestmark = pytest.mark.slow

MODELS = {"cobalt": "cobalt", "pro": "pro", "product without a sku": "cobalt"}
FIRST, SECOND = "15501234567890", "15509876543210"
TROUBLES = ["drop", "hang up", "502", "html", "empty"]
COLLECTION = {"carrier": "", "courier": "", "tracking_numbers": ()}


def model_of(line):
    return MODELS.get(line.code)


class Memory:
    """Keeps only what was saved, as a database would."""

    def __init__(self):
        self.data, self.saved = {}, "{}"

    def save(self):
        self.saved = json.dumps(self.data)


class Rig:
    """One order in a fake web shop, and a client for it."""

    def __init__(self, fake, client, payload):
        self.fake, self.client, self.payload, self.memories = fake, client, payload, {}
        self.order_id = str(payload()["id"])

    def order(self, *skus, **fields):
        lines = [payloads.line(sku, skus.count(sku)) for sku in dict.fromkeys(skus)]
        self.fake.add_order(self.payload(lines=lines, **fields))

    def sync(self, *machines, number=FIRST, key="CB-7K2M9Q-S1", is_last=False, **changes):
        wanted = Fulfilment(self.order_id, key, machines, is_last, model_of, "dpd", "DPD")
        memory = self.memories.setdefault(key, Memory())
        memory.data = json.loads(memory.saved)
        self.client.sync(replace(wanted, **{"tracking_numbers": (number,), **changes}), memory)

    def failure(self, *machines, **changes):
        with pytest.raises(WebshopError) as raised:
            self.sync(*machines, **changes)
        assert str(raised.value).endswith(".")
        return raised.value

    def by_hand(self, lines, number="", **options):
        self.fake.fulfil_by_hand(self.order_id, lines, number, **options)

    @property
    def writes(self):
        """Leaves out any change to the order's own status."""
        return [each for each in self.fake.writes if not each.path.endswith(self.order_id)]

    def shown(self):
        return [(f.lines, *f.tracking_numbers) for f in self.fake.fulfilments(self.order_id)]


@pytest.fixture
def web():
    with FakeShopify() as fake:
        client = Shopify(fake.url, client_id=fake.CLIENT_ID, client_secret=fake.CLIENT_SECRET)
        yield Rig(fake, client, payloads.shopify)
        assert fake.emails == []


class EitherShop:
    """Each client's module runs these against its own `web` fixture."""

    @pytest.mark.parametrize(
        ("bought", "sent", "is_last", "lines"),
        [
            ("cobalt cable", "cobalt", True, {"cobalt": 1, "cable": 1}),
            ("cobalt cobalt cable", "cobalt", False, {"cobalt": 1}),
            ("cobalt pro", "pro", False, {"pro": 1}),
            ("cable cobalt", "pro", False, {"cobalt": 1}),
            ("cobalt pro pro", "switched cobalt", False, {"cobalt": 1, "pro": 1}),
            ("COBALT", "cobalt cobalt", True, {"COBALT": 1}),
        ],
    )
    def test_the_right_lines_are_fulfilled_once(self, web, bought, sent, is_last, lines):
        web.order(*bought.split())
        web.sync(*sent.split(), is_last=is_last)
        web.sync(*sent.split(), is_last=is_last)
        assert web.shown() == [(lines, FIRST)]
        assert len(web.writes) == 1

    def test_a_line_with_no_sku_is_known_by_its_title(self, web):
        web.fake.add_order(web.payload(lines=[payloads.line("", title="Product  without a SKU")]))
        web.sync("cobalt")
        assert web.shown() == [({"Product  without a SKU": 1}, FIRST)]

    def test_a_correction_amends_only_its_own_shipment(self, web):
        web.order("cobalt", "cobalt", "cable")
        web.sync("cobalt")
        web.sync("cobalt", key="CB-7K2M9Q-S12", number=SECOND, is_last=True)
        web.sync("cobalt", tracking_numbers=("A1", "A2"), is_last=True)
        assert web.shown() == [({"cobalt": 1}, "A1", "A2"), ({"cobalt": 1, "cable": 1}, SECOND)]
        assert len(web.writes) == 3

    def test_extras_stay_with_their_shipment_when_another_is_undone(self, web):
        web.order("cobalt", "pro", "cable")
        web.sync("pro", key="S2", number=SECOND)
        web.sync("cobalt", is_last=True)
        web.sync(key="S2")
        web.sync("cobalt")
        assert web.shown() == [({"cobalt": 1, "cable": 1}, FIRST)]

    @pytest.mark.parametrize("trouble", TROUBLES)
    @pytest.mark.parametrize(
        ("machines", "number", "shown"),
        [
            (["cobalt", "pro"], FIRST, [({"cobalt": 1, "pro": 1}, FIRST)]),
            (["cobalt", "pro"], SECOND, [({"cobalt": 1, "pro": 1}, SECOND)]),
            (["pro"], SECOND, [({"pro": 1}, SECOND)]),
            ([], FIRST, []),
        ],
    )
    def test_an_unclear_first_write_is_never_doubled(self, web, trouble, machines, number, shown):
        web.order("cobalt", "cobalt", "pro", "pro")
        web.fake.script.append(trouble)
        error = web.failure("cobalt", "pro")
        assert (error.is_unclear, error.is_permanent) == (True, False)
        web.sync(*machines, number=number)
        assert web.shown() == shown

    @pytest.mark.parametrize("trouble", ["drop", "hang up"])
    @pytest.mark.parametrize(("left", "shown"), [(["pro"], [({"pro": 1}, FIRST)]), ([], [])])
    def test_an_unclear_undo_is_finished(self, web, trouble, left, shown):
        web.order("cobalt", "pro", "cable")
        web.sync("cobalt", "pro", is_last=True)
        web.fake.script.append(trouble)
        assert web.failure(*left).is_unclear
        web.sync(*left)
        assert web.shown() == shown

    def test_a_write_that_times_out_is_unclear(self, web, monkeypatch):
        monkeypatch.setattr(transport, "TIMEOUT_SECONDS", (5, 1))
        web.order("cobalt")
        web.fake.script.append("stall")
        assert web.failure("cobalt").is_unclear

    @pytest.mark.parametrize("how", [{"number": SECOND}, COLLECTION])
    def test_a_lost_write_does_not_claim_another_shipment(self, web, how):
        web.order("cobalt", "cobalt")
        web.fake.script.append("drop")
        web.failure("cobalt", **COLLECTION)
        web.sync("cobalt", key="S2", **how)
        theirs = web.shown()
        web.sync()
        assert web.shown() == theirs != []

    def test_an_unclear_collection_is_never_doubled(self, web):
        web.order("cobalt", "cobalt")
        web.fake.script.append("hang up")
        web.failure("cobalt", **COLLECTION)
        web.sync("cobalt", **COLLECTION)
        assert web.shown() == [({"cobalt": 1},)]

    @pytest.mark.parametrize(
        ("bought", "typed", "how"),
        [(1, FIRST, {}), (2, "1550 1234 567 890", {}), (1, "", COLLECTION)],
    )
    def test_the_same_fulfilment_by_hand_is_accepted_and_left_alone(self, web, bought, typed, how):
        web.order(*["cobalt"] * bought, "cable")
        web.by_hand({"cobalt": 1}, typed)
        web.sync("cobalt", is_last=bought == 1, **how)
        web.sync()
        assert web.writes == []

    @pytest.mark.parametrize("typed", [SECOND, ""])
    def test_a_different_fulfilment_by_hand_is_reported(self, web, typed):
        web.order("cobalt")
        web.by_hand({"cobalt": 1}, typed)
        error = web.failure("cobalt")
        assert error.is_permanent
        assert "already has these machines" in str(error)
        assert web.writes == []

    @pytest.mark.parametrize(
        ("changes", "words"), [({}, "no machine left"), ({"order_id": "1"}, "cannot find")]
    )
    def test_an_order_that_cannot_be_fulfilled_is_reported(self, web, changes, words):
        web.order("cable")
        error = web.failure("cobalt", is_last=True, **changes)
        assert error.is_permanent
        assert words in str(error)

    @pytest.mark.parametrize(
        ("behaviour", "is_permanent", "retry_after"),
        [
            ("throttle", False, 7),
            ((429, ""), False, 7),
            ((503, "<html>"), False, None),
            ((200, "<html>"), False, None),
            ((200, []), False, None),
            ((301, ""), True, None),
            ((403, "<html>"), True, None),
            ((404, "<html>"), True, None),
        ],
    )
    def test_a_failed_read_writes_nothing(self, web, behaviour, is_permanent, retry_after):
        web.order("cobalt")
        web.sync()
        web.fake.requests.clear()
        web.fake.script.append(behaviour)
        error = web.failure("cobalt")
        assert (error.is_permanent, error.retry_after) == (is_permanent, retry_after)
        assert not error.is_unclear
        assert len(web.fake.requests) == 1


class TestShopify(EitherShop):
    pass


@pytest.mark.parametrize(
    ("changes", "company"),
    [
        ({}, "DPD UK"),
        ({"carrier": "other", "courier": "Evri"}, "Evri"),
        (COLLECTION, "Collected (CB-7K2M9Q-S1)"),
    ],
)
def test_couriers_have_shopifys_names(web, changes, company):
    web.order("cobalt")
    web.sync("cobalt", **changes)
    assert [f.courier for f in web.fake.fulfilments(web.order_id)] == [company]


def test_a_changed_link_is_amended(web):
    web.order("cobalt")
    for page in "abb":
        web.sync("cobalt", tracking_urls=(f"https://example.com/{page}",))
    _, amendment = web.fake.writes
    assert "https://example.com/b" in amendment.body


@pytest.mark.parametrize("trouble", ["drop", "hang up"])
@pytest.mark.parametrize("accepted", range(7))
def test_locations_are_fulfilled_apart_whichever_write_is_lost(web, accepted, trouble):
    lines = [payloads.line(sku) for sku in ("cobalt", "pro", "cable")]
    web.fake.add_order(web.payload(lines=lines), {"pro": "Annexe", "cable": "Store"})
    web.fake.script.extend(["accept"] * accepted + [trouble])
    for machines, skus in [(["cobalt", "pro"], ["cobalt", "pro", "cable"]), (["cobalt"],) * 2]:
        try:
            web.sync(*machines, is_last=len(machines) == 2)
        except WebshopError:
            web.sync(*machines, is_last=len(machines) == 2)
        assert web.shown() == [({sku: 1}, FIRST) for sku in skus]
    assert not web.fake.script


def test_an_order_that_is_on_hold_is_reported(web):
    web.order("cobalt")
    web.fake.hold(web.order_id)
    error = web.failure("cobalt")
    assert error.is_permanent
    assert "on hold" in str(error)


def test_an_order_with_too_many_lines_is_reported(web):
    web.order(*map(str, range(50)), "cobalt")
    assert "over 50 lines" in str(web.failure("cobalt"))


def refusal(message):
    result = {"fulfillment": None, "userErrors": [{"message": message}]}
    return 200, {"data": {"fulfillmentCreate": result}}


def graphql_error(code):
    return 200, {"errors": [{"message": "It went wrong", "extensions": {"code": code}}]}


@pytest.mark.parametrize(
    ("behaviour", "words", "is_permanent", "is_unclear"),
    [
        ("throttle", "fewer requests", False, False),
        ("deny", "write_merchant_managed_fulfillment_orders", True, False),
        (refusal("Too many."), "refused the request: Too many.", True, False),
        (graphql_error("MAX_COST_EXCEEDED"), "It went wrong", True, False),
        (graphql_error("INTERNAL_SERVER_ERROR"), "had a fault", False, True),
    ],
)
def test_errors_that_come_with_http_200(web, behaviour, words, is_permanent, is_unclear):
    web.order("cobalt")
    web.fake.script.extend(["pass", "pass", behaviour])
    error = web.failure("cobalt")
    assert words in str(error)
    assert (error.is_permanent, error.is_unclear) == (is_permanent, is_unclear)


def test_a_refused_write_does_not_claim_what_staff_then_enter(web):
    web.order("cobalt")
    web.fake.script.extend(["pass", "pass", "deny"])
    web.failure("cobalt")
    web.by_hand({"cobalt": 1}, FIRST)
    web.sync()
    assert web.shown() == [({"cobalt": 1}, FIRST)]


@pytest.mark.parametrize(("seconds_later", "tokens"), [(80_000, 1), (86_300, 2)])
def test_a_token_is_kept_until_it_is_about_to_expire(web, seconds_later, tokens):
    web.order("cobalt")
    web.sync("cobalt")
    with time_machine.travel(time.time() + seconds_later):
        web.sync("cobalt")
    assert len(web.fake.tokens) == tokens


def test_a_rejected_token_is_renewed_only_once(web):
    web.order("cobalt")
    web.fake.script.extend(["pass", "pass", "expire"])
    web.sync("cobalt")
    assert web.shown() == [({"cobalt": 1}, FIRST)]
    web.fake.script.extend(["expire", "pass", "expire"])
    assert web.failure("cobalt").is_permanent


def test_a_fixed_token_is_used_as_it_is(web):
    web.order("cobalt")
    web.client = Shopify(f"{web.fake.url}/", access_token=web.fake.ACCESS_TOKEN)
    web.sync("cobalt")
    assert (web.shown(), web.fake.tokens) == ([({"cobalt": 1}, FIRST)], [])


@pytest.mark.parametrize("setting", ["access_token", "client_secret"])
@pytest.mark.parametrize("secret", ["hunter2", "hunter2\n"])
def test_wrong_credentials_are_reported_and_not_quoted(web, setting, secret):
    web.client = Shopify(web.fake.url, **{setting: secret})
    error = web.failure("cobalt")
    assert error.is_permanent
    assert "hunter2" not in "".join(traceback.format_exception(error))
