"""`recall` and `trajectory`: check the input, choose a kernel for the device, and run it."""

from functools import partial
from typing import NamedTuple, TypeGuard

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.custom_batching import sequential_vmap
from jax.typing import ArrayLike

from fnann import checks
from fnann.errors import InputError
from fnann.hopfield import by_blocks, by_cores, by_fields, by_flips, dynamics
from fnann.hopfield.dynamics import UPDATES, Kernel, Recall, Run, Schedule
from fnann.hopfield.inputs import as_memory, as_states, for_each_unit, wide_type
from fnann.hopfield.measures import energy, overlap
from fnann.hopfield.memories import Dense, Hebbian, Memory, Weights
from fnann.hopfield.narrowing import is_narrow, on_signs_or_reals

MAX_STEPS = 1000
WARM_STEPS = 50


class Trajectory(NamedTuple):
    """The cue, then one entry for each step. A run at rest repeats its last state."""

    state: Array  # (steps + 1, N), or (steps + 1, C, N)
    energy: Array
    overlap: Array | None  # with each of `patterns`, along the last axis


class _Units(NamedTuple):
    """The cues, and what is fixed about each of their units."""

    state: Array
    thresholds: Array | None
    clamped: Array | None


def recall(
    memory: Memory | ArrayLike,
    cues: ArrayLike,
    update: str = "sequential",
    *,
    key: Array | None = None,
    thresholds: ArrayLike | None = None,
    clamped: ArrayLike | None = None,
    temperature: float = 0.0,
    probability: float = 0.5,
    max_steps: int | None = None,
) -> Recall:
    """Apply s_i <- sgn(sum_j w_ij s_j - theta_i) to a cue (N,), or each of (C, N), until it rests.

    A unit whose field is zero keeps its state. One step is one pass over the units:

    - `sequential`: one at a time, from 0 to N - 1;
    - `random`: one at a time, in a fresh random order;
    - `probabilistic`: all at once, each unit taking part with the given `probability`;
    - `synchronous`: all at once. This can end in a 2-cycle.

    `random` and `probabilistic` need a `key`. Cues share its draws, so a cue ends in the same
    state whichever cues are beside it. One unit at a time is sure to come to rest only if the
    weights are symmetric, with no negative diagonal; `status` says what happened.

    Units marked true in `clamped` keep the cue's value. Above zero `temperature` a unit becomes
    +1 with probability sigmoid(2 h / T). That needs a `key`, draws afresh for each cue, and runs
    all of `max_steps`, whose default is then 50 and otherwise 1,000.

    >>> end = recall(Hebbian(jnp.array([[1, -1, 1, -1]])), [1, 1, 1, -1])
    >>> end.state.tolist(), bool(end.converged)
    ([1, -1, 1, -1], True)
    """
    memory = as_memory(memory)
    units = _checked_units(memory, cues, thresholds, clamped)
    schedule = checked_schedule(update, key, temperature, probability, max_steps)
    dtype = wide_type(units.state)

    def run(memory: Memory, states: Array) -> Recall:
        start = units._replace(state=states)
        if isinstance(memory, Hebbian) and _suits_threads(memory, start, schedule):
            return by_cores.recall(memory, states, update, schedule, dtype)
        return _recall(memory, start, update, schedule, dtype)

    return on_signs_or_reals(run, memory, units.state)


def trajectory(
    memory: Memory | ArrayLike,
    cues: ArrayLike,
    update: str = "sequential",
    *,
    steps: int = 20,
    patterns: ArrayLike | None = None,
    key: Array | None = None,
    thresholds: ArrayLike | None = None,
    clamped: ArrayLike | None = None,
    temperature: float = 0.0,
    probability: float = 0.5,
) -> Trajectory:
    """The states that `recall` passes through, their energies, and their overlaps with `patterns`.

    >>> trajectory(Hebbian(jnp.array([[1, -1, 1, -1]])), [1, 1, 1, -1], steps=2).energy.tolist()
    [0.0, -1.5, -1.5]
    """
    memory = as_memory(memory)
    units = _checked_units(memory, cues, thresholds, clamped)
    checks.count("steps", steps, least=0)
    schedule = checked_schedule(update, key, temperature, probability, steps)
    if patterns is not None:
        patterns = as_states("patterns", patterns, memory.size)

    def run(memory: Memory, states: Array) -> Array:
        start, dtype = units._replace(state=states), wide_type(units.state)
        return _states_on_the_way(memory, start, update, schedule, steps, dtype)

    states = on_signs_or_reals(run, memory, units.state)
    return _measured(memory, states, units.thresholds, patterns)


def checked_schedule(
    update: str, key: Array | None, temperature: float, probability: float, max_steps: int | None
) -> Schedule:
    """Check the settings of a run, and fill in its step limit."""
    checks.one_of("update", update, UPDATES)
    checks.between("temperature", temperature, 0, 1e6)
    checks.between("probability", probability, 0, 1)
    warm = checks.is_traced(temperature) or temperature > 0
    if max_steps is None:
        max_steps = WARM_STEPS if warm else MAX_STEPS
    checks.count("max_steps", max_steps, least=0)
    if key is not None:
        checks.key(key)
    elif warm or update in ("random", "probabilistic"):
        cause = "A temperature" if warm else f"The {update} update"
        raise InputError(f"{cause} draws numbers: pass key=jax.random.key(0).")
    return Schedule(key, probability, max_steps, temperature if warm else None)


