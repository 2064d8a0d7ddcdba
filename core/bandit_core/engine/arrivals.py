"""The visitors of a block of runs, for each kind of context."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from bandit_core.compiler.instances import Instance
from bandit_core.compiler.programs import Kernel, Program, Recipe
from bandit_core.engine import arrival_kernels as kernels
from bandit_core.hooks.layout import Buffer, Layout
from bandit_core.hooks.state import Floats, aligned_zeros
from bandit_core.maths.random_numbers import random_bits, uniform
from bandit_core.worlds.contexts.base import Context, Crowd, Visitor
from bandit_core.worlds.contexts.features import DrawnFeatures
from bandit_core.worlds.contexts.rows import LabelledRows
from bandit_core.worlds.contexts.segments import Segments
from bandit_core.worlds.state import WorldRun

Keys = NDArray[np.uint64]
Rate = Callable[[Floats], Floats]  # turns means into merits. Its arrays end in an arm and a run.
GUIDES_FOR_A_SEGMENT = 16
QUANTILES = 64  # over which a drawn arm's mean is averaged


class Arrivals:
    """`offered` holds each arm's mean for the visitors of the slice last drawn, by step, arm and run."""

    offer: ClassVar[Kernel]
    show: ClassVar[Kernel]
    buffers: ClassVar[tuple[Buffer, ...]]

    def __init__(self, context: Any, program: Program, shape: tuple[int, int, int], keys: Keys) -> None:
        steps, arms, lanes = shape
        self.context = context
        self.offered = aligned_zeros(*shape)
        self.numbers = np.zeros((steps, lanes))  # of each visitor's segment
        self.shown = np.zeros(lanes)  # the same at the step last shown, or their row
        self.instance = Instance(program, kernels.Door(), arms, lanes, {"features": context.size}, {})
        self.state = self.instance.state
        self.state.attach(keys=keys, offered=self.offered, numbers=self.numbers, shown=self.shown)

    @classmethod
    def recipe(cls) -> Recipe:
        shared = (Buffer("keys", 1, "uint64"), Buffer("offered", 3), Buffer("numbers", 2), Buffer("shown", 1))
        wholes = ("start", "stop", "features", "is_logistic")
        layout = Layout((), wholes, ("center",), ("_stream",), buffers=(*shared, Buffer("x", 2), *cls.buffers))
        return Recipe(kernels.Door, layout, (cls.offer, cls.show), WorldRun)

    @property
    def show_address(self) -> int:
        return self.instance.addresses[type(self).show]

    def start(self, arm_keys: Keys, rate: Rate) -> None:
        """Draw what each run keeps throughout."""

    def draw(self, start: int, stop: int, means: Floats, rate: Rate, steps_in_a_row: int) -> None:
        """`means` are those of the segments, by step of the slice if they move."""
        self.state.set(start=start, stop=stop)
        self.instance.call(type(self).offer)

    def visitor_at(self, t: int) -> Visitor:
        """In the first run."""
        x = np.zeros((self.state.lanes, self.context.size))
        self.state.attach(x=x)
        self.state.set(t=t)
        self.instance.call(type(self).show)
        return Visitor(int(self.shown[0]), x[0])

    def means_for(self, crowd: Crowd, means: Floats) -> Floats:
        """By arm and visitor, in the first run. `means` are those of the segments at the step in question."""
        raise NotImplementedError

    def ceilings(self, steps: int, best_sums: Floats) -> Floats:
        """By run, over so many first steps: the merits of the best arm for each visitor, and of the best for all."""
        raise NotImplementedError


class SegmentArrivals(Arrivals):
    offer = kernels.offer_segments
    show = kernels.show_segment
    buffers = (Buffer("means", 3), Buffer("ends", 1), Buffer("guide", 1, "int64"))
    context: Segments

    def start(self, arm_keys: Keys, rate: Rate) -> None:
        ends = np.cumsum(self.context.shares)
        ends /= ends[-1]
        guides = GUIDES_FOR_A_SEGMENT * len(ends)
        self.state.attach(ends=ends, guide=np.searchsorted(ends, np.arange(guides) / guides))
        self._best_sums = np.zeros(self.state.lanes)
        self._gain_sums = np.zeros(self.state.lanes)

    def draw(self, start: int, stop: int, means: Floats, rate: Rate, steps_in_a_row: int) -> None:
        self.state.attach(means=means)
        super().draw(start, stop, means, rate, steps_in_a_row)
        if not steps_in_a_row:
            return
        rows = means[: stop - start]
        merits = rate(rows.reshape(len(rows), self.context.size, *self.offered.shape[1:]))
        best = merits.max(axis=2, keepdims=True)
        shares = self.context.shares[:, None, None]
        bests = _sum_in_order((shares * best).swapaxes(0, 1))[:, 0]
        # From the gaps, so that the gain is exactly 0 where one arm is best for all.
        gains = _sum_in_order((shares * (best - merits)).swapaxes(0, 1)).min(axis=1)
        self._best_sums = _sum_in_order(np.vstack([self._best_sums, steps_in_a_row * bests]))
        self._gain_sums = _sum_in_order(np.vstack([self._gain_sums, steps_in_a_row * gains]))

    def means_for(self, crowd: Crowd, means: Floats) -> Floats:
        return means[:, 0].reshape(self.context.size, -1)[crowd.numbers].T

    def ceilings(self, steps: int, best_sums: Floats) -> Floats:
        return np.array([self._best_sums, self._best_sums - self._gain_sums])


