"""The two panes that follow the watched run."""

from collections.abc import Sequence

from bandit_core.common.text import arm_title
from bandit_core.experiment.model import Experiment
from bandit_core.running.replay import Moment, Pull
from bandit_tui.app.state.watcher import Spot
from bandit_tui.app.widgets.canvas import Pane
from bandit_tui.drawing.arms import arm_rows, fixed
from bandit_tui.drawing.rows import Row, Span, fit_label, wrapped


class WatchedPane(Pane):
    """Shows a moment of a run, or else a message."""

    watched: tuple[Spot, Moment] | None = None
    message = Span("")

    def follow(self, spot: Spot | None, moment: Moment | None, message: Span) -> None:
        self.message = message
        self.watched = (spot, moment) if spot and moment and not message.text else None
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
        scenario = spot.experiment.scenario
        label, policy, _ = spot.experiment.lineup[spot.policy]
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
        rows = _pull_rows(experiment, moment, moment.recent[-room:], width)
        gap: list[Row] = [[] for _ in range(room - len(rows))]
        return [*rows, *gap, *story], 0


def _pull_rows(experiment: Experiment, moment: Moment, pulls: Sequence[Pull], width: int) -> list[Row]:
    scenario = experiment.scenario
    names = scenario.arm_names
    step_width = len(f"{min(experiment.steps, max(moment.step, 10_000)):,}")
    reward_size = max(float(abs(moment.truth).max()), scenario.reward_model.width / 2)
    if scenario.world.rewards.pays_whole_numbers():
        reward_size = 100  # large enough for no decimals
    longest_name = max(map(len, names)) + (len("arm ") if names[0].isdecimal() else 0)
    name_width = max(1, min(longest_name, width - step_width - 18))
    rows = []
    for pull in pulls:
        move = "exploit" if pull.exploit else "explore"
        name = fit_label(arm_title(names[pull.arm]), name_width)
        star = "★" if pull.optimal else " "
        text = f"{pull.step:{step_width},} {move} {name}{star} {fixed(pull.reward, reward_size, 7)}"
        rows.append([Span(text, "" if pull.exploit else "notice")])
    return rows
