"""What a policy believes of an arm's mean, as a distribution to draw and describe. None of this is compiled."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from bandit_core.common.text import number
from bandit_core.hooks.state import Floats
from bandit_core.policies.state import Run
from bandit_core.policies.statistics.posterior import beta_shapes, with_prior
from bandit_core.worlds.reward_model import BOUNDED, GAUSSIAN, POISSON, RewardModel

LEVELS = np.array([1e-5, 1e-3, *np.linspace(0.01, 0.99, 40), 1 - 1e-3, 1 - 1e-5])
MOST_GRID_POINTS = 400


def _special() -> Any:
    from scipy import special  # too slow to import before the first frame

    return special


def _count(value: float) -> str:
    return f"{value:.0f}" if value >= 100 or float(value).is_integer() else f"{value:.3g}"


class Belief:
    def chance_below(self, means: Floats) -> Floats:
        raise NotImplementedError

    def quantiles(self, levels: Floats) -> Floats:
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError

    def in_user_units(self, model: RewardModel) -> "Belief":
        return self


@dataclass(frozen=True)
class BetaBelief(Belief):
    a: float
    b: float
    width: float = 1.0

    def chance_below(self, means: Floats) -> Any:
        return _special().betainc(self.a, self.b, np.clip(means / self.width, 0, 1))

    def quantiles(self, levels: Floats) -> Any:
        return self.width * _special().betaincinv(self.a, self.b, levels)

    def describe(self) -> str:
        law = f"Beta({_count(self.a)}, {_count(self.b)})"
        return law if self.width == 1 else f"{self.width:g}·{law}"

    def in_user_units(self, model: RewardModel) -> Belief:
        return self if model.sign > 0 else BetaBelief(self.b, self.a, self.width)


@dataclass(frozen=True)
class NormalBelief(Belief):
    mean: float
    sd: float

    def chance_below(self, means: Floats) -> Any:
        return _special().ndtr((means - self.mean) / self._spread)

    def quantiles(self, levels: Floats) -> Any:
        return self.mean + self._spread * _special().ndtri(levels)

    @property
    def _spread(self) -> float:
        """Wide enough for floats to tell its quantiles apart."""
        return max(self.sd, 1e-13 * abs(self.mean), 1e-150)

    def describe(self) -> str:
        return f"N({number(self.mean)}, {number(self.sd, 2)}²)"

    def in_user_units(self, model: RewardModel) -> Belief:
        return NormalBelief(model.in_user_units(self.mean), self.sd)


@dataclass(frozen=True)
class GammaBelief(Belief):
    shape: float
    rate: float

    def chance_below(self, means: Floats) -> Any:
        return _special().gammainc(self.shape, np.maximum(means, 0) * self.rate)

    def quantiles(self, levels: Floats) -> Any:
        return _special().gammaincinv(self.shape, levels) / self.rate

    def describe(self) -> str:
        return f"Gamma({_count(self.shape)}, {_count(self.rate)})"


@dataclass(frozen=True)
class InverseGammaBelief(Belief):
    shape: float
    scale: float

    def chance_below(self, means: Floats) -> Any:
        return _special().gammaincc(self.shape, self.scale / np.maximum(means, 1e-200))

    def quantiles(self, levels: Floats) -> Any:
        return self.scale / np.maximum(_special().gammainccinv(self.shape, levels), 1e-200)

    def describe(self) -> str:
        return f"InvGamma({_count(self.shape)}, {_count(self.scale)})"


def checked(belief: object) -> Belief | None:
    """What a plug-in's `belief` gave."""
    if belief is None or isinstance(belief, Belief):
        return belief
    raise TypeError("belief must return posterior(run, n, total), a BetaBelief, a NormalBelief or None")


def posterior(run: Run, n: float, total: float) -> Belief | None:
    """The distribution that `posterior_draw` draws from. None where there is neither a reward nor a prior."""
    if run.family == BOUNDED:
        return BetaBelief(*beta_shapes(run, n, total), run.width)
    count, all_rewards = with_prior(run, n, total)
    if count <= 1e-50:
        return None
    if run.family == GAUSSIAN:
        return NormalBelief(all_rewards / count, run.width / 2 / sqrt(count))
    return GammaBelief(all_rewards, count) if run.family == POISSON else InverseGammaBelief(count, all_rewards)


def chances_of_highest(beliefs: Sequence[Belief]) -> Floats:
    """The chance that each is the highest, by integrating over a grid of their own quantiles."""
    quantiles = np.array([belief.quantiles(LEVELS) for belief in beliefs])
    floor = quantiles[:, 0].max()
    grid = np.unique(quantiles[quantiles >= floor])
    grid = np.append(grid[: -1 : len(grid) // MOST_GRID_POINTS + 1], grid[-1])
    below = np.array([belief.chance_below(grid) for belief in beliefs])
    below = np.column_stack([np.zeros(len(beliefs)), below, np.ones(len(beliefs))]).clip(1e-300, 1)
    # The highest falls in each interval with a known chance, which the arms share by their hazards there.
    highest_within = np.diff(below.prod(axis=0))
    hazards = np.diff(np.log(below), axis=1).clip(0, 20)
    chances = hazards / np.maximum(hazards.sum(axis=0), 1e-300) @ highest_within
    return chances / chances.sum()  # type: ignore[no-any-return]
