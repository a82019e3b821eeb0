"""Runs each of the drill's faults with just enough orders to trigger it."""

import pytest

from benchmarks.drill import faults
from benchmarks.drill.audit import audit
from benchmarks.drill.stack import running_stack
from benchmarks.drill.staff import SimulatedStaff
from harness.servers import Postgres
from tests.support.needs import need, program

pytestmark = [pytest.mark.slow, pytest.mark.early, pytest.mark.xdist_group("faults")]

ORDERS = {
    faults.make_twilio_fail: 8,
    faults.make_mail_server_fail: 5,
    faults.make_web_shop_fail: 4,
    faults.hang_twilio: 3,
}


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    need(Postgres.programs(), "PostgreSQL")
    program("redis-server")
    with running_stack(tmp_path_factory.mktemp("drill")) as stack:
        stack.shop.beat("second-beat")
        yield SimulatedStaff(stack)


@pytest.mark.parametrize("fault", faults.FAULTS)
def test_no_order_or_message_is_lost_or_duplicated_by_a_fault(staff, fault):
    faults.inject(fault, staff.stack, staff, ORDERS.get(fault, 1))
    result = audit(staff.stack, staff)
    assert result.broken == {}
    assert result.figures["Orders acknowledged"] == staff.begun
    logs = "".join(path.read_text() for path in staff.stack.shop.folder.glob("*.log"))
    for private in ("7700900", "@example.com", staff.stack.twilio.TOKEN):
        assert private not in logs


def test_the_audit_notices_a_repeated_text_and_a_lost_one(staff):
    faults.inject(faults.kill_web_in_mid_request, staff.stack, staff, 2)
    twilio = staff.stack.twilio
    texts = twilio.texts
    twilio.texts = [*texts[:-1], texts[-2]]
    try:
        broken = audit(staff.stack, staff).broken
    finally:
        twilio.texts = texts
    assert broken == {"Texts sent twice": 1, "Dispatch notices lost in silence": 1}
