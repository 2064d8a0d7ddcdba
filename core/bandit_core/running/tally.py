"""Adding runs up in their order, whether they come from the engine or from saved results."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bandit_core.analysis.quantiles import RegretSample
from bandit_core.analysis.results import Curves, Results
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.sizing import SAMPLED_RUNS, bin_ends, sampled_points
from bandit_core.hooks.state import Floats
from bandit_core.measures.catalogue import kept_measures

if TYPE_CHECKING:
    from bandit_core.engine.block import Outcome


class Tally:
    """It only ever appends, so the results that it has given out stay as they were."""

    def __init__(self, experiment: Experiment, code: tuple[str, ...]) -> None:
        policies = len(experiment.lineup)
        self.curves: Curves | None = None
        self._experiment = experiment
        self._code = code
        self._seconds = 0.0
        self._steps = bin_ends(experiment.steps)
        self._measures = tuple(measure.name for measure in kept_measures(experiment.setting))
        self._totals = np.empty((len(self._measures), policies, experiment.runs))
        self._pulls = np.zeros((policies, experiment.scenario.size))
        sampled_steps = self._steps[sampled_points(self._steps)]
        regrets = np.empty((policies, len(sampled_steps), min(experiment.runs, SAMPLED_RUNS)), np.float32)
        self._sample: RegretSample | None = RegretSample(sampled_steps, regrets)

    @property
    def runs(self) -> int:
        return self.curves.runs if self.curves else 0

    def add(self, outcome: "Outcome") -> None:
        self._add(outcome.runs, outcome.moments, outcome.totals, outcome.pulls, outcome.regrets)

    def add_results(self, results: Results) -> None:
        places = range(len(results.labels))
        totals = np.array([[results.per_run(measure, place) for place in places] for measure in self._measures])
        regrets = results.sample.regrets if results.sample else None
        self._add(results.runs, results.curves.moments, totals, results.pulls * results.runs, regrets)
        self._seconds += results.seconds

    def _add(
        self, runs: int, moments: Floats, totals: Floats, pulls: Floats, regrets: NDArray[np.float32] | None
    ) -> None:
        self._totals[:, :, self.runs : self.runs + runs] = totals
        self._pulls += pulls
        if self._sample and regrets is not None:
            room = self._sample.regrets[:, :, self.runs : self.runs + runs]
            room[:] = _thinned(regrets, room.shape[2])
        else:
            self._sample = None
        self.curves = self.curves.merged(runs, moments) if self.curves else Curves(self._steps, runs, moments)

    def results(self, seconds: float = 0.0) -> Results | None:
        """`seconds` were spent on the outcomes."""
        if not self.curves:
            return None
        return Results(
            experiment=self._experiment,
            curves=self.curves,
            totals=self._totals[:, :, : self.runs],
            measures=self._measures,
            pulls=self._pulls / self.runs,
            seconds=self._seconds + seconds,
            code=self._code,
            sample=self._sample and self._sample._replace(regrets=self._sample.regrets[:, :, : self.runs]),
        )


def _thinned(regrets: NDArray[np.float32], runs: int) -> NDArray[np.float32]:
    """Evenly, since saved regrets are sorted, and the first of them would be the lowest."""
    if runs == regrets.shape[2]:
        return regrets
    return regrets[:, :, ((np.arange(runs) + 0.5) * regrets.shape[2] / max(runs, 1)).astype(int)]
