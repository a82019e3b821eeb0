"""python -m benchmarks.drill [--orders N]. Exits 1 if a promise was broken."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.drill import dead_disk, full_disk
from benchmarks.drill.audit import Audit, audit
from benchmarks.drill.faults import FAULTS, inject
from benchmarks.drill.stack import running_stack
from benchmarks.drill.staff import SimulatedStaff
from harness.dovecot import Dovecot
from harness.servers import Postgres

# Fewer orders would not trigger every fault, and Ofcom has only 1,000 fictional mobile numbers.
MIN_ORDERS, MAX_ORDERS = 8 * len(FAULTS), 1000


def drill(orders: int, folder: Path) -> Audit:
    with running_stack(folder) as stack:
        staff = SimulatedStaff(stack)
        for done, fault in enumerate(FAULTS):
            started, share = time.monotonic(), (orders - staff.begun) // (len(FAULTS) - done)
            what = inject(fault, stack, staff, share)
            print(f"{share:4} orders {time.monotonic() - started:4.0f} s  {what}", flush=True)
        result = audit(stack, staff)
    with Postgres() as postgres:
        for name, database in {"sqlite": None, "postgres": postgres}.items():
            place = {"BACKUP_TO": str(folder / f"{name}-copies")}
            result |= dead_disk.drill(folder / name, database, place)
    if not full_disk.can_make_a_disk():
        print("The real full disk was left out: this computer does not allow `unshare --user`.")
        return result
    return result | full_disk.drill(folder / "embedded")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=300)
    orders = parser.parse_args().orders
    if not MIN_ORDERS <= orders <= MAX_ORDERS:
        parser.error(f"--orders must be from {MIN_ORDERS} to {MAX_ORDERS}")
    if not (Postgres.programs() and shutil.which("redis-server") and Dovecot.program()):
        parser.error("the drill needs PostgreSQL, Redis and Dovecot to be installed")
    folder = Path(tempfile.mkdtemp(prefix="cobaltshop-drill-"))
    print(f"Logs are in {folder}, and stay there if the drill fails.", flush=True)
    result = drill(orders, folder)
    for name, figure in (result.figures | result.breaches).items():
        print(f"{figure:6}  {name}")
    if not result.broken:
        shutil.rmtree(folder)
    return 1 if result.broken else 0


sys.exit(main())
