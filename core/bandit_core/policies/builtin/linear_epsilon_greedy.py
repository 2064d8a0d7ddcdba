from bandit_core.hooks.hooked import parameter
from bandit_core.policies.builtin.epsilon_greedy import MostlyGreedy
from bandit_core.policies.builtin.regression import Regression
from bandit_core.policies.state import Run


class LinearEpsilonGreedy(Regression, MostlyGreedy):
    """The best estimate for this visitor most of the time, and now and then any arm.

    Rule: with chance ε any arm, else the best x·θ̂, with the θ̂ of linucb.
    Use: as the simplest thing that uses features. A pull costs less than linucb's where there are many arms.
    Fails: a fixed ε wastes the same share of pulls for ever.
    """

    name = "linear-epsilon-greedy"
    title = "linear ε-greedy"
    run_state = (*Regression.run_state, *MostlyGreedy.run_state)

    epsilon: float = parameter(0.1, "The chance of pulling any arm at random.", symbol="ε", ge=0, le=1)

    def exploration(self, run: Run) -> float:
        return self.epsilon
