"""The two panes that follow the watched run."""

from bandit_core.common.text import arm_title
from bandit_core.running.replay import Moment
from bandit_tui.app.state.watcher import Spot
from bandit_tui.app.widgets.canvas import Pane
from bandit_tui.drawing.arms import arm_rows, fixed
from bandit_tui.drawing.rows import Row, Span, fit_label, wrapped


class WatchedPane(Pane):
    """Shows a moment of a run, or else a message."""

    watched: tuple[Spot, Moment] | None = None
    message = Span("")

    def follow(self, spot: Spot | None, moment: Moment | None, message: Span) -> None:
        self.watched, self.message = (spot, moment) if spot and moment and not message.text else None, message
        self.repaint()

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        if self.watched:
            return self.paint_moment(*self.watched, width, height, top)
        rows = wrapped(self.message.text, width, self.message.role)
        return rows[top : top + height], len(rows)

    def paint_moment(self, spot: Spot, moment: Moment, width: int, height: int, top: int) -> tuple[list[Row], int]:
        raise NotImplementedError


class ArmsPane(WatchedPane):
    help_text = (
        "One run of one policy, arm by arm: N pulls, the estimate Q (●) and the true mean q* (◆), both on the scale at "
        "the top (◈ where they meet). ★ is the best arm and ▶ the one just pulled. A policy's score is the one that "
        "led to that pull, and a whisker shows a bound or a draw. v swaps the scale for each arm's spread of rewards."
    )
    ridges = False
    is_saved_run = True  # false when the charts show results of other code

    def paint_moment(self, spot: Spot, moment: Moment, width: int, height: int, top: int) -> tuple[list[Row], int]:
        scenario, (label, policy, _) = spot.experiment.scenario, spot.experiment.lineup[spot.policy]
        key = "spread of rewards" if self.ridges else "● estimate ◆ truth"
        which = f"run {spot.run + 1:,}" if self.is_saved_run else "not a saved run"
        self.set_titles(f"Arms: {label}, {which}", key)
        arms = range(scenario.size)[top : top + max(height - 1, 0)]
        return arm_rows(scenario, policy, moment, arms, width, self.ridges), scenario.size + 1


class PullsPane(WatchedPane):
    help_text = (
        "The watched run's latest pulls. A pull exploits when its arm had the best estimate, and otherwise explores. "
        "★ marks a pull of a best arm. Below them stand the reason for the last pull, and what its reward changed."
    )

    def paint_moment(self, spot: Spot, moment: Moment, width: int, height: int, top: int) -> tuple[list[Row], int]:
        experiment = spot.experiment
        if not moment.recent:
            return wrapped("No pull yet. Space plays or pauses, and . makes one pull.", width, "dim"), 0
        story = wrapped(moment.reason, width) + wrapped(moment.update, width, "accent")
        # The story keeps the same room from step to step, so that the list does not jump.
        room = max(height - max(len(story), 5 if height > 9 else 4), 1)
        names, digits = experiment.scenario.arm_names, len(f"{min(experiment.steps, max(moment.step, 10_000)):,}")
        size = max(float(abs(moment.truth).max()), experiment.scenario.reward_model.width / 2)
        counted = experiment.scenario.kind in ("binomial", "poisson") or (
            experiment.scenario.kind == "bernoulli" and not experiment.scenario.payouts
        )
        name_width = max(1, min(max(map(len, names)) + 4 * names[0].isdecimal(), width - digits - 18))
        rows = []
        for pull in moment.recent[-room:]:
            name = arm_title(names[pull.arm])
            move, reward = "exploit" if pull.exploit else "explore", fixed(pull.reward, 100 if counted else size, 7)
            text = f"{pull.step:{digits},} {move} {fit_label(name, name_width)}{'★' if pull.optimal else ' '} {reward}"
            rows.append([Span(text, "" if pull.exploit else "notice")])
        return [*rows, *[[]] * (room - len(rows)), *story], 0
