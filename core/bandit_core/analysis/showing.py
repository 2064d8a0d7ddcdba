"""How results and studies show themselves in a notebook. All that draws them imports them, hence the late imports."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Shown:
    def __repr__(self: Any) -> str:
        from bandit_core.files.notebooks import in_brief

        return in_brief(self)

    def _repr_html_(self: Any) -> str:
        from bandit_core.files.notebooks import as_html

        return as_html(self)

    def plot(self: Any, chart: Any = None, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw on matplotlib axes, new ones by default, and return them. `options` are those of `export`."""
        from bandit_core.files.notebooks import plot

        return plot(self, chart, ax, options)
