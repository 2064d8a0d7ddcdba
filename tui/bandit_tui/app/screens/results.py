"""Results: who won, by how much, and how sure that is."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from bandit_core.analysis.charts import curve_chart, results_chart
from bandit_core.analysis.results import Results
from bandit_core.analysis.table_verdicts import cut_notice
from bandit_core.analysis.verdicts import simulation_verdict
from bandit_tui.app.screens.base import Subject
from bandit_tui.app.screens.charts import StepsScreen
from bandit_tui.app.widgets.bars import Key, runs_so_far
from bandit_tui.app.widgets.canvas import Canvas, Pane
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.drawing.contexts import worth_rows
from bandit_tui.drawing.evidence import advice_rows, arms_rows
from bandit_tui.drawing.findings import pulls_rows, ranking_rows, spread_rows
from bandit_tui.drawing.rows import Row, Span, paragraphs, wrapped

MOST_ARMS = 4  # of a table. u shows them all.
CHART_KEYS = ("m", "l", "c", "kj", "z", "h", "b")  # which leave the footer while the chart is folded away
STOPPED_HELP = (
    "The share of runs that have stopped by each step. The upright line, where it applies, is the least that any "
    "policy which keeps to the risk can need on average."
)
REGRET_HELP = (
    "What each policy has lost against always pulling a best arm, with its 95% band. The Lai-Robbins line is the "
    "least regret that a sound policy can have in the long run, so a good one may lie below it for now. "
    "m shows the median instead, with the middle 80% of runs."
)


class VerdictPane(Pane):
    help_text = (
        "The policy with the least regret against each other one, compared run by run on the same luck. The margins "
        "allow for every pair in the line-up, so 95% of experiments name no false winner."
    )


class RankingPane(Pane, inherit_bindings=False):
    help_text = (
        "Means over runs with 95% intervals. Found best: the arm that it would ship at the end was a best one. "
        "Optimal: the share of pulls on a best arm. At the end: the same over the last tenth. "
        "Median and P90: the regret that half of the runs, and nine in ten, stay within. ↑ and ↓ choose a policy."
    )
    pinned = 1

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        rows, total = super().paint(width, height, top)
        self.set_titles("Ranking", f"↑↓ {total - self.pinned} in all" if total > height else "")
        return rows, total


class SpreadPane(Pane):
    help_text = (
        "Final regret over runs: ├ the best run, ▒ the middle half, █ the median and ┤ the worst. A long whisker means "
        "a policy that is usually fine and sometimes stuck. w opens its worst run in Live."
    )
    pinned = 1


class SharesPane(Pane):
    help_text = "The chosen policy's share of pulls on each arm. Arms that are drawn per run are ranked, best first."
    subject: tuple[Results, int] | None = None

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        if not self.subject:
            return [], 0
        results, policy = self.subject
        arms = range(results.experiment.scenario.size)
        return pulls_rows(results, policy, arms[top : top + height], width), len(arms)


class WorthPane(Pane):
    help_text = (
        "The mean reward of each policy, against two dotted lines: always pulling the best arm for the visitor, and "
        "always pulling the one arm that is best for everyone. Only a policy that looks at the visitor can pass that."
    )


class ResultsScreen(StepsScreen):
    NAME = "results"
    HELP = "Who lost least, by how much, and how sure that is. It fills in while the experiment runs."
    BINDINGS = [
        Binding("up", "cycle_policy(-1)", "Choose the policy above"),
        Binding("down", "cycle_policy(1)", "Choose the policy below"),
        Binding("w,enter", "worst_run", "Open the policy's worst run in Live"),
        Binding("m", "toggle_median", "The median and the middle 80% of runs, or the mean"),
    ]
    KEYS = (
        Key("↑↓", "Policy", "cycle_policy(1)"),
        Key("w", "Worst run", "worst_run"),
        Key("e", "Export", "app.export"),
        Key("m", "Median", "toggle_median"),
        Key("l", "Log", "toggle_log"),
        Key("c", "Cursor", "cursor"),
        Key("kj", "Zoom", "zoom_steps(1)"),
        Key("z", "Fill", "zoom"),
        Key("h", "Hide", "hide"),
        Key("b", "Bands", "toggle_bands"),
        Key("p", "Presets", "app.presets"),
    )
    bands = True
    _shows_median = False
    _drawn: Any = None

    def panes(self) -> ComposeResult:
        yield VerdictPane("Verdict", id="verdict")
        yield RankingPane("Ranking", id="ranking")
        with Horizontal(id="figures"):
            yield ChartPane(STOPPED_HELP, id="stopped")
            yield ChartPane(REGRET_HELP, id="regret")
            with Vertical(id="details"):
                yield SpreadPane("Regret over runs", id="spread")
                yield SharesPane("Pulls", id="shares")
                yield WorthPane("With and without the context", id="worth")
        yield Canvas(id="legend")

    def update_panes(self) -> None:
        lab = self.lab
        results = lab.results
        stopped, regret = self.chart_panes
        state = (
            results,
            lab.experiment,
            lab.policy,
            lab.hidden,
            lab.log_steps,
            lab.axis.window,
            self.bands,
            self._shows_median,
            lab.error,
            None if results else lab.status,  # it stands in for the verdict
        )
        self.set_class(lab.experiment.scenario.has_a_test, "with-data")
        self.set_class(lab.experiment.setting.can_stop, "stopping")
        self.set_class(lab.experiment.scenario.context is not None, "with-context")
        if state != self._drawn:
            self._drawn = state
            self._show(results)
            curves = results.curves if results else None
            options: Any = {"log_x": lab.log_steps, "bands": self.bands, "hidden": lab.hidden}
            options |= {"window": lab.axis.window, "front": lab.policy}
            if self._shows_median and results and results.sample:
                regret.chart = results_chart(results, "median", **options)
            else:
                regret.chart = curve_chart(lab.experiment, curves, "regret", **options)
            can_stop = results and results.experiment.setting.can_stop
            stopped.chart = results_chart(results, "stopped", **options) if results and can_stop else None
        for pane in self.chart_panes:
            pane.show_curves(pane.chart)
        self.show_legend([pane for pane in self.chart_panes if pane.chart], self.hidden_labels())

    def _show(self, results: Results | None) -> None:
        lab = self.lab
        chosen = lab.policy
        verdict = simulation_verdict(results) if results else [lab.status.text]
        self.canvas("verdict").show(partial(self._verdict_rows, verdict))
        self.canvas("ranking").show(lambda width: ranking_rows(results, width, chosen) if results else [])
        self.canvas("spread").show(lambda width: spread_rows(results, width) if results else [])
        has_worth = results and results.experiment.scenario.context
        self.canvas("worth").show(lambda width: worth_rows(results, width) if results and has_worth else [])
        shares = self.query_one(SharesPane)
        shares.subject = (results, chosen) if results else None
        shares.set_titles(f"Pulls: {lab.experiment.labels[lab.policy]}")
        shares.repaint()

    def _verdict_rows(self, sentences: list[str], width: int) -> list[Row]:
        experiment = self.lab.experiment
        rows = paragraphs(cut_notice(experiment), width, "notice")
        if experiment.scenario.has_a_test:
            rows += arms_rows(experiment.scenario, width, MOST_ARMS) + advice_rows(experiment.scenario, width)
        if error := self.lab.job.error:
            return rows + wrapped(error, width, "error")
        return rows + paragraphs(sentences, width)

    def keys(self) -> Sequence[Key]:
        keys = super().keys()
        if any(pane.display for pane in self.chart_panes):
            return keys
        kept = [key for key in keys if key.shown not in CHART_KEYS]
        return [*kept, Key("z", "Chart", "zoom"), Key("u", "Table", "app.show_data")]

    def status(self) -> Row:
        lab = self.lab
        runs = runs_so_far(lab.results.runs if lab.results else 0, lab.experiment.runs)
        return [Span(f"{lab.status.text}  ", "notice"), Span(runs)]

    def subject(self) -> Subject:
        charts = [pane.chart for pane in self.chart_panes if pane.chart]
        return Subject(self.lab.experiment, self.lab.results, charts)

    def action_toggle_median(self) -> None:
        if self.lab.results and not self.lab.results.sample:
            self.notify("These results were saved without quantiles over time. --rerun adds them.", severity="warning")
        self._shows_median = not self._shows_median
        self.update()

    def action_cycle_policy(self, direction: int) -> None:
        if results := self.lab.results:
            order = results.ranking()
            rank = (order.index(self.lab.policy) + direction) % len(order)
            self.action_watch(order[rank])
            for pane in ("ranking", "spread"):
                self.canvas(pane).reveal(rank + 1)

    async def action_worst_run(self) -> None:
        if reason := self.lab.outdated:
            self.notify(f"Its saved runs cannot be replayed: {reason}. x runs them again.", severity="warning")
        elif results := self.lab.results:
            self.lab.run = results.worst_run(self.lab.policy)
            self.lab.playhead.paused = True
            self.lab.playhead.go_to(results.experiment.steps)
            await self.app.run_action("show('live')")
            self.notify("Its worst run, at the end. Press r, then . or space, to see how it got there.", timeout=4)
