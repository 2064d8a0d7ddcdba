"""What a policy with a posterior believes of an arm before its first reward."""

from typing import NamedTuple

from bandit_core.common.errors import InputError
from bandit_core.worlds.reward_model import BOUNDED, EXPONENTIAL, GAUSSIAN, POISSON, RewardModel

USUAL_WEIGHT = 2.0


class Prior(NamedTuple):
    """It is worth `weight` rewards that sum to `total`, on the policy's scale. Bounded rewards count as 0 to 1."""

    weight: float
    total: float

    @property
    def has_small_beta_shape(self) -> bool:
        return min(self.total, self.weight - self.total) < 1


# Uniform for a rate, and Jeffreys's for the rest.
DEFAULT_PRIORS = {BOUNDED: Prior(2, 1), GAUSSIAN: Prior(0, 0), POISSON: Prior(0, 0.5), EXPONENTIAL: Prior(0, 0)}


def prior_for(model: RewardModel, mean: float | None, weight: float | None) -> Prior:
    """From a mean in the user's own sign."""
    if model.family == BOUNDED:
        return _beta_prior(model, 0.5 if mean is None else mean, USUAL_WEIGHT if weight is None else weight)
    if weight == 0 or (mean is None and weight is None):
        return DEFAULT_PRIORS[model.family]
    if mean is None:
        raise InputError("prior_weight needs a prior_mean, since these rewards have no bound. Give both.", "prior_mean")
    if model.family != GAUSSIAN and mean <= 0:
        raise InputError(f"prior_mean is {mean:g}, but on these rewards it must be above 0.", "prior_mean")
    weight = weight or USUAL_WEIGHT
    return Prior(weight, weight * model.sign * mean)


def _beta_prior(model: RewardModel, mean: float, weight: float) -> Prior:
    if not 0 < mean < 1:
        raise InputError(
            f"prior_mean is {mean:g}, but on bounded rewards it is a rate above 0 and below 1.", "prior_mean"
        )
    if weight == 0:
        raise InputError("prior_weight is 0, but on bounded rewards it must be above 0.", "prior_weight")
    return Prior(weight, weight * (mean if model.sign > 0 else 1 - mean))
