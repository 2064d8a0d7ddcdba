"""The rows of a spreadsheet's sheet."""

import io
from typing import Any

from bandit_core.common.errors import InputError, suggestion
from bandit_core.data.cells import key_of
from bandit_core.data.questions import Answer, Question


def sheet_rows(content: bytes, name: str, wanted: str | None) -> list[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = workbook.sheet_names
        if wanted:
            titles = [_find(titles, wanted)]
        sheets = [workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
        sheets = [sheet for sheet in sheets if sheet.height]
        if len(sheets) > 1:
            raise Question(f"{name} has several sheets.", [Answer({"sheet": sheet.name}) for sheet in sheets])
        if not sheets:
            raise InputError(f"{name} is empty. Export the table again.", "data")
        return [list(map(_as_text, row)) for row in sheets[0].to_python(skip_empty_area=False)]
    except CalamineError:
        problem = "is not a workbook that can be read: it may be damaged, locked or huge"
        raise InputError(f"{name} {problem}. Save it as CSV.", "data") from None


def _find(titles: list[str], wanted: str) -> str:
    for title in titles:
        if key_of(title) == key_of(wanted):
            return title
    raise InputError(f"--sheet: there is no sheet '{wanted}'. {suggestion(wanted, titles)}", "data")


def _as_text(value: Any) -> str:
    """A workbook stores every number as a float, even the name of arm 1."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
