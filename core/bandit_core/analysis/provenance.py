"""Which code gave some results, so that a replay by other code is never passed off as one of their runs."""

from types import FunctionType

from bandit_core.compiler.reach import Reach
from bandit_core.experiment.model import Experiment
from bandit_core.policies.catalogue import is_built_in
from bandit_core.policies.contract import Policy

UNKNOWN = "unknown"
SKETCHED = " on a sketch"


def fingerprints(experiment: Experiment) -> tuple[str, ...]:
    """For each policy, a text that changes when the same seed may give other pulls."""
    scenario = experiment.scenario
    lacks_amounts = scenario.kind == "resampled" and scenario.observed and scenario.observed.arms[0].amounts is None
    suffix = SKETCHED if lacks_amounts and not scenario.draws_truth else ""
    policies = [contender.policy for contender in experiment.lineup]
    digests = {kind: _digest(kind) for kind in set(map(type, policies)) if not is_built_in(kind)}
    return tuple(digests.get(type(policy), f"revision {policy.revision()}") + suffix for policy in policies)


def fingerprints_of_format_1(experiment: Experiment) -> tuple[str, ...]:
    """It recorded none."""
    return tuple("revision 1" if is_built_in(type(each.policy)) else UNKNOWN for each in experiment.lineup)


def _digest(kind: type[Policy]) -> str:
    """Of what a user's class adds to ours, leaving out its explanations."""
    own = [base for base in reversed(kind.__mro__) if issubclass(base, Policy) and not is_built_in(base)]
    members = {name: value for base in own for name, value in vars(base).items() if not name.startswith("__")}
    methods = {name: value for name, value in members.items() if isinstance(value, FunctionType)}
    roots = [method for name, method in sorted(methods.items()) if not name.startswith("explain_")]
    constants = {name: value for name, value in members.items() if isinstance(value, int | float | tuple)}
    bases = [base.__name__ for base in kind.__mro__ if is_built_in(base)]
    return Reach(roots, methods, into_ours=False).digest(sorted(methods), constants, bases)


def reason_for_change(then: str, now: str) -> str:
    if now == then + SKETCHED:
        return "they were saved without the table's amounts"
    if then == UNKNOWN:
        return "they do not record its code"
    if then.startswith("revision"):
        return "bandit-tui has since corrected it"
    return "its code, or the version of Python, has changed"
