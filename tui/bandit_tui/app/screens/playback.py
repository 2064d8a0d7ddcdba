"""What Live and Trace share: the playhead, and the run that is watched."""

from collections.abc import Callable, Sequence

from textual.binding import Binding

from bandit_core.common.errors import BanditError
from bandit_core.experiment.model import Experiment
from bandit_core.running.tracing import visitors_to_trace
from bandit_tui.app.dialogs.asking import ask_for_number, complain
from bandit_tui.app.screens.charts import StepsScreen
from bandit_tui.app.state.jobs import Stage
from bandit_tui.app.widgets.bars import Key
from bandit_tui.app.widgets.fields import edit_policy, policy_fields
from bandit_tui.app.widgets.nudges import nudged
from bandit_tui.app.widgets.traces import TracePane
from bandit_tui.drawing.rows import Row, Span


class PlaybackScreen(StepsScreen):
    BINDINGS = [
        Binding("space", "pause", "Pause or resume"),
        Binding("full_stop", "step(1)", "One step"),
        Binding("comma", "step(-1)", "One step back"),
        Binding("plus,equals_sign", "pace(1)", "Faster"),
        Binding("minus", "pace(-1)", "Slower"),
        Binding("f", "finish", "Finish at full speed"),
        Binding("r", "restart", "Restart"),
        Binding("g", "jump", "Go to a step"),
        Binding("n", "new_seed", "New seed"),
        Binding("less_than_sign", "cycle_run(-1)", "Watch the previous run"),
        Binding("greater_than_sign", "cycle_run(1)", "Watch the next run"),
        Binding("number_sign", "choose_run", "Watch a run by its number"),
        Binding("pageup,shift+up", "nudge(1)", "Turn the policy's first dial up"),
        Binding("pagedown,shift+down", "nudge(-1)", "Turn it down"),
        Binding("m", "toggle_truth", "Mask the truth, or show it"),
        Binding("w", "cycle_visitor", "Trace the next segment or visitor"),
    ]

    @property
    def step(self) -> int:
        """The one on screen."""
        return self.lab.playhead.step

    @property
    def _playing(self) -> bool:
        """Also while a slow replay is still catching up with a playhead that has reached the end."""
        return not self.lab.playhead.paused and self.step < self.lab.playhead.steps

    @property
    def _place(self) -> int:
        return self.step if self._playing else self.lab.playhead.step

    def step_of_interest(self) -> float | None:
        """At the end of a run it is the start that wants a closer look."""
        playhead = self.step if self.step < self.lab.playhead.steps else None
        return super().step_of_interest() or playhead

    def status(self) -> Row:
        playhead = self.lab.playhead
        if self._playing and not self.lab.error:
            state = "▶"
        elif self.step == playhead.steps:
            state = "done"
        else:
            state = "paused"
        total = f"{playhead.steps:,}"
        position = Span(f"{state:>6} {self.step:{len(total)},} / {total}")
        pace = Span(f"  {playhead.describe_pace()}", "dim")
        status = self.lab.status
        if status.stage is Stage.DONE:
            return [position, pace]
        if self.has_class("compact"):  # leave room for the tabs' names
            return [Span(f"{status.text.partition(', ')[0]} ", "notice"), position]
        return [Span(f"{status.text}  ", "notice"), position, pace]

    def keys(self) -> Sequence[Key]:
        rerun = [Key("x", "Run again", "cancel")] if self.lab.outdated else []
        pause = Key("space", "Pause" if self._playing else "Play ", "pause")
        return (*rerun, pause, Key(",.", "Step", "step(1)"), Key("+-", "Pace", "pace(1)"), *self.KEYS)

    def _go_to(self, step: int, paused: bool) -> None:
        self.lab.playhead.paused = paused
        self.lab.playhead.go_to(step)
        self.update()

    def action_seek(self, step: int) -> None:
        self._go_to(step, paused=True)

    def on_trace_pane_sought(self, message: TracePane.Sought) -> None:
        self.action_seek(message.step)

    def action_pause(self) -> None:
        step = self._place % self.lab.playhead.steps  # from the end, it plays again
        self._go_to(step, paused=self._playing)

    def action_step(self, direction: int) -> None:
        self.action_seek(self._place + direction)

    def action_finish(self) -> None:
        self._go_to(self.lab.playhead.steps, self.lab.playhead.paused)

    def action_restart(self) -> None:
        if self.lab.run_options.plugins:  # they may have been edited
            self.lab.simulate()
        self._go_to(0, self.lab.playhead.paused)

    def action_pace(self, direction: int) -> None:
        self.lab.playhead.change_pace(direction)
        self.update()

    def action_jump(self) -> None:
        ask_for_number(self.app, "Go to step", 0, self.lab.playhead.steps, self.action_seek)

    def action_new_seed(self) -> None:
        self.change(lambda: self.lab.experiment.edit(seed=(self.lab.experiment.seed + 1) % 2**63))

    def _watch_run(self, run: int) -> None:
        self.lab.run = run % self.lab.experiment.runs
        self.update()

    def action_cycle_run(self, direction: int) -> None:
        self._watch_run(self.lab.run + direction)

    def action_cycle_visitor(self) -> None:
        self.lab.visitor = (self.lab.visitor + 1) % visitors_to_trace(self.lab.experiment)
        self.update()

    def action_choose_run(self) -> None:
        first = self.lab.experiment.run_number(0)
        last = self.lab.experiment.run_number(self.lab.experiment.runs - 1)
        ask_for_number(self.app, "Watch run", first, last, lambda number: self._watch_run(number - first))

    def action_toggle_truth(self) -> None:
        self.lab.shows_truth = not self.lab.shows_truth
        self.update()

    def action_nudge(self, direction: int) -> None:
        lab = self.lab
        dial = next((field for field in policy_fields(lab.experiment, lab.policy) if field.dial), None)
        if not dial or not (text := nudged(dial.text, dial.dial, direction)):
            self.notify("This policy has no single number to turn. Its form is on Live.", timeout=3)
            return
        self.change(lambda: edit_policy(lab.experiment, lab.policy, {dial.key: text}))

    def change(self, edit: Callable[[], Experiment]) -> bool:
        try:
            self.lab.change(edit())
        except BanditError as error:
            complain(self.app, str(error))
            return False
        self.update()
        return True
