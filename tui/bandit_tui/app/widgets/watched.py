"""The two panes that follow the watched run."""

from collections.abc import Sequence

from textual.binding import Binding

from bandit_core.common.errors import PolicyError
from bandit_core.common.limits import MAX_STEPS
from bandit_core.common.text import arm_title
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.locating import blaming_plugins
from bandit_core.running.replay import Moment, Pull
from bandit_tui.app.state.watcher import Spot
from bandit_tui.app.widgets.bars import with_hints
from bandit_tui.app.widgets.canvas import Pane
from bandit_tui.drawing.arms import ArmsView, fixed
from bandit_tui.drawing.axes import Scale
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
        "One run of one policy, as it chose the pull marked ▶. N is an arm's pulls, ● its estimate Q, and ○ where this "
        "pull's reward moves that. ◆ is its true mean q* (◈ where two marks meet), ★ the best arm, and × one that is "
        "out of the race. The picture shows what the policy decides by: a whisker to a bound, a bar for a chance, or a "
        "belief with ┃ its draw and P(best). v shows each arm's spread of rewards instead, and m masks the truth."
    )
    ridges = False
    shows_truth = True
    is_playing = False
    is_saved_run = True  # false when the charts show results of other code
    _scale: Scale | None = None
    _scaled_for: object = None

    def paint_moment(self, spot: Spot, moment: Moment, width: int, height: int, top: int) -> tuple[list[Row], int]:
        scenario = spot.experiment.scenario
        label, policy, _ = spot.experiment.lineup[spot.policy]
        subject = (id(spot.experiment), spot.policy, spot.run, self.ridges, self.shows_truth)
        is_same_picture = subject == self._scaled_for and self.is_playing
        last_scale = self._scale if is_same_picture else None
        view = ArmsView(scenario, policy, moment, ridges=self.ridges, truth=self.shows_truth, last_scale=last_scale)
        self._scale = view.scale
        self._scaled_for = subject
        which = f"run {spot.experiment.run_number(spot.run):,}" if self.is_saved_run else "not a saved run"
        truth_hint = "m mask" if self.shows_truth else "m unmask"
        whom = ""
        if moment.visitor:
            whom = f" for {scenario.segments.title(moment.visitor.number) if scenario.segments else 'this visitor'}"
        self.set_titles(
            f"Arms{whom}: {label}, {which}", with_hints(view.key, ["<> run", truth_hint, "v spread"], width)
        )
        rows_each = rows_for_an_arm(scenario.size, height)
        arms = _arms_in_view(scenario.size, moment, top, max(height - 1, 0), self.shows_truth)
        try:
            with blaming_plugins():  # the spread of a user's rewards is sampled as plain Python
                return view.rows(arms, width, rows_each), scenario.size * rows_each + 1
        except PolicyError as error:
            return wrapped(str(error), width, "error"), 0


def _arms_in_view(count: int, moment: Moment, top: int, rows: int, truth: bool) -> list[int]:
    """Those scrolled to. The arm just pulled and the best one take the last rows when they would be out of sight."""
    arms = list(range(count)[top : top + rows])
    musts = [moment.recent[-1].arm] if moment.recent else []
    if truth:
        musts.append(int(moment.best.argmax()))
    if rows < 5 or top + rows >= count:
        return arms
    kept = arms[: rows - len(musts)]
    for arm in dict.fromkeys([*musts, *arms[len(kept) :]]):
        if arm not in kept and len(kept) < rows:
            kept.append(arm)
    return kept


def rows_for_an_arm(arms: int, height: int) -> int:
    return max((height - 1) // arms, 1)


class PullsPane(WatchedPane, inherit_bindings=False):
    help_text = (
        "The watched run's latest pulls. A pull exploits when its arm had the best estimate, and otherwise explores. "
        "★ marks a pull of a best arm. Below them stand the reason for the last pull, and what its reward changed. "
        "The wheel or ↑ ↓ scroll back, End returns, and a click goes to that pull. With segments, a row names its "
        "visitor's, and is orange where it explores."
    )
    BINDINGS = [
        Binding("up", "screen.scroll_pulls(-1)"),
        Binding("down", "screen.scroll_pulls(1)"),
        Binding("pageup", "screen.scroll_pulls(-10)"),
        Binding("pagedown", "screen.scroll_pulls(10)"),
        Binding("home", f"screen.scroll_pulls({-MAX_STEPS})"),
        Binding("end", f"screen.scroll_pulls({MAX_STEPS})"),
    ]
    shows_truth = True
    pulls: Sequence[Pull] = ()
    room = 1  # for pulls

    async def on_mouse_scroll_up(self) -> None:
        await self.run_action("screen.scroll_pulls(-3)")

    async def on_mouse_scroll_down(self) -> None:
        await self.run_action("screen.scroll_pulls(3)")

    def paint_moment(self, spot: Spot, moment: Moment, width: int, height: int, top: int) -> tuple[list[Row], int]:
        self.set_titles("Pulls", "earlier: End returns" if spot.listed_until else "")
        if not moment.recent:
            return wrapped("No pull yet. Space plays or pauses, and . makes one pull.", width, "dim"), 0
        reason = f"At step {moment.step:,}: {moment.reason}" if spot.listed_until else moment.reason
        story = wrapped(reason, width) + wrapped(moment.update, width, "accent")
        # The story keeps the same room from step to step, so that the list does not jump.
        self.room = max(height - max(len(story), 5 if height > 9 else 4), 1)
        rows = _pull_rows(spot.experiment, moment, self.pulls[-self.room :], width, self.shows_truth)
        gap: list[Row] = [[] for _ in range(self.room - len(rows))]
        return [*rows, *gap, *story], 0


def _pull_rows(experiment: Experiment, moment: Moment, pulls: Sequence[Pull], width: int, truth: bool) -> list[Row]:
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
        if scenario.segments:  # who came says more, and the colour still marks exploring
            move = fit_label(scenario.segments.title(pull.segment), len(move))
        name = fit_label(arm_title(names[pull.arm]), name_width)
        star = "★" if pull.optimal and truth else " "
        text = f"{pull.step:{step_width},} {move} {name}{star} {fixed(pull.reward, reward_size, 7)}"
        rows.append([Span(text, "" if pull.exploit else "notice", f"seek({pull.step})")])
    return rows
