from datetime import datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notifications import gsm, timing

LINK = "https://orders.example.com/track/CB-ABC123/abcdefghijklmnopqrstuvwx/"


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("‘a’ “b” – c…", "'a' \"b\" - c..."),
        ("£5 é ü €", "£5 é ü €"),
        ("ë ŵ ™ 2×", "e w TM 2x"),
        ("a\tb 🎉", "a b ?"),
    ],
)
def test_characters_outside_the_gsm_alphabet_get_their_nearest(typed, sent):
    assert gsm.fit(typed) == sent


def test_some_characters_count_double():
    assert gsm.length("a€[]") == 7


@given(st.lists(st.text(max_size=40), max_size=40).map(" ".join))
def test_any_text_fits_two_segments_with_its_link_whole(words):
    text = gsm.fit(words, LINK)
    assert text.endswith(LINK)
    assert gsm.to_gsm(text) == text
    assert gsm.length(text) <= gsm.TWO_SEGMENTS


@pytest.mark.parametrize(
    ("now", "starts", "ends", "goes"),
    [
        ("2027-03-01T20:59Z", 21, 8, "2027-03-01T20:59Z"),
        ("2027-03-01T21:00Z", 21, 8, "2027-03-02T08:00Z"),
        ("2027-03-02T03:00Z", 21, 8, "2027-03-02T08:00Z"),
        ("2027-07-01T20:00Z", 21, 8, "2027-07-02T07:00Z"),
        ("2027-03-27T22:00Z", 21, 8, "2027-03-28T07:00Z"),
        ("2027-10-30T22:00Z", 21, 8, "2027-10-31T08:00Z"),
        ("2027-03-01T01:00Z", 0, 6, "2027-03-01T06:00Z"),
        ("2027-03-01T03:00Z", 0, 0, "2027-03-01T03:00Z"),
    ],
)
def test_quiet_hours_follow_the_clocks_in_london(now, starts, ends, goes):
    at = datetime.fromisoformat
    assert timing.after_quiet_hours(at(now), time(starts), time(ends)) == at(goes)
