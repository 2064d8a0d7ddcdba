"""The pane that shows the watched run's context."""

from bandit_core.running.replay import Moment
from bandit_core.running.surveys import ChoiceMap, SegmentGrid, Survey
from bandit_tui.app.state.watcher import Spot
from bandit_tui.app.widgets.watched import WatchedPane
from bandit_tui.drawing.contexts import GridView, map_rows, visitor_rows
from bandit_tui.drawing.rows import Row


class ContextPane(WatchedPane):
    help_text = (
        "For segments: the watched policy's estimate of each arm in each, with ● on its favourite, ★ on the true best, "
        "◆ the true mean and a bar for the share of the segment's pulls. For two features: the arm that it would "
        "choose for each visitor, beside the true map. x1 runs to the right and x2 up, and × is this step's visitor. "
        "Speckles are where it still draws at random. Otherwise: this step's visitor."
    )
    survey: Survey | None = None
    shows_truth = True

    def paint_moment(self, spot: Spot, moment: Moment, width: int, height: int, top: int) -> tuple[list[Row], int]:
        scenario = spot.experiment.scenario
        visitor = moment.visitor
        if not visitor:
            return [], 0
        if isinstance(self.survey, SegmentGrid):
            view = GridView(scenario, self.survey, visitor, self.shows_truth, width)
            key = "● favourite ★ best" if self.shows_truth else "● favourite"
            self.set_titles("Segments", f"{view.arms} of {scenario.size:,} arms" if view.arms < scenario.size else key)
            return view.rows(top, height), len(self.survey.segments) + 1
        if isinstance(self.survey, ChoiceMap):
            agreement = (self.survey.chosen == self.survey.best).mean()
            self.set_titles("Map", f"x1 → x2 ↑  {agreement:.0%} right" if self.shows_truth else "x1 → x2 ↑")
            return map_rows(scenario, self.survey, visitor, self.shows_truth, width, height), 0
        self.set_titles("Visitor", f"row {visitor.number + 1:,}" if scenario.data else "")
        rows = visitor_rows(scenario, visitor, width)
        return rows[top : top + height], len(rows)
