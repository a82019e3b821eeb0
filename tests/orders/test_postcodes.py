import pytest
from hypothesis import given
from hypothesis import strategies as st

from orders.postcodes import parse_postcode

# Model-labelled, with the near misses on each side of a boundary. Inward codes are made up.
ZONES = {
    "mainland": [
        "WV1 1AA",
        "wv11aa",
        "  wv10  9ru ",
        "WV1\xa01AA",
        "B1 1AA",
        "EC1A 1BB",
        "N1C 4AG",
        "G1 1AA",
        "LL65 1AA",
        "PO3 5AA",
        "PO35AA",
        "PA2 0AA",
        "KA2 7AA",
        "TR2 1AA",
        "AB10 1AA",
    ],
    "isle_of_wight": ["PO30 1AA", "PO41 0AA"],
    "scottish_island": [
        "PA20 0AA",
        "PA42 7AA",
        "KA27 8AA",
        "KA28 0AA",
        "KW15 1AA",
        "IV51 9AA",
        "HS1 2AA",
        "ZE1 0AA",
    ],
    "highlands": ["PA21 2AA", "PA34 4AA", "PA80 5AA", "KW1 5AA", "IV1 1AA", "PH41 4AA", "AB37 9AA"],
    "isles_of_scilly": ["TR21 0AA", "TR25 0AA"],
    "northern_ireland": ["BT1 1AA"],
    "isle_of_man": ["IM1 1AA"],
    "channel_islands": ["JE2 3AA"],
    "bfpo": ["BF1 3AA", "BFPO 57"],
    "non_geographic": ["BX1 1LT", "GIR 0AA"],
}


@pytest.mark.parametrize(("typed", "zone"), [(p, z) for z, ps in ZONES.items() for p in ps])
def test_each_postcode_gets_its_zone(typed, zone):
    assert parse_postcode(typed).zone == zone


@pytest.mark.parametrize(
    "typed",
    ["WV1", "WV1 1CI", "ZZ99 9ZZ", "D02 X285", "", "B01 1AA", "SW1A1 1AA", "LS1 4AP X", "LS١ 4AP"],
)
def test_what_is_not_a_postcode_is_refused(typed):
    with pytest.raises(ValueError, match="not a full UK postcode"):
        parse_postcode(typed)


@given(st.sampled_from([p for ps in ZONES.values() for p in ps]), st.data())
def test_case_and_spaces_never_matter(postcode, data):
    spaces = st.sampled_from(["", " ", "\xa0"])
    typed = "".join(
        data.draw(st.sampled_from([c.lower(), c])) + data.draw(spaces) for c in postcode
    )
    parsed = parse_postcode(typed)
    assert parsed == parse_postcode(postcode) == parse_postcode(parsed.text)
