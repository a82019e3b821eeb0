import json
import os
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builds.evidence.findings import Finding
from builds.evidence.logs import MAX_LOG_BYTES, TOOLS, decode_log, read_log
from builds.evidence.memory import MemoryTarget, judge_dmidecode
from burnin.tools import memory_command
from tests.burnin import output
from tests.burnin.output import burn_end, progress, sat_end, sat_start, stress_ng, stress_ng_end
from workshop.errors import Invalid

BURN = "".join(progress(percent, percent * 10) for percent in range(1, 101))
HUNG = "".join(progress(percent, min(percent, 70)) for percent in range(1, 101))
ONE_IDLE = "100.0%  proc'd: 90 (5 Gflop/s) - 0 (0 Gflop/s)   errors: 0 - 0   temps: 70 C - -- "
BOOT = "[    0.412345] MCE: In-kernel MCE decoding enabled.\n"
OLD_NAMES = "name, clocks_throttle_reasons.hw_slowdown\nNVIDIA GeForce RTX 5090, "
CARD = output.card()
CASES = [
    ("gpu-burn", BURN + burn_end(), "clean"),
    ("gpu-burn", "100.0%  proc'd: 2K   errors: 0   temps: 60 C" + burn_end(), "clean"),
    ("gpu-burn", BURN + burn_end("FAULTY"), "failed"),
    ("gpu-burn", progress(1, 1, errors=-7) + BURN + burn_end(), "failed"),
    ("gpu-burn", ONE_IDLE.replace("0 - 0 ", "0 - 3 "), "failed"),
    ("gpu-burn", "No clients are alive!  Aborting", "failed"),
    ("gpu-burn", BURN, "incomplete"),
    ("gpu-burn", burn_end(), "incomplete"),
    ("gpu-burn", progress(100, 0) + burn_end(), "incomplete"),
    ("gpu-burn", HUNG + burn_end(), "incomplete"),
    ("gpu-burn", ONE_IDLE + burn_end() + "\tGPU 1: OK\n", "incomplete"),
    ("gpu-burn", BURN + burn_end() + BURN, "incomplete"),
    ("stressapptest", sat_start(seconds=20) + sat_end(20), "clean"),
    ("stressapptest", sat_start() + sat_end(incidents=10), "failed"),
    ("stressapptest", sat_start() + "Hardware Error: miscompare\n" + sat_end(), "failed"),
    ("stressapptest", "Status: FAIL - test encountered procedural errors", "failed"),
    ("stressapptest", sat_start() + "Log: User exiting early\n" + sat_end(), "incomplete"),
    ("stressapptest", sat_start() + sat_end(600), "incomplete"),
    ("stressapptest", sat_start() + sat_end(copied=0), "incomplete"),
    ("stressapptest", sat_start(), "incomplete"),
    ("stress-ng", stress_ng_end(), "clean"),
    ("stress-ng", stress_ng("info: skipped: 0", "info: failed: 0") + stress_ng_end(), "clean"),
    ("stress-ng", stress_ng("info: passed: 2: vm (2)", "info: successful run completed"), "clean"),
    ("stress-ng", stress_ng_end().replace("successful", "unsuccessful"), "failed"),
    ("stress-ng", stress_ng("fail: vm: bad read") + stress_ng_end(), "failed"),
    ("stress-ng", stress_ng("info: failed: 1: vm (1)") + stress_ng_end(), "failed"),
    ("stress-ng", stress_ng("info: skipped: 2: vm (2)") + stress_ng_end(), "incomplete"),
    ("stress-ng", stress_ng_end(operations=0), "incomplete"),
    (
        "stress-ng",
        stress_ng("info: setting to a 1 day, 0 secs run per stressor") + stress_ng_end(90),
        "incomplete",
    ),
    ("kernel", BOOT + "[    1.000000] EDAC MC: Ver: 3.0.0\n", "clean"),
    ("kernel", "Jan 04 10:00:01 bench kernel: usb 1-2: new device\n", "clean"),
    ("kernel", BOOT + output.XID, "failed"),
    ("kernel", "mce: [Hardware Error]: Machine check events logged", "failed"),
    ("kernel", "EDAC MC0: 1 CE on mc#0csrow#2", "failed"),
    ("kernel", "dmesg: read kernel buffer failed: Operation not permitted", "incomplete"),
    ("nvidia-smi", CARD, "clean"),
    ("nvidia-smi", CARD * 50_001, "incomplete"),
    ("nvidia-smi", OLD_NAMES + "Not Active", "clean"),
    ("nvidia-smi", OLD_NAMES + "Active", "failed"),
    ("nvidia-smi", output.card(name="NVIDIA GeForce RTX 5090 D"), "failed"),
    ("nvidia-smi", CARD + "No devices were found\n", "failed"),
    ("nvidia-smi", output.reading(temp=90), "failed"),
    ("nvidia-smi", output.card(limit=575, default=600), "incomplete"),
]