def _checked_units(
    memory: Memory, cues: ArrayLike, thresholds: ArrayLike | None, clamped: ArrayLike | None
) -> _Units:
    units = _Units(as_states("cues", cues, memory.size), None, None)
    if thresholds is not None:
        thresholds = for_each_unit("thresholds", thresholds, units.state.shape)
        units = units._replace(thresholds=thresholds)
    if clamped is not None:
        clamped = for_each_unit("clamped", clamped, units.state.shape)
        checks.binary("clamped", clamped)
        units = units._replace(clamped=clamped)
    return units


def _suits_threads(memory: Hebbian, units: _Units, schedule: Schedule) -> bool:
    """Whether this is a large batch of plain cues, outside `jit`, on a CPU."""
    extras = units.thresholds, units.clamped, schedule.temperature
    return (
        all(extra is None for extra in extras)
        and _is_tuned_for(memory, units.state)
        and not checks.is_traced(memory, units, schedule)
        and memory.size <= by_flips.LARGEST_MATRIX
        and by_cores.threads(units.state.size // memory.size, memory.size) > 1
    )


def _begin(memory: Memory, units: _Units, update: str, schedule: Schedule) -> tuple[Schedule, Run]:
    """Put thresholds and temperature on the scale of the memory's fields."""
    states, thresholds, clamped = jax.tree.map(jnp.atleast_2d, units)
    if thresholds is not None:
        thresholds = thresholds.astype(float) * memory.scale
    if clamped is not None:
        thresholds = jnp.where(clamped, -jnp.inf * states, 0 if thresholds is None else thresholds)
    if schedule.temperature is not None:
        schedule = schedule._replace(temperature=schedule.temperature * memory.scale)
    fields = jax.vmap(memory.field)(states)
    slack = memory.slack if isinstance(memory, Weights) else None
    return schedule, dynamics.begin(states, fields, update, thresholds, slack)


def _is_tuned_for(memory: Memory, states: Array) -> TypeGuard[Hebbian | Weights]:
    # One unit has no neighbours to tune for, and XLA aborts on a kernel with so little to do.
    signs = is_narrow(memory) and states.dtype == jnp.int8
    return signs and not isinstance(memory, Dense) and memory.size > 1


def _portable_kernel(memory: Memory, states: Array) -> Kernel:
    return by_blocks.kernel(memory) if _is_tuned_for(memory, states) else by_fields.kernel(memory)


@partial(jax.jit, static_argnames=("update", "dtype"))
def _recall(
    memory: Memory, units: _Units, update: str, schedule: Schedule, dtype: np.dtype
) -> Recall:
    @sequential_vmap
    def on_cpu(memory: Hebbian | Weights, schedule: Schedule, runs: Run) -> Run:
        return by_flips.relax(memory, update, schedule, runs)

    def anywhere(memory: Memory, schedule: Schedule, runs: Run) -> Run:
        return dynamics.relax(_portable_kernel(memory, runs.state), update, schedule, runs)

    memory, units, schedule = lax.stop_gradient((memory, units, schedule))  # sgn is flat
    schedule, runs = _begin(memory, units, update, schedule)
    if _is_tuned_for(memory, runs.state):
        runs = lax.platform_dependent(memory, schedule, runs, cpu=on_cpu, default=anywhere)
    else:
        runs = anywhere(memory, schedule, runs)
    end = dynamics.outcome(runs._replace(state=runs.state.astype(dtype)))
    return end if units.state.ndim == 2 else jax.tree.map(lambda array: array[0], end)


@partial(jax.jit, static_argnames=("update", "steps", "dtype"))
def _states_on_the_way(
    memory: Memory, units: _Units, update: str, schedule: Schedule, steps: int, dtype: np.dtype
) -> Array:
    memory, units, schedule = lax.stop_gradient((memory, units, schedule))
    schedule, runs = _begin(memory, units, update, schedule)
    kernel = _portable_kernel(memory, runs.state)

    def step(runs: Run, _: None) -> tuple[Run, Array]:
        runs = runs._replace(cycling=jnp.zeros_like(runs.cycling))  # A 2-cycle goes on swinging.
        return dynamics.step(kernel, update, schedule, runs), runs.state

    states = lax.scan(step, runs, length=steps + 1)[1]
    return states.reshape(-1, *units.state.shape).astype(dtype)


@jax.jit
def _measured(
    memory: Memory, states: Array, thresholds: Array | None, patterns: Array | None
) -> Trajectory:
    def measure(state: Array) -> Trajectory:
        overlaps = None if patterns is None else overlap(patterns, state)
        theta = 0 if thresholds is None else thresholds
        return Trajectory(state, energy(memory, state, theta), overlaps)

    return lax.map(measure, states)
