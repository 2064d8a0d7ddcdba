"""Play: pull the arms yourself, against the line-up on the same luck."""

from collections.abc import Sequence
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container

from bandit_core.experiment.model import Experiment
from bandit_core.running.game import Game
from bandit_tui.app.dialogs.asking import ask_for_number
from bandit_tui.app.screens.base import LabScreen, Subject
from bandit_tui.app.state.jobs import Job
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.widgets.bars import Key
from bandit_tui.app.widgets.canvas import Pane
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.drawing.game import ending_rows, game_chart, race_rows
from bandit_tui.drawing.machines import SEAT_KEYS, Floor, Mood, shelf_rows
from bandit_tui.drawing.rows import Row, Span, wrapped

USUAL_PULLS = 50
MOST_PULLS = 1000
FALLING_FRAMES = 2
FLOOR_SHARE = 0.5  # of the screen's height, at most
ENDING_SHARE = 0.3  # the story then needs the room


class MachinesPane(Pane, inherit_bindings=False):
    help_text = (
        "The arms, shuffled, with what each has paid you. Press its key, click it, or use the arrows and space. A "
        "reward is gold when it is at least as good as your average. i marks what each policy would pull in your "
        "place. With segments, a machine's pulls and mean are those for the next visitor's."
    )
    game: Game | None = None
    mood = Mood(chosen=0, falling=0, hints=False)

    def floor(self, width: int) -> Floor:
        machines = len(self.game.seats) if self.game else 1
        share = ENDING_SHARE if self.game and self.game.over else FLOOR_SHARE
        return Floor.of(machines, width, int(share * self.app.size.height))

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        if not self.game:
            return super().paint(width, height, top)
        floor = self.floor(width)
        seats = range(len(self.game.seats))
        shelves = -(-len(seats) // floor.across)
        rows = []
        for shelf in range(top // floor.height, min((top + height) // floor.height + 1, shelves)):
            rows += shelf_rows(self.game, seats[shelf * floor.across :][: floor.across], floor, self.mood, width)
        return rows[top % floor.height :][:height], shelves * floor.height

    def choose(self, seat: int) -> None:
        self.mood = self.mood._replace(chosen=seat)
        floor = self.floor(self.scrollable_content_region.width)
        first_row = seat // floor.across * floor.height
        self.reveal(first_row + floor.height - 1)
        self.reveal(first_row)


class RacePane(Pane):
    help_text = (
        "Everyone's total so far, on the same arms and the same luck. At the end, each total is split into regret, "
        "which is what the choices cost against always pulling the best arm, and luck."
    )


class PlayScreen(LabScreen):
    NAME = "play"
    HELP = "You pull the arms with the truth hidden. The line-up plays the same run, on the same luck."
    BINDINGS = [
        Binding("left,up", "choose(-1)", "Choose the previous machine"),
        Binding("right,down", "choose(1)", "Choose the next machine"),
        Binding("space,enter", "pull", "Pull the chosen machine"),
        Binding("i", "toggle_hints", "Show what each policy would pull"),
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
        self._machines = MachinesPane("Machines", id="seats")
        self._base: Experiment | None = None
        self._games = 0
        self._length = USUAL_PULLS
        self._dealing = False
        self._charted: object = None

    def panes(self) -> ComposeResult:
        yield self._machines
        with Container(id="race"):
            yield RacePane("The race", id="story")
            yield ChartPane("Everyone's total as you play, and their regret at the end.", id="game-regret")

    def tick(self, seconds: float) -> None:
        mood = self._machines.mood
        if mood.falling:
            self._machines.mood = mood._replace(falling=mood.falling - 1)
            self._machines.repaint()
        if self._dealing and not self.job.running:
            self.update()

    @property
    def settled(self) -> bool:
        return not self._machines.mood.falling

    def update_panes(self) -> None:
        if self._base is not self.lab.experiment:
            self._deal()
        self._dealing = self.job.running
        game = self.job.found
        self._machines.game = game
        self._machines.show(self._waiting_rows)
        segments = game.experiment.scenario.segments if game and not game.over else None
        whom = f" for {segments.title(game.visitors[-1].number)}" if game and segments else ""
        self._machines.set_titles(f"Machines{whom}")
        self.set_class(bool(game and game.over), "over")
        self.canvas("story").set_titles("How it went" if game and game.over else "The race")
        self.canvas("story").show(self._race_rows)
        pane = self.query_one(ChartPane)
        if self._charted != (game, game and game.moment):
            self._charted = (game, game and game.moment)
            pane.chart = game_chart(game) if game else None
        pane.show_curves(pane.chart, until=len(game.seen) if game else None)

    def _waiting_rows(self, width: int) -> list[Row]:
        if self.job.error:
            return wrapped(self.job.error, width, "error")
        return wrapped("Dealing…", width, "notice")

    def _race_rows(self, width: int) -> list[Row]:
        game = self.job.found
        if not game:
            return []
        return ending_rows(game, width) if game.over else race_rows(game, width, self._machines.mood.hints)

    def _deal(self) -> None:
        """Each game is another run, and none is the one that Live opens on."""
        self.minimize()
        self._base = self.lab.experiment
        self._games += 1
        self.job = Job()
        self.job.start(self.app, partial(Game, self.lab.experiment, self._length, self._games))
        self._machines.mood = self._machines.mood._replace(chosen=0)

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
            return [*self.KEYS, Key("z", "Chart", "zoom")]
        letters = SEAT_KEYS[: self.lab.experiment.scenario.size]
        return [
            Key(letters if len(letters) <= 5 else f"{letters[:4]}…", "Pull", ""),
            Key("i", "Hints", "toggle_hints"),
            Key("←→", "Choose", "choose(1)"),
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
        self._machines.choose((self._machines.mood.chosen + direction) % self.lab.experiment.scenario.size)
        self.update()

    def action_pull(self, seat: int | None = None) -> None:
        machines = self._machines
        if (game := machines.game) and not game.over:
            machines.choose(machines.mood.chosen if seat is None else seat)
            game.pull(machines.mood.chosen)
            machines.mood = machines.mood._replace(falling=FALLING_FRAMES)
            self.update()

    def action_toggle_hints(self) -> None:
        self._machines.mood = self._machines.mood._replace(hints=not self._machines.mood.hints)
        self.update()

    def action_new_game(self) -> None:
        self._deal()
        self.update()

    def action_set_length(self) -> None:
        def start(length: int) -> None:
            self._length = length
            self.action_new_game()

        ask_for_number(self.app, "Pulls in a game", 1, MOST_PULLS, start)
