from datetime import date

import pytest

from returns.rights import last_day_to_cancel, last_day_to_reject, warranty_end


@pytest.mark.parametrize(
    ("left", "months", "ends"),
    [
        (date(2027, 3, 2), 12, date(2028, 3, 2)),
        (date(2027, 8, 31), 6, date(2028, 2, 29)),
        (date(2027, 12, 31), 36, date(2030, 12, 31)),
    ],
)
def test_the_end_of_a_warranty(left, months, ends):
    assert warranty_end(left, months) == ends


def test_day_one_is_the_day_after_delivery():
    assert last_day_to_cancel(date(2027, 3, 1)) == date(2027, 3, 15)


@pytest.mark.parametrize(
    ("repairs", "last"),
    [
        pytest.param([], date(2027, 3, 31), id="no repair"),
        pytest.param(
            [(date(2027, 3, 5), date(2027, 3, 15))], date(2027, 4, 11), id="eleven days away"
        ),
        pytest.param(
            [(date(2027, 3, 30), date(2027, 4, 9))], date(2027, 4, 16), id="at least a week"
        ),
        pytest.param(
            [(date(2027, 4, 1), date(2027, 4, 9))], date(2027, 3, 31), id="too late to pause"
        ),
    ],
)
def test_the_thirty_days_to_reject(repairs, last):
    assert last_day_to_reject(date(2027, 3, 1), repairs) == last
