"""Stopping rules, the policies that look for the best arm, and their measures."""

from math import ceil, log
from pathlib import Path

import numpy as np
import pytest
from driving import at_both_sizes, make_app, screen_text, synchronous, using
from scipy import optimize, special, stats
from test_docs import blocks

from bandit_core import Experiment, IndexPolicy, InputError, Replay, Scenario, load, parameter, run, verdict
from bandit_core.analysis.theory import least_pulls

SEEKERS = [
    "top-two-thompson",
    "track-and-stop",
    "lucb",
    "successive-elimination",
    "successive-rejects",
    "sequential-halving",
]
STOPPERS = ["top-two-thompson stop=sequential", *SEEKERS[1:4], "ucb1 scale=9 stop=sequential"]


def kl(m, q):
    return special.rel_entr(m, q) + special.rel_entr(1 - m, 1 - q)


def least_evidence(n, means):
    best = means.argmax()
    pooled = (n[best] * means[best] + n * means) / (n[best] + n)
    return np.delete(n[best] * kl(means[best], pooled) + n * kl(means, pooled), best).min()


@pytest.mark.parametrize("rule", ["sequential", "z-test"])
def test_a_run_stops_at_the_first_look_past_the_bar(rule):
    policy = {"name": "ucb1", "scale": 5, "stop": rule, "risk": 0.1, "look": 7}
    experiment = Experiment(scenario={"means": [0.3, 0.6, 0.45], "delay": 3}, policy=policy, runs=20, steps=4000)
    results = run(experiment)
    for number in (0, 11, 19):
        replay = Replay(experiment, run=number)
        stop = int(results.per_run("stop_step")[number])
        for step in range(14, stop + 1, 7):
            moment = replay.at(step)
            bar = log(2 * (1 + log(step - 3)) / 0.1) if rule == "sequential" else stats.norm.isf(0.05) ** 2 / 2
            evidence = least_evidence(moment.seen, moment.means)
            assert moment.trial[:2] == pytest.approx((evidence, bar)) and (evidence > bar) == (step == stop)
        answer = moment.means.argmax()
        assert results.per_run("bias")[number] == pytest.approx(moment.means[answer] - moment.truth[answer])
        end = replay.at(4000, history=4000 - stop)
        assert {pull.arm for pull in end.recent} == {answer} and end.pulls.sum() == 4000
        assert f"Stopped at step {stop:,}" in end.update


@pytest.mark.parametrize(
    "scenario",
    [
        {"means": [1e9, 1e9 + 0.5, 1e9 - 0.2]},
        {"means": [-3, -3.5, -2], "goal": "minimize", "batch": 40, "delay": 15},
        {"rewards": "poisson", "means": [2, 3, 0]},
        {"rewards": "exponential", "means": [2, 3, 1]},
        {"rewards": "exponential", "means": [2, 1, 3], "goal": "minimize"},
        {"means": [0.2, 0.25, 0], "trials": 20},
        {"rewards": "beta", "means": [0.3, 0.5, 0.1]},
        {"means": [0.3, 0.6, *[0.3] * 18]},
    ],
)
def test_every_seeker_finds_the_best_arm_on_every_model(scenario):
    results = run(Experiment(scenario=scenario, policy=[*STOPPERS, *SEEKERS[4:]], runs=100, steps=9000))
    for place, row in enumerate(results.summary()):
        assert row["found_best"] >= 0.95 and row["wrong_stop"] <= 0.05, row["label"]
        assert row["stopped"] >= 0.95 if place < len(STOPPERS) else row["stopped"] == 0, row["label"]


def test_equal_arms_in_batches_keep_to_the_risk():
    results = run(Experiment(scenario={"means": [0.3] * 3, "batch": 50}, policy=STOPPERS, runs=300, steps=3000))
    assert all(row["wrong_stop"] == row["stopped"] < 0.05 for row in results.summary())


