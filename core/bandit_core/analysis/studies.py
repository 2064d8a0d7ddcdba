"""What a parameter study found: a curve for each policy, and its best setting."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from bandit_core.analysis.results import Estimate, Results
from bandit_core.common.limits import COLOURS
from bandit_core.experiment.lineup import Entry
from bandit_core.experiment.model import Experiment, Sweep
from bandit_core.hooks.state import Floats
from bandit_core.measures.catalogue import MEASURES


class Point(NamedTuple):
    value: float
    estimate: Estimate
    place: int  # in the line-up
    per_run: Floats


@dataclass(frozen=True, eq=False)
class StudyCurve:
    label: str
    key: str | None  # None for a policy with nothing to vary, which has one point to compare the others with
    points: list[Point]
    best: Point
    slot: int  # of its colour

    def against_best(self, point: Point) -> Estimate:
        """What a setting costs, paired run by run."""
        runs = min(len(point.per_run), len(self.best.per_run))
        return Estimate.of(point.per_run[:runs] - self.best.per_run[:runs])


@dataclass(frozen=True, eq=False)
class Study:
    experiment: Experiment
    results: tuple[Results, ...]  # one for each value of a scenario key so far, or else just one

    @property
    def measure(self) -> str:
        return self.experiment.sweep.measure

    @property
    def complete(self) -> bool:
        return len(self.results) == max(1, len(self.experiment.sweep.values)) and self.results[-1].complete

    @cached_property
    def curves(self) -> list[StudyCurve]:
        groups: dict[tuple[int, str, str | None], list[Point]] = {}
        for turn, results in enumerate(self.results):
            for place, contender in enumerate(self.experiment.lineup):
                label, key, value = self._position(turn, place)
                point = Point(value, results.estimate(self.measure, place), place, results.per_run(self.measure, place))
                groups.setdefault((contender.entry, label, key), []).append(point)
        slots = self._slots([points[0].place for points in groups.values()])
        curves = []
        for ((_, label, key), points), slot in zip(groups.items(), slots, strict=True):
            in_order = sorted(points, key=lambda point: point.value)
            curves.append(StudyCurve(label, key, in_order, max(points, key=self.merit), slot))
        return curves

    def _slots(self, first_places: list[int]) -> list[int]:
        """A curve has the colour of its first policy, unless a long list has used the colours up."""
        slots = [self.experiment.colours[place] for place in first_places]
        return slots if max(slots) < COLOURS else list(range(len(slots)))

    def _position(self, turn: int, place: int) -> tuple[str, str | None, float]:
        """Where a policy's result stands: the label of its curve, what that curve varies, and the value."""
        sweep = self.experiment.sweep
        contender = self.experiment.lineup[place]
        if sweep.key:
            return contender.label, sweep.key, float(sweep.values[turn])
        if key := varied_key(self.experiment.policy[contender.entry]):
            return _label_without(self.experiment, place, key), key, contender.policy.fields()[key]
        return contender.label, None, 0.0

    @property
    def ranked(self) -> list[StudyCurve]:
        return sorted(self.curves, key=lambda curve: -self.merit(curve.best))

    def merit(self, point: Point) -> float:
        return MEASURES[self.measure].merit(point.estimate.mean, self.experiment.scenario.sign)

    def adopted(self) -> Experiment:
        """The experiment with the best settings found, and nothing left to vary."""
        experiment = self.experiment
        plain = Sweep(measure=self.measure)
        if key := experiment.sweep.key:
            best = self.ranked[0].best
            return experiment.edit(scenario=experiment.scenario.edit(**{key: best.value}), sweep=plain)
        winners = [experiment.lineup[curve.best.place] for curve in self.curves]
        entries = [Entry.of(winner.policy).edit(label=experiment.policy[winner.entry].label) for winner in winners]
        adopted = experiment.edit(policy=entries, sweep=plain, view=experiment.view.edit(screen=None))
        return adopted.in_colours([curve.slot for curve in self.curves])

    def records(self) -> list[dict[str, Any]]:
        """One record for each curve and value."""
        return [
            {"policy": curve.label, "parameter": curve.key, "value": point.value if curve.key else None}
            | {"measure": self.measure, "mean": point.estimate.mean, "se": point.estimate.se}
            | {"margin": point.estimate.margin, "best": point is curve.best}
            for curve in self.curves
            for point in curve.points
        ]


def varied_key(entry: Entry) -> str | None:
    """The entry's longest list of numbers. Its other lists make separate curves."""
    numeric = {key: values for key, values in entry.lists.items() if all(type(v) in (int, float) for v in values)}
    return max(numeric, key=lambda key: len(numeric[key]), default=None)


def _label_without(experiment: Experiment, place: int, key: str) -> str:
    _, policy, index = experiment.lineup[place]
    entry = experiment.policy[index]
    symbol = policy.declared()[key].title or key
    shown = set(entry.lists) if entry.label else set(entry.lists) | policy.tuned_keys()
    return " ".join([entry.label or policy.title or policy.name, *policy.spell(shown - {key}), f"({symbol})"])
