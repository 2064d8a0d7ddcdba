"""Visitors who are the rows of a labelled table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.errors import InputError
from bandit_core.common.text import printable
from bandit_core.worlds.contexts.base import Context, Visitor


class FeatureColumn(NamedTuple):
    """Text makes a feature of each of its `values`. Numbers make one: (number - mean) / sd."""

    name: str
    values: tuple[str, ...] = ()
    mean: float = 0.0
    sd: float = 1.0

    @property
    def width(self) -> int:
        return len(self.values) or 1


class Rows(NamedTuple):
    columns: tuple[FeatureColumn, ...]
    cells: NDArray[np.float32]  # by row and column: a standardised number, or the place of a value
    labels: NDArray[np.int32]  # by row
    shares: NDArray[np.float64]  # of the rows, by label


@dataclass(frozen=True, eq=False)
class LabelledRows(Context):
    """A row is drawn with replacement. Each label is an arm, which pays 1 on its own rows."""

    features: int
    digest: str  # of the rows, which are private and so are never saved
    kept_rows: Rows | None = None

    @property
    def rows(self) -> Rows:
        if self.kept_rows is None:
            raise InputError(
                "The rows of a labelled table are not saved with its results. To run or watch it again, "
                "put the same table, unchanged, beside this file.",
                "data",
            )
        return self.kept_rows

    @property
    def size(self) -> int:
        return self.features

    def facts(self, visitor: Visitor) -> list[str]:
        facts = []
        for column, cell in zip(self.rows.columns, self.rows.cells[visitor.number].tolist(), strict=True):
            if column.values:
                value = column.values[int(cell)] or "(blank)"
            else:
                number = column.mean + column.sd * cell
                value = f"{0 if abs(number) < 1e-6 * column.sd else number:,.5g}"  # the cell has only seven digits
            facts.append(printable(f"{column.name}={value}"))
        return facts

    def headings(self) -> list[str]:
        return ["row"]

    def record(self, visitor: Visitor) -> list[int]:
        """Among the rows that were used, from 1."""
        return [visitor.number + 1]
