"""A table for LaTeX: a bare `tabular` with booktabs' rules, to go in a float with the paper's own caption."""

import re
from functools import partial

from pylatexenc.latexencode import unicode_to_latex

from bandit_core.analysis.print_tables import Cell, Table
from bandit_core.analysis.styling import Styling
from bandit_core.common.text import printable, split_math

WITHOUT_PACKAGES = re.compile("[ -\u03ff\u2000-\u22ff]+")  # Latin, Greek, punctuation and mathematical signs


def latex_table(table: Table, method: str, styling: Styling) -> str:
    width = len(table.headings)
    lines = [f"% {printable(method)}", r"% Needs \usepackage{booktabs}."]
    lines += [rf"\begin{{tabular}}{{{'l' * table.left}{'r' * (width - table.left)}}}", r"\toprule"]
    lines.append(_row([_text(heading, styling.math) for heading in table.headings]))
    for group in table.groups:
        lines.append(r"\midrule")
        for row in group:
            names = [_text(cell.text, styling.math) for cell in row[: table.left]]
            lines.append(_row([*names, *map(_figure, row[table.left :])]))
    lines.append(r"\bottomrule")
    if table.key and styling.caption:
        note = _text(f"Means with 95% intervals. {table.key}".replace("†", r"$\dagger$"), math=True)
        lines.append(_row([rf"\multicolumn{{{width}}}{{l}}{{\footnotesize {note}}}"]))
    return "\n".join([*lines, r"\end{tabular}", ""])


def _row(cells: list[str]) -> str:
    """A [ or * at the start of a row would be read as an option of the row before."""
    return re.sub(r"^(?=[\[*])", "{}", " & ".join(cells).strip()) + r" \\"


def _figure(cell: Cell) -> str:
    formula = cell.text
    for sign, command in (("%", r"\%"), (",", "{,}"), ("±", r"\pm"), ("≥", r"\geq"), ("≤", r"\leq")):
        formula = formula.replace(sign, command)
    formula = re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", formula)
    if cell.mark == "best":
        return rf"$\mathbf{{{formula}}}$"
    return rf"${formula}$\rlap{{$^\dagger$}}" if cell.mark == "close" else f"${formula}$"


def _text(text: str, math: bool) -> str:
    parts = split_math(printable(text), math)
    return "".join(part if is_math else _escaped(part) for part, is_math in parts)


def _escaped(text: str) -> str:
    """Other scripts stay as they are, for the paper's own fonts to set."""
    spell = partial(unicode_to_latex, unknown_char_policy="keep", unknown_char_warning=False)
    escaped = WITHOUT_PACKAGES.sub(lambda match: spell(match[0]), text)
    escaped = escaped.replace("|", r"\textbar{}")  # which the default font draws as a dash
    return re.sub(r"(?<=-)(?=-)|(?<=[!?])(?=`)", "{}", escaped)  # ligatures
