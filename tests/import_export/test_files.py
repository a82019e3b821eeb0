"""Files as people really save them."""

import io
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tests.import_export.samples import (
    ADA,
    BEN,
    as_csv,
    as_xlsx,
    grid,
    issue_text,
    problem_cells,
    read,
    run_import,
    sheet,
    without,
)
from workshop.sheets import grids

pytestmark = pytest.mark.usefixtures("shop")
CLEAN = grid(ADA, BEN)
HEADER, *BODY = CLEAN


def retyped(kind, change):
    return [HEADER, *([change(v) if isinstance(v, kind) else v for v in row] for row in BODY)]


def headed(**headings):
    return [[headings.get(name, name) for name in HEADER], *BODY]


GRIDS = {
    "clean": CLEAN,
    "title": [["Orders, spring"], ["Email", "shop@example.com"], [], *CLEAN],
    "blank rows": [HEADER, [], BODY[0], [" ", ""], ["---"], BODY[1], [""] * 30],
    "header again": [HEADER, BODY[0], HEADER, BODY[1], ["Total", "", 3]],
    "capitals": [[f" {name.upper().replace('_', ' ')} " for name in HEADER], *BODY],
    "other words": headed(reference="Order No.", town="City", phone="Tel", price="Price (£)"),
    "reversed": [row[::-1] for row in CLEAN],
    "margin": [["", *row, ""] for row in CLEAN],
    "day first": retyped(date, lambda day: f"{day:%d/%m/%Y}"),
    "written out": retyped(date, lambda day: f"{day:%A %d %B %Y}"),
    "excel dates": retyped(date, lambda day: (day - date(1899, 12, 30)).days),
    "decimal commas": retyped(float, lambda number: str(number).replace(".", ",")),
    "lost zero": grid(ADA | {"phone": 7700900201}, BEN | {"phone": 447700900202}),
    "kept as text": grid(ADA | {"phone": "'07700900201"}, BEN),
}


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
@pytest.mark.parametrize("name", GRIDS)
def test_the_layout_of_a_sheet_makes_no_difference(name, save):
    assert read(save(GRIDS[name])) == read(as_csv(CLEAN))


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_the_encoding_and_the_separator_make_no_difference(encoding, delimiter):
    assert read(as_csv(GRIDS["title"], encoding, delimiter=delimiter)) == read(as_csv(CLEAN))


@pytest.mark.parametrize(
    ("name", "encoding"), [("Renée", "mac-roman"), ("Ирина", "cp1251"), ("Michał", "cp1250")]
)
def test_another_encoding_gets_a_warning_until_it_is_named(name, encoding):
    data = as_csv(grid(BEN | {"name": name}), encoding)
    assert "name the file's encoding" in issue_text(run_import(data))
    assert read(data, encoding=encoding)[0].draft.customer.name == name


@pytest.mark.parametrize(
    ("saved_as", "named", "said"),
    [
        ("utf-8", "", "UTF-8"),
        ("utf-8-sig", "", "UTF-8"),
        ("utf-16", "", "UTF-16"),
        ("cp1252", "", "Windows-1252"),
        ("utf-16-be", "utf-16-be", "utf-16-be"),
    ],
)
def test_accents_are_kept_and_the_encoding_is_reported(saved_as, named, said):
    data = as_csv(grid(BEN | {"name": "Renée Müller"}), saved_as)
    outcome = run_import(data, dry_run=True, encoding=named)
    assert outcome.entries[0].arrival.draft.customer.name == "Renée Müller"
    assert outcome.how_read == f"The file was read as {said}."


def test_a_workbook_has_no_encoding_to_report():
    assert run_import(as_xlsx(CLEAN), dry_run=True).how_read == ""


@pytest.mark.parametrize(
    ("named", "why"), [("klingon", "no encoding called 'klingon'"), ("utf-8", "not all in utf-8")]
)
def test_a_wrongly_named_encoding_is_refused(named, why):
    data = as_csv(grid(BEN | {"name": "Renée"}), "cp1252")
    assert why in issue_text(run_import(data, encoding=named))


def test_month_first_dates_are_refused_until_they_are_asked_for():
    data = as_csv(retyped(date, lambda day: f"{day:%m/%d/%Y}"))
    assert "'02/17/2027' has its month first" in issue_text(run_import(data))
    assert read(data, month_first=True) == read(as_csv(CLEAN))


def test_a_sheet_whose_dates_are_all_ambiguous_gets_a_warning():
    assert "read day first" in issue_text(run_import(sheet(ADA | {"needed_by": "05/04/2027"})))
    assert "read day first" not in issue_text(run_import(as_csv(GRIDS["day first"])))


def test_a_column_that_is_not_known_is_named():
    outcome = run_import(sheet(ADA | {"Case colour": "Black"}))
    assert outcome.issues.warnings == ["These columns were not read: Case colour."]


def test_the_sheet_of_orders_is_found_among_others():
    data = as_xlsx(About=[["Read me"]], Queue=CLEAN)
    assert len(read(data)) == 2
    assert "Only the sheet Queue was read, and not About" in issue_text(run_import(data))


def test_two_sheets_of_orders_need_a_choice():
    data = as_xlsx(Old=grid(ADA), New=grid(BEN))
    assert "Name the sheet: 'Old' or 'New'" in issue_text(run_import(data))
    assert [arrival.external_id for arrival in read(data, sheet="new")] == ["W-2"]


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "No header row"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old XLS"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not a CSV or XLSX"),
        (as_xlsx(CLEAN)[:2000], "damaged"),
        (sheet(without(ADA, "postcode")), "no column for: postcode"),
        (as_csv(headed(notes="Email")), "Two columns are headed"),
        (sheet(BEN) + b'W-3,"never closed\nW-4,x\n', "Row 3 has a quotation mark"),
        (sheet(BEN).rstrip() + b"Ring,then knock\n", "Row 2: It has more cells"),
        (as_xlsx(grid(BEN | {"price": "=2*2000"})), "column price: This formula has no saved"),
        (sheet(BEN | {"params_b": "1,235"}), "could mean 1.235 or 1235"),
        (sheet(BEN | {"phone": "4.47701E+11"}), "rounded"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_with_the_reason(data, why):
    outcome = run_import(data)
    assert problem_cells(outcome)
    assert why in issue_text(outcome)


def zipped(*pieces):
    archive = ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/worksheets/sheet1.xml", "w") as part:
        part.writelines(pieces)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: b"x" * (grids.MAX_FILE_BYTES + 1), "over 20 MB"),
        (lambda: sheet(BEN) + b"W-9\n" * grids.MAX_ROWS, "more than 20,000 rows"),
        (lambda: sheet(BEN) + b"x," * 300, "more than 200 columns"),
        (lambda: zipped(*[b" " * 10**6] * 61), "unpacks to more than 60 MB"),
        (lambda: zipped(b"<row><c ><v>1</v></c></row>" * 30_000), "more than 20,000 rows"),
        (lambda: zipped(b"<si></si>" * 1_000_001), "more than 1,000,000 cells"),
    ],
)
def test_a_file_past_a_limit_is_refused(make, why):
    assert why in issue_text(run_import(make()))
