"""The dynamics, s_i <- sgn(h_i), written once over any way of computing the fields."""

from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from fnann.hopfield import lots

UPDATES = ("sequential", "random", "probabilistic", "synchronous")


class Status(IntEnum):
    """How a run ended."""

    FIXED_POINT = 0
    TWO_CYCLE = 1  # synchronous update only
    STEP_LIMIT = 2  # still moving


class Recall(NamedTuple):
    """The end of a run, with one entry for each cue."""

    state: Array
    status: Array  # a `Status`
    steps: Array  # passes over the units

    @property
    def converged(self) -> Array:
        """Whether no unit is unstable."""
        return self.status == Status.FIXED_POINT.value


class Run(NamedTuple):
    """A cue on its way."""

    state: Array
    field: Array
    threshold: Array | None  # on the scale of the field; not finite for a clamped unit
    slack: Array | None  # a field this near to the threshold is a tie
    before: Array | None  # the state one step ago, where a 2-cycle is possible
    unstable: Array  # how many units would flip
    cycling: Array
    steps: Array

    @property
    def moving(self) -> Array:
        return (self.unstable > 0) & ~self.cycling


class Schedule(NamedTuple):
    """What all the cues share."""

    key: Array | None
    probability: float | Array
    max_steps: int | Array
    temperature: float | Array | None = None  # on the scale of the field


class Kernel(NamedTuple):
    """A way to move one cue and keep its field, and to do that for every moving cue."""

    in_turn: Callable[[Run, Array | None], tuple[Array, Array]]  # in an order; gives state, field
    at_once: Callable[[Run, Array], tuple[Array, Array]]  # the marked units flip
    each_moving: Callable[[Callable[[Run], Run], Run], Run]


def is_unstable(state: Array, field: Array, threshold: Array | None = None) -> Array:
    """Whether a unit disagrees with its field. A field on the threshold keeps the state."""
    drive = field if threshold is None else field - threshold
    if state.dtype == jnp.int8:  # signs
        return state * drive < 0
    return (jnp.sign(drive) != state) & (drive != 0) & jnp.isfinite(drive)


def _with_slack(run: Run) -> Run:
    """Lean each threshold in favour of the unit's present state. That holds for one pass."""
    if run.slack is None:
        return run
    threshold = 0 if run.threshold is None else run.threshold
    return run._replace(threshold=threshold - run.slack * run.state)


def _counted(runs: Run) -> Run:
    unstable = is_unstable(runs.state, runs.field, _with_slack(runs).threshold)
    unstable |= jnp.isnan(runs.field)  # or a broken memory would seem to hold every state
    return runs._replace(unstable=unstable.sum(-1, dtype=jnp.int32))


def begin(
    states: Array,
    fields: Array,
    update: str,
    thresholds: Array | None = None,
    slack: Array | None = None,
) -> Run:
    """Runs that have not moved yet, from (C, N) states."""
    before = jnp.zeros_like(states) if update == "synchronous" else None
    zeros = jnp.zeros(len(states), jnp.int32)
    slack = None if slack is None else jnp.broadcast_to(slack, states.shape)
    counters = zeros, zeros.astype(bool), zeros
    return _counted(Run(states, fields, thresholds, slack, before, *counters))


def step(kernel: Kernel, update: str, schedule: Schedule, runs: Run) -> Run:
    """One pass over the units, for every cue that is still moving."""
    key = None if schedule.key is None else jax.random.fold_in(schedule.key, runs.steps.max())
    if schedule.temperature is None:
        return _visit_units(kernel, update, schedule.probability, key, runs)

    # Glauber's rule, P(s = +1) = sigmoid(2 h / T), is the usual one with a jittering threshold.
    assert key is not None
    key, heat_key = jax.random.split(key)
    jitter = schedule.temperature / 2 * jax.random.logistic(heat_key, runs.state.shape, jnp.float32)
    threshold = jitter if runs.threshold is None else jitter + runs.threshold
    heated = _counted(runs._replace(threshold=threshold, before=None))
    moved = _visit_units(kernel, update, schedule.probability, key, heated)
    return _counted(runs._replace(state=moved.state, field=moved.field, steps=runs.steps + 1))


def _visit_units(
    kernel: Kernel, update: str, probability: float | Array, key: Array | None, runs: Run
) -> Run:
    order, awake, size = None, jnp.array(True), runs.state.shape[-1]
    if key is not None and update == "random":
        order = lots.shuffle(key, size)
    if key is not None and update == "probabilistic":
        awake = jax.random.uniform(key, (size,), jnp.float32) < probability

    def advance(run: Run) -> Run:
        leaning = _with_slack(run)
        if update in ("sequential", "random"):
            state, field = kernel.in_turn(leaning, order)
        else:
            flips = awake & is_unstable(run.state, run.field, leaning.threshold)
            state, field = kernel.at_once(run, flips)
        if run.before is not None:
            run = run._replace(before=run.state, cycling=(state == run.before).all())
        return _counted(run._replace(state=state, field=field, steps=run.steps + 1))

    return kernel.each_moving(advance, runs)


def side_by_side(advance: Callable[[Run], Run], runs: Run) -> Run:
    """Advance all the cues together, and keep the result for those that are moving."""

    def unless_stopped(run: Run) -> Run:
        return jax.tree.map(partial(jnp.where, run.moving), advance(run), run)

    return jax.vmap(unless_stopped)(runs)


def unfinished(schedule: Schedule, runs: Run) -> Array:
    """Whether another pass is due. A warm network never comes to rest."""
    restless = runs.moving.any() | (schedule.temperature is not None)
    return restless & (runs.steps.max() < schedule.max_steps)


def relax(kernel: Kernel, update: str, schedule: Schedule, runs: Run) -> Run:
    """Step until every cue has stopped, or the limit is reached."""
    return lax.while_loop(
        lambda runs: unfinished(schedule, runs),
        lambda runs: step(kernel, update, schedule, runs),
        runs,
    )


def outcome(runs: Run) -> Recall:
    """Say how each run ended."""
    restless = jnp.where(runs.cycling, Status.TWO_CYCLE.value, Status.STEP_LIMIT.value)
    status = jnp.where(runs.unstable == 0, Status.FIXED_POINT.value, restless)
    return Recall(runs.state, status.astype(jnp.int32), runs.steps)
