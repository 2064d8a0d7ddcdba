"""What an experiment found: curves over steps, and totals for each run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.analysis.parameters import parameter_columns
from bandit_core.analysis.provenance import fingerprints, reason_for_change
from bandit_core.analysis.quantiles import QUANTILES, RegretSample, check_share
from bandit_core.analysis.showing import Shown
from bandit_core.common.errors import InputError, check_known
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.state import Floats
from bandit_core.measures.catalogue import MEASURES
from bandit_core.measures.series import SERIES, Series


def critical_value(runs: int, comparisons: int = 1) -> float:
    """Student's t for 95% intervals that all hold at once (Bonferroni)."""
    return _student(runs - 1, 0.025 / comparisons)


@cache
def _student(freedom: int, tail: float) -> float:
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, tail))


class Estimate(NamedTuple):
    """A mean over runs. With one run there is no standard error."""

    mean: float
    se: float | None
    runs: int

    @classmethod
    def of(cls, values: Floats) -> "Estimate":
        runs = len(values)
        return cls(float(values.mean()), float(values.std(ddof=1)) / sqrt(runs) if runs > 1 else None, runs)

    @property
    def margin(self) -> float | None:
        """Half the width of the 95% interval."""
        return None if self.se is None else self.se * critical_value(self.runs)


@dataclass(frozen=True, eq=False)
class Curves:
    """Averages over runs. Each point covers the steps after the previous one, up to its own."""

    steps: NDArray[np.int64]
    runs: int
    moments: Floats

    def mean(self, series: Series, policy: int = 0) -> Floats:
        values = self.moments[policy, :, SERIES.index(series), 0]
        return np.maximum.accumulate(values) if series == "regret" else values  # merging blocks rounds both ways

    def margin(self, series: Series, policy: int = 0) -> Floats | None:
        """Half the width of the 95% band."""
        if self.runs < 2:
            return None
        return self.error(series, policy) * critical_value(self.runs)

    def error(self, series: Series, policy: int = 0) -> Floats:
        """The standard error, or 0 for a single run."""
        return np.sqrt(self.moments[policy, :, SERIES.index(series), 1] / max(1, self.runs * (self.runs - 1)))

    def merged(self, runs: int, moments: Floats) -> "Curves":
        """With a further block of runs (Chan, Golub & LeVeque 1983)."""
        total = self.runs + runs
        merged = self.moments.copy()
        for own, more in zip(merged, moments, strict=True):  # a policy at a time, so that what is in between is small
            shift = more[..., 0] - own[..., 0]
            own[..., 0] += shift * (runs / total)
            own[..., 1] += more[..., 1] + shift**2 * (self.runs * runs / total)
        return Curves(self.steps, total, merged)


