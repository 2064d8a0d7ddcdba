"""The set-up column of the Live screen: scenario, policies and run."""

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalGroup, VerticalScroll

from bandit_core.common.text import printable
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.widgets import fields
from bandit_tui.app.widgets.canvas import Canvas
from bandit_tui.app.widgets.form import Form, row_of
from bandit_tui.app.widgets.line_up import LineUp
from bandit_tui.drawing.rows import Row, Span, fit, wrapped

HINT = "Tab or click to edit. d goes to the policy's dials."
LINE_UP_HINT = "↑ and ↓ choose a policy. i adds one, and Delete removes it."
SCENARIO_HELP = "The arms and how their rewards arrive. A valid edit reruns the experiment at once."
POLICIES_HELP = "The line-up. The marked policy is the one that is watched, and that the form edits."
RUN_HELP = "How long each run is, and how many are averaged."
LABEL_WIDTH = 11  # as in the forms


class Group(VerticalGroup):
    DEFAULT_CLASSES = "pane"

    def __init__(self, title: str, help: str) -> None:
        super().__init__()
        self.border_title = title
        self.help_text = help


class SetupColumn(Vertical):
    def __init__(self, lab: Lab) -> None:
        super().__init__(id="setup")
        self._lab = lab
        self._built = False
        self.ready = False
        self._note_shown()

    def _note_shown(self) -> None:
        self._shown_opened = self._lab.opened
        self._shown_experiment = self._lab.experiment
        self._shown_policy = self._lab.policy

    def compose(self) -> ComposeResult:
        if not self._built:
            return
        lab = self._lab
        with VerticalScroll(can_focus=False):
            with Group("Scenario", SCENARIO_HELP):
                yield Canvas(id="source")
                yield Form(
                    lambda: fields.scenario_fields(lab.experiment.scenario),
                    lambda edits: lab.change(fields.edit_scenario(lab.experiment, edits)),
                    "scenario-form",
                )
            with Group("Policies", POLICIES_HELP):
                yield LineUp()
                yield Canvas(id="line-up-actions")
                yield Form(
                    lambda: fields.policy_fields(lab.experiment, lab.policy),
                    lambda edits: lab.change(fields.edit_policy(lab.experiment, lab.policy, edits)),
                    "policy-form",
                )
            with Group("Run", RUN_HELP):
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
        self.query_one(LineUp).show(self._lab.experiment, self._lab.policy)
        self._explain()

    def update(self) -> None:
        """The first call builds the forms. They are most of the app's widgets, and the first frame can do without."""
        if not self._built:
            self._built = True
            self.call_later(self._build)
        if not self.ready:
            return
        lab = self._lab
        is_same_policy = lab.policy == self._shown_policy
        if lab.experiment is self._shown_experiment and is_same_policy:
            return
        for form in self.query(Form):
            # A pending edit is dropped once its form is about something else.
            is_same_subject = lab.opened is self._shown_opened and (is_same_policy or form.id != "policy-form")
            form.sync(keep_pending=is_same_subject)
        self._note_shown()
        self.query_one("#source", Canvas).repaint()
        self.query_one(LineUp).show(lab.experiment, lab.policy)
        self._explain()

    def _source_rows(self, width: int) -> list[Row]:
        def row(label: str, text: str, action: str) -> Row:
            return [Span(label.ljust(LABEL_WIDTH), "dim"), Span(fit(text, width - LABEL_WIDTH), "accent", action)]

        rows = [row("preset", f"{self._lab.preset or 'none'} ▼", "app.presets")]
        if data := self._lab.experiment.scenario.data:
            rows.append(row("data", printable(data.name), "app.show_data"))
        return rows

    def focus_parameters(self) -> None:
        """The chosen policy's first number, or else its name."""
        if self.ready:
            name, *others = self.query_one("#policy-form", Form).rows.values()
            next((row for row in others if row.field.dial), name).editor.focus()

    def _explain(self) -> None:
        """The foot of the column grows upward for a problem, so that no field moves."""
        if not self.ready:
            return
        focused = self.screen.focused if self.has_focus_within else None
        row = row_of(focused)
        text = HINT
        if focused:
            text = row.field.help if row else LINE_UP_HINT
        problem = next((form.problem for form in self.query(Form) if form.problem), "")
        role = "error" if problem else "dim"
        self.query_one("#field-help", Canvas).show_once(
            problem or text, lambda width: wrapped(problem or text, width, role)
        )
        if focused:  # the foot may have grown over it, or the column only now have been laid out
            self.call_after_refresh(self._reveal_focus)

    def _reveal_focus(self) -> None:
        if self.has_focus_within and self.screen.focused:
            self.screen.focused.scroll_visible(animate=False)

    def on_descendant_focus(self) -> None:
        self._explain()

    def on_descendant_blur(self) -> None:
        self._explain()

    def on_form_judged(self) -> None:
        self._explain()
