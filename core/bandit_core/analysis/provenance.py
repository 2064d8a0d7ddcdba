"""Which code gave some results, so that a replay by other code is never passed off as one of their runs."""

from types import FunctionType

from bandit_core.experiment.model import Experiment
from bandit_core.experiment.scenario import Scenario
from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.reach import Reach

UNKNOWN = "unknown"
USERS_WORLD = " in "
SKETCHED = " on a sketch"


def fingerprints(experiment: Experiment) -> tuple[str, ...]:
    """For each policy, a text that changes when the same seed may give other pulls."""
    policies = [contender.policy for contender in experiment.lineup]
    kinds = {type(policy) for policy in policies}
    digests = {kind: _digest(kind) for kind in kinds if not kind.is_built_in()}
    world = _of_the_world(experiment.scenario)
    return tuple(digests.get(type(policy), f"revision {policy.revision()}") + world for policy in policies)


def _of_the_world(scenario: Scenario) -> str:
    text = "".join(f"{USERS_WORLD}{_digest(kind)}" for kind in scenario.world.users_classes)
    observed = scenario.observed
    if observed and observed.from_0_to_1:
        text += " as bounded"
    if observed and observed.lists_amounts and observed.arms[0].amounts is None and not scenario.draws_truth:
        text += SKETCHED
    return text


def fingerprints_of_format_1(experiment: Experiment) -> tuple[str, ...]:
    """It recorded none."""
    return tuple("revision 1" if each.policy.is_built_in() else UNKNOWN for each in experiment.lineup)


def _digest(kind: type[Hooked]) -> str:
    """Of what a user's class adds to ours, leaving out its explanations."""
    own = [base for base in reversed(kind.__mro__) if issubclass(base, Hooked) and not base.is_built_in()]
    members = {name: value for base in own for name, value in vars(base).items() if not name.startswith("__")}
    methods = {name: value for name, value in members.items() if isinstance(value, FunctionType)}
    roots = [method for name, method in sorted(methods.items()) if not name.startswith("explain_")]
    constants = {name: value for name, value in members.items() if isinstance(value, int | float | tuple)}
    bases = [base.__name__ for base in kind.__mro__ if issubclass(base, Hooked) and base.is_built_in()]
    return Reach(roots, methods, into_ours=False).digest(sorted(methods), constants, bases)


def reason_for_change(then: str, now: str) -> str:
    if now == then + SKETCHED:
        return "they were saved without the table's amounts"
    if then == UNKNOWN:
        return "they do not record its code"
    if USERS_WORLD in then and then.partition(USERS_WORLD)[0] == now.partition(USERS_WORLD)[0]:
        return "the code of its world, or the version of Python, has changed"
    if then.startswith("revision"):
        return "bandit-tui has since corrected it"
    return "its code, or the version of Python, has changed"