class FeatureArrivals(Arrivals):
    offer = kernels.offer_features
    show = kernels.show_features
    buffers = (Buffer("weights", 3), Buffer("drawn", 3))
    context: DrawnFeatures

    def start(self, arm_keys: Keys, rate: Rate) -> None:
        from scipy.special import ndtri

        steps, arms, lanes = self.offered.shape
        features = self.context.size
        counters: Any = np.arange(1, features * arms + 1).reshape(features, arms).T[..., None]
        self._weights = aligned_zeros(arms, features, lanes)
        self._weights[:] = self.context.spread * ndtri(uniform(random_bits(arm_keys, counters)))  # type: ignore[arg-type]
        self.state.attach(weights=self._weights, drawn=aligned_zeros(steps + 1, features, lanes))
        self.state.set(center=self.context.center, is_logistic=self.context.is_logistic)

        # Over all visitors, an arm's x·θ is normal. Without the logistic, it averages 0.
        sds = np.sqrt(_sum_in_order(self._weights.swapaxes(0, 1) ** 2) / features)
        quantiles = QUANTILES if self.context.is_logistic else 1
        scores = ndtri((np.arange(quantiles) + 0.5) / quantiles)
        merits = rate(self._means(scores[:, None, None] * sds))
        self._best_for_all = np.max(sum(merits), axis=0) / quantiles

    def _means(self, products: Floats) -> Floats:
        from scipy.special import expit

        sums = self.context.center + products
        return expit(sums) if self.context.is_logistic else sums

    def means_for(self, crowd: Crowd, means: Floats) -> Floats:
        return self._means(self._weights[..., 0] @ crowd.x.T)

    def ceilings(self, steps: int, best_sums: Floats) -> Floats:
        return np.array([best_sums, steps * self._best_for_all])


class RowArrivals(Arrivals):
    offer = kernels.offer_rows
    show = kernels.show_row
    buffers = (
        Buffer("labels", 1, "int32"),
        Buffer("cells", 2, "float32"),
        Buffer("first_places", 1, "int64"),
        Buffer("is_text", 1, "int64"),
    )
    context: LabelledRows

    def start(self, arm_keys: Keys, rate: Rate) -> None:
        columns, cells, labels, _ = self.context.rows
        first_places = np.cumsum([0, *(column.width for column in columns[:-1])], dtype=np.int64)
        is_text = np.array([bool(column.values) for column in columns], np.int64)
        self.state.attach(labels=labels, cells=cells, first_places=first_places, is_text=is_text)
        self._best_for_all = rate(self.context.rows.shares[:, None]).max()

    def means_for(self, crowd: Crowd, means: Floats) -> Floats:
        labels = self.context.rows.labels[crowd.numbers]
        return (np.arange(self.state.arms)[:, None] == labels).astype(float)  # type: ignore[no-any-return]

    def ceilings(self, steps: int, best_sums: Floats) -> Floats:
        return np.array([best_sums, np.full_like(best_sums, steps * self._best_for_all)])


def _sum_in_order(values: Floats) -> Floats:
    """Over the first axis. NumPy sums a lone run in pairs, which would round otherwise than in a block of many."""
    is_lone = values.shape[-1] == 1
    return np.cumsum(values, axis=0)[-1] if is_lone else values.sum(axis=0)  # type: ignore[no-any-return]


def arrivals_of(context: Context) -> type[Arrivals]:
    kinds: dict[type[Context], type[Arrivals]] = {
        Segments: SegmentArrivals,
        DrawnFeatures: FeatureArrivals,
        LabelledRows: RowArrivals,
    }
    return kinds[type(context)]
