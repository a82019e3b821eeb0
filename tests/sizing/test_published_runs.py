from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.sizing_accuracy import Figure, load_runs, ran_on_a_5090, summary
from sizing.machines import DEFAULT_MACHINES
from tests.sizing.helpers import workload_from

RUNS = [run for run in load_runs() if run.describable]


@pytest.mark.parametrize("machine", DEFAULT_MACHINES, ids=lambda machine: machine.slug)
@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.workload.describe())
def test_no_published_run_is_wrongly_promised_or_refused(run, machine):
    assert not run.wrongly_promised(machine)
    assert not run.wrongly_refused(machine)


def test_at_most_a_quarter_of_the_recent_runs_are_undecided():
    fits = [run.fit(DEFAULT_MACHINES[1]) for run in RUNS if run.set == "recent"]
    assert 4 * sum(fit in ("tight", "unknown") for fit in fits) <= len(fits) == 26


def test_the_check_notices_a_wrong_verdict():
    small, large = (workload_from(f"params_b={size} task=inference") for size in (1, 70))
    run, cobalt = replace(RUNS[0], ram=Figure("", None)), DEFAULT_MACHINES[0]
    assert replace(run, workload=small, vram=Figure(">", 40)).wrongly_promised(cobalt)
    assert replace(run, workload=large, vram=Figure("<", 20)).wrongly_refused(cobalt)


def test_the_docs_hold_the_current_table():
    docs = Path(__file__).parents[2] / "docs" / "reference" / "measurements.md"
    assert summary() in docs.read_text(encoding="utf-8")


def test_jobs_that_ran_on_a_5090_are_never_refused_and_seldom_undecided():
    verdicts = ran_on_a_5090()
    assert not any(fits["does_not_fit"] for fits in verdicts.values())
    assert verdicts["known"]["fits"] >= 0.9 * verdicts["known"].total()