@pytest.mark.parametrize(("tool", "text", "outcome"), CASES, ids=range(len(CASES)))
def test_a_log_is_clean_only_with_work_done_and_no_error(tool, text, outcome):
    assert read_log(tool, text).outcome == outcome


@pytest.mark.parametrize("tool", TOOLS)
def test_another_tools_log_or_none_is_incomplete(tool):
    texts = ["", *(text for other, text, outcome in CASES if other != tool and outcome == "clean")]
    assert {read_log(tool, text).outcome for text in texts} == {"incomplete"}


@pytest.mark.parametrize("value", ["[N/A]", "N/A", "[Not Supported]", "[Unknown Error]", "nan", ""])
def test_a_missing_value_is_never_zero(value):
    assert read_log("nvidia-smi", output.reading(temp=value)).figures["temp_c"] is None


def test_each_card_keeps_its_own_error_count():
    line = ONE_IDLE.replace("0 - 0 ", "-5  (WARNING!)- 2  (WARNING!)")
    figures = read_log("gpu-burn", line).figures
    assert (figures["errors"], figures["max_temp_c"]) == ([5, 2], [70, None])


@st.composite
def damaged(draw):
    text = draw(st.sampled_from([output.MAX_MEMORY, *(text[-600:] for _, text, _ in CASES)]))
    junk = st.text(max_size=8) | st.sampled_from(["\0", "\ud800", "9" * 5000, "²", "\r", ", ", "-"])
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(junk) + text[at + draw(st.integers(0, 20)) :]
    return text


@settings(derandomize=True, deadline=None, max_examples=400)
@given(damaged())
def test_any_damaged_text_gives_a_reading_that_can_be_stored(text):
    readings = [read_log(tool, text) for tool in TOOLS]
    memory = judge_dmidecode(text, MemoryTarget(128, 3600))
    findings = [finding for reading in [*readings, memory] for finding in reading.findings]
    stored = [[f.as_dict() for f in findings], [r.figures for r in readings], memory.profile]
    assert b"\\u0000" not in json.dumps(stored, allow_nan=False, ensure_ascii=False).encode()
    assert [Finding.from_dict(data) for data in stored[0]] == findings


def test_an_unknown_tool_or_an_oversized_log_is_refused_naming_the_field():
    with pytest.raises(Invalid, match="tool: Choose one of gpu-burn"):
        read_log("furmark", "")
    with pytest.raises(Invalid, match=r"text: .* limit of 10 MB"):
        decode_log("x" * (MAX_LOG_BYTES + 1))


@pytest.mark.parametrize("upload", ["OK".encode("utf-16"), "OK".encode("utf-8-sig"), "O\0K"])
def test_uploaded_logs_are_decoded_so_that_they_can_be_stored(upload):
    assert decode_log(upload) == "OK"


@pytest.mark.parametrize(
    "line", ["NVRM:\xa0Xid\xa0(PCI:1): 79", "\x1b[33mNVRM: \x1b[0mXid (PCI:1): 79"]
)
def test_colours_and_no_break_spaces_hide_no_fault(line):
    assert read_log("kernel", decode_log(f"[ 7311.020417] {line}\n")).outcome == "failed"


@pytest.mark.parametrize(
    "junk", [b"\0" * 9000, b"\xff" * 9000, bytes(range(256)) * 40, b"\xe2\x94"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_fault_is_found_in_a_log_that_ends_in_junk(encoding, junk):
    log = "[ 7311.020417] Kernel panic - not syncing\n".encode(encoding) + junk
    assert read_log("kernel", decode_log(log)).outcome == "failed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "extra", "outcome"),
    [
        ("stressapptest", [], "clean"),
        ("stressapptest", ["--force_errors"], "failed"),
        ("stress-ng", [], "clean"),
    ],
)
def test_the_real_tools_are_read_when_run_as_the_bench_runs_them(tool, extra, outcome, tmp_path):
    if not shutil.which(tool) and "CI" not in os.environ:
        pytest.skip(f"{tool} is not installed")
    command = [*memory_command(tool, 32, 1), *extra]
    text = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=tmp_path)
    reading = read_log(tool, decode_log(text.stdout[:1_000_000]))
    assert reading.outcome == outcome, reading.findings
    assert reading.figures["requested_seconds"] == 1
