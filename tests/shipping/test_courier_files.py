"""The file that goes to a courier, and the report that comes back."""

import csv
from base64 import b64encode
from dataclasses import replace
from decimal import Decimal
from io import BytesIO, StringIO
from itertools import permutations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from builds.stages import Stage
from cobaltshop.workflows import building, orders
from cobaltshop.workflows.courier_files import import_report
from notifications.models import Call
from orders.drafts import Address
from shipping.labels import HEADINGS, Label, fit
from shipping.models import CourierSettings, Shipment
from shipping.reports import Entry, read_report
from shipping.statuses import meaning_of
from tests.orders.sale.selling import change_model
from tests.shipping.helpers import COLLECTION, ONE, THREE, TWO, pair
from tests.support.forms import form_with, press
from tests.support.needs import shared_file
from tests.support.pages import words
from tests.support.shop import fresh, messages, open_calls
from workshop.sheets.grids import BadFile
from workshop.sheets.writing import WRITERS

pytestmark = pytest.mark.slow

LABEL = Label(
    "CB-7K3M9X/1", "Test Buyer", "", "1 High Street", "", "Leeds", "LS1 4AP", "", "", "18.5", "", ""
)
COLUMNS = {"reference": "Ref", "tracking_number": "Parcel", "status": "Status", "delivered": "On"}
LONG_LINE = "Department of Engineering Science, 17 Parks Road"


@pytest.mark.parametrize(
    ("changes", "carrier", "becomes", "problem"),
    [
        ({"name": "N" * 25}, "dpd", {"name": "N" * 25}, ""),
        (
            {"name": "N" * 26},
            "dpd",
            {"name": "N" * 25},
            "Name is over 25 characters, and would be cut",
        ),
        ({"name": "N" * 26}, "royal-mail", {"name": "N" * 26}, ""),
        ({"line1": LONG_LINE}, "dpd", {"line1": LONG_LINE[:34], "line2": "17 Parks Road"}, ""),
        (
            {"line1": LONG_LINE, "line2": "L" * 35},
            "dpd",
            {"line2": "L" * 35},
            "Address line 1 is over 35",
        ),
        ({"email": "b" * 40 + "@example.com"}, "dpd", {"email": ""}, "would be left out"),
        ({"instructions": "Gate B\nRing twice"}, "dpd", {"instructions": "Gate B Ring twice"}, ""),
        ({"weight": ""}, "dpd", {"weight": ""}, "no weight"),
    ],
)
def test_a_label_is_never_cut_without_saying_so(changes, carrier, becomes, problem):
    fitted = fit(replace(LABEL, **changes), carrier)
    assert becomes.items() <= dict(zip(HEADINGS, fitted.row, strict=True)).items()
    assert [problem in each for each in fitted.problems] == [True] * bool(problem)


@pytest.mark.parametrize(
    ("meaning", "statuses"),
    [
        ("delivered", ["Delivered", "DELIVERED - signed", "Signed for by J Bishop"]),
        ("delivered", ["Item delivered", "Delivered undamaged", "Left with neighbour"]),
        ("on_its_way", ["", "Out for delivery", "Not delivered", "Undelivered", "InTransit"]),
        ("on_its_way", ["Delivered to depot", "Delivered to Parcel Shop"]),
        ("problem", ["Delivered back to sender", "Lost", "Refused by customer", "Returned"]),
        ("not_collected", ["Cancelled", "Label voided", "Sender despatching item"]),
        ("unknown", ["Signed for by sender", "Delivered damaged", "Almost delivered", "?"]),
    ],
)
def test_what_a_status_means(meaning, statuses):
    assert {meaning_of(each, {}) for each in statuses} == {meaning}


def test_the_reported_wordings_have_their_meanings():
    rows = list(csv.DictReader(StringIO(shared_file("reported/couriers/statuses.csv").read_text())))
    assert [meaning_of(row["status"], {}) for row in rows] == [row["meaning"] for row in rows]


def rows_of(response):
    return list(csv.DictReader(StringIO(response.content.decode("utf-8-sig"))))


@pytest.fixture
def weighed(shop):
    for slug in ("cobalt", "cobalt-max"):
        change_model(shop, slug, weight_kg=Decimal("18.5"))


