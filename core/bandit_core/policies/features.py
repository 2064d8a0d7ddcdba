"""Which policies see the visitor's features, and how many there are."""

from functools import lru_cache

from bandit_core.hooks.reach import reach_of
from bandit_core.policies.contract import Policy
from bandit_core.policies.state import Run


@lru_cache(maxsize=256)
def sees_features(kind: type[Policy]) -> bool:
    """Whether its hooks read `run.x`. A field or a parameter of its own by that name does not count."""
    own = [getattr(item, "name", item) for item in (*kind.run_state, *kind.arm_state, *kind.model_fields)]
    return "x" in reach_of(kind, Run).names and "x" not in own


def uses_context(policy: Policy) -> bool:
    return policy.common.per_segment or sees_features(type(policy))


def feature_count(policy: Policy, of_context: int) -> int:
    """The length of `run.x`, with any constant that ends it."""
    has_constant = not of_context or bool(getattr(policy, "intercept", False))
    return of_context + has_constant
