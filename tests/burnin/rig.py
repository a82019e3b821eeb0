"""A pretend machine on which the real zipapp runs a 24-hour test in a few seconds.

The command's every sleep is a question to the rig, which moves the clock, lets the stand-in
tools print, and only then answers. So the command, the tools and a server in this process all
keep one time, and nothing is in flight while it moves:

    with time_machine.travel(start, tick=False) as clock:
        rig = Rig(tmp_path, advance=clock.shift)
        rig.at(19, rig.reboot)
        rig.run(live_server.url, key)
"""

import contextlib
import json
import select
import signal
import socket
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

from burnin import bundle
from tests.burnin import output

STAND_INS = Path(__file__).parent / "stand_ins"
PATIENCE_S = 60


@dataclass
class Machine:
    """What the stand-ins show. Change it before a run or during one."""

    uuid: str = output.UUID
    dmidecode: str = output.MAX_MEMORY
    mem_total_kb: int = 129_189_444
    memory_tool: str = "stressapptest"
    gpu_errors: int = 0
    idle: bool = False
    gpu_temp_c: int = 76
    cpu_temp_c: int = 83
    kernel_says: str = ""

    @classmethod
    def cobalt(cls):
        return cls(dmidecode=output.COBALT_MEMORY, mem_total_kb=65_452_224)


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    output: str


class Puppet:
    def __init__(self, link):
        link.settimeout(PATIENCE_S)
        self.link, self.wire = link, link.makefile("rw")
        hello = json.loads(self.wire.readline())
        self.argv, self.pid = hello["argv"], hello["pid"]
        self.age_s = self.work = 0
        self.done = False

    def option(self, name):
        return int(self.argv[self.argv.index(name) + 1].rstrip("M"))

    def say(self, text, exit_code=None):
        print(json.dumps([text, exit_code]), file=self.wire, flush=True)
        self.done = not self.wire.readline()

    def is_gone(self):
        """Its socket closes only when it dies."""
        return self.done or bool(select.select([self.link], [], [], 5)[0])


