import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from builds.stages import Stage
from cobaltshop.workflows.orders import cancel_machine
from harness.samples import COBALT, MAX
from orders.models import Order
from stock.models import Card
from tests.import_export.samples import ADA, BEN, read, sheet

pytestmark = pytest.mark.usefixtures("shop")
WHOLE_WORKLOAD = {
    "model": "-own model",
    "params_b": 1.235,
    "task": "lora",
    "precision": "bf16",
    "optimizer": "adam_8bit",
    "offload": "zero3",
    "seq_len": 4096,
    "batch_size": 2,
    "grad_checkpointing": False,
    "lora_rank": 16,
    "layers": 16,
    "hidden": 2048,
    "intermediate": 8192,
    "heads": 32,
    "kv_heads": 8,
    "head_dim": 64,
    "vocab": 128256,
    "experts": 4,
    "experts_active": 2,
    "tied_embeddings": True,
}


def run(*words):
    """What it printed, and whether it succeeded."""
    printed = io.StringIO()
    try:
        call_command(*map(str, words), stdout=printed, stderr=io.StringIO())
    except CommandError:
        return printed.getvalue(), False
    return printed.getvalue(), True


def test_the_command_says_which_encoding_it_read(tmp_path, capsys):
    (path := tmp_path / "cards.csv").write_text("serial\nGX-1\n", encoding="utf-16")
    call_command("import_stock", path, "--dry-run")
    assert "The file was read as UTF-16." in capsys.readouterr().err


def test_a_dry_run_prints_only_json_and_stores_nothing(tmp_path):
    (path := tmp_path / "orders.csv").write_bytes(sheet(ADA | {"colour": "red"}, BEN))
    printed, succeeded = run("import_orders", path, "--dry-run", "--json")
    orders = [arrival.draft.as_dict() for arrival in read(sheet(ADA, BEN))]
    assert (json.loads(printed), succeeded) == ({"orders": orders, "errors": []}, True)
    assert not Order.objects.exists()


@pytest.mark.parametrize(
    ("data", "place"),
    [(None, (None, None)), (b"", (None, None)), (sheet(ADA | {"email": "x"}), (2, "email"))],
    ids=["no file", "empty file", "bad cell"],
)
def test_errors_are_json_too(tmp_path, data, place):
    path = tmp_path / "orders.csv"
    if data is not None:
        path.write_bytes(data)
    printed, succeeded = run("import_orders", path, "--json")
    [error] = json.loads(printed)["errors"]
    assert ((error["row"], error["column"]), succeeded) == (place, False)


def test_the_command_imports_stock(tmp_path):
    (path := tmp_path / "cards.csv").write_text("serial\nGX-1\n")
    assert run("import_stock", path) == ("Added 1 card.\n", True)
    assert Card.objects.get().serial == "GX-1"


def everything():
    return [
        (
            *(o.contact, o.address, o.status, o.placed_at, o.needed_by, o.po_number, o.notes),
            [(i.machine.slug, i.price, i.sizing.workload, i.sizing.agreed) for i in o.items.all()],
        )
        for o in Order.objects.order_by("id")
    ]


def moved(fill, path):
    """What a shop held, and what an empty one holds after importing its export."""
    with transaction.atomic():
        fill()
        before = everything()
        assert run("export_orders", path)[1]
        assert run("import_orders", path)[0].startswith("Added 0 orders.")
        transaction.set_rollback(True)
    with transaction.atomic():
        assert run("import_orders", path)[1]
        after = everything()
        transaction.set_rollback(True)
    return before, after


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_open_orders_move_to_an_empty_shop_unchanged(shop, tmp_path, kind):
    def fill():
        priced = {"machine": "cobalt", "workload": WHOLE_WORKLOAD, "price": "4299.99"}
        shop.order(priced, MAX, needed_by="2027-05-04", po_number="0042", notes="Ring\n\nZoë")
        shop.place({"machine": "cobalt"}, n=2, advised=True)
        for phone in ("01632 960123 x12", "+44 7700 900004"):
            shop.place(customer={"name": "=Sum", "phone": phone, "organisation": "@Example"})

    before, after = moved(fill, tmp_path / f"orders.{kind}")
    assert len(before) == 4
    assert after == before


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(notes=st.text("'=+-@#\",;\t\n a1é", max_size=8))
def test_any_note_survives_export_and_import(shop, tmp_path, kind, notes):
    before, after = moved(lambda: shop.place(notes=notes), tmp_path / f"orders.{kind}")
    assert after == before


def test_closed_orders_are_exported_but_not_imported(shop, tmp_path):
    def fill():
        shop.build(at=Stage.DISPATCHED)
        cancel_machine(shop.order(COBALT, MAX).items.first().pk, shop.act, reason="Not needed")

    _, [after] = moved(fill, path := tmp_path / "orders.csv")
    assert [machine for machine, *_ in after[-1]] == ["cobalt-max"]
    assert len(path.read_text().splitlines()) == 4


def test_a_cell_that_starts_like_a_formula_stays_text(shop, tmp_path):
    shop.place(notes="=1+1")
    for name in ("orders.csv", "orders.xlsx"):
        run("export_orders", tmp_path / name)
    assert ",'=1+1," in (tmp_path / "orders.csv").read_text()
    cells = load_workbook(tmp_path / "orders.xlsx").active[2]
    assert [cell.data_type for cell in cells if cell.value == "=1+1"] == ["s"]


@pytest.mark.parametrize("name", ["orders.pdf", "nowhere/orders.csv"])
def test_an_export_that_cannot_be_written_fails_and_leaves_nothing(tmp_path, name):
    assert run("export_orders", tmp_path / name) == ("", False)
    assert list(tmp_path.iterdir()) == []
