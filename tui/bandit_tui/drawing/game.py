"""Play's race, and its ending."""

import numpy as np

from bandit_core.analysis.charts import Chart, Line
from bandit_core.common.limits import COLOURS
from bandit_core.common.text import count_of, listed, number, signed
from bandit_core.running.game import Game, Standing
from bandit_tui.drawing.machines import amount, seat_key
from bandit_tui.drawing.pictures import bar
from bandit_tui.drawing.rows import Row, Span, marker, paragraphs, table, width_of, wrapped

MOST_SEGMENTS = 8


def _name(game: Game, standing: Standing) -> tuple[str, int]:
    """With its colour. The person has the last one that no rival has."""
    experiment = game.experiment
    if standing.place is not None:
        return experiment.labels[standing.place], experiment.colours[standing.place]
    taken = {slot % COLOURS for slot in experiment.colours[: COLOURS - 1]}
    return "You", max(set(range(COLOURS)) - taken)


def _name_span(game: Game, standing: Standing) -> Span:
    label, slot = _name(game, standing)
    return Span(f"{marker(slot)} {label}", slot)


def _is_maximising(game: Game) -> bool:
    return game.experiment.scenario.goal == "maximize"


def race_rows(game: Game, width: int, hints: bool) -> list[Row]:
    """Only winnings, since regret would give the truth away."""
    aim = "Win the most" if _is_maximising(game) else "Spend the least"
    intro = f"{aim} in {count_of(game.experiment.steps, 'pull')}. The policies play the same arms on the same luck."
    if hints:
        intro = "A marker under a machine: what that policy would pull now, knowing only what you have seen."
    standings = game.standings()
    body = [
        [_name_span(game, each), Span(amount(each.won), "strong" if each.place is None else "")] for each in standings
    ]
    rows = table(["", ""], body, width * 2 // 3, shortest=8)[1:]
    least = min(0.0, *(each.won for each in standings))
    most = max(each.won for each in standings)
    cells = max(width - width_of(rows[0]) - 1, 0)
    for row, each in zip(rows, standings, strict=True):
        row.append(Span(" " + bar((each.won - least) / (most - least or 1), cells), _name(game, each)[1]))
    if game.pulls and game.visitors and not hints:  # the visitor needs the room
        intro = ""
    return [*_visitor_rows(game, width), *wrapped(intro, width, "dim"), *rows]


def _visitor_rows(game: Game, width: int) -> list[Row]:
    scenario = game.experiment.scenario
    if not scenario.context:
        return []
    return wrapped(f"Next visitor: {', '.join(scenario.context.facts(game.visitors[-1]))}", width, "notice")


def ending_rows(game: Game, width: int) -> list[Row]:
    standings = game.standings()
    body = [
        [_name_span(game, each), Span(amount(each.won)), Span(number(each.regret)), Span(signed(each.luck))]
        for each in standings
    ]
    header = ["", "Won" if _is_maximising(game) else "Spent", "Regret", "Luck"]
    return [*table(header, body, width), *paragraphs([*_account(game, standings), *_best_machines(game)], width)]


def _best_machines(game: Game) -> list[str]:
    """For each segment that came, as it last was."""
    segments = game.experiment.scenario.segments
    if not segments:
        return []
    pairs = zip(game.visitors, game.best_arms, strict=True)
    best = {visitor.number: seat_key(game.seats.index(int(arms.argmax()))) for visitor, arms in pairs}
    items = [f"{best[segment]} for {segments.title(segment)}" for segment in sorted(best)[:MOST_SEGMENTS]]
    return [f"The best machine was {listed(items)}."]


def _account(game: Game, standings: list[Standing]) -> list[str]:
    """How winnings differ from skill."""
    you = next(each for each in standings if each.place is None)
    verb, past = ("wins", "won") if _is_maximising(game) else ("spends", "spent")
    luck = "good luck gave you" if you.luck >= 0 else "bad luck cost you"
    whose = " for the visitor" if game.visitors else ""
    sums = (
        f"Always pulling the best arm{whose} {verb} {number(game.best_total)} on average. Your choices cost you "
        f"{number(you.regret)}, which is your regret, and {luck} {number(abs(you.luck))}. "
        f"So you {past} {amount(you.won)}."
    )
    wisest = min(standings, key=lambda each: each.regret)
    if wisest.regret < standings[0].regret:
        first, best = (_name(game, each)[0] for each in (standings[0], wisest))
        return [sums, f"{first} came first, but by regret {best} chose best.", _where_lost(game)]
    return [sums, _where_lost(game)]


def _where_lost(game: Game) -> str:
    total = game.pulls[-1].regret
    if not total:
        return "You pulled a best arm every time."
    lost = game.regret_by_arm()
    worst = max(lost, key=lambda arm: lost[arm])
    return f"{lost[worst] / total:.0%} of your regret came from machine {seat_key(game.seats.index(worst))}."


def game_chart(game: Game) -> Chart:
    """Winnings so far while it lasts, and regret at the end."""
    lines = []
    for standing in sorted(game.standings(), key=lambda each: (each.place is None, each.place)):
        if game.over:
            values = np.array([0, *(pull.regret for pull in standing.pulls)])
        else:
            values = np.cumsum([0, *(pull.reward for pull in standing.pulls)])
        label, slot = _name(game, standing)
        lines.append(Line(label, np.arange(len(values)), values, slot))
    title = "Regret in this game" if game.over else "Total so far"
    return Chart(title, "Step", (0, game.experiment.steps), lines, from_zero=True)
