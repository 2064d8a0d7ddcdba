"""The set-up column of the Live screen: scenario, policies and run."""

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalGroup, VerticalScroll

from bandit_core.common.text import printable
from bandit_core.experiment.model import Experiment
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.widgets import fields
from bandit_tui.app.widgets.canvas import Canvas
from bandit_tui.app.widgets.form import FieldRow, Form
from bandit_tui.drawing.rows import Row, Span, fit, marker, wrapped

HINT = "Tab or click to edit. Enter applies, Esc leaves."


class Group(VerticalGroup):
    DEFAULT_CLASSES = "pane"

    def __init__(self, title: str, help: str) -> None:
        super().__init__()
        self.border_title, self.help_text = title, help


class LineUp(Canvas, can_focus=True):
    BINDINGS = [
        Binding("up", "screen.cycle_policy(-1)", "Previous policy"),
        Binding("down", "screen.cycle_policy(1)", "Next policy"),
        Binding("backspace", "screen.remove_policy", "Remove the policy"),
    ]


class SetupColumn(Vertical):
    def __init__(self, lab: Lab) -> None:
        super().__init__(id="setup")
        self._lab, self._built, self.ready = lab, False, False
        self._shown: tuple[Experiment, int, object] = (lab.experiment, lab.policy, lab.opened)

    def compose(self) -> ComposeResult:
        if not self._built:
            return
        lab = self._lab
        with VerticalScroll(can_focus=False):
            with Group(
                "Scenario", "The arms and how their rewards arrive. A valid edit reruns the experiment at once."
            ):
                yield Canvas(id="source")
                yield Form(
                    lambda: fields.scenario_fields(lab.experiment.scenario),
                    lambda edits: lab.change(fields.edit_scenario(lab.experiment, edits)),
                    "scenario-form",
                )
            with Group(
                "Policies", "The line-up. The marked policy is the one that is watched, and that the form edits."
            ):
                yield LineUp(id="line-up")
                yield Canvas(id="line-up-actions")
                yield Form(
                    lambda: fields.policy_fields(lab.experiment, lab.policy),
                    lambda edits: lab.change(fields.edit_policy(lab.experiment, lab.policy, edits)),
                    "policy-form",
                )
            with Group("Run", "How long each run is, and how many are averaged."):
                yield Form(
                    lambda: fields.run_fields(lab.experiment),
                    lambda edits: lab.change(fields.edit_run(lab.experiment, edits)),
                    "run-form",
                )
        yield Canvas(id="field-help")

    async def _build(self) -> None:
        await self.recompose()
        self.ready = True
        actions = [Span(" + Add ", "accent", "add_policy"), Span("  "), Span(" - Remove ", "accent", "remove_policy")]
        self.query_one("#line-up-actions", Canvas).show(lambda width: [actions])
        self.query_one("#source", Canvas).show(self._source_rows)
        self.query_one(LineUp).show(self._line_up_rows)
        self._explain(HINT)

    def update(self) -> None:
        """The first call builds the forms. They are most of the app's widgets, and the first frame can do without."""
        if not self._built:
            self._built = True
            self.call_later(self._build)
        lab, (experiment, policy, opened) = self._lab, self._shown
        if not self.ready or (experiment is lab.experiment and policy == lab.policy):
            return
        self._shown = lab.experiment, lab.policy, lab.opened
        for form in self.query(Form):
            form.sync(keep_pending=opened is lab.opened and (form.id != "policy-form" or policy == lab.policy))
        self.query_one("#source", Canvas).repaint()
        self.query_one(LineUp).repaint()
        self.query_one(LineUp).reveal(lab.policy)

    def _source_rows(self, width: int) -> list[Row]:
        rows = [
            [
                Span("preset     ", "dim"),
                Span(fit(f"{self._lab.preset or 'none'} ▼", width - 11), "accent", "app.presets"),
            ]
        ]
        if data := self._lab.experiment.scenario.data:
            rows.append(
                [
                    Span("data       ", "dim"),
                    Span(fit(printable(data.name), width - 11), "accent", "app.show_data"),
                ]
            )
        return rows

    def _line_up_rows(self, width: int) -> list[Row]:
        return [
            [
                Span(
                    fit(f"{'▶' if place == self._lab.policy else ' '}{marker(place)} {label}", width),
                    place,
                    f"watch({place})",
                )
            ]
            for place, label in enumerate(self._lab.experiment.labels)
        ]

    def _explain(self, text: str) -> None:
        self.query_one("#field-help", Canvas).show(lambda width: wrapped(text, width, "dim"))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        row = next((node for node in event.widget.ancestors if isinstance(node, FieldRow)), None)
        self._explain(row.field.help if row else "↑ and ↓ choose a policy. i adds one, and Delete removes it.")

    def on_descendant_blur(self) -> None:
        if not self.has_focus_within:
            self._explain(HINT)