def test_the_file_has_what_may_leave_and_what_was_ticked(shop, weighed, owner):
    contact = {"contact_name": "=Goods In", "contact_phone": "07700 900456"}
    plain = shop.build(at=Stage.READY, delivery=contact)
    wordy = shop.build(at=Stage.READY, delivery={"instructions": "Word " * 20})
    building.hold(shop.build(at=Stage.READY).pk, shop.act, reason="Wait")
    shop.build(at=Stage.READY, delivery=COLLECTION)
    page = owner.get("/admin/shipping/")
    assert "Instructions is over 50 characters" in page.text
    assert "this machine is on hold" in page.text
    form = form_with("Download the file", page).fill(
        service="1^12", **{f"with{plain.pk}": fit(LABEL, "dpd").digest}
    )
    [row] = rows_of(form.press("Download the file"))
    assert [
        row[name] for name in ("Reference", "Name", "Phone", "Weight (kg)", "Service code")
    ] == [*(str(plain), "'=Goods In", "07700900456", "18.5", "1^12")]
    unseen = form.fill(**{f"with{wordy.pk}": fit(LABEL, "dpd").digest}).press("Download the file")
    assert "No file was made" in unseen.text
    assert 'value="1^12"' in owner.get("/admin/shipping/").text


def test_the_api_says_what_it_left_out(shop, api):
    shop.build(at=Stage.READY)
    assert "no weight" in api.get("/api/v1/labels/?carrier=dpd").json()[0]["problems"][0]
    for query, count in [("", 0), ("&with_problems=true", 1)]:
        reply = api.get(f"/api/v1/labels.csv?carrier=dpd{query}")
        assert (len(rows_of(reply)), reply["X-Left-Out"]) == (count, str(1 - count))


def report(*rows, kind="csv", headings=("Ref", "Parcel", "Status", "On")):
    WRITERS[kind](file := BytesIO(), headings, [[str(cell) for cell in row] for row in rows])
    return file.getvalue()


def bring_in(shop, *rows, kind="csv", preview=False):
    data = report(*rows, kind=kind)
    return import_report(data, shop.act, carrier="dpd", columns=COLUMNS, preview=preview)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_report_dispatches_an_orders_machines_as_one_shipment_and_later_delivers(shop, kind):
    first, second = pair(shop)
    rows = [(first, ONE, "Collected"), (second, TWO, "Collected")]
    assert [line.dispatched for line in bring_in(shop, *rows, kind=kind, preview=True)] == [
        True
    ] * 2
    assert (Shipment.objects.count(), messages("dispatched"), CourierSettings.objects.count()) == (
        0,
        [],
        0,
    )
    bring_in(shop, *rows, kind=kind)
    assert Shipment.objects.get().tracking_numbers == [ONE, TWO]
    shop.go_to(2027, 3, 12, 10)
    lines = bring_in(shop, (first, ONE, "Delivered", "04/03/2027 11:30"), rows[1], kind=kind)
    assert [(line.delivered, line.remark) for line in lines] == [
        (True, ""),
        (False, "It is already recorded."),
    ]
    assert str(fresh(first).stage_began("delivered")) == "2027-03-04 11:30:00+00:00"
    assert len(messages("dispatched", channel="email")) == 1


def test_a_row_that_is_refused_says_why_and_stops_no_other(shop):
    good, unpacked = shop.build(at=Stage.READY), shop.build(at=Stage.FINAL_CHECK)
    island, gone = shop.build(at=Stage.READY, postcode="ZE1 0AA"), shop.build(at=Stage.DISPATCHED)
    twice, other = shop.build(at=Stage.READY), shop.build(at=Stage.READY)
    expected = [
        ((good.order, ONE), ""),
        ((unpacked, TWO), "needs the stage ready"),
        ((island, THREE), "not UK mainland"),
        ((gone, "15500000000004"), "already left"),
        ((twice, "15500000000005"), "more than one number"),
        ((twice, "15500000000006"), "more than one number"),
        ((other, "15500000000011"), f"for {twice.order} too"),
        ((twice, "15500000000011"), f"for {other.order} too"),
        ((other, "15500000000012", "Returned to sender"), "gone wrong"),
        ((other, "15500000000013", "Delivered", "04/03/2028"), "in the future"),
        ((f"{other.order}-R1", "15500000000014"), ""),
        ((other, gone.tracking_number), f"already on {gone.order}"),
        ((other, "1.55E+13"), "digits are lost"),
        ((other, "15500000000007", "Cancelled"), ""),
        ((f"{other.order}/9", "15500000000008"), "no such machine"),
        (("CB-ZZZZZZ", "15500000000009"), "no order"),
        (("Spares for a friend", "15500000000010"), ""),
    ]
    lines = bring_in(shop, *(row for row, _ in expected))
    for line, (_, problem) in zip(lines, expected, strict=True):
        assert (problem in line.problem, bool(line.problem)) == (True, bool(problem)), line
    assert [line.dispatched for line in lines] == [True] + [False] * 16
    assert Shipment.objects.count() == 2