@dataclass(frozen=True, eq=False, repr=False)
class Results(Shown):
    """The runs that are in. A policy is named by its label, its place in the line-up, or as it was given."""

    experiment: Experiment
    curves: Curves
    totals: Floats  # by measure, policy and run
    measures: tuple[str, ...]  # in `totals`. Others follow from them, or were not yet known when these were saved.
    pulls: Floats  # by policy and arm, averaged over runs. Arms drawn per run are ranked, best first.
    seconds: float  # spent simulating, without start-up and compiling
    code: tuple[str, ...]  # each policy's fingerprint when it ran
    notes: tuple[str, ...] = ()  # on how an earlier version worked the figures out
    sample: RegretSample | None = None

    @property
    def runs(self) -> int:
        return self.curves.runs

    @property
    def complete(self) -> bool:
        return self.runs == self.experiment.runs

    @property
    def labels(self) -> list[str]:
        return self.experiment.labels

    @property
    def steps(self) -> NDArray[np.int64]:
        """The step at each point of a curve."""
        return self.curves.steps

    @cached_property
    def outdated(self) -> dict[int, str]:
        """The places of the policies whose runs cannot be replayed as they were, each with the reason."""
        pairs = enumerate(zip(self.code, fingerprints(self.experiment), strict=True))
        return {place: reason_for_change(then, now) for place, (then, now) in pairs if then != now}

    @cached_property
    def parameters(self) -> list[dict[str, Any]]:
        return parameter_columns(self.experiment)

    def curve(self, series: Series, policy: int | str = 0) -> Floats:
        if series in MEASURES and series not in SERIES:
            raise InputError(f"{series} has no curve, only a value for each run. Use per_run or estimate.", "series")
        check_known("series", series, SERIES)
        return self.curves.mean(series, self.experiment.place(policy))

    def per_run(self, measure: str, policy: int | str = 0) -> Floats:
        check_known("measure", measure, MEASURES)
        MEASURES[measure].check_exists_in(self.experiment.setting)
        otherwise = MEASURES[measure].otherwise
        if otherwise and not MEASURES[measure].applies(self.experiment.setting):
            return otherwise(self.per_run("regret", policy), self.experiment.setting)
        if measure not in self.measures:
            raise InputError(f"These results were saved without {measure}. Run them again with --rerun.", "measure")
        return self.totals[self.measures.index(measure), self.experiment.place(policy)]  # type: ignore[no-any-return]

    def stopped_by_step(self, policy: int | str = 0) -> Floats:
        """The share of runs that have stopped, at each of `steps`."""
        times = np.sort(self.per_run("stop_step", policy)[self.per_run("stopped", policy) > 0])
        return np.searchsorted(times, self.steps, "right") / self.runs

    def has(self, measure: str) -> bool:
        declared = MEASURES[measure]
        setting = self.experiment.setting
        follows_from_others = declared.otherwise and declared.exists_in(setting) and not declared.applies(setting)
        return measure in self.measures or bool(follows_from_others)

    def estimate(self, measure: str, policy: int | str = 0) -> Estimate:
        return Estimate.of(self.per_run(measure, policy))

    def quantile(self, measure: str, share: float, policy: int | str = 0) -> float:
        """Over runs. A `share` of 0.5 gives the median."""
        check_share(share)
        return float(np.quantile(self.per_run(measure, policy), share))

    def quantile_curves(self, shares: Sequence[float], policy: int | str = 0) -> tuple[NDArray[np.int64], Floats]:
        """Some steps, and the quantiles of regret by share and step. The last are exact, and the rest have 3 digits."""
        if not self.sample:
            raise InputError("These results were saved without quantiles over time. Run them again with --rerun.")
        shares = np.atleast_1d(shares).tolist()
        finals = [[self.quantile("regret", share, policy)] for share in shares]
        curves = np.minimum(self.sample.quantiles(self.experiment.place(policy), shares), finals)
        curves[:, -1:] = finals
        return self.sample.steps, curves

    def difference(self, measure: str, first: int | str, second: int | str) -> Estimate:
        """First minus second, paired run by run."""
        return Estimate.of(self.per_run(measure, first) - self.per_run(measure, second))

    def ranking(self) -> list[int]:
        """Places in the line-up, from the least regret to the most."""
        regrets = self.totals[self.measures.index("regret")].mean(axis=1)
        return [int(place) for place in np.argsort(regrets, kind="stable")]

    def worst_run(self, policy: int | str = 0) -> int:
        """The run with the most regret, counted from 0."""
        return int(self.per_run("regret", policy).argmax())

    def summary(self) -> list[dict[str, Any]]:
        """One record for each policy: every measure with its standard error, quantiles of regret, and parameters."""
        records = []
        for place, label in enumerate(self.labels):
            record: dict[str, Any] = {"label": label}
            for measure in MEASURES:
                estimate = self.estimate(measure, place) if self.has(measure) else None
                record[measure] = estimate.mean if estimate else None
                record[f"{measure}_se"] = estimate.se if estimate else None
            record |= {f"regret_{name}": self.quantile("regret", share, place) for name, share in QUANTILES.items()}
            records.append(record | self.parameters[place])
        return records

    def curve_records(self) -> Iterator[dict[str, Any]]:
        """One record for each policy and point: every series, and the ends of its 95% band."""
        for place, label in enumerate(self.labels):
            columns: dict[str, Any] = {"policy": [label] * len(self.steps), "step": self.steps.tolist()}
            for series in ("reward", "optimal", "regret", "running_reward", "running_optimal"):
                mean = self.curves.mean(series, place)
                margin = self.curves.margin(series, place)
                columns[series] = mean.tolist()
                for end, side in (("low", -1), ("high", 1)):
                    band = [None] * len(mean) if margin is None else (mean + side * margin).tolist()
                    columns[f"{series}_{end}"] = band
            columns["best_reward"] = self.curves.mean("best").tolist()
            if self.experiment.setting.can_stop:
                columns["stopped"] = self.stopped_by_step(place).tolist()
            for row in zip(*columns.values(), strict=True):
                yield dict(zip(columns, row, strict=True)) | self.parameters[place]

    def run_records(self) -> Iterator[dict[str, Any]]:
        """One record for each policy and run, counted from 0 or from `first_run`."""
        for place, label in enumerate(self.labels):
            columns = {measure: self.per_run(measure, place).tolist() for measure in MEASURES if self.has(measure)}
            for run, row in enumerate(zip(*columns.values(), strict=True), self.experiment.first_run):
                figures = dict(zip(columns, row, strict=True))
                yield {"policy": label, "run": run, **figures, **self.parameters[place]}
