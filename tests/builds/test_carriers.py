import pytest

from builds.carriers import parse_tracking_number
from workshop.errors import Invalid


@pytest.mark.parametrize(
    ("carrier", "typed", "stored"),
    [
        ("royal-mail", "rb 1234 5678 5gb", "RB123456785GB"),
        ("royal-mail", "RB000000005GB", "RB000000005GB"),
        ("royal-mail", "RB000000080GB", "RB000000080GB"),
        ("royal-mail", "0B0123456789ABCD", "0B0123456789ABCD"),
        ("parcelforce", "AA1234567", "AA1234567"),
        ("parcelforce", "AAAA1234567890", "AAAA1234567890"),
        ("dpd", "1550-1234-5678-90", "15501234567890"),
        ("dpd", "09980000020033F", "09980000020033F"),
        ("ups", "1Z5R89390357567127", "1Z5R89390357567127"),
        ("dhl", "3318810025", "3318810025"),
        ("fedex", "986578788855", "986578788855"),
        ("other", "van-0042", "VAN0042"),
    ],
)
def test_a_good_number_is_tidied(carrier, typed, stored):
    assert parse_tracking_number(carrier, typed) == stored


@pytest.mark.parametrize(
    ("carrier", "typed", "why"),
    [
        ("royal-mail", "RB123456786GB", "check digit"),
        ("ups", "1Z5R89390357567128", "check digit"),
        ("dhl", "3318810010", "check digit"),
        ("fedex", "996578788855", "check digit"),
        ("dpd", "12345", "not in a form"),
        ("ups", "RB123456785GB", "not in a form"),
        ("other", "<script>", "letters and digits"),
        ("dhl", "٣٣١٨٨١٠٠٢٥", "letters and digits"),
    ],
)
def test_a_bad_number_is_refused_with_the_reason(carrier, typed, why):
    with pytest.raises(Invalid, match=f"tracking_number: .*{why}"):
        parse_tracking_number(carrier, typed)


def test_staff_can_vouch_for_a_form_that_we_do_not_know():
    assert parse_tracking_number("dpd", "12345", unusual=True) == "12345"
