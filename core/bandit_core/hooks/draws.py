"""The random draws that hooks can make. They follow the seed."""

from math import exp, log, nan, sqrt

from bandit_core.hooks.state import Fields
from bandit_core.maths.random_numbers import Bits, binomial, normal, uniform


class Draws(Fields):
    NOUN = "run"
    _stream: float

    def bits(self) -> Bits:
        raise NotImplementedError

    def random(self) -> float:
        """A uniform draw between 0 and 1."""
        return uniform(self.bits())

    def normal(self) -> float:
        """A standard normal draw."""
        return normal(self.bits())

    def gamma(self, shape: float, scale: float = 1.0) -> float:
        return scale * exp(log_of_gamma_draw(self, shape))

    def beta(self, a: float, b: float) -> float:
        # By logarithms, since with tiny shapes both Gamma draws can round to 0.
        log_odds = log_of_gamma_draw(self, a) - log_of_gamma_draw(self, b)
        return 0.0 if log_odds < -700 else 1 / (1 + exp(-log_odds))

    def binomial(self, trials: float, chance: float) -> float:
        """The number of successes."""
        if not (trials >= 0 and 0 <= chance <= 1):
            return nan
        return binomial(uniform(self.bits()), float(int(trials)), chance)


def log_of_gamma_draw(run: Draws, shape: float) -> float:
    """Marsaglia and Tsang's sampler. It gives NaN for a shape that is not above 0."""
    if not 0 < shape < 1e300:
        return nan
    d = shape - 1 / 3 if shape >= 1 else shape + 2 / 3
    boost = 0.0 if shape >= 1 else log(uniform(run.bits())) / shape
    while True:
        z = normal(run.bits())
        root = 1 + z / sqrt(9 * d)
        if root > 0 and log(uniform(run.bits())) < z * z / 2 + d * (1 - root**3 + 3 * log(root)):
            return log(d) + 3 * log(root) + boost
