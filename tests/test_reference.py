"""Agreement with an independent simulator, and with figures in print."""

import tomllib
from math import hypot
from pathlib import Path

import numpy as np
import pytest

from bandit_core import Experiment, load, run, sweep
from bandit_core.experiment.presets import PRESETS

REFERENCE = tomllib.loads((Path(__file__).parent / "fixtures" / "reference.toml").read_text())
SLACK = {"optimal": 0.002, "final_optimal": 0.004, "stop_step": 2}


@pytest.mark.parametrize("name", REFERENCE)
def test_results_agree_with_an_independent_simulator(name):
    *_, cases = REFERENCE[name].values()
    keys = {key: REFERENCE[name][key] for key in ("runs", "steps", "scenario")}
    results = run(Experiment(policy=[case["policy"] for case in cases], **keys))
    for place, case in enumerate(cases):
        for measure in case.keys() - {"policy"}:
            mean, error = case[measure]
            ours = results.estimate(measure, place)
            assert ours.mean == pytest.approx(mean, abs=4.5 * hypot(error, ours.se) + SLACK.get(measure, 1e-9))


def test_the_testbed_has_its_known_shape():
    results = run(load("testbed").edit(runs=6000, policy=["epsilon-greedy epsilon=0", "ucb c=2"]))
    assert results.curve("best")[0] == pytest.approx(1.539, abs=0.025)
    assert results.estimate("final_optimal", "greedy").mean == pytest.approx(0.35, abs=0.025)
    assert results.curve("reward", "UCB")[:20].argmax() + 1 == 11


def test_the_parameter_study_peaks_where_the_book_does():
    peaks = [curve.best for curve in sweep(load("parameter-study").edit(runs=4000)).curves]
    assert [peak.estimate.mean for peak in peaks] == pytest.approx([1.33, 1.41, 1.48, 1.45], abs=0.025)
    assert [peak.value for peak in peaks] in ([1 / 16, 1 / 4, 1 / 2, 1], [1 / 16, 1 / 4, 1, 1])


def test_change_detection_keeps_regret_low_on_the_switching_problem():
    assert run(load("switching").edit(policy="glr-kl-ucb", runs=100)).estimate("regret").mean < 80


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_runs_and_says_what_to_look_for(name):
    preset = load(name)
    results = run(preset.cut_to(min(preset.steps, 3000), runs=8))
    assert np.isfinite(results.totals).all()
    assert preset.title and 100 < len(preset.about) < 265  # three lines of the Live screen


@pytest.mark.parametrize(
    ("name", "winner"),
    [
        ("testbed", "ε-greedy 0.1"),
        ("optimistic", "greedy α=0.1 Q1=5"),
        ("ucb-testbed", "UCB"),
        ("ucb-family", "Bayes-UCB"),
        ("auer", "εn-greedy c=0.15"),
        ("garivier-cappe", "KL-UCB+"),
        ("switching", "GLR-KL-UCB"),
        ("ads", "Thompson"),
        ("personalise", "Thompson per segment"),
        ("linear", "LinUCB"),
    ],
)
def test_presets_are_won_by_the_policy_that_their_description_names(name, winner):
    preset = load(name)
    results = run(preset.edit(runs=min(preset.runs, 4_000_000 // preset.steps)))
    assert results.labels[results.ranking()[0]] == winner
