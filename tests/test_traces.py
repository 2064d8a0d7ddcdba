"""Traces of one run, and the step axis."""

import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from driving import at_both_sizes, make_app, screen_text, settle, synchronous, using

from bandit_core import Experiment, Replay, load, run, trace_run
from bandit_core.analysis.charts import curve_chart, results_chart
from bandit_core.analysis.traces import trace_charts
from bandit_tui.drawing.axes import Scale
from bandit_tui.drawing.curves import polyline_of
from bandit_tui.drawing.plot import Plot


@pytest.mark.parametrize("window", [None, (1990, 2040)])
def test_a_trace_is_the_run_that_was_averaged(window):
    experiment = load("switching").edit(runs=3, scenario=load("switching").scenario.edit(goal="minimize", delay=2))
    traces = trace_run(experiment, ["Thompson", 5], run=2, window=window)
    for order, place in enumerate(traces.places):
        replay = Replay(experiment, place, 2)
        earlier = replay.at(traces.window[0])
        for point in (0, 20, -1):
            moment = replay.at(traces.steps[point])
            assert np.array_equal(traces.estimates[order, point], moment.estimates, equal_nan=True)
            assert np.array_equal(traces.truth[point], moment.truth)
            assert traces.regret[order, point] == moment.recent[-1].regret
        assert np.array_equal(traces.pulls[order].sum(axis=0), moment.pulls - earlier.pulls)


def test_memory_does_not_grow_with_the_steps():
    peaks = []
    for steps in (20_000, 20_000, 400_000):
        tracemalloc.start()
        trace_run(load("rare-clicks").edit(steps=steps))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 1e6


@pytest.mark.parametrize("arms", [20, 3000])
def test_of_many_arms_it_picks_those_that_matter(arms):
    means = [0.0] * arms
    means[7], means[arms - 2] = 5, 9
    change = {"step": 2 * arms, "means": [*means[:-2], 0, 0]}
    experiment = Experiment(scenario={"means": means, "change": change}, policy="ucb", steps=4 * arms)
    (chart,) = trace_charts(trace_run(experiment))
    assert {"8", str(arms - 1)} <= {row.label for row in chart.strip.rows} and len(chart.strip.rows) <= 5


def test_the_command_line_writes_traces(cli):
    options = ("run", "--scenario", 'means=[0.1, 0.9], names=["=A", "$b$"]', "--steps", 40, "--runs", 2)
    assert cli(*options, "--trace", "t.csv", "--trace", "t.svg").status == 0
    table = pd.read_csv("t.csv")
    assert list(table) == ["policy", "step", "arm", "estimate", "truth", "pulls", "regret"] and len(table) == 3 * 40 * 2
    assert table.groupby("policy").pulls.sum().tolist() == [40] * 3 and set(table.arm) == {"'=A", "$b$"}
    assert "$b$" in Path("t.svg").read_text()
    cli(*options, "--trace", "t.csv", "--out", "t.csv").assert_refused("both name")
    cli(*options, "--trace", "t.txt").assert_refused(".csv")
    cli(*options, "--trace", "t.csv", "--policy", "ucb c=1..2:20").assert_refused("12 policies")


@at_both_sizes
@synchronous
async def test_trace_shares_the_playhead_and_a_click_seeks(size):
    async with using(make_app("switching", runs=8), size) as user:
        await user.press(".", "5", "f", "[")
        regret = user.lab.results.per_run("regret", 5)[0]
        assert user.sees(f"GLR-KL-UCB: regret {regret:.1f}", "↺", "┊", "D-Thompson γ=0.95: regret")
        await user.click("┊")
        assert abs(user.lab.playhead.step - 1000) < 100 and "↺" not in screen_text(user.app).rpartition("╯")[0]
        sought = user.lab.playhead.step
        await user.press("h", "1")
        assert user.step == sought
        await user.press("5", "e", "down", "enter")
        assert "GLR-KL-UCB" not in set(pd.read_csv("switching-trace.csv").policy)


@synchronous
async def test_live_traces_the_watched_run_where_there_is_room():
    async with using(make_app(runs=8), (200, 55)) as user:
        await user.press("f")
        assert user.sees("▲ ε-greedy 0.1: regret 217")
        await user.pilot.resize_terminal(120, 40)
        await settle(user.pilot)
        assert "regret 217" not in screen_text(user.app)


@synchronous
async def test_the_step_axis_zooms_pans_and_follows():
    async with using(make_app("ucb-testbed", runs=200)) as user:
        await user.press("f", *"kkkk")
        assert user.lab.axis.window == (0, 50)
        await user.press("c", *["shift+left"] * 4, "escape", "right")
        assert user.lab.axis.window == (10, 60)
        await user.press("g")
        await user.enter("500")
        assert user.lab.axis.window == (490, 540) and user.sees(" 520 ")
        await user.press("j", "0")
        assert user.lab.axis.window is None


def drawn(preset, name, place, **options):
    experiment = load(preset).edit(runs=100)
    chart = curve_chart(experiment, run(experiment).curves, name, **options)
    line = next(line for line in chart.lines if line.place == place)
    return chart, polyline_of(chart, line, line.y, Scale(*chart.x_range), 40).values


def test_the_first_and_last_dots_are_averages_like_the_rest():
    _, switching = drawn("switching", "optimal", 3)
    assert switching[-1] == pytest.approx(switching[-2], abs=0.15)
    _, drift = drawn("drift-constant", "optimal", 2)
    assert drift[0] < 0.25


def test_the_spike_shows_when_zoomed():
    _, rewards = drawn("ucb-testbed", "reward", 0, window=(0, 20))
    assert rewards.argmax() + 1 == 11


def test_bands_are_a_shade_and_the_chosen_curve_is_whole_and_named():
    for front in (0, 1, 2):
        chart, _ = drawn("testbed", "regret", 0, front=front)
        rows = Plot(chart, 100, 30).rows()
        spans = [span for row in rows for span in row]
        assert any(span.shaded for span in spans) and not any("░" in span.text for span in spans)
        assert rows[-3][1].role == front
        assert sum(span.text.strip().endswith("ε-greedy 0.01") for span in spans) == 1


def test_runs_that_stop_at_the_last_step_are_not_averaged_away():
    results = run(load("peeking").edit(runs=400))
    chart = results_chart(results, "stopped")
    ends = [polyline_of(chart, line, line.y, Scale(*chart.x_range), 40).values[-1] for line in chart.lines]
    assert ends == pytest.approx([results.estimate("stopped", line.place).mean for line in chart.lines])
    assert min(ends) > 0 and results.plot().get_ylabel() == "Runs that have stopped"


@pytest.mark.parametrize(("height", "is_named"), [(6, False), (12, True)])
def test_a_chart_keeps_room_for_names_only_where_they_have_rows(height, is_named):
    chart = results_chart(run(load("best-arm").edit(runs=8, steps=500)), "regret")
    lines = ["".join(span.text for span in row).rstrip() for row in Plot(chart, 78, height).rows()]
    assert any("Top-two" in line for line in lines) == is_named
    assert (len(lines[-1]) == 78) != is_named
