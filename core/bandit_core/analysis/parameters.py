"""A line-up's parameters as the columns of records."""

from typing import Any

from bandit_core.experiment.model import Experiment
from bandit_core.measures.catalogue import MEASURES

OF_STUDIES = ("parameter", "value", "measure", "mean", "median", "se", "margin", "best")
TAKEN = {*MEASURES, "policy", "step", "run", *OF_STUDIES}  # which a parameter of the same name must not overwrite


def parameter_columns(experiment: Experiment) -> list[dict[str, Any]]:
    """For each policy: its `name`, and each parameter of the line-up, or None."""
    policies = [contender.policy for contender in experiment.lineup]
    keys = dict.fromkeys(key for policy in policies for key in policy.fields())
    columns = {key: f"policy_{key}" if key in TAKEN else key for key in keys}
    return [{"name": each.name} | {columns[key]: each.fields().get(key) for key in keys} for each in policies]
