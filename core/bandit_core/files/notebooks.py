"""Results and studies in a notebook: in brief, as HTML, and on matplotlib's axes."""

from html import escape
from typing import TYPE_CHECKING, Any

from bandit_core.analysis.print_tables import Cell, table_of
from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.analysis.styling import Styling
from bandit_core.analysis.tables import method_of
from bandit_core.common.text import brief, count_of, listed
from bandit_core.files.exports import chart_of, check_matplotlib

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 100


def in_brief(found: Results | Study) -> str:
    size = count_of(found.runs, "run")
    if "steps" not in found.experiment.sweep.varied or isinstance(found, Results):
        size += f" of {count_of(found.experiment.steps, 'step')}"
    if not found.complete:
        size += ", partial"
    if isinstance(found, Study):
        keys = listed(found.experiment.sweep.varied) or "the line-up's lists"
        return f"<Study of {found.measure} over {keys}: {count_of(len(found.curves), 'curve')}, {size}>"
    labels = ", ".join(map(brief, found.labels[:4]))
    more = f" and {len(found.labels) - 4} more" if len(found.labels) > 4 else ""
    return f"<Results of {labels}{more}: {size}>"


def as_html(found: Results | Study) -> str:
    table = table_of(found)
    rows = ["".join(f"<th>{escape(heading)}</th>" for heading in table.headings)]
    rows += ["".join(map(_cell, row)) for row in table.rows[:MOST_ROWS]]
    more = f"And {len(table.rows) - MOST_ROWS:,} more rows. " if len(table.rows) > MOST_ROWS else ""
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    # The classes keep Jupyter from reading $ as mathematics.
    note = escape(f"{more}{method_of(found)} {table.key}".strip())
    return f'<div class="tex2jax_ignore mathjax_ignore"><table>{body}</table><p>{note}</p></div>'


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    marked = {"": text, "best": f"<b>{text}</b>", "close": f"{text} †"}
    return f"<td>{marked[cell.mark]}</td>"


def plot(found: Results | Study, chart: Any, axes: "Axes | None", options: dict[str, Any]) -> "Axes":
    check_matplotlib()
    from bandit_core.files.figures import plot_on

    if hasattr(chart, "figure"):  # plot(ax)
        axes = chart
        chart = None
    styling = Styling(**options)
    return plot_on(axes, chart_of(found, chart, styling), styling)
