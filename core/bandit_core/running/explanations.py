"""The sentences that tell why a pull was made, and what came of it."""

from typing import NamedTuple

from bandit_core.common.text import number
from bandit_core.experiment.scenario import Scenario
from bandit_core.policies.contract import Policy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Run
from bandit_core.running.decisions import blaming
from bandit_core.running.lone_runs import Trial


class Timing(NamedTuple):
    """Over the whole run. Under `per_segment`, a `Run` counts only its own segment's."""

    step: int
    learnt_before: int
    learnt_after: int


def explain_pull(
    policy: Policy, chosen: Run, learnt: Run, timing: Timing, words: Words, scenario: Scenario
) -> tuple[str, str]:
    """The reason and the update, from the run as it was just after the choice and at the end of the step."""
    with blaming(policy):
        return _reason(policy, chosen, words), _update(policy, chosen, learnt, timing, words, scenario)


def _reason(policy: Policy, run: Run, words: Words) -> str:
    pulled = run.arms[int(run.choice)]
    if run._floored:
        return f"The floor sends this pull to any arm, and {words.name(pulled)} came up."
    return policy.explain_choice(pulled, run, words)


def _update(policy: Policy, before: Run, after: Run, timing: Timing, words: Words, scenario: Scenario) -> str:
    arrived = timing.learnt_after - timing.learnt_before
    if arrived == 0:
        due = -(-(timing.step + scenario.delay) // scenario.batch) * scenario.batch
        return f"Nothing is learnt yet: this reward arrives after step {due:,}."
    if arrived > 1:
        return f"The rewards of steps {timing.learnt_before + 1:,} to {timing.learnt_after:,} arrive together."
    arrival = f"Step {timing.learnt_after:,}'s reward arrives"
    if scenario.segments and after._segment != before._segment:
        return f"{arrival}, and goes to the copy for {scenario.segments.title(int(after._segment))}."
    arm = int(after.pulled)
    update = policy.explain_update(before.arms[arm], after.arms[arm], after, after.reward, words)
    if timing.learnt_after < timing.step:
        return f"{arrival}. {words.name(after.arms[arm])}: {update}"
    return update


def explain_stop(policy: Policy, run: Run, words: Words, trial: Trial) -> str:
    assert trial.answer is not None
    arm = run.arms[trial.answer]
    if policy.stop_rule == "own":
        with blaming(policy):
            why = policy.explain_stop(arm, run, words)
    else:
        figures = f"{number(trial.evidence)} against its closest rival, past {number(trial.threshold)}"
        why = f"{words.name(arm)} has evidence of {figures}."
    return f"Stopped at step {trial.stop_step:,}: {why}"
