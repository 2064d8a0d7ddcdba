"""The game."""

from pathlib import Path

import pytest
from driving import at_both_sizes, make_app, screen_text, synchronous, using

from bandit_core import Experiment, load
from bandit_core.running.game import Game


@at_both_sizes
@synchronous
async def test_a_game_hides_the_truth_until_the_end(size):
    async with using(make_app("ci-runners", runs=20), size) as user:
        await user.press("4", "#")
        await user.enter("7")
        await user.press("a", "s", "down", "space")
        await user.click("0 pulls")
        assert user.sees("pull 5 of 7", "waiting", "Spend the least")
        assert not any(secret in screen_text(user.app) for secret in ("Spot cloud", "true", "★", "Regret"))
        await user.press("a", "a", "a", "a")
        game = user.app.front.job.found
        regret = sum(game.moment.pulls * (game.moment.truth - 265))
        assert user.sees(
            "game over",
            "Spot cloud",
            "265",
            "spends 1,855 on average",
            f"{regret:.0f}, which is your regret",
            "Thompson",
        )
        await user.press("r")
        assert user.sees("pull 1 of 7")


@pytest.mark.parametrize("preset", ["casino", "ci-runners", "switching"])
def test_winnings_are_the_best_total_less_regret_plus_luck(preset):
    game = Game(load(preset), 30, 1)
    while not game.over:
        game.pull(game.moment.step % 3)
    sign = game.experiment.scenario.sign
    assert game.best_total == pytest.approx(30 * game.moment.truth[game.moment.best][0])
    for standing in game.standings():
        expected = sum(game.moment.truth[pull.arm] for pull in standing.pulls)
        assert standing.luck == pytest.approx(sign * (standing.won - expected))
        same_arm = [(mine, its) for mine, its in zip(game.pulls, standing.pulls, strict=True) if mine.arm == its.arm]
        assert all(mine.reward == its.reward for mine, its in same_arm)


def test_a_hint_uses_only_what_the_player_has_seen():
    lineup = ["epsilon-greedy epsilon=0", "ucb1", "exp3", "tsallis-inf"]
    game = Game(Experiment(scenario={"means": [1, 1, 0], "payouts": [1, 9, 1]}, policy=lineup), 20, 1)
    poor, best, barren = (game.seats.index(arm) for arm in range(3))
    for seat in (poor, barren, poor):
        game.pull(seat)
    assert (game.hints[0], game.hints[1], len(game.hints)) == (poor, best, 4)


@synchronous
async def test_hints_are_marked_and_the_games_chart_is_exported():
    async with using(make_app("casino", runs=20, policy="ucb1")) as user:
        await user.press("4", "#")
        await user.enter("5")
        await user.press(*"asdf", "i")
        frames = next(line for line in screen_text(user.app).splitlines() if "─ ● ─" in line)
        assert frames.index("●") > 96  # under the one machine that is untried
        await user.press("g", "e")
        await user.enter("game.svg")
    figure = Path("game.svg").read_text()
    assert "Regret in this game" in figure and "You" in figure and "20 runs" not in figure


@synchronous
async def test_many_machines_scroll():
    async with using(make_app(runs=2, scenario={"arms": 500}), (80, 24)) as user:
        await user.press("4", "up", "space")
        assert user.sees(" 500 ", "1 pull ")
