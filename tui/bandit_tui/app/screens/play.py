"""Play: pull the arms yourself, against the line-up on the same luck."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from bandit_core.experiment.model import Experiment
from bandit_core.running.game import Game
from bandit_tui.app.dialogs.asking import ask_for_number
from bandit_tui.app.screens.base import LabScreen, Subject
from bandit_tui.app.state.jobs import Job
from bandit_tui.app.widgets.bars import Key
from bandit_tui.app.widgets.canvas import Canvas, Pane
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.drawing.game import KEYS, game_chart, seat_rows, standing_rows, story_rows
from bandit_tui.drawing.plot import legend
from bandit_tui.drawing.rows import Row, Span, flowed, wrapped

USUAL_PULLS, MOST_PULLS = 50, 1000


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

    def __init__(self) -> None:
        super().__init__()
        self.job: Job[Game] = Job()
        self._base: Experiment | None = None
        self._games, self._length, self._dealing = 0, USUAL_PULLS, False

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
        game, seats, chart = self.job.found, self.query_one(SeatsPane), self.query_one(ChartPane)
        seats.game = game
        seats.show(lambda width: wrapped(self.job.error or "Dealing…", width, "error" if self.job.error else "notice"))
        over = game is not None and game.over
        self.canvas("story").show(lambda width: (standing_rows if over else story_rows)(game, width) if game else [])
        chart.display = over
        chart.show_chart((chart.chart or game_chart(game)) if game and over else None)
        self.canvas("legend").show(
            lambda width: flowed(legend(chart.chart, chart.cursor), width) if chart.chart else []
        )

    def _deal(self) -> None:
        """Each game is another run, and none is the one that Live opens on."""
        self.minimize()
        experiment = self._base = self.lab.experiment
        self._games += 1
        length, run, self.job = self._length, self._games, Job()
        self.job.start(self.app, lambda: Game(experiment, length, run))
        self.query_one(SeatsPane).chosen = 0

    def status(self) -> Row:
        game = self.job.found
        return (
            [Span("game over" if game.over else f"pull {game.moment.step + 1:,} of {self._length:,}")] if game else []
        )

    def keys(self) -> Sequence[Key]:
        letters = KEYS[: self.lab.experiment.scenario.size]
        pulling = [
            (f"{letters[0]}…{letters[-1]}", "Pull", ""),
            ("↑↓", "Choose", "choose(1)"),
            ("space", "Pull chosen", "pull"),
        ]
        over = self.job.found is not None and self.job.found.over
        return [
            *pulling * (not over),
            ("r", "New game", "new_game"),
            ("#", "Length", "set_length"),
            ("p", "Presets", "app.presets"),
        ]

    def subject(self) -> Subject:
        chart = self.query_one(ChartPane).chart
        return Subject(self.lab.experiment, self.lab.results, [chart] if chart else [], "One game, on the same luck.")

    def on_key(self, event: events.Key) -> None:
        if len(event.key) == 1 and event.key in KEYS[: self.lab.experiment.scenario.size]:
            self.action_pull(KEYS.index(event.key))

    def action_choose(self, direction: int) -> None:
        seats = self.query_one(SeatsPane)
        seats.chosen = (seats.chosen + direction) % self.lab.experiment.scenario.size
        seats.reveal(seats.chosen + 1)
        self.update()

    def action_pull(self, seat: int | None = None) -> None:
        seats = self.query_one(SeatsPane)
        if (game := seats.game) and not game.over:
            seats.chosen = seats.chosen if seat is None else seat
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