def test_an_answer_is_judged_by_the_arms_when_it_was_given():
    scenario = {"means": [1, 0], "sd": 0.1, "change": {"step": 50, "means": [0, 3]}}
    lineup = ["uniform stop=sequential", "explore-then-commit pulls=5"]
    stopper, tester = run(Experiment(scenario=scenario, policy=lineup, runs=50, steps=100)).summary()
    assert (stopper["wrong_stop"], stopper["found_best"], stopper["simple_regret"]) == (0, 0, 3)
    assert abs(stopper["bias"]) < 0.1 and tester["simple_regret"] == 3


def test_the_winners_curse_is_measured_when_a_test_commits():
    results = run(Experiment(scenario={"means": [0, 0], "sd": 1}, policy="explore-then-commit pulls=4", runs=4000))
    assert results.estimate("bias").mean == pytest.approx(0.5 / np.sqrt(np.pi), abs=0.03)


def test_the_proportions_are_the_best_there_are():
    means = np.array([0.5, 0.45, 0.43, 0.02])
    found = optimize.minimize(
        lambda logs: -log(least_evidence(special.softmax(logs), means)), [3, 3, 2, -1], method="Nelder-Mead", tol=1e-10
    )
    assert least_pulls(Scenario(means=means), 0.2) == pytest.approx(np.exp(found.fun) * kl(0.1, 0.9), rel=1e-3)
    experiment = Experiment(scenario={"means": means, "trials": 1000}, policy="track-and-stop stop=never", steps=9000)
    shares = Replay(experiment).at(9000).pulls / 9000
    assert shares[:3] == pytest.approx(special.softmax(found.x)[:3], abs=0.015)
    assert least_pulls(Scenario(means=[0, 1], sd=[1, 2]), 0.1) is None


def test_fixed_budgets_are_spent_as_defined():
    experiment = Experiment(scenario={"means": [5, 4, 3, 2, 1], "sd": 0.01}, policy=SEEKERS[4:], steps=600)
    c = 0.5 + 1 / 2 + 1 / 3 + 1 / 4 + 1 / 5
    assert Replay(experiment, 0).at(600).pulls[1:].tolist() == [ceil(595 / (c * live)) for live in (2, 3, 4, 5)]
    assert Replay(experiment, 1).at(600).pulls[1:].tolist() == [40 + 66 + 100, 40 + 66, 40, 40]


def test_a_race_drops_tied_arms_at_random():
    results = run(
        Experiment(scenario={"means": [0] * 7, "rewards": "bernoulli"}, policy=SEEKERS[4:], runs=2000, steps=70)
    )
    assert results.pulls == pytest.approx(np.full((2, 7), 10), abs=0.6)


def test_a_floor_gives_every_arm_its_share_and_a_chance_policy_the_true_chance():
    experiment = Experiment(
        scenario={"means": [0, 1, 0]}, policy=["thompson floor=0.1", "exp3 gamma=0.001 floor=0.3"], runs=200
    )
    assert run(experiment).pulls[0] == pytest.approx([100, 800, 100], abs=4)
    replay = Replay(experiment, 1)
    moment = next(moment for _ in range(50) if (moment := replay.step()).recent[-1].reward)
    assert "(3 × 0.333)" in moment.update


@pytest.mark.parametrize("debug", [False, True])
def test_the_guides_rule_of_ones_own_stops(debug):
    exec(blocks("stopping.md", "python")[0], {"__name__": "notebook"})
    experiment = Experiment(scenario={"means": [0, 1]}, policy=["ahead lead=6 look=4"], runs=5, steps=50)
    results = run(experiment, debug=debug)
    stop = int(results.per_run("stop_step")[0])
    before, then = (Replay(experiment).at(step) for step in (stop - 4, stop))
    assert stop % 4 == 0 and before.pulls[1] < 6 <= then.pulls[1] and not results.per_run("wrong_stop").any()
    assert "Its own rule named Arm 2" in then.update


