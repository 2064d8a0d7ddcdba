"""The Play screen's tables. Until the game is over, they show nothing that the player has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bandit_core.analysis.charts import Chart, Line
from bandit_core.common.text import count_of, number
from bandit_core.running.game import Game
from bandit_core.running.replay import Pull
from bandit_tui.drawing.rows import Row, Span, fit, marker, table, width_of, wrapped

SEAT_KEYS = "asdfghjklm"  # the home row, since 1 to 4 change the screen
MOST_REWARDS = 39  # in an arm's history


class _Player(NamedTuple):
    slot: int
    label: str
    pulls: Sequence[Pull]


def seat_name(seat: int) -> str:
    return f"arm {SEAT_KEYS[seat] if seat < len(SEAT_KEYS) else seat + 1}"


def _reward(value: float) -> str:
    if value.is_integer():
        return f"{value:,.0f}"
    return number(value) if abs(value) >= 1 else f"{value:z.2f}"


def seat_rows(game: Game, seats: Sequence[int], chosen: int, width: int) -> list[Row]:
    header = ["", "Pulls", "Your mean"]
    if game.over:
        header += ["True mean", "You lost"]
    scenario = game.experiment.scenario
    reveals_names = game.over and (scenario.names or scenario.data)
    names = scenario.arm_names if reveals_names else []
    lost = game.regret_by_arm()
    body = []
    histories = [Span("Rewards, latest first", "dim")]
    for seat in seats:
        arm = game.seats[seat]
        rewards = [pull.reward for pull in game.seen if pull.arm == arm]
        pointer = "▶" if seat == chosen and not game.over else " "
        title = f"{pointer} {seat_name(seat)}"
        if reveals_names:
            title += f" is {names[arm]}"
        cells = [
            Span(title, "key"),
            Span(f"{game.moment.pulls[arm]:.0f}"),
            Span(number(float(np.mean(rewards))) if rewards else "·"),
        ]
        if game.over:
            star = "★ " if game.moment.best[arm] else ""
            cells += [Span(star + number(game.moment.truth[arm]), "truth"), Span(number(lost[arm]))]
        action = f"pull({seat})"
        body.append([cell._replace(action=action) for cell in cells])
        latest = reversed(rewards[-MOST_REWARDS:])
        histories.append(Span("  ".join(map(_reward, latest)), "dim", action))
    rows = table(header, body, width)
    room = width - width_of(rows[0]) - 3
    if room > 5:
        for row, history in zip(rows, histories, strict=True):
            row.append(history._replace(text=f"   {fit(history.text, room)}"))
    return rows


def story_rows(game: Game, width: int) -> list[Row]:
    aim = "most" if game.experiment.scenario.goal == "maximize" else "least"
    intro = (
        f"Get the {aim} in {count_of(game.experiment.steps, 'pull')}. The line-up plays the same arms on the same luck."
    )
    rows = wrapped(intro, width, "dim")
    rows.append([Span(f"Your total: {_reward(sum((pull.reward for pull in game.seen), 0.0))}", "strong")])
    for pull in reversed(game.pulls):
        paid = f"paid {_reward(pull.reward)}" if pull.step <= len(game.seen) else "has not reported yet"
        rows.append([Span(f"{pull.step:4}  {seat_name(game.seats.index(pull.arm))} {paid}")])
    return rows


def _players(game: Game) -> list[_Player]:
    everyone = [*game.rivals.items(), ("You", game.pulls)]
    return [_Player(slot, label, pulls) for slot, (label, pulls) in enumerate(everyone)]


def standing_rows(game: Game, width: int) -> list[Row]:
    body = []
    for slot, label, pulls in sorted(_players(game), key=lambda player: player.pulls[-1].regret):
        total = sum(pull.reward for pull in pulls)
        body.append([Span(f"{marker(slot)} {label}", slot), Span(number(pulls[-1].regret)), Span(_reward(total))])
    return [*wrapped(_where_lost(game), width), *table(["", "Regret", "Total"], body, width)]


def _where_lost(game: Game) -> str:
    pulls = game.pulls
    total = pulls[-1].regret
    if not total:
        return "You pulled a best arm every time."
    lost = game.regret_by_arm()
    worst = max(lost, key=lambda arm: lost[arm])
    early = pulls[len(pulls) // 2 - 1].regret if len(pulls) > 1 else 0
    late = total - early
    where = f"{seat_name(game.seats.index(worst))}, in {count_of(int(game.moment.pulls[worst]), 'pull')}"
    shares = f"{lost[worst] / total:.0%} of it on {where}, and {late / total:.0%} in the second half"
    return f"You lost {number(total)} against the best arm: {shares}."


def game_chart(game: Game) -> Chart:
    steps = np.arange(game.experiment.steps + 1)
    lines = []
    for slot, label, pulls in _players(game):
        regrets = np.array([0, *(pull.regret for pull in pulls)])
        lines.append(Line(label, steps, regrets, slot))
    return Chart("Regret in this game", "Step", (0, game.experiment.steps), lines, from_zero=True)
