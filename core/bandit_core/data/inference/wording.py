"""What a table says, in words and in rows of figures."""

from collections.abc import Callable

from bandit_core.common.text import arm_title, count_of, listed, number, percent, printable, signed
from bandit_core.data.inference.evidence import SURE_ENOUGH, ArmEvidence, Evidence, Range
from bandit_core.data.observations import Observations
from bandit_core.data.vocabulary import UNWANTED, words_of

SHAPES = {
    "totals": "totals for each arm",
    "means": "means for each arm",
    "outcomes": "counts of each outcome",
    "log": "a log of pulls",
    "columns": "one column for each arm",
    "labelled": "labelled examples",
}
KEY = (
    "Lift is as observed, against the control, with its 95% interval. P(best) is the chance of being the best arm, "
    "allowing for most differences in tests being small. Next is the split that Thompson sampling would use now."
)

SEGMENT_KEY = (
    "The means in each segment are as observed. Their differences may be luck, which the simulation allows for."
)


def reading_notes(observed: Observations) -> list[str]:
    """How the table was read."""
    columns = ", ".join(f"{role} = {column}" for role, column in observed.columns.items())
    first = f"Read {count_of(observed.rows_used, 'row')} as {SHAPES[observed.shape]}"
    notes = [f"{first} ({columns})." if columns else f"{first}."]
    notes += [f"Skipped {count_of(count, 'row')}: {why}." for why, count in observed.skipped.items()]
    return [printable(note) for note in (*notes, *observed.notes)]


def arm_table(observed: Observations, evidence: Evidence, most: int) -> list[list[str]]:
    """A header, then a row for each arm. Of more than `most`, the control and the likeliest winners are shown."""
    shown = list(evidence.arms)
    if len(shown) > most:
        shown.sort(key=lambda each: (each is not evidence.control, -each.p_best))
    relative = all(each.lift is not None for each in shown)
    header = ["Arm", "Count", "Mean", "Lift" if relative else "Difference", "P(best)", "Next"]
    header += ["Successes"] if observed.binary else ["Sd"]
    if observed.arms[0].like_for_like:
        header.insert(3, "Like for like")
    rows = [header]
    for each in shown[:most]:
        arm = each.arm
        row = [printable(arm.name), f"{arm.count:,}", number(arm.mean, 4)]
        if arm.like_for_like:
            row.append(number(arm.fair_mean, 4))
        row += [_against_control(each, evidence), chance(each.p_best), chance(each.next_share)]
        row.append(f"{round(arm.mean * arm.count, 2):,.15g}" if arm.sd is None else number(arm.sd, 4))
        rows.append(row)
    return rows


def label_table(observed: Observations, most: int) -> list[list[str]]:
    """A header, then a row for each of the commonest labels."""
    commonest = sorted(observed.arms, key=lambda arm: -arm.count)[:most]
    return [
        ["Label", "Rows", "Share"],
        *([printable(arm.name), f"{arm.count:,}", percent(arm.mean)] for arm in commonest),
    ]


def segment_table(observed: Observations, most: int, most_arms: int) -> list[list[str]]:
    """A header, then the observed means in each of the largest segments."""
    shown = observed.segments
    if len(shown) > most:
        shown = tuple(sorted(shown, key=lambda segment: -segment.count)[:most])
    header = [observed.columns.get("segment", "Segment"), "Count", *(arm.name for arm in observed.arms[:most_arms])]
    rows = [list(map(printable, header))]
    for segment in shown:
        means = [number(arm.mean, 4) if arm.count else "-" for arm in segment.arms[:most_arms]]
        rows.append([printable(segment.name), f"{segment.count:,}", *means])
    return rows


def _against_control(each: ArmEvidence, evidence: Evidence) -> str:
    if each is evidence.control:
        return "control"
    if each.lift:
        return _with_range(each.lift, _signed_percent)
    return _with_range(each.difference, signed)


def _with_range(figure: Range, spell: Callable[[float], str]) -> str:
    low = "-∞" if figure.low is None else spell(figure.low)
    high = "∞" if figure.high is None else spell(figure.high)
    return f"{spell(figure.value)} ({low} to {high})"


def _signed_percent(share: float) -> str:
    return f"{share:+.1%}" if abs(share) < 0.0995 else f"{share:+,.0%}"


def chance(share: float) -> str:
    """Never 0% or 100%, which no table can show."""
    if share > 0.995:
        return ">99%"
    return "<1%" if share < 0.005 else f"{share:.0%}"


def recommendation(observed: Observations, evidence: Evidence) -> str:
    """One sentence: ship this arm, or too early to say."""
    name = arm_title(evidence.leader.arm.name)
    if len(evidence.arms) == 1:
        return f"The table has only {name}, so there is nothing to compare. Paste the other arms' rows below it."
    if not observed.comparable:
        groups = listed([f"'{printable(column)}'" for column in observed.uneven_in])
        return f"Too early to say: the arms never all ran on the same {groups}, which may explain any difference."
    odds = chance(evidence.leader.p_best).replace(">", "over ")
    if evidence.ship and (reward := _unwanted_reward(observed, evidence)):
        return f"Ship {name} only if more '{reward}' is better: its chance of having the most is {odds}."
    if evidence.ship:
        return f"Ship {name}: its chance of being the best arm is {odds}."
    if odds == chance(SURE_ENOUGH):
        odds = f"just under {odds}"
    return (
        f"Too early to say: {name} leads, but its chance of being best is {odds}, and shipping takes {SURE_ENOUGH:.0%}."
    )


def outlook(evidence: Evidence) -> list[str]:
    """How much longer a test that is still open is likely to take."""
    if not evidence.outlook:
        return []
    if_real, with_luck = evidence.outlook
    if not if_real:
        return ["The best two arms are level so far, so no number of more visitors is likely to decide."]
    sentence = f"If the lead is real, a decision is likely to need about {if_real:,} more visitors, split evenly."
    if with_luck and with_luck > 1.5 * if_real:
        sentence += f" Part of it may be luck, which makes over {with_luck:,} as likely as not."
    return [sentence]


def _unwanted_reward(observed: Observations, evidence: Evidence) -> str:
    """The reward's name, if it is being maximised although it sounds like a bounce or a cost."""
    name = observed.columns.get("reward", "")
    return printable(name) if evidence.maximises and UNWANTED.intersection(words_of(name)) else ""


def cautions(observed: Observations, evidence: Evidence) -> list[str]:
    """What is odd about this table."""
    sentences = []
    if reward := _unwanted_reward(observed, evidence):
        sentences.append(f"If less '{reward}' is better, set the goal to minimize (--goal minimize).")
    if observed.uneven_in and observed.comparable:
        groups = listed([f"'{printable(column)}'" for column in observed.uneven_in])
        sentences.append(f"The split of traffic differs by {groups}, so arms are compared like for like within it.")
    if evidence.uneven_split:
        counts = [arm.count for arm in observed.arms]
        sentences.append(
            f"The counts ({min(counts):,} to {max(counts):,}) are too uneven for an even split. "
            "If one was intended, check the assignment and the logging before you trust any of this."
        )
    return sentences
