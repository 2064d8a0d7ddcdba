"""How each kind of class is laid out, and which kernels it is compiled into."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any

from bandit_core.compiler.classes import parameters_of
from bandit_core.compiler.programs import Kernel, Recipe
from bandit_core.engine import policy_kernels, referee, world_kernels
from bandit_core.hooks.layout import Buffer, Layout
from bandit_core.hooks.reach import Reach, globals_read, instructions, is_ours, reach_of
from bandit_core.maths.vectors import triangle_size
from bandit_core.policies.contract import ChancePolicy, Policy
from bandit_core.policies.declarations import declared_by
from bandit_core.policies.features import sees_features
from bandit_core.policies.state import FEW_FEATURES, REALS, WHOLES, Arm, Run
from bandit_core.policies.statistics.posterior import posterior_draw
from bandit_core.worlds.contract import Motion, Rewards
from bandit_core.worlds.reward_model import BOUNDED, RewardModel
from bandit_core.worlds.state import WorldRun

DRAWS = {"posterior_draw", "random", "normal", "any_arm", "bits", "beta", "gamma", "binomial", "leader"}
SLICE_WHOLES = ("horizon", "start", "stop")
MEANS = Buffer("means", 3)
CURRENT = Buffer("current", 2)
FEATURES = (Buffer("x", 2, by_run=True), Buffer("_pairs", 2, by_run=True))


def _kept_for_built_in(make: Callable[..., Recipe]) -> Callable[..., Recipe]:
    """A user's class is read anew each time, since the functions that it calls may have been replaced."""
    kept = cache(make)
    return lambda kind, *facts: (kept if kind.is_built_in() else make)(kind, *facts)


def policy_recipe(policy: Policy, model: RewardModel, features: int) -> Recipe:
    """`features` is the length of `run.x`, or 0 if the policy does not read it."""
    has_weak_prior = model.family == BOUNDED and policy.prior_on(model).has_small_beta_shape
    keys = policy.common
    few_features = features if features <= FEW_FEATURES else 0
    return _policy_recipe(
        type(policy),
        model.family,
        policy.tries_each_arm(model),
        has_weak_prior,
        keys.floor > 0,
        keys.per_segment,
        few_features,
    )


@_kept_for_built_in
def _policy_recipe(
    kind: type[Policy],
    family: int,
    tries_each_arm: bool,
    has_weak_prior: bool,
    has_floor: bool,
    per_segment: bool,
    few_features: int,
) -> Recipe:
    reach = reach_of(kind, Run)
    by_chance = issubclass(kind, ChancePolicy)
    scores_by_run = sees_features(kind) and "x" in reach_of(kind, Run, ["index"]).names
    constants = {
        "family": family if "family" in reach.names else -1,  # most policies need only one build for all models
        "_tries_each_arm": tries_each_arm,
        "_has_weak_prior": has_weak_prior,
        "_has_floor": has_floor,
        "_per_segment": per_segment,
        "_scores_by_run": scores_by_run,
        "_chooses_by_pairs": bool(few_features) and "_pairs" in reach.names,
        "_learns_by_pairs": bool(few_features) and "_pairs" in reach_of(kind, Run, ["learn", "learn_all"]).names,
        "_counts_pulls": kind.counts_pulls,
        "_defers_rejections": "_rejected" in reach.names and not scores_by_run and _may_repeat_index(kind),
        "_keeps_variance": "variance" in reach.names,
        "_has_preferences": by_chance and kind.overrides("preference"),
    }
    declared = declared_by(kind, per_segment)
    layout = Layout(parameters_of(kind), WHOLES, REALS, *declared, FEATURES, tuple(constants.items()))
    if few_features:
        layout = layout._replace(fixed_lengths=_lengths_for(layout, few_features))
    choose = policy_kernels.choose_by_chance if by_chance else policy_kernels.choose_by_index
    kernels = (choose, policy_kernels.learn, policy_kernels.answer)
    all_kernels = (*kernels, policy_kernels.judge) if kind.has_own_rule() else kernels
    return Recipe(kind, layout, all_kernels, Run, Arm)


def _lengths_for(layout: Layout, features: int) -> tuple[tuple[tuple[str, str], int], ...]:
    lengths = {("buffer", "x"): features, ("buffer", "_pairs"): triangle_size(features)}
    for group, arrays in (("run", layout.run_arrays), ("arm", layout.arm_arrays)):
        for array in arrays:
            if set(array.sizes) == {"features"}:
                lengths[group, array.name] = triangle_size(features) if array.is_symmetric else features
    return tuple(lengths.items())


