"""Play: pull the arms yourself, against the line-up on the same luck."""

from collections.abc import Sequence
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from bandit_core.experiment.model import Experiment
from bandit_core.running.game import Game
from bandit_tui.app.dialogs.asking import ask_for_number
from bandit_tui.app.screens.base import LabScreen, Subject
from bandit_tui.app.state.jobs import Job
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.widgets.bars import Key
from bandit_tui.app.widgets.canvas import Canvas, Pane
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.drawing.game import SEAT_KEYS, game_chart, seat_rows, standing_rows, story_rows
from bandit_tui.drawing.plot import legend
from bandit_tui.drawing.rows import Row, Span, flowed, wrapped

USUAL_PULLS = 50
MOST_PULLS = 1000


class SeatsPane(Pane, inherit_bindings=False):
    help_text = "The arms, shuffled, with what each has paid you. Press its letter, click it, or use ↑ ↓ and space."
    pinned = 1
    game: Game | None = None
    chosen = 0

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        if not self.game:
            return super().paint(width, height, top)
        seats = range(len(self.game.seats))
        return seat_rows(self.game, seats[top : top + max(height - 1, 0)], self.chosen, width), len(seats) + 1


class StoryPane(Pane):
    help_text = "Your pulls so far. At the end: everyone's regret on this run, and where you lost yours."


class PlayScreen(LabScreen):
    NAME = "play"
    HELP = "You pull the arms with the truth hidden. The line-up plays the same run, on the same luck."
    BINDINGS = [
        Binding("up", "choose(-1)", "Choose the arm above"),
        Binding("down", "choose(1)", "Choose the arm below"),
        Binding("space,enter", "pull", "Pull the chosen arm"),
        Binding("r,n", "new_game", "New game"),
        Binding("number_sign", "set_length", "Set the number of pulls"),
    ]
    KEYS = (
        Key("r", "New game", "new_game"),
        Key("#", "Length", "set_length"),
        Key("p", "Presets", "app.presets"),
    )

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.job: Job[Game] = Job()
        self._base: Experiment | None = None
        self._games = 0
        self._length = USUAL_PULLS
        self._dealing = False

    def panes(self) -> ComposeResult:
        yield SeatsPane("Arms", id="seats")
        with Horizontal():
            yield StoryPane("Your game", id="story")
            yield ChartPane("Everyone's regret in this game.", id="game-regret")
        yield Canvas(id="legend")

    def tick(self, seconds: float) -> None:
        if self._dealing and not self.job.running:
            self.update()

    def update_panes(self) -> None:
        if self._base is not self.lab.experiment:
            self._deal()
        self._dealing = self.job.running
        game = self.job.found
        seats = self.query_one(SeatsPane)
        seats.game = game
        seats.show(self._waiting_rows)
        self.canvas("story").show(self._story_rows)
        pane = self.query_one(ChartPane)
        if game and game.over:
            pane.display = True
            pane.show_chart(pane.chart or game_chart(game))
        else:
            pane.display = False
            pane.show_chart(None)
        self.canvas("legend").show(self._legend_rows)

    def _waiting_rows(self, width: int) -> list[Row]:
        if self.job.error:
            return wrapped(self.job.error, width, "error")
        return wrapped("Dealing…", width, "notice")

    def _story_rows(self, width: int) -> list[Row]:
        game = self.job.found
        if not game:
            return []
        return standing_rows(game, width) if game.over else story_rows(game, width)

    def _legend_rows(self, width: int) -> list[Row]:
        pane = self.query_one(ChartPane)
        return flowed(legend(pane.chart, pane.cursor), width) if pane.chart else []

    def _deal(self) -> None:
        """Each game is another run, and none is the one that Live opens on."""
        self.minimize()
        self._base = self.lab.experiment
        self._games += 1
        self.job = Job()
        self.job.start(self.app, partial(Game, self.lab.experiment, self._length, self._games))
        self.query_one(SeatsPane).chosen = 0

    def status(self) -> Row:
        game = self.job.found
        if not game:
            return []
        if game.over:
            return [Span("game over")]
        return [Span(f"pull {game.moment.step + 1:,} of {self._length:,}")]

    def keys(self) -> Sequence[Key]:
        game = self.job.found
        if game and game.over:
            return self.KEYS
        letters = SEAT_KEYS[: self.lab.experiment.scenario.size]
        return [
            Key(f"{letters[0]}…{letters[-1]}", "Pull", ""),
            Key("↑↓", "Choose", "choose(1)"),
            Key("space", "Pull chosen", "pull"),
            *self.KEYS,
        ]

    def subject(self) -> Subject:
        chart = self.query_one(ChartPane).chart
        return Subject(self.lab.experiment, self.lab.results, [chart] if chart else [], "One game, on the same luck.")

    def on_key(self, event: events.Key) -> None:
        if len(event.key) == 1 and event.key in SEAT_KEYS[: self.lab.experiment.scenario.size]:
            self.action_pull(SEAT_KEYS.index(event.key))

    def action_choose(self, direction: int) -> None:
        seats = self.query_one(SeatsPane)
        seats.chosen = (seats.chosen + direction) % self.lab.experiment.scenario.size
        seats.reveal(seats.chosen + 1)
        self.update()

    def action_pull(self, seat: int | None = None) -> None:
        seats = self.query_one(SeatsPane)
        if (game := seats.game) and not game.over:
            if seat is not None:
                seats.chosen = seat
            game.pull(seats.chosen)
            self.action_choose(0)

    def action_new_game(self) -> None:
        self._deal()
        self.update()

    def action_set_length(self) -> None:
        def start(length: int) -> None:
            self._length = length
            self.action_new_game()

        ask_for_number(self.app, "Pulls in a game", 1, MOST_PULLS, start)
