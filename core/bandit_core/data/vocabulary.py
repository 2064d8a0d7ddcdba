"""What the name of a column, a measure or an event says about it. A name that says nothing is asked about."""

import re
from enum import Enum, auto

from bandit_core.data.cells import CURRENCIES


class Meaning(Enum):
    ARM = auto()  # nothing but the arm is called this
    OFFER = auto()  # such as an ad or a campaign: often the arm, and as often only where it ran
    AUDIENCE = auto()  # who the visitor is, which no arm can change
    EVENT = auto()
    USER = auto()
    ID = auto()
    DATE = auto()
    ASIDE = auto()  # row numbers, notes, and figures derived from the others
    COUNT = auto()
    SUCCESS = auto()
    FAILURE = auto()
    MONEY = auto()
    RATE = auto()
    MEAN = auto()
    SD = auto()
    VARIANCE = auto()
    STANDARD_ERROR = auto()
    UNKNOWN = auto()


SPREADS = (Meaning.SD, Meaning.VARIANCE, Meaning.STANDARD_ERROR)
UNNAMED = (Meaning.UNKNOWN, Meaning.EVENT)  # for a column of numbers


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARMS = _words("arm variant variation version group treatment treated condition bucket headline")
OFFERS = _words("action option choice campaign ad advert advertisement creative banner item machine")
QUALIFIERS = _words("id key name label no number index test ab a b experiment exp chosen assigned is set")
AUDIENCES = _words("""device platform browser os country region city state market locale language geo gender sex age
    weekday channel source medium referrer""")
EVENTS = _words("event events outcome status result metric measure")
USERS = _words("""user userid uid visitor customer client player member account person subject participant respondent
    recipient subscriber cookie session anonymous distinct pseudo email uuid""")
DATES = _words("date datetime timestamp ts dt day week month year period")
DATE_QUALIFIERS = _words("of at start end event report reporting created signup first visit exposure utc number no")
ROW_NUMBERS = _words("index idx row no number t step round trial pull time hour note notes comment comments")
DERIVED = _words("""lift uplift diff difference delta improvement confidence ci significance significant pvalue
    probability propensity cpc cpm cpa""")
COUNTS = _words("""n count total size freq frequency trials pulls plays samples observations attempts impression
    impressions impr imps view views viewed pageview pageviews visitors visits users customers participants subjects
    players people recipients sessions sent sends delivered shown exposure exposures reach traffic""")
SUCCESSES = _words("""reward rewards payoff payout outcome success successes win wins won click clicks clicked tap taps
    conversion conversions conv convert converted converters purchase purchases purchased purchasers bought buy buyers
    order orders transactions checkouts bookings booked signup signups registrations registered leads installs
    downloads subscriptions subscribed completions completed open opens opened replies responses responded retention
    retained visit visited""")
YES_OR_NO = _words("conversion converted clicked purchased bought retained success")  # whose mean is a rate
FAILURES = _words("failure failures failed fails losses misses unconverted")
NEGATIONS = _words("no not non didn without")
MONEY = _words("""revenue revenues rev amount amounts spend spent spending cost costs profit income earnings gmv
    turnover margin price money cents dollars euros usd eur gbp""")
RATES = _words("rate ratio percent percentage pct proportion ctr cvr cr")
MEANS = _words("mean average avg per arpu aov rpv")
SDS = _words("sd std stdev stddev deviation")
UNWANTED = _words("""bounce bounces bounced churn churned unsubscribe unsubscribes unsubscribed latency load ms error
    errors crash crashes refund refunds refunded complaints cancelled cancellations cost costs""")
CONTROLS = _words("control ctrl baseline original holdout default current existing old placebo")
RIVALS = _words("treatment treated variant variation test experiment challenger new")


def words_of(name: str) -> list[str]:
    """Lower-case words and numbers, whether the name has spaces, underscores or camel case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.lower())


def meaning_of(name: str) -> Meaning:
    ordered = words_of(name)
    words = set(ordered)
    if not words or ordered[0] in ("unnamed", "column") or words <= ROW_NUMBERS:
        return Meaning.ASIDE
    if words & ARMS and words <= ARMS | QUALIFIERS | {"user"}:
        return Meaning.ARM
    if words & OFFERS and words <= OFFERS | ARMS | QUALIFIERS:
        return Meaning.OFFER
    if words <= USERS | {"id"} or (words & USERS and ordered[-1] in ("id", "key", "name", "number", "hash")):
        return Meaning.USER
    if ordered[-1] == "id":
        return Meaning.ID
    if words & DATES and words <= DATES | DATE_QUALIFIERS | {"time"}:
        return Meaning.DATE
    figure = _kind_of_figure(name, words)
    if figure is not Meaning.UNKNOWN:
        return figure
    if words & AUDIENCES:
        return Meaning.AUDIENCE
    return Meaning.EVENT if words & EVENTS else Meaning.UNKNOWN


def _kind_of_figure(name: str, words: set[str]) -> Meaning:
    """The more particular word decides: "conversion value" is money, and "conversion rate" a rate."""
    if words & DERIVED or words == {"p", "value"}:
        return Meaning.ASIDE
    if words & {"se", "sem", "stderr"} or (words & {"error", "err"} and words & {"standard", "std"}):
        return Meaning.STANDARD_ERROR
    if words & SDS:
        return Meaning.SD
    if "variance" in words or words == {"var"}:
        return Meaning.VARIANCE
    is_money = bool(words & MONEY or set(name) & set(CURRENCIES) or ("value" in words and len(words) > 1))
    if words & MEANS:
        return Meaning.RATE if words & YES_OR_NO and not is_money and "per" not in words else Meaning.MEAN
    if words & RATES or "%" in name:
        return Meaning.RATE
    if is_money:
        return Meaning.MONEY
    if words & FAILURES or (words & NEGATIONS and words & SUCCESSES and "of" not in words):
        return Meaning.FAILURE
    if words & SUCCESSES:
        return Meaning.SUCCESS
    return Meaning.COUNT if words & COUNTS else Meaning.UNKNOWN


def is_success_event(value: str) -> bool:
    """Such as "click" or "purchase", and unlike a headline that merely has the word."""
    return meaning_of(value) is Meaning.SUCCESS and len(words_of(value)) <= 2


def names_control(name: str) -> bool:
    words = words_of(name)
    return bool(CONTROLS.intersection(words)) or words[:1] in (["no"], ["none"])


def sounds_like_arm(name: str) -> bool:
    """Such as "control", "Variant 2" or "B"."""
    return bool((CONTROLS | RIVALS).intersection(words_of(name))) or name.lower() in ("a", "b", "c", "d")
