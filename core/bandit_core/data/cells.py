"""What the text of a cell can stand for. The patterns suit both Python and DuckDB."""

import re
import unicodedata

YES = ("true", "yes", "y", "t")
NO = ("false", "no", "n", "f")
MISSING = ("", "na", "n/a", "#n/a", "null", "none", "-")
TOTAL = r"(?i)\s*((grand |sub-?)?totals?( ?[:(].*)?|(sum|summe|gesamt|overall):?)\s*"
# Words that may mark a row of summary figures, and may as well be part of an arm's name.
SUMMARY = r"(?i).*\b(totals?|sum|summe|gesamt|overall|all|average|mean)\b.*"
DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?|\d\d?:\d\d.*|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}"
# Loose on purpose: a column of "12%" counts as numbers, so that the refusal can point at a cell.
NUMBER = r"(?i)[-+−($€£ ]*([.,]?\d[\d.,' ]*(e[-+]?\d+)?|nan|inf|infinity)[-%)$€£ ]*"


def tidy(cell: str | None) -> str:
    """The cell on one line, without control characters or spare spaces."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", cell or "")).split())


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(NUMBER, cell)) and not re.fullmatch(DATE, cell)


def is_reward(cell: str) -> bool:
    # A lone letter is as likely to be a name: "n" heads a count, and "T" is a treatment.
    return is_number(cell) or (len(cell) > 1 and cell.lower() in YES + NO)


def is_total(cell: str) -> bool:
    return bool(re.fullmatch(TOTAL, cell))
