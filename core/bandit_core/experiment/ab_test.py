"""The experiment for someone who brings only a table: a bandit against both ways of A/B testing."""

from bandit_core.data.inference.planning import default_runs, default_steps, labelled_runs, labelled_steps
from bandit_core.experiment.model import Experiment, View
from bandit_core.experiment.scenario import Scenario


def ab_test(scenario: Scenario, steps: int | None = None) -> Experiment:
    """For a scenario with `data`. Without `steps`, the horizon is the table's own size where that is quick enough."""
    assert scenario.data
    observed = scenario.data.observations
    if observed.labelled:
        return _trial_of_labels(scenario, steps)
    steps = default_steps(observed) if steps is None else steps
    checked = Experiment(scenario=scenario, policy="uniform", runs=1, steps=steps)  # refuses bad steps before any use
    test = {"name": "explore-then-commit", "pulls": scenario.fair_test_sizes(checked.steps)}
    personal = ["thompson per_segment=true"] if scenario.segments else []
    return checked.edit(
        title=scenario.data.name,
        description="Arms from your table. u shows what it says, and Results what a bandit would gain.",
        runs=default_runs(observed, checked.steps),
        policy=["thompson", *personal, "uniform", test],
        view=View(running_average=True),
    )


def _trial_of_labels(scenario: Scenario, steps: int | None) -> Experiment:
    """Policies that read the features, against one that does not."""
    assert scenario.data
    observed = scenario.data.observations
    checked = Experiment(
        title=scenario.data.name,
        description="Each row of your table is a visitor, and only the arm of its label pays.",
        scenario=scenario,
        policy=["linucb", "linear-thompson", "linear-epsilon-greedy", "thompson"],
        runs=1,
        steps=labelled_steps(observed) if steps is None else steps,
    )
    return checked.edit(runs=labelled_runs(observed, checked.steps))
