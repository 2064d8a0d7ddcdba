"""What a policy's `arm_state` and `run_state` declare."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bandit_core.common.errors import PolicyError
from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.layout import CLOCK_NAMES, Array
from bandit_core.hooks.locating import where
from bandit_core.maths.vectors import triangle_size
from bandit_core.policies.state import ARM_FIELDS, OWN_CLOCK, RUN_FIELDS

MEMORY = Array("memory", ("memory_size",))
OF_EVERY_RUN = ("horizon", "width", "trials", "family", "arms", "memory", "bits", "random", "normal", "any_arm")
TAKEN = {"arm_state": {*ARM_FIELDS, "number"}, "run_state": {*RUN_FIELDS, *CLOCK_NAMES, *OF_EVERY_RUN}}


class Declared(NamedTuple):
    """With the fields that every policy has."""

    run_fields: tuple[str, ...]
    arm_fields: tuple[str, ...]
    run_arrays: tuple[Array, ...]
    arm_arrays: tuple[Array, ...]


def declared_by(kind: type[Hooked], per_segment: bool = False) -> Declared:
    run_fields, run_arrays = _split(kind, "run_state")
    arm_fields, arm_arrays = _split(kind, "arm_state")
    if getattr(kind, "counts_pulls", False) and "pulls" not in arm_fields:
        arm_fields = (*arm_fields, "pulls")
    if per_segment:
        run_fields = (*OWN_CLOCK, *run_fields)
    return Declared((*RUN_FIELDS, *run_fields), (*ARM_FIELDS, *arm_fields), (MEMORY, *run_arrays), arm_arrays)


def _split(kind: type[Hooked], key: str) -> tuple[tuple[str, ...], tuple[Array, ...]]:
    items = getattr(kind, key)
    if isinstance(items, str | Array) or not all(isinstance(item, str | Array) for item in items):
        raise PolicyError(f'{where(kind)}: {key} must be a tuple, such as ("count",) or (vector("recent", 5),).')
    names = [item.name if isinstance(item, Array) else item for item in items]
    for place, name in enumerate(names):
        if name in TAKEN[key] or name in names[:place]:
            raise PolicyError(f"{where(kind)}: '{name}' in {key} is already in use. Choose another name.")
    fields = tuple(item for item in items if isinstance(item, str))
    return fields, tuple(item for item in items if isinstance(item, Array))


def shapes_of(
    policy: Any, arrays: Sequence[Array], arms: int, steps: int, features: int
) -> dict[Array, tuple[int, ...]]:
    known = {"k": arms, "horizon": steps, "features": features, "memory_size": policy.memory_size(arms, steps)}
    for name, value in policy.fields().items():
        known.setdefault(name, len(value) if isinstance(value, tuple) else value)

    def size(array: Array, given: int | str) -> int:
        value = known.get(given) if isinstance(given, str) else given
        if not isinstance(value, int) or value < 0:
            wanted = 'a whole number, the name of a whole or list parameter, "k", "features" or "horizon"'
            raise PolicyError(f"{where(type(policy))}: '{array.name}' has the size {given!r}, but it must be {wanted}.")
        return triangle_size(value) if array.is_symmetric else value

    return {array: tuple(size(array, given) for given in array.sizes) for array in arrays}
