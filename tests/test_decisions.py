"""What a policy decides by, in figures and in the Arms pane."""

from pathlib import Path

import numpy as np
import pytest
from driving import at_both_sizes, make_app, screen_text, synchronous, using

from bandit_core import BetaBelief, Experiment, IndexPolicy, PolicyError, Replay, load
from bandit_core.policies.catalogue import BUILT_IN
from bandit_tui.drawing.arms import ArmsView
from bandit_tui.drawing.rows import width_of


def pane(experiment, step, width=70, height=1, policy=0):
    replay = Replay(experiment, policy)
    view = ArmsView(experiment.scenario, replay.policy, replay.at(step), ridges=False, truth=True, last_scale=None)
    rows = view.rows(range(experiment.scenario.size), width, height)
    assert max(map(width_of, rows)) <= width
    return ["".join(span.text for span in row) for row in rows]


@pytest.mark.parametrize(
    "scenario",
    [
        {"means": [0.1, 0.12, 0.3]},
        {"means": [0.1, 0.12, 0.3], "goal": "minimize", "payouts": [5, 4, 2]},
        {"means": [1e6, 1e6 + 0.1, 1e6], "goal": "minimize"},
        {"rewards": "poisson", "means": [2, 2.2, 1]},
        {"rewards": "exponential", "means": [2, 2.2, 1]},
        {"rewards": "bernoulli", "arms": 60},
    ],
)
@pytest.mark.parametrize("step", [70, 3000])
def test_the_chance_of_being_best_follows_the_beliefs(scenario, step):
    experiment = Experiment(scenario=scenario, policy="thompson", steps=step)
    decision = Replay(experiment).at(step).decision
    draws = np.array(
        [belief.quantiles(np.random.default_rng(arm).random(20_000)) for arm, belief in enumerate(decision.beliefs)]
    )
    winners = (experiment.scenario.sign * draws).argmax(axis=0)
    assert decision.chances_of_best == pytest.approx(np.bincount(winners, minlength=len(draws)) / 20_000, abs=0.012)
    busiest = decision.pulls.argmax()
    assert np.median(draws[busiest]) == pytest.approx(decision.estimates[busiest], abs=draws[busiest].std())
    for belief, draw in zip(decision.beliefs, decision.scores, strict=True):
        assert 1e-6 < belief.chance_below(np.array([draw]))[0] < 1 - 1e-6


def test_a_row_holds_one_moment():
    decision = Replay(load("ucb-testbed")).at(4).decision
    assert decision.pulls.sum() == 3
    assert np.array_equal(decision.pulls == 0, decision.scores == np.inf)
    assert np.array_equal(decision.pulls == 0, np.isnan(decision.estimates))


@pytest.mark.parametrize(("preset", "step"), [("rare-clicks", 300), ("ucb-testbed", 11)])
def test_whiskers_are_whole(preset, step):
    for row in pane(load(preset), step)[1:]:
        assert "┤" in row and "▶" not in row[1:] and "◀" not in row


def test_optimistic_starts_are_on_the_scale():
    assert all("●" in row for row in pane(load("optimistic"), 0)[1:])


def test_a_chance_policy_shows_its_chances_and_preferences():
    experiment = Experiment(scenario={"means": [0.1, 0.9]}, policy="gradient")
    decision = Replay(experiment).at(100).decision
    assert decision.scores == pytest.approx(np.exp(decision.details["H"]) / np.exp(decision.details["H"]).sum())
    heading, poor, good = pane(experiment, 100)
    assert " H chance" in heading and f"{decision.scores[1]:.1%}" in good and good.count("█") > 3 * poor.count("█")


def test_thompson_is_explained_by_its_belief():
    moment = Replay(load("beliefs"), run=2).at(2)
    assert moment.reason == f"Bold has the highest draw: {moment.scores[1]:.4f}, from Beta(2, 1)."
    assert moment.update == "A reward of 0 turns Beta(2, 1) into Beta(2, 2)."