class Rig:
    """`step_s` is the least that a sleep takes: 60 gives every sample, and 240 is quicker."""

    def __init__(self, folder, machine=None, *, advance=None, step_s=240, python=sys.executable):
        self.folder, self.machine = folder, machine or Machine()
        self.advance, self.step_s, self.python = advance, step_s, python
        self.elapsed_s = 0
        self.events, self.puppets = [], {}
        self.zipapp = folder / "burnin.pyz"
        self.zipapp.write_bytes(bundle.build())
        self.spool = folder / "spool"
        self._install()
        self._boot()

    def at(self, hours, action):
        """Calls `action` once, when that many hours have passed since the rig was made."""
        self.events.append((hours * 3600, action))

    def set(self, **changes):
        return lambda: vars(self.machine).update(changes)

    def reboot(self):
        """Cuts the power: nothing gets to say goodbye."""
        self.kill()
        self._boot()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def ctrl_c(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(PATIENCE_S)

    def run(self, shop, key):
        self._show()
        self.puppets = {}
        log = self.folder / "console.txt"
        with _listener() as clock, _listener() as tools, log.open("w") as console:
            self.process = self._launch([shop, key], clock, tools, console)
            try:
                self._keep_time(clock, tools)
                self.process.wait(PATIENCE_S)
                self.survivors = [name for name, p in self.puppets.items() if not p.is_gone()]
            finally:
                self.kill()
                for puppet in self.puppets.values():
                    puppet.wire.close()
                    puppet.link.close()
        return Outcome(self.process.returncode, log.read_text())

    def _launch(self, arguments, clock, tools, console):
        environment = {
            "PATH": str(self.folder / "bin"),
            "RIG_ROOT": str(self.folder),
            "RIG_PORT": str(tools.getsockname()[1]),
            "RIG_CLOCK_PORT": str(clock.getsockname()[1]),
        }
        command = [self.python, "-IS", STAND_INS / "moved_clock.py", self.zipapp, *arguments]
        command += ["--spool", self.spool]
        return subprocess.Popen(command, env=environment, stdout=console, stderr=console)

    def _keep_time(self, clock, tools):
        with clock.accept()[0] as link, link.makefile("rw") as wire:
            link.settimeout(PATIENCE_S)
            for line in wire:
                while len(self.puppets) < 3:
                    puppet = Puppet(tools.accept()[0])
                    self.puppets[puppet.argv[0]] = puppet
                seconds = max(float(line), self.step_s)
                self._pass(seconds)
                if self.process.poll() is not None:
                    return
                print(seconds, file=wire, flush=True)

    def _pass(self, seconds):
        self.elapsed_s += seconds
        if self.advance:
            self.advance(seconds)
        for name, puppet in self.puppets.items():
            # The command stops its tools before it waits for a shop that is away.
            with contextlib.suppress(ConnectionError):
                if not puppet.done:
                    puppet.say(*self._script(name, puppet, seconds))
        for event in [event for event in self.events if event[0] <= self.elapsed_s]:
            self.events.remove(event)
            event[1]()
        self._show()

    def _script(self, name, puppet, seconds):
        first = not puppet.age_s
        puppet.age_s += seconds
        if name == "gpu_burn":
            return self._gpu_burn(puppet, seconds)
        if name == "stressapptest":
            asked = puppet.option("-s")
            if puppet.age_s >= asked:
                return output.sat_end(asked), 0
            start = output.sat_start(puppet.option("-M"), asked) if first else ""
            return f"{start}Log: Seconds remaining: {int(asked - puppet.age_s)}\n", None
        if name == "stress-ng":
            asked = puppet.option("--timeout")
            return (output.stress_ng_end(asked), 0) if puppet.age_s >= asked else ("", None)
        text, self.machine.kernel_says = self.machine.kernel_says, ""
        return text, None

    def _gpu_burn(self, puppet, seconds):
        """Like the real one, it exits 0 whatever its verdict, and says OK for no work."""
        errors, asked = self.machine.gpu_errors, int(puppet.argv[-1])
        puppet.work += 0 if self.machine.idle else int(seconds) * 55
        text = output.progress(min(100 * puppet.age_s / asked, 100), puppet.work, errors) * 20
        if puppet.age_s < asked:
            return text, None
        return text + output.burn_end("FAULTY" if errors else "OK"), 0

    def _boot(self):
        self._write("proc/sys/kernel/random/boot_id", f"{uuid.uuid4()}\n")

    def _show(self):
        machine = self.machine
        idle = {"load": 0, "watts": 21.5, "mask": 1, "gen": 1} if machine.idle else {}
        total, free = machine.mem_total_kb, machine.mem_total_kb - 2_500_000
        self._write("reading.csv", output.reading(machine.uuid, machine.gpu_temp_c, **idle))
        self._write("card.csv", output.card(machine.uuid))
        self._write("dmidecode.txt", machine.dmidecode)
        self._write("proc/meminfo", f"MemTotal:  {total} kB\nMemAvailable:  {free} kB\n")
        self._write("sys/class/hwmon/hwmon3/temp1_input", f"{machine.cpu_temp_c}125\n")

    def _install(self):
        puppet = f'exec "{sys.executable}" -IS "{STAND_INS}/puppet.py" "${{0##*/}}" "$@"'
        cat = '/bin/cat "$RIG_ROOT"'
        programs = {
            "gpu_burn": puppet,
            self.machine.memory_tool: puppet,
            "dmesg": f'[ "$1" = --follow-new ] || exit 0\n{puppet}',
            "dmidecode": f"exec {cat}/dmidecode.txt",
            "nvidia-smi": f"case $1 in *=name*) exec {cat}/card.csv; esac\nexec {cat}/reading.csv",
        }
        for name, script in programs.items():
            self._write(f"bin/{name}", f"#!/bin/sh\n{script}\n")
            (self.folder / "bin" / name).chmod(0o755)
        self._write("proc/cpuinfo", "model name\t: AMD Ryzen 9 9950X 16-Core Processor\n")
        self._write("sys/class/hwmon/hwmon0/name", "nvme\n")
        self._write("sys/class/hwmon/hwmon0/temp1_input", "35850\n")
        self._write("sys/class/hwmon/hwmon3/name", "k10temp\n")

    def _write(self, name, text):
        path = self.folder / name
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


def _listener():
    listener = socket.create_server(("127.0.0.1", 0))
    listener.settimeout(PATIENCE_S)
    return listener
