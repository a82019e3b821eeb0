import copy
import json
from pathlib import Path

import pytest
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer

from tests.released.compatibility import breaks

SCHEMAS = sorted(Path(__file__).parent.glob("*/openapi.json"))
FIRST = json.loads(SCHEMAS[0].read_text())


@pytest.mark.parametrize("released", SCHEMAS, ids=lambda path: path.parent.name)
def test_a_program_written_against_a_release_still_works(released):
    today = json.loads(OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True)))
    assert list(breaks(json.loads(released.read_text()), today)) == []


@pytest.mark.parametrize(
    ("component", "change", "is_a_break"),
    [
        ("Build", lambda s: s["properties"].pop("gpu_serial"), True),
        ("Build", lambda s: s["properties"]["id"].update(type="string"), True),
        ("Build", lambda s: s["properties"]["stage"].update(nullable=True), True),
        ("Build", lambda s: s["properties"]["stage"]["enum"].remove("ready"), True),
        ("StressTest", lambda s: s["required"].remove("ends_at"), True),
        ("NewOrderRequest", lambda s: s["required"].append("po_number"), True),
        ("Build", lambda s: s["properties"]["stage"]["enum"].append("returned"), False),
        ("Build", lambda s: s["properties"].update(colour={"type": "string"}), False),
        ("NewOrderRequest", lambda s: s["required"].remove("address"), False),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(component, change, is_a_break):
    changed = copy.deepcopy(FIRST)
    change(changed["components"]["schemas"][component])
    assert bool(list(breaks(FIRST, changed))) == is_a_break