@cache
def referee_recipe(family: int) -> Recipe:
    layout = Layout(
        parameters=(),
        wholes=(),
        reals=("width", "trials", "_risk", "fixed_bar"),
        run_fields=("leader", "leader_n", "leader_mean", "evidence", "bar", "_verdict"),
        buffers=(Buffer("counts", 2), Buffer("means", 2)),
        constants=(("family", family),),
    )
    return Recipe(referee.Referee, layout, (referee.judge,), WorldRun)


def _may_repeat_index(kind: type[Policy]) -> bool:
    """Whether only `index` draws from a posterior, it changes nothing, and chance cannot alter how often it draws."""
    if "_rejected" in reach_of(kind, Run, [hook for hook in kind.HOOKS if hook != "index"]).names:
        return False
    own = [function for function in reach_of(kind, Run, ["index"]).functions if not is_ours(function)]
    steps = [step.opname for function in own for step in instructions(function.__code__)]
    if any("BACKWARD" in step or step in ("FOR_ITER", "STORE_ATTR", "STORE_SUBSCR") for step in steps):
        return False
    if _names_an_array(kind, own):  # a method such as fill() changes it without a store
        return False
    if not any("JUMP" in step for step in steps):
        return True
    index, *helpers = own
    return _draw_count(index) == 1 and not any(map(_draw_count, helpers))


def _names_an_array(kind: type[Policy], functions: list[Any]) -> bool:
    declared = declared_by(kind)
    arrays = {array.name for array in (*declared.run_arrays, *declared.arm_arrays)}
    return bool(arrays & Reach(functions, into_ours=False).names)


def _draw_count(function: Any) -> int:
    """The places where a function draws. Keeping a way to draw in a variable counts as two."""
    names = DRAWS | {name for name, value in globals_read(function).items() if value is posterior_draw}
    count = 0
    for step, following in pairwise(instructions(function.__code__)):
        if isinstance(step.argval, str) and step.argval in names:
            count += 2 if following.opname.startswith("STORE") else 1
    return count


@_kept_for_built_in
def rewards_recipe(kind: type[Rewards], draws_arms: bool, has_segments: bool) -> Recipe:
    reward_names = reach_of(kind, WorldRun, ["reward"]).names
    layout = Layout(
        parameters_of(kind),
        wholes=(*SLICE_WHOLES, "moving", "steps_in_a_row"),
        reals=("sign", "least_reward", "most_reward"),
        run_fields=("noise", "segment", "_stream", "_paid", "_expected"),
        buffers=(
            MEANS,
            CURRENT,
            Buffer("best", 2),
            Buffer("noises", 2),
            Buffer("choices", 1),
            Buffer("segments", 2),
            Buffer("unrated", 3),
            Buffer("merits", 3),
            Buffer("merit_sums", 2),
            Buffer("best_sums", 1),
            *_keys("arm_keys", "noise_keys", "reward_keys"),
        ),
        constants=(
            ("is_users", not kind.is_built_in()),
            ("reward_draws", "bits" in reward_names),
            ("sees_segment", has_segments and "segment" in reward_names),
        ),
    )
    kernels: list[Kernel] = [world_kernels.prepare_slice, world_kernels.pay]
    if draws_arms:
        kernels.append(world_kernels.draw_arms)
    if kind.overrides("expected"):
        kernels.append(world_kernels.rate)
    return Recipe(kind, layout, tuple(kernels), WorldRun)


def motion_recipe(kind: type[Motion]) -> Recipe | None:
    """None for one that only jumps."""
    of_hook = {"move": world_kernels.move, "mean_at": world_kernels.overlay}
    kernels = tuple(kernel for hook, kernel in of_hook.items() if kind.overrides(hook))
    if not kernels and kind.overrides("jumps"):
        return None
    layout = Layout(
        parameters_of(kind),
        wholes=(*SLICE_WHOLES, "just_set"),
        reals=("lowest", "highest"),
        run_fields=("_stream",),
        buffers=(MEANS, CURRENT, *_keys("motion_keys", "overlay_keys")),
        constants=(("is_users", not kind.is_built_in()),),
    )
    return Recipe(kind, layout, kernels, WorldRun)


def _keys(*names: str) -> list[Buffer]:
    return [Buffer(name, 1, "uint64") for name in names]