def test_a_plug_in_declares_its_picture():
    class Jeffreys(IndexPolicy):
        name = "jeffreys"

        def index(self, arm, run):
            return run.beta(0.5 + arm.total, 0.5 + arm.n - arm.total)

        def belief(self, arm, run):
            return BetaBelief(0.5 + arm.total, 0.5 + arm.n - arm.total) if run.t < 50 else "wide"

        def details(self, arm, run):
            return {"wins": arm.total}

    experiment = Experiment(scenario={"means": [0, 1]}, policy="jeffreys")
    text = "\n".join(pane(experiment, 3, width=120, height=4))
    assert all(words in text for words in ("P(best)", "wins", "Beta(0.5, 1.5)", "Beta(1.5, 0.5)", "┃"))
    with pytest.raises(PolicyError, match="belief must return"):
        pane(experiment, 60)


@pytest.mark.parametrize("policy", BUILT_IN)
def test_every_policy_is_drawn_at_any_size(policy):
    for scenario in ({"means": [0, 0.5, 1], "delay": 3}, {"means": [0.2], "goal": "minimize"}):
        for step, width, height in ((0, 40, 1), (1, 12, 2), (9, 60, 3), (300, 190, 12)):
            rows = pane(Experiment(scenario=scenario, policy=policy), step, width, height)
            assert len(rows) == 1 + height * len(scenario["means"]) and "nan" not in "".join(rows)


def test_a_forced_pull_is_learnt_as_the_policy_would():
    replay = Replay(Experiment(scenario={"means": [1, 1]}, policy="epsilon-greedy initial=5 alpha=0.5"))
    assert replay.step(arm=1).estimates.tolist() == [5, 3]
    replay = Replay(Experiment(scenario={"means": [1, 1]}, policy="exp3 gamma=0.2"))
    replay.step(arm=1)
    assert replay.step().decision.details["H"].tolist() == [0, pytest.approx(0.2)]


@at_both_sizes
@synchronous
async def test_the_truth_can_be_masked(size):
    async with using(make_app("beliefs", runs=8), size) as user:
        await user.press("f", "v")
        assert user.sees("★")
        for keys in (["m"], ["5"]):
            await user.press(*keys)
            assert not any(
                secret in screen_text(user.app) for secret in ("★", "q*", "0.25, 0.5", "◈", "regret", "best possible")
            )
        await user.press("m")
        assert user.sees("★", "regret")


@synchronous
async def test_the_pulled_arm_and_the_best_stay_in_view_and_late_rewards_are_counted():
    scenario = {"means": [0] * 50 + [9] + [0] * 50, "batch": 7}
    async with using(make_app(runs=2, scenario=scenario, policy="explore-then-commit", view={}), (80, 24)) as user:
        await user.press("g")
        await user.enter("80")
        assert user.sees("▶80 ", " 51 ★", "late")
        assert user.lab.watcher.moment.decision.late.nonzero()[0].tolist() == [77, 78]


@synchronous
async def test_the_pulls_scroll_back_and_a_click_goes_to_one():
    async with using(make_app(runs=8)) as user:
        await user.press("f")
        user.app.screen.query_one("#pulls").focus()
        await user.press(*["pageup"] * 12, "down")
        assert user.sees("  881 ex", "End returns") and user.step == 1000
        await user.press("home")
        assert user.sees("    1 exploit arm 7")
        await user.click("    3 ex")
        assert user.step == 3 and "End returns" not in screen_text(user.app)


@synchronous
async def test_any_screen_is_exported_as_a_picture():
    async with using(make_app(runs=8, title="<b>&"), (80, 24)) as user:
        await user.press("2", "e", "up", "enter")
    picture = Path("testbed-results-screen.svg").read_text(encoding="utf-8")
    assert "Ranking" in picture and "Save" not in picture and "&lt;b&gt;&amp;" in picture
