"""What the text of a cell can stand for."""

import re
import unicodedata

YES = ("true", "yes", "y", "t")
NO = ("false", "no", "n", "f")
MISSING = ("", "na", "n/a", "#n/a", "null", "none", "-", "--", "–", "—")
NO_ARM = ("", "(not set)", "(blank)", "(none)", "null", "nan", "n/a", "#n/a", "<na>", "undefined")
CURRENCIES = "$€£¥₹"

_TOTAL_WORD = r"(?:grand |sub-?)?totals?|sum|summe|gesamt|overall"
_TOTAL = re.compile(rf"(?i)(?:{_TOTAL_WORD})(?: ?[:(].*)?")
_TOTAL_OF = re.compile(rf"(?i)(?:{_TOTAL_WORD})(?: for| of|:| -)? (.+)|(.+?)(?::| -)? \(?(?:{_TOTAL_WORD})\)?")
_SUMMARY = re.compile(rf"(?i)\b(?:{_TOTAL_WORD}|all|both|combined|average|mean)\b")
_DATE = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?|\d{4}-W?\d\d|\d\d?:\d\d.*"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}( .*)?|[A-Za-z]{3,9} \d\d?, \d{4}( .*)?"
)
# Loose on purpose: a column of "(12)" or "12K" counts as numbers, so that the refusal can point at a cell.
_NUMBER = re.compile(
    rf"(?i)[-+−({CURRENCIES} ]*([.,]?\d[\d.,' ]*(e[-+]?\d+|[km])?|nan|inf|infinity)[-%){CURRENCIES} ]*"
)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")  # but not the joiners, which are part of a spelling


def tidy(cell: str | None) -> str:
    """The cell on one line, without control characters or spare spaces."""
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFC", cell or ""))
    return " ".join(_CONTROLS.sub(" ", visible).split())


def key_of(cell: str) -> str:
    """The same for all spellings of a name."""
    return folded(tidy(cell))


def folded(name: str) -> str:
    """Letter case, full-width letters and a closing full stop make no other name."""
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")


def without_decimals(name: str) -> str:
    """A spreadsheet may write one value as 1 here and as 1.0 there."""
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", name)


def names_an_arm(cell: str) -> bool:
    return cell.lower() not in NO_ARM


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and not is_date(cell)


def is_reward(cell: str) -> bool:
    # A lone letter is as likely to be a name: "n" heads a count, and "T" is a treatment.
    return is_number(cell) or (len(cell) > 1 and cell.lower() in YES + NO)


def is_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell))


def total_of(cell: str) -> str | None:
    """What a cell such as "A Total" or "Total for A" would be the total of."""
    match = _TOTAL_OF.fullmatch(cell)
    return (match[1] or match[2]) if match else None


def may_be_summary(cell: str) -> bool:
    """Whether a cell has a word that may mark a row of summary figures, and may as well be part of a name."""
    return bool(_SUMMARY.search(cell))
