"""A stress test from start to finish, and the clearing up after one that was cut short."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import subprocess
import time
from pathlib import Path

from burnin import machine, tools
from burnin.console import Stop, say
from burnin.shop import Answer, Rejected, Shop, Unreachable
from burnin.spool import Spool, Ticket

INTERVAL_S = 60
# A backlog goes a little at a time, so that sending it cannot open a gap in the samples.
BATCHES_PER_SAMPLE = 2
# Past this, a tool that has not ended has hung.
DEADLINE_S = tools.RUN_S + 1800


def stress(shop: Shop, home: Path, gpu_burn: str | None) -> Answer:
    if earlier := recover(shop, home):
        return earlier
    commands, query, identity = tools.plan(gpu_burn), machine.sample_query(), machine.identity()
    answer = shop.post("start", identity)
    run = Run(shop, Spool.create(home, Ticket(shop.url, shop.key, answer.run, machine.boot_id())))
    # The ticket must outlast a power cut, or the spool could not be sent afterwards.
    os.sync()
    say(f"Testing {answer.machine} for order {answer.reference}. Logs: {run.spool.folder}")
    return run.perform(commands, query) if answer.result == "running" else answer


def recover(shop: Shop, home: Path) -> Answer | None:
    """Sends what earlier runs left. Returns this build's verdict if that settles the matter."""
    verdict = None
    for folder in Spool.unsettled(home):
        try:
            spool = Spool(folder)
            answer = _send_leftovers(shop, spool) if spool.ticket.shop == shop.url else None
        except (Rejected, ValueError, sqlite3.DatabaseError) as error:
            say(f"The evidence in {folder} was not sent, and stays there. {error}")
            continue
        if answer and answer.result != "interrupted" and spool.ticket.key == shop.key:
            verdict = answer
    return verdict


def _send_leftovers(shop: Shop, spool: Spool) -> Answer:
    if not spool.ended:
        spool.end("restarted" if spool.ticket.boot_id == machine.boot_id() else "rebooted")
    try:
        answer = Run(Shop(shop.url, spool.ticket.key), spool).deliver()
    except Rejected:
        # The old key may have expired, and a new ticket for the same build serves as well.
        answer = Run(shop, spool).deliver()
    say(f"Sent the rest of test {answer.run}: {answer.result}.")
    return answer


class Run:
    def __init__(self, shop: Shop, spool: Spool) -> None:
        self.shop, self.spool = shop, spool
        self.began_s = machine.uptime_s()
        self.verdict: Answer | None = None

    def perform(self, commands: tools.Commands, query: str) -> Answer:
        with tools.running(commands, self.spool.folder) as children:
            how = "stopped"
            try:
                with contextlib.suppress(KeyboardInterrupt):
                    self._watch(dict(children), query)
                    how = "finished"
            finally:
                # Before the tools are stopped: gpu-burn reports a stopped worker as a dead one.
                self.spool.end(how)
        return self._hand_over(patient=how == "finished")

    def deliver(self) -> Answer:
        ticket = self.spool.ticket
        answer = None
        while self.spool.batch():
            answer = self._send_batch()
        answer = answer or self.shop.post("report", {"run": ticket.run, "boot_id": ticket.boot_id})
        self.spool.settle()
        return answer

    def _watch(self, children: dict[str, subprocess.Popen[bytes]], query: str) -> None:
        while True:
            elapsed_s = self._record(children, query)
            say(f"{_progress(elapsed_s)}  {self._report()}")
            if self.verdict or children.keys() <= {"kernel"} or elapsed_s > DEADLINE_S:
                return
            time.sleep(INTERVAL_S - (machine.uptime_s() - self.began_s) % INTERVAL_S)

    def _record(self, children: dict[str, subprocess.Popen[bytes]], query: str) -> float:
        exit_codes = {tool: child.poll() for tool, child in children.items()}
        elapsed_s = round(machine.uptime_s() - self.began_s, 1)
        self.spool.add_sample(elapsed_s, machine.nvidia_smi(query), machine.cpu_temp_c())
        for tool, code in exit_codes.items():
            self.spool.add_log(tool, code)
            if code is not None:
                del children[tool]
        return elapsed_s

    def _report(self) -> str:
        try:
            for _ in range(BATCHES_PER_SAMPLE):
                self._send_batch()
        except Unreachable as error:
            return f"kept on disk. {error}"
        return self.verdict.result if self.verdict else "sent, no faults so far"

    def _send_batch(self) -> Answer | None:
        if (batch := self.spool.batch()) is None:
            return None
        report, last = batch
        answer = self.shop.post("report", report)
        self.spool.sent(last)
        if answer.result != "running":
            self.verdict = answer
        return answer

    def _hand_over(self, *, patient: bool) -> Answer:
        while True:
            try:
                return self.deliver()
            except Unreachable as error:
                if self.verdict:
                    return self.verdict
                if not patient:
                    raise Stop(f"{error} Run the same line again to send the rest.") from error
                say(f"The test is over and its evidence is on disk. Trying again. {error}")
                time.sleep(INTERVAL_S)


def _progress(elapsed_s: float) -> str:
    share, minutes = min(elapsed_s / tools.RUN_S, 1), int(elapsed_s // 60)
    return f"[{'#' * int(share * 24):.<24}] {minutes // 60:2}:{minutes % 60:02} {share:4.0%}"
