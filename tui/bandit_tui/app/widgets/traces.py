"""Panes that show one policy each on the watched run, over time."""

from collections.abc import Sequence
from math import isnan

from textual import events
from textual.message import Message

from bandit_core.analysis.charts import Chart
from bandit_core.analysis.traces import Traces, evidence_chart, trace_charts
from bandit_core.common.text import number
from bandit_core.running.replay import Moment
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.state.tracer import Tracer
from bandit_tui.app.widgets.chart import PlotPane
from bandit_tui.drawing.rows import Row, Span, marker, wrapped

FEWEST_ARMS = 3
MOST_ARMS = 6
FEW_COLUMNS = 4


class TracePane(PlotPane):
    help_text = (
        "One policy on one run. A bright line is an arm's estimate Q, and the pale one of its colour is its true mean "
        "q*. Below, a row for each arm is darker where it got more of the pulls, ↺ marks a restart, and the ★ row "
        "names the best arm. Of many arms it shows those most pulled or longest best. A click goes to that step. "
        "With a context, all this is for one segment or visitor, and w goes to the next."
    )

    class Sought(Message):
        def __init__(self, step: int) -> None:
            super().__init__()
            self.step = step

    message = Span("")
    source: tuple[Traces, int] | None = None  # and which of their policies
    note = ""
    is_resting = False

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        if not self.chart or not self.source:
            return wrapped(self.message.text, width, self.message.role), 0
        traces, order = self.source
        slot = traces.experiment.colours[traces.places[order]]
        title = f"{marker(slot)} {self.chart.title}"
        regret = traces.regret_at(order, int(self.until or 0))
        if not isnan(regret) and any(line.is_truth for line in self.chart.lines):
            title += f": regret {number(regret)}"
        stop_step = traces.stop_steps[order]
        has_stopped = 0 < stop_step <= (self.until or 0)
        notes = [
            f"stopped at {stop_step:,}" if has_stopped else "",
            traces.visitor and f"for {traces.visitor}",
            self.note,
        ]
        plot = self.plot(self.chart, width, height)
        if self.is_resting and plot.columns_until(self.until) < FEW_COLUMNS and self.until:
            notes = ["k zooms in on these few steps"]
        self.set_titles(title, "  ".join(filter(None, notes)), slot)
        return plot.rows(self.until), 0

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (step := self.step_under(event)) is not None:
            self.post_message(self.Sought(round(step)))


class EvidencePane(PlotPane):
    help_text = (
        "The watched run's evidence that its leader beats the closest rival, with the threshold in grey. The run "
        "stops at the first look that finds the evidence above it, marked ★, and then pulls only its answer."
    )
    _made_from: object = None
    _figures = ""

    def follow(self, traces: Traces | None, moment: Moment | None, log_x: bool) -> None:
        if self._made_from != (traces, log_x):
            self._made_from = (traces, log_x)
            self.chart = evidence_chart(traces, 0, log_x) if traces else None
        trial = moment.trial if moment else None
        self._figures = ""
        if trial and trial.stop_step:
            self._figures = f"Stopped at step {trial.stop_step:,}"
        elif trial and not isnan(trial.evidence):
            self._figures = f"{min(trial.evidence, 1e9):.1f} of {trial.threshold:.1f} needed"
        self.show_chart(self.chart, moment.step if moment else 0, self._figures)

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        heading = [Span(f" {self._figures}", "notice" if self._figures.startswith("Stopped") else "strong")]
        return [heading, *(self.plot(self.chart, width, height - 1).rows(self.until) if self.chart else [])], 0


class TraceBoard:
    """Keeps some panes filled from a tracer."""

    def __init__(self, tracer: Tracer, lab: Lab) -> None:
        self.tracer = tracer
        self.charts: list[Chart] = []
        self._lab = lab
        self._made_from: object = None

    def show(self, panes: Sequence[TracePane], places: tuple[int, ...], step: int, note: str) -> None:
        lab = self._lab
        self.tracer.follow(places)
        error = lab.job.error or self.tracer.error
        traces = None if error else self.tracer.traces
        height = max(pane.size.height for pane in panes)
        ingredients = (traces, min(max((height - 7) // 3, FEWEST_ARMS), MOST_ARMS), lab.log_steps, lab.shows_truth)
        if ingredients != self._made_from:
            self._made_from = ingredients
            self.charts = trace_charts(traces, *ingredients[1:]) if traces else []
        for order, pane in enumerate(panes):
            has_chart = traces and order < len(self.charts)
            pane.source = (traces, order) if traces and has_chart else None
            pane.message = Span(error, "error") if error else Span(lab.status.text or "Tracing…", "notice")
            pane.note = note if places[order] == lab.policy else ""
            # The regret in the title moves on with the columns, and is exact whenever the playhead rests.
            pane.is_resting = not lab.playhead.playing
            resting_at = None if lab.playhead.playing else step
            pane.show_chart(self.charts[order] if has_chart else None, step, (pane.message, pane.note, resting_at))
