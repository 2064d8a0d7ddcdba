"""The Play screen's tables. Until the game is over, they show nothing that the player has not seen."""

from collections.abc import Sequence

import numpy as np

from bandit_core.analysis.charts import Chart, Line
from bandit_core.common.text import count_of, number
from bandit_core.running.game import Game
from bandit_tui.drawing.rows import Row, Span, fit, marker, table, width_of, wrapped

SEAT_KEYS = "asdfghjklm"  # the home row, since 1 to 4 change the screen


def seat_name(seat: int) -> str:
    return f"arm {SEAT_KEYS[seat] if seat < len(SEAT_KEYS) else seat + 1}"


def _reward(value: float) -> str:
    return f"{value:,.0f}" if value.is_integer() else number(value) if abs(value) >= 1 else f"{value:z.2f}"


def seat_rows(game: Game, seats: Sequence[int], chosen: int, width: int) -> list[Row]:
    moment, scenario, lost = game.moment, game.experiment.scenario, game.regret_by_arm()
    names, body, histories = scenario.arm_names, [], []
    for seat in seats:
        arm, action = game.seats[seat], f"pull({seat})"
        rewards = [pull.reward for pull in game.seen if pull.arm == arm]
        name = f"{'▶' if seat == chosen and not game.over else ' '} {seat_name(seat)}"
        cells = [
            Span(name, "key"),
            Span(f"{moment.pulls[arm]:.0f}"),
            Span(number(float(np.mean(rewards))) if rewards else "·"),
        ]
        if game.over:
            cells[0] = Span(name + f" is {names[arm]}" * bool(scenario.names or scenario.data), "key")
            cells += [
                Span(f"{'★ ' * bool(moment.best[arm])}{number(moment.truth[arm])}", "truth"),
                Span(number(lost[arm])),
            ]
        body.append([cell._replace(action=action) for cell in cells])
        histories.append(Span("  ".join(map(_reward, rewards[:-40:-1])), "dim", action))
    rows = table(["", "Pulls", "Your mean", *["True mean", "You lost"] * game.over], body, width)
    room = width - width_of(rows[0]) - 3
    tails = [Span("Rewards, latest first", "dim"), *histories]
    return [
        [*row, tail._replace(text=f"   {fit(tail.text, room)}")] if room > 5 else row
        for row, tail in zip(rows, tails, strict=True)
    ]


def story_rows(game: Game, width: int) -> list[Row]:
    scenario, seen = game.experiment.scenario, len(game.seen)
    aim = "most" if scenario.goal == "maximize" else "least"
    intro = (
        f"Get the {aim} in {count_of(game.experiment.steps, 'pull')}. The line-up plays the same arms on the same luck."
    )
    rows = wrapped(intro, width, "dim")
    rows.append([Span(f"Your total: {_reward(sum((pull.reward for pull in game.seen), 0.0))}", "strong")])
    for pull in reversed(game.pulls):
        paid = f"paid {_reward(pull.reward)}" if pull.step <= seen else "has not reported yet"
        rows.append([Span(f"{pull.step:4}  {seat_name(game.seats.index(pull.arm))} {paid}")])
    return rows


def standing_rows(game: Game, width: int) -> list[Row]:
    players = sorted(enumerate([*game.rivals.items(), ("You", game.pulls)]), key=lambda each: each[1][1][-1].regret)
    body = [
        [
            Span(f"{marker(slot)} {label}", slot),
            Span(number(pulls[-1].regret)),
            Span(_reward(sum(pull.reward for pull in pulls))),
        ]
        for slot, (label, pulls) in players
    ]
    return [*wrapped(_where_lost(game), width), *table(["", "Regret", "Total"], body, width)]


def _where_lost(game: Game) -> str:
    lost, pulls = game.regret_by_arm(), game.pulls
    if not (total := pulls[-1].regret):
        return "You pulled a best arm every time."
    worst, late = max(lost, key=lost.__getitem__), total - (pulls[len(pulls) // 2 - 1].regret if len(pulls) > 1 else 0)
    where = f"{seat_name(game.seats.index(worst))}, in {count_of(int(game.moment.pulls[worst]), 'pull')}"
    shares = f"{lost[worst] / total:.0%} of it on {where}, and {late / total:.0%} in the second half"
    return f"You lost {number(total)} against the best arm: {shares}."


def game_chart(game: Game) -> Chart:
    steps = np.arange(game.experiment.steps + 1)
    players = enumerate([*game.rivals.items(), ("You", game.pulls)])
    lines = [
        Line(label, steps, np.array([0, *(pull.regret for pull in pulls)]), slot) for slot, (label, pulls) in players
    ]
    return Chart("Regret in this game", "Step", (0, game.experiment.steps), lines, from_zero=True)
