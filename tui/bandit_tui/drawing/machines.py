"""Play's arms as slot machines. Until the game is over, they show nothing that the player has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from bandit_core.common.text import count_of, number
from bandit_core.running.game import Game
from bandit_tui.drawing.rows import Role, Row, Span, fit, marker

SEAT_KEYS = "asdfghjklm"  # the home row, since the digits change the screen
NARROWEST = 13
WIDEST = 30
SHORT = 5  # rows of a machine, with its frame
TALL = 10


class Floor(NamedTuple):
    """How the machines stand."""

    across: int
    width: int
    height: int

    @classmethod
    def of(cls, machines: int, width: int, height: int) -> "Floor":
        shelves = -(-machines // max(width // NARROWEST, 1))
        across = -(-machines // shelves)
        return cls(across, min(width // across, WIDEST), TALL if shelves * TALL <= height else SHORT)


class Mood(NamedTuple):
    chosen: int
    falling: int  # the frames until the latest reward has landed
    hints: bool


def seat_key(seat: int) -> str:
    return SEAT_KEYS[seat] if seat < len(SEAT_KEYS) else str(seat + 1)


def amount(value: float) -> str:
    if float(value).is_integer():
        return f"{value:z,.0f}"
    return number(value) if abs(value) >= 1 else f"{value:z.2f}"


def shelf_rows(game: Game, seats: Sequence[int], floor: Floor, mood: Mood, width: int) -> list[Row]:
    indent = Span(" " * ((width - floor.across * floor.width) // 2))
    machines = [_machine(game, seat, floor, mood) for seat in seats]
    return [[indent, *(span for part in parts for span in part)] for parts in zip(*machines, strict=True)]


def _machine(game: Game, seat: int, floor: Floor, mood: Mood) -> list[Row]:
    arm = game.seats[seat]
    inner = floor.width - 2
    rewards = [pull.reward for pull in game.seen if pull.arm == arm]
    is_tall = floor.height == TALL
    lines = _revealed(game, arm, rewards, is_tall) if game.over else _playing(game, seat, rewards, mood, inner, is_tall)
    is_lit = _is_best(game, arm) if game.over else seat == mood.chosen
    left, line, right, side, bottom_left, bottom_right = "┏━┓┃┗┛" if is_lit else "╭─╮│╰╯"
    frame: Role = "faint"
    if is_lit:
        frame = "truth" if game.over else "accent"
    key = [Span(f" {seat_key(seat)} ", "chosen")]
    rows = [[Span(left, frame), *_centred(key, inner, line, frame), Span(right, frame)]]
    rows += [[Span(side, frame), *_centred(content, inner), Span(side, frame)] for content in lines]
    hints = _hints(game, seat) if mood.hints else []
    rows.append([Span(bottom_left, frame), *_centred(hints, inner, line, frame), Span(bottom_right, frame)])
    return [[span._replace(action=f"pull({seat})") for span in row] for row in rows]


def _playing(game: Game, seat: int, rewards: list[float], mood: Mood, inner: int, is_tall: bool) -> list[Row]:
    arm = game.seats[seat]
    pulls = int(game.moment.pulls[arm])
    is_latest = bool(game.pulls) and game.pulls[-1].arm == arm
    paid = Span(f" {amount(rewards[-1])} " if rewards else "?", "dim")
    if pulls > len(rewards):
        paid = Span("waiting", "notice")
    elif is_latest:
        is_good = rewards[-1] != 0 and game.experiment.scenario.sign * (rewards[-1] - _usual_reward(game)) >= 0
        paid = paid._replace(role="prize" if is_good else "strong")
    if game.experiment.scenario.segments:
        segment = game.visitors[-1].number
        pulls = sum(pull.arm == arm and pull.segment == segment for pull in game.pulls)
        rewards = [pull.reward for pull in game.seen if pull.arm == arm and pull.segment == segment]
    tally = [[Span(count_of(pulls, "pull"))], [Span(f"mean {_mean(rewards)}")]]
    if not is_tall:
        return [[paid], *tally]
    # The reel spins, and the latest reward drops into the middle of the window.
    falling = mood.falling if is_latest else 0
    window = [Span("░░░" if falling else "· · ·", "faint")] * 3
    if falling < 2:
        window[1 - falling] = paid
    reel = [[Span("▐", "faint"), *_centred([glyph], inner - 4), Span("▌", "faint")] for glyph in window]
    history = Span(fit(" ".join(map(amount, rewards[::-1][: inner // 2])), inner - 2), "dim")
    return [[], *reel, [], *tally, [history]]


def _usual_reward(game: Game) -> float:
    return sum(pull.reward for pull in game.seen) / len(game.seen)


def _mean(rewards: Sequence[float]) -> str:
    return number(sum(rewards) / len(rewards)) if rewards else "·"


def _is_best(game: Game, arm: int) -> bool:
    """With a context, no one machine is."""
    return bool(game.moment.best[arm]) and not game.visitors


def _revealed(game: Game, arm: int, rewards: list[float], is_tall: bool) -> list[Row]:
    scenario = game.experiment.scenario
    name = scenario.arm_names[arm] if scenario.names or scenario.data else ""
    star = "★ " if _is_best(game, arm) else ""
    truth = number(game.truth[arm])
    suited = [Span(f"best for {sum(best[arm] for best in game.best_arms)}", "truth")] if game.visitors else []
    pulls = [Span(count_of(len(rewards), "pull"))]
    seen = [Span(f"mean {_mean(rewards)}")]
    if not is_tall:
        return [[Span(name, "strong")] if name else seen, suited or [Span(f"{star}true {truth}", "truth")], pulls]
    lost = [Span(f"cost {number(game.regret_by_arm()[arm])}", "notice")]
    return [
        [Span(name, "strong")],
        [],
        [Span("true mean", "dim")],
        [Span(star + truth, "truth")],
        suited,
        pulls,
        seen,
        lost,
    ]


def _hints(game: Game, seat: int) -> Row:
    slots = [game.experiment.colours[place] for place, hinted in game.hints.items() if hinted == seat]
    return [Span(" "), *(Span(marker(slot), slot) for slot in slots), Span(" ")] if slots else []


def _centred(content: Row, width: int, filler: str = " ", role: Role = "") -> Row:
    if len(content) == 1 and cell_len(content[0].text) > width:
        content = [content[0]._replace(text=fit(content[0].text, max(width, 0)))]
    spare = max(width - sum(cell_len(span.text) for span in content), 0)
    return [Span(filler * (spare // 2), role), *content, Span(filler * (spare - spare // 2), role)]
