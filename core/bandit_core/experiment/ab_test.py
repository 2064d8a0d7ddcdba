"""The experiment for someone who brings only a table: a bandit against both ways of A/B testing."""

from bandit_core.data.inference.planning import default_runs, default_steps
from bandit_core.experiment.model import Experiment, View
from bandit_core.experiment.scenario import Scenario


def ab_test(scenario: Scenario, steps: int | None = None) -> Experiment:
    """For a scenario with `data`. Without `steps`, the horizon is the table's own size where that is quick enough."""
    assert scenario.data
    observed = scenario.data.observations
    steps = default_steps(observed) if steps is None else steps
    checked = Experiment(scenario=scenario, policy="uniform", runs=1, steps=steps)  # refuses bad steps before any use
    test = {"name": "explore-then-commit", "pulls": scenario.fair_test_sizes(checked.steps)}
    return checked.edit(
        title=scenario.data.name,
        description="Arms from your table. u shows what it says, and Results what a bandit would gain.",
        runs=default_runs(observed, checked.steps),
        policy=["thompson", "uniform", test],
        view=View(running_average=True),
    )
