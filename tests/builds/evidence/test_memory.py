import pytest

from builds.evidence.memory import MemoryTarget, judge_dmidecode, judge_figures
from tests.burnin.output import COBALT_MEMORY, MAX_MEMORY, dimm, dmidecode

COBALT, MAX = MemoryTarget(64, 3600), MemoryTarget(128, 3600)


def pair(first=None, second=None, **options):
    return dmidecode(None, first or dimm(), None, second or first or dimm(), **options)


def problems(verdict):
    return {f.check: f.outcome for f in verdict.findings if f.outcome != "clean"}


def test_a_good_kit_gives_the_profile_for_the_certificate():
    verdict = judge_dmidecode(MAX_MEMORY, MAX)
    assert (verdict.outcome, verdict.installed_gb, verdict.speed_mts) == ("clean", 128, 3600)
    assert verdict.profile == "4 x 32GB DDR5 at 3600 MT/s, EX32G-5600"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (pair(dimm(size="32768 MB")), {}),
        (pair(dimm(size="32 GiB")), {}),
        (pair(dimm(speed="3600 MHz")).replace("Memory Speed", "Clock Speed"), {}),
        (pair().replace("\t", "").replace("\n", "\r\n\r\n"), {}),
        (MAX_MEMORY, {"Memory size": "failed"}),
        (pair(dimm(), dimm(speed="3200 MT/s")), {"Memory speed": "failed"}),
        (pair(dimm(speed="Unknown")), {"Memory speed": "incomplete"}),
        (pair(dimm(), dimm(part="EX32G-6000")), {"Matching modules": "failed"}),
        (pair(dimm(size="16 GB"), dimm(size="48 GB")), {"Matching modules": "failed"}),
        (pair(dimm(part="Not Specified")), {"Matching modules": "incomplete"}),
        (pair(dimm(kind="DDR4")), {"Memory type": "failed"}),
        (pair(dimm(kind="<OUT OF SPEC>")), {"Memory type": "incomplete"}),
        (dmidecode(dimm(), dimm(), None, None), {"Memory channels": "failed"}),
        (dmidecode(dimm(size="64 GB"), None, None, None), {"Memory channels": "failed"}),
        (pair(slots=[("BANK 0", "DIMM 0")] * 4), {"Memory channels": "incomplete"}),
        (MAX_MEMORY[: MAX_MEMORY.index("Handle 0x0022")], {"Memory size": "incomplete"}),
    ],
)
def test_each_rule_names_what_is_wrong(text, expected):
    assert problems(judge_dmidecode(text, COBALT)) == expected


@pytest.mark.parametrize(
    "form", ["DIMM_{c}{n}", "DIMM{c}{n}", "Channel{c}-DIMM{n}", "Controller{i}-ChannelA-DIMM{n}"]
)
def test_channels_are_found_under_each_boards_names(form):
    slots = [("BANK 0", form.format(c=c, i=i, n=n)) for i, c in enumerate("AB") for n in (1, 2)]
    assert judge_dmidecode(pair(slots=slots), COBALT).outcome == "clean"
    lopsided = dmidecode(dimm(), dimm(), None, None, slots=slots)
    assert judge_dmidecode(lopsided, COBALT).outcome == "failed"


@pytest.mark.parametrize("text", ["", "/dev/mem: Permission denied", "Memory Device"])
def test_missing_output_is_incomplete_and_never_zero(text):
    verdict = judge_dmidecode(text, MAX)
    assert (verdict.outcome, verdict.installed_gb, verdict.speed_mts) == ("incomplete", None, None)


@pytest.mark.parametrize(("kb", "outcome"), [(60 * 1024**2, "clean"), (31 * 1024**2, "failed")])
def test_the_kernel_must_see_nearly_all_that_is_fitted(kb, outcome):
    assert judge_dmidecode(COBALT_MEMORY, COBALT, kb).outcome == outcome


@pytest.mark.parametrize(
    ("gb", "mts", "outcome"),
    [(128, 3600, "clean"), (128, 4800, "clean"), (128, 3599, "failed"), (96, 3600, "failed")],
)
def test_typed_figures_need_the_full_size_and_the_speed(gb, mts, outcome):
    assert judge_figures(gb, mts, MAX).outcome == outcome
