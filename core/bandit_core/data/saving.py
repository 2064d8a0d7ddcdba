"""Observations as plain data and back, so that saved files open without their table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_ARMS, MAX_FEATURES, MAX_MAGNITUDE, MAX_SEGMENTS
from bandit_core.data.observations import Observations, ObservedArm, ObservedSegment, Shape
from bandit_core.data.sketches import Sketch
from bandit_core.worlds.contexts.rows import LabelledRows

MOST_AMOUNTS = 250 * 10**6  # more than a table of the largest size can list
Amount = Annotated[float, Field(ge=-1e6 * MAX_MAGNITUDE, le=1e6 * MAX_MAGNITUDE)]


def as_plain_data(observed: Observations, sketches: bool = False, amounts: bool = False) -> dict[str, Any]:
    """It takes `sketches` to simulate amounts again. `amounts` adds every one of them, in rising order."""

    def plain(arm: ObservedArm) -> dict[str, Any]:
        saved: dict[str, Any] = {"name": arm.name, "count": arm.count, "mean": arm.mean, "sd": arm.sd}
        saved["like_for_like"] = arm.like_for_like and {"mean": arm.fair_mean, "count": arm.fair_count}
        if sketches:
            saved["sketch"] = arm.sketch and arm.sketch._asdict()
        if amounts:
            saved["values"] = [] if arm.amounts is None else arm.amounts.tolist()
        return saved

    labelled = observed.labelled
    return {
        "arms": list(map(plain, observed.arms)),
        "shape": observed.shape,
        "columns": observed.columns,
        "rows_used": observed.rows_used,
        "skipped": observed.skipped,
        "notes": list(observed.notes),
        "uneven_in": list(observed.uneven_in),
        "from_0_to_1": observed.from_0_to_1,
        "segments": [{"name": each.name, "arms": list(map(plain, each.arms))} for each in observed.segments],
        "labelled": labelled and {"features": labelled.features, "digest": labelled.digest},
    }


class _Saved(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class _LikeForLike(_Saved):
    mean: Amount
    count: float = Field(gt=0)


class _Sketch(_Saved):
    scores: list[Amount]
    counts: list[Annotated[int, Field(gt=0)]]


class _Arm(_Saved):
    name: str
    count: int = Field(ge=0, le=10**21)
    mean: Amount
    sd: Annotated[Amount, Field(ge=0)] | None = None
    like_for_like: _LikeForLike | None = None
    sketch: _Sketch | None = None
    values: list[Amount] = []


class _Segment(_Saved):
    name: str
    arms: list[_Arm]


class _Labelled(_Saved):
    features: int = Field(ge=1, le=MAX_FEATURES)
    digest: str


class _Observations(_Saved):
    arms: list[_Arm] = Field(min_length=1, max_length=MAX_ARMS)
    shape: Shape
    columns: dict[str, str] = {}
    rows_used: int
    skipped: dict[str, int] = {}
    notes: tuple[str, ...] = ()
    uneven_in: tuple[str, ...] = ()
    from_0_to_1: bool = False
    segments: list[_Segment] = Field(default=[], max_length=MAX_SEGMENTS)
    labelled: _Labelled | None = None


def from_plain_data(plain: Mapping[str, Any]) -> Observations:
    damaged = InputError("what it holds of its table is damaged. Save it again.", "data")
    try:
        saved = _Observations.model_validate(plain)
    except ValidationError:
        raise damaged from None
    fields: dict[str, Any] = dict(saved)
    fields["arms"] = tuple(map(_restored, saved.arms))
    fields["segments"] = tuple(ObservedSegment(each.name, tuple(map(_restored, each.arms))) for each in saved.segments)
    fields["labelled"] = saved.labelled and LabelledRows(saved.labelled.features, saved.labelled.digest)
    observed = Observations(**fields)
    if not all(arm.count and _is_sound(arm, observed) for arm in observed.arms) or not _segments_add_up(observed):
        raise damaged
    if observed.lists_amounts and observed.size > MOST_AMOUNTS:
        raise damaged
    return observed


def _restored(saved: _Arm) -> ObservedArm:
    arm = ObservedArm(saved.name, saved.count, saved.mean, saved.sd)
    if saved.like_for_like:
        arm = replace(arm, like_for_like=(saved.like_for_like.mean, saved.like_for_like.count))
    if saved.sketch:
        arm = replace(arm, saved_sketch=Sketch(saved.sketch.scores, saved.sketch.counts))
    if saved.values:  # format 1 has these, and no sd
        arm = replace(arm, amounts=np.sort(saved.values), sd=float(np.std(saved.values)) if arm.sd is None else arm.sd)
    return arm


def _segments_add_up(observed: Observations) -> bool:
    if not observed.segments:
        return True
    if any(len(segment.arms) != len(observed.arms) or not segment.count for segment in observed.segments):
        return False
    cells = [cell for segment in observed.segments for cell in segment.arms]
    counts = np.array([cell.count for cell in cells], float).reshape(-1, len(observed.arms)).sum(axis=0)
    are_sound = all(_is_sound(cell, observed) for cell in cells if cell.sketch or not observed.lists_amounts)
    return are_sound and np.allclose(counts, [arm.count for arm in observed.arms])


def _is_sound(arm: ObservedArm, observed: Observations) -> bool:
    if observed.binary:
        return 0 <= arm.mean <= 1 and 0 <= arm.fair_mean <= 1
    if not observed.lists_amounts:
        return arm.sd is not None
    sketch = arm.sketch
    if arm.sd is None or sketch is None:
        return False
    return len(sketch.scores) == len(sketch.counts) and sum(sketch.counts) == arm.count
