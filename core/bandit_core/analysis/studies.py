"""What a parameter study found: a curve for each policy, and its best setting."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bandit_core.analysis.quantiles import QUANTILES
from bandit_core.analysis.results import Estimate, Results
from bandit_core.analysis.showing import Shown
from bandit_core.common.errors import InputError
from bandit_core.common.limits import COLOURS
from bandit_core.common.text import fraction
from bandit_core.experiment.lineup import Entry
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.variants import settings_of_variants, varied_key
from bandit_core.hooks.state import Floats
from bandit_core.measures.catalogue import MEASURES


class Point(NamedTuple):
    value: float
    estimate: Estimate
    place: int  # in the line-up
    per_run: Floats
    settings: dict[str, float]  # of the swept keys that are not a policy's


@dataclass(frozen=True, eq=False)
class StudyCurve:
    label: str
    key: str | None  # None for a policy with nothing to vary, which has one point to compare the others with
    points: list[Point]
    best: Point | None  # None along a key of the scenario or the run, whose values are not the policy's to choose
    slot: int  # of its colour

    def against_best(self, point: Point) -> Estimate:
        """What a setting costs, paired run by run."""
        assert self.best
        runs = min(len(point.per_run), len(self.best.per_run))
        return Estimate.of(point.per_run[:runs] - self.best.per_run[:runs])


@dataclass(frozen=True, eq=False, repr=False)
class Study(Shown):
    experiment: Experiment
    results: tuple[Results, ...]  # one for each variant so far

    @property
    def measure(self) -> str:
        return self.experiment.sweep.measure

    @cached_property
    def _settings(self) -> list[dict[str, float]]:
        return settings_of_variants(self.experiment)

    @property
    def complete(self) -> bool:
        return len(self.results) == len(self._settings) and all(each.complete for each in self.results)

    @property
    def runs(self) -> int:
        """At its first point."""
        return self.results[0].runs

    @property
    def has_best(self) -> bool:
        """Whether its curves run along a parameter of the policies."""
        return not any(key in self._settings[0] for key in self.experiment.sweep.varied[:1])

    @property
    def can_be_adopted(self) -> bool:
        """Whether all that it varies is the policies' to choose."""
        return not self._settings[0]

    @property
    def heading(self) -> str:
        """Of the column of values. A parameter goes without its policy's name, which its curve has."""
        if not self.experiment.sweep.axes:
            return "Value"
        key = self.experiment.sweep.varied[0]
        return self.experiment.target(key).key if self.has_best else key

    @cached_property
    def _lined_up(self) -> Experiment:
        """Its line-up has every setting of a swept parameter."""
        return self.results[0].experiment

    @cached_property
    def curves(self) -> list[StudyCurve]:
        groups: dict[tuple[int, str, str | None], list[Point]] = {}
        for place, contender in enumerate(self._lined_up.lineup):
            for results, settings in zip(self.results, self._settings, strict=False):
                label, key, value = self._position(place, settings)
                per_run = results.per_run(self.measure, place)
                point = Point(value, Estimate.of(per_run), place, per_run, settings)
                groups.setdefault((contender.entry, label, key), []).append(point)
        slots = self._slots([points[0].place for points in groups.values()])
        curves = []
        for ((_, label, key), points), slot in zip(groups.items(), slots, strict=True):
            best = max(points, key=self.merit) if self.has_best else None
            curves.append(StudyCurve(label, key, sorted(points, key=lambda point: point.value), best, slot))
        return curves

    def _slots(self, first_places: list[int]) -> list[int]:
        """A curve has the colour of its first policy, unless that has several, or a list has used the colours up."""
        slots = [self._lined_up.colours[place] for place in first_places]
        return slots if max(slots) < COLOURS and len(set(slots)) == len(slots) else list(range(len(slots)))

    def _position(self, place: int, settings: dict[str, float]) -> tuple[str, str | None, float]:
        """Where a policy's result stands: the label of its curve, what that curve varies, and the value."""
        label, policy, entry = self._lined_up.lineup[place]
        first = next(iter(self.experiment.sweep.varied), None)
        second = "".join(f", {key} {fraction(value, 0.1)}" for key, value in settings.items() if key != first)
        if first in settings:
            return label + second, first, float(settings[first])
        key = varied_key(self._lined_up.policy[entry])
        if first:
            target = self.experiment.target(first)
            key = target.key if policy.name in target.policies else None
        if not key:
            return label + second, None, 0.0
        return _label_without(self._lined_up, place, key) + second, key, policy.fields()[key]

    def per_run(self, measure: str, point: Point) -> Floats:
        """Any measure, at a point of a curve."""
        return self.results[self._settings.index(point.settings)].per_run(measure, point.place)

    @property
    def ranked(self) -> list[StudyCurve]:
        """By their best settings, if they have any."""
        return sorted(self.curves, key=lambda curve: -self.merit(curve.best) if curve.best else 0)

    def merit(self, point: Point) -> float:
        return MEASURES[self.measure].merit(point.estimate.mean, self.experiment.scenario.sign)

    def adopted(self) -> Experiment:
        """The experiment with the best settings found, and nothing left to vary."""
        if keys := list(self._settings[0]):
            raise InputError(f"No value of {keys[0]} is best: it is not a policy's to choose. Set it yourself.")
        experiment = self._lined_up
        winners = [experiment.lineup[curve.best.place] for curve in self.curves if curve.best]
        entries = [Entry.of(winner.policy).edit(label=experiment.policy[winner.entry].label) for winner in winners]
        view = experiment.view.edit(screen=None)
        adopted = experiment.edit(policy=entries, sweep={"measure": self.measure}, view=view)
        return adopted.in_colours([curve.slot for curve in self.curves])

    def records(self) -> list[dict[str, Any]]:
        """One record for each curve and value, with a column for each swept key and each parameter."""
        return [self._record(curve, point) for curve in self.curves for point in curve.points]

    def _record(self, curve: StudyCurve, point: Point) -> dict[str, Any]:
        record = {"policy": curve.label, "parameter": curve.key, "value": point.value if curve.key else None}
        record |= {"measure": self.measure, "mean": point.estimate.mean, "se": point.estimate.se}
        record |= {"margin": point.estimate.margin, "best": point is curve.best}
        record |= zip(QUANTILES, np.quantile(point.per_run, list(QUANTILES.values())).tolist(), strict=True)
        swept = {f"scenario_{key}" if key in record else key: value for key, value in point.settings.items()}
        return record | self.results[0].parameters[point.place] | swept


def _label_without(experiment: Experiment, place: int, key: str) -> str:
    _, policy, index = experiment.lineup[place]
    entry = experiment.policy[index]
    symbol = policy.declared()[key].title or key
    shown = set(entry.lists) if entry.label else set(entry.lists) | policy.tuned_keys()
    return " ".join([entry.label or policy.title or policy.name, *policy.spell(shown - {key}), f"({symbol})"])