def test_a_parcel_that_is_missing_raises_one_call_until_it_arrives(shop):
    build = shop.build(at=Stage.READY)
    bring_in(shop, (build, ONE))
    lost = [bring_in(shop, (build, ONE, "Lost"))[0].raised_call for _ in range(2)]
    assert (lost, open_calls()) == ([True, False], ["parcel_wrong"])
    bring_in(shop, (build, ONE, "Delivered"))
    assert (open_calls(), fresh(build).stage) == ([], "delivered")


@pytest.mark.parametrize(
    "reports",
    [[["Returned", "Delivered"]], [["Delivered", "Returned"]], [["Returned"], ["Delivered"]] * 2],
)
def test_a_parcel_that_went_back_is_not_delivered_to_its_customer(shop, reports):
    build = shop.build(at=Stage.READY)
    bring_in(shop, (build, ONE))
    for statuses in reports:
        bring_in(shop, *((build, ONE, status) for status in statuses))
    assert (open_calls(), fresh(build).stage) == (["parcel_wrong"], "dispatched")
    assert "back in the shop" in Call.objects.get().script


def test_an_unknown_wording_changes_nothing_until_it_is_explained_once(shop, owner):
    first, second = shop.build(at=Stage.READY), shop.build(at=Stage.READY)
    headings = ["Reference", "Parcel number", "Status"]
    page = upload(owner, report((first, ONE, "Scan code 47"), headings=headings))
    assert "To dispatch" not in page.text
    press("Save", press("Preview again", page, meaning="on_its_way"))
    assert fresh(first).stage == "dispatched"
    assert bring_in(shop, (second, TWO, "SCAN CODE 47"))[0].dispatched


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        (["2/3/2027", "2/16/2027"], [(2, 3), (2, 16)]),
        (["2/3/2027", "16/2/2027"], [(3, 2), (2, 16)]),
    ],
)
def test_one_file_has_one_order_of_day_and_month(days, expected):
    entries = read_report(report(*(("A", ONE, "Delivered", day) for day in days)), COLUMNS)
    assert [(each.delivered_at.month, each.delivered_at.day) for each in entries] == expected
    with pytest.raises(BadFile, match="both ways"):
        read_report(report(("A", ONE, "", "2/16/2027"), ("A", ONE, "", "16/2/2027")), COLUMNS)


def test_a_preview_writes_nothing_and_takes_no_lock(shop, monkeypatch):
    build = shop.build(at=Stage.READY)
    monkeypatch.setattr("workshop.services.lock", None)
    with CaptureQueriesContext(connection) as queries:
        [line] = bring_in(shop, (build, ONE, "Delivered"), preview=True)
    assert (line.dispatched, line.delivered) == (True, True)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def labelled_on_its_promised_day(shop, api):
    build = shop.build(at=Stage.READY)
    promised = build.promised_dispatch_date
    shop.go_to(promised.year, promised.month, promised.day, 10)
    shop.sweep("dates")
    assert len(rows_of(api.get("/api/v1/labels.csv?carrier=dpd"))) == 1
    shop.wait(days=4)
    shop.sweep("dates")
    return build, promised


def test_a_report_that_comes_later_keeps_the_promise_and_nobody_apologises(
    shop, weighed, api, owner
):
    build, promised = labelled_on_its_promised_day(shop, api)
    assert (messages("delayed"), open_calls()) == ([], ["may_have_left"])
    assert "Did it leave?" in owner.get("/admin/").text
    assert "sorry" not in owner.get(build.order.tracking_path).text
    data = report((build, ONE, promised), headings=["Ref", "Parcel number", "Despatch date"])
    api.post("/api/v1/courier-reports/", {"carrier": "dpd", "file": b64encode(data).decode()})
    assert (fresh(build).finished_date, messages("delayed"), open_calls()) == (promised, [], [])


def test_the_apology_goes_once_staff_say_that_it_has_not_left(shop, weighed, api):
    build, _ = labelled_on_its_promised_day(shop, api)
    assert api.post(f"/api/v1/builds/{build.pk}/still-here/").status_code == 200
    assert messages("delayed")
    assert "may_have_left" not in open_calls()


@pytest.mark.parametrize(("day", "status"), [("03-02", 200), ("03-01", 400), ("03-09", 400)])
def test_dispatch_takes_a_day_between_its_pass_and_today(shop, api, day, status):
    build = shop.build(at=Stage.READY)
    shop.wait(days=2)
    body = {"carrier": "dpd", "tracking_number": ONE, "dispatched_at": f"2027-{day}T15:00Z"}
    assert api.post(f"/api/v1/builds/{build.pk}/dispatch/", body).status_code == status
    assert str(fresh(build).finished_date) == ("2027-03-02" if status == 200 else "None")


