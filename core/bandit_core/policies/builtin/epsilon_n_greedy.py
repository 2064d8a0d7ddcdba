from bandit_core.hooks.hooked import parameter
from bandit_core.policies.builtin.epsilon_greedy import MostlyGreedy
from bandit_core.policies.state import Run


class EpsilonNGreedy(MostlyGreedy):
    """ε-greedy whose ε falls like 1/t.

    Rule: ε-greedy with sample averages and ε = min(1, cK/(d²s)).
    Use: when you know roughly how far the best arm leads. Its regret is then logarithmic.
    Fails: with too small a c, or too large a d, it stops exploring before it has found the best arm.
    Source: Auer, Cesa-Bianchi & Fischer 2002.
    """

    name = "epsilon-n-greedy"
    title = "εn-greedy"

    c: float = parameter(0.1, "How much to explore.", gt=0, le=1e15)
    d: float = parameter(0.1, "A lower bound on the best arm's lead.", ge=1e-15, le=1e15)

    def exploration(self, run: Run) -> float:
        return min(1.0, self.c * run.k / (self.d**2 * run.s))
