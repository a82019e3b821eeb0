"""Runs the 24-hour stress test on this machine and reports to the shop."""

from __future__ import annotations

import argparse
import contextlib
import fcntl
import re
import signal
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from burnin.bench import stress
from burnin.console import Stop, say
from burnin.shop import Answer, Shop
from burnin.thinning import pieces

# Not /tmp, which a reboot empties.
HOME = Path("/var/lib/cobaltshop-burnin")
PASSED, NOT_PASSED, NO_VERDICT = 0, 1, 2


def main(argv: Sequence[str]) -> int:
    options = _options(argv)
    try:
        return _thin(options.thin) if options.thin else _test(options)
    except Stop as error:
        say(str(error))
    except PermissionError as error:
        say(f"{error}. Run the command with sudo.")
    except (OSError, sqlite3.Error) as error:
        say(f"The command cannot go on: {error}")
    except KeyboardInterrupt:
        say("Stopped. Run the same line again to send anything that the shop lacks.")
    return NO_VERDICT


def _options(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="burnin.pyz", description=__doc__)
    parser.add_argument("shop", nargs="?", default="", help="the shop's address, from the ticket")
    parser.add_argument("key", nargs="?", default="", help="the build's key, from the ticket")
    parser.add_argument("--gpu-burn", metavar="PATH", help="gpu_burn, if it is not on the PATH")
    parser.add_argument("--spool", type=Path, default=HOME, metavar="DIR", help=f"default: {HOME}")
    parser.add_argument("--thin", type=Path, metavar="FILE", help="print a log thinned, and exit")
    options = parser.parse_args(argv)
    if not options.thin and not re.fullmatch(r"https?://[!-~]+", options.shop):
        parser.error("give the shop's address, starting with http:// or https://")
    if not options.thin and not re.fullmatch(r"[!-~]+", options.key):
        parser.error("give the key from the bench ticket")
    return options


def _thin(path: Path) -> int:
    with path.open("rb") as log:
        for text, _ in pieces(log, to_the_end=True):
            sys.stdout.buffer.write(text.encode())
    return 0


def _test(options: argparse.Namespace) -> int:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    shop, home = Shop(options.shop.rstrip("/"), options.key), options.spool.absolute()
    with _alone(home):
        return _announce(stress(shop, home, options.gpu_burn))


@contextlib.contextmanager
def _alone(home: Path) -> Iterator[None]:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (home / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Stop("A test is already running on this machine.") from None
        yield


def _announce(answer: Answer) -> int:
    if answer.result == "running":
        say("The shop has all the evidence, and will show its verdict shortly.")
        return NO_VERDICT
    say("\n  ".join([f"Order {answer.reference}: {answer.result.upper()}", *answer.problems]))
    return PASSED if answer.result == "passed" else NOT_PASSED