def test_a_label_is_made_once_and_is_flagged_if_the_address_changes(shop, weighed, api, owner):
    build, file = shop.build(at=Stage.READY), "/api/v1/labels.csv?carrier=dpd"
    assert [len(rows_of(api.get(file + more))) for more in ("", "", "&again=true")] == [1, 0, 1]
    orders.change_address(
        build.order.pk, shop.act, address=Address("9 New Road", "York", "YO1 7HH")
    )
    shop.advance(build, Stage.READY)
    assert "made before the name or the address changed" in words(owner.get("/admin/shipping/"))
    assert "address changed" in bring_in(shop, (build, ONE))[0].problem
    assert rows_of(api.get(file))[0]["Town"] == "York"
    assert bring_in(shop, (build, ONE))[0].dispatched


def test_a_pair_that_leaves_together_gets_both_labels_or_neither(shop, weighed, api, owner):
    first, _ = pair(shop, delivery={"together": True})
    form = form_with("Download the file", owner.get("/admin/shipping/"))
    form.values = {f"with{first.pk}": fit(LABEL, "dpd").digest}
    assert "Tick them all, or none" in form.press("Download the file").text
    change_model(shop, first.item.machine.slug, weight_kg=None)
    assert rows_of(api.get("/api/v1/labels.csv?carrier=dpd")) == []


def test_a_labels_length_is_checked_as_it_will_be_written():
    fitted = fit(replace(LABEL, instructions="-" + "x" * 49), "dpd")
    assert (len(fitted.row[-1]), len(fitted.problems)) == (50, 1)


def test_an_old_report_does_not_reverse_an_undo(shop):
    build = shop.build(at=Stage.READY)
    bring_in(shop, (build, ONE))
    building.undo(build.pk, shop.act, reason="The van did not come")
    [line] = bring_in(shop, (build, ONE))
    assert ("undone or corrected" in line.problem, fresh(build).stage) == (True, "ready")
    assert bring_in(shop, (build, TWO))[0].dispatched


@pytest.mark.parametrize("forms", list(permutations(["09980000020033F", "09980000020033"])))
def test_a_dpd_number_is_the_same_with_or_without_its_check_character(shop, forms):
    build = shop.build(at=Stage.READY)
    bring_in(shop, (build, forms[0]))
    [line] = bring_in(shop, (build, forms[1], "Delivered", "01/01/2027"))
    assert (line.delivered, "before its dispatch" in line.remark) == (True, True)


def upload(owner, data):
    file = SimpleUploadedFile("report.csv", data)
    return owner.post("/admin/shipping/report/", {"carrier": "dpd", "file": file})


def test_columns_are_chosen_once_and_remembered(shop, owner):
    first, second = shop.build(at=Stage.READY), shop.build(at=Stage.READY)
    headings = ["Depot", "Job, ours", "Barcode"]
    page = upload(owner, report(("Leeds", first, ONE), headings=headings))
    assert "Say which column has" in page.text
    page = press("Preview again", page, reference="Job, ours", tracking_number="Barcode")
    assert ("To dispatch" in page.text, fresh(first).stage) == (True, "ready")
    assert "Parcels dispatched: 1" in words(press("Save", page))
    assert "already saved" in words(press("Save", page))
    press("Save", upload(owner, report(("Leeds", second, TWO), headings=headings)))
    assert fresh(second).tracking_number == TWO


@pytest.mark.parametrize(
    "data", [b"", b"\xd0\xcf\x11\xe0old", b"PK\x03\x04broken", b"\x00\x01\x02"]
)
def test_a_file_that_cannot_be_read_says_so(shop, owner, data):
    assert "errorlist" in upload(owner, data).text


def test_the_api_guesses_click_and_drops_columns(shop, api):
    build = shop.build(at=Stage.READY)
    headings = ["Channel reference", "Despatch date", "Tracking number", "Tracking status"]
    data = report((build, "02/03/2027", "AA473124829GB", "Delivered"), headings=headings)
    body = {"carrier": "royal-mail", "file": b64encode(data).decode()}
    [line] = api.post("/api/v1/courier-reports/", body).json()
    assert (line["dispatched"], line["delivered"], fresh(build).stage) == (True, True, "delivered")


def test_no_break_spaces_and_nuls_do_not_change_what_a_report_says():
    data = "Ref,Tracking,Status\nCB-1\0,1550123456\0,Signed\xa0for\0\n".encode("utf-8-sig")
    columns = {"reference": "Ref", "tracking_number": "Tracking", "status": "Status"}
    assert read_report(data, columns) == [Entry(2, "CB-1", "1550123456", "Signed for")]