def test_a_plug_ins_own_floor_keeps_its_meaning():
    class Floored(IndexPolicy):
        name = "floored"
        run_state = ("risk",)
        floor: float = parameter(5.0, "The least index.")

        def index(self, arm, run):
            run.risk = 7
            return max(arm.mean, self.floor)

    results = run(
        Experiment(scenario={"means": [0, 1]}, policy=["floored floor=-9", "floored stop=sequential"], runs=9)
    )
    assert results.estimate("regret", 0).mean == 1 and results.estimate("stop_step", 1).mean < 30


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ("thompson floor=0.2", "at most 1/10"),
        ("uniform stop=z-test look=2000", "Lower look, or raise steps"),
        ("uniform risk=0.01", "Add stop=sequential"),
        ("uniform stop=own", "no rule of its own"),
        ("uniform stop=soon", "'sequential'"),
        ("lucb risk=1", "below 1"),
        ("lucb look=10 last_look=5", "before the first look"),
    ],
)
def test_settings_that_cannot_work_are_refused(policy, words):
    with pytest.raises(InputError, match=words):
        load("testbed").edit(policy=policy)


def test_the_verdict_speaks_of_time_and_errors():
    results = run(load("best-arm").edit(runs=100))
    time, cut_off, errors, *_ = verdict(results)
    soonest = min(results.summary(), key=lambda row: row["stop_step"])
    assert time.startswith(f"{soonest['label']} stops soonest, after {soonest['stop_step']:,.0f}")
    assert f"Thompson {results.estimate('stopped', 'Thompson').mean:.1%}" in cut_off and "wrong arm" in errors
    false, careless = verdict(run(load("peeking")))
    assert "false positive: twenty looks 25.5%" in false and careless.endswith("twenty looks and after Thompson.")
    assert "Thompson 46.8%" in verdict(run(load("seasons")))[0]
    assert "names the best arm most often" in verdict(run(load("fixed-budget").edit(runs=200)))[0]


def test_the_measures_reach_tables_sweeps_and_files(cli):
    options = ("--means", "0.3,0.6", "--runs", 30, "--policy", "lucb risk=0.001,10%")
    report = cli("run", *options, "--out", "r.json", "--chart", "stopped", "--out", "r.svg", "--json").json
    assert cli("run", "r.json", "--json").json["policies"] == report["policies"]
    assert "least possible mean" in Path("r.svg").read_text()
    swept = cli("sweep", *options, "--measure", "stop_step", "--json").json["sweep"]
    assert [row["mean"] for row in swept] == [row["stop_step"] for row in report["policies"]] and swept[1]["best"]
    assert "never stopped" in cli("sweep", *options, "--measure", "stop_step", "--steps", 30).out
    cli("run", "--chart", "stopped", "--out", "x.svg").assert_refused("can stop")
    assert "Bias" in cli("run", *options).out and "At step" not in cli("run", "--runs", 9).out


@at_both_sizes
@synchronous
async def test_the_app_shows_the_evidence_the_race_and_the_stop(size):
    async with using(make_app("best-arm", runs=20), size) as user:
        await user.press("]", "]", "g")
        await user.enter("300")
        trial = user.lab.watcher.moment.trial
        assert user.sees("×3", f"{trial.evidence:.1f} of {trial.threshold:.1f} needed")
        await user.press("f")
        assert user.sees("Stopped at step 769", "last one") and screen_text(user.app).count("│×") == 4
        assert "best possible" not in screen_text(user.app)  # its chart has given way to the evidence
        _, evidence = user.app.screen.query_one("#evidence").chart.lines
        assert evidence.x[evidence.starred] == 769
        assert evidence.y[evidence.starred] == user.lab.watcher.moment.trial.evidence
        await user.press("5")
        assert user.sees("stopped at 769")
        await user.press("2")
        assert user.sees("Runs that have stopped", "least possible mean: 574", "stops soonest")
        assert ("Lai-Robbins" in screen_text(user.app)) == ("Cumulative regret" in screen_text(user.app))


@synchronous
async def test_the_form_switches_a_rule_on_and_play_copes_with_late_looks():
    async with using(make_app(runs=8)) as user:
        await user.edit("more-keys", "a stopping rule")
        await user.edit("look", "900")
        await user.edit("more-keys", "a floor")
        assert user.lab.experiment.labels[2] == "ε-greedy 0.1 sequential look=900 floor=0.02"
        await user.press("4", "a", "i")
        assert user.sees("pull 2 of 50")
