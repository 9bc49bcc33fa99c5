"""Hopfield capacity: crosstalk, the lecture's formulas, and a vectorised sweep."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy import ndarray

from fnann import hopfield
from fnann.hopfield import dynamics, theory
from grader.assignment import Assignment, Code, Mistake, Question
from grader.compare import difference
from grader.course import FNANN
from grader.course import hw4_draws as draws
from grader.course import hw5_cases as cases
from grader.course import hw5_mistakes as wrong

JIT = Code("lambda f: jax.jit(f, static_argnums=2)")
# A traced program has an " = " for each operation, and a Python loop adds some with every pass.
VECTORISED = Code("""lambda f: lambda x, counts, steps: {
    "overlaps": jax.jit(f, static_argnums=2)(x, counts, steps),
    "grows": bool(np.diff([
        str(jax.make_jaxpr(f, static_argnums=2)(np.tile(x, (n, 1, 1)), np.tile(counts, n), steps))
        .count(" = ") for n in (1, 3)
    ])[0] >= 2 * len(x)),
}""")


def random_patterns(key: jax.Array, k: int, n: int) -> Any:
    return hopfield.random_patterns(key, k, n)


def unstable_fraction(patterns: ndarray) -> float:
    size = patterns.shape[1]
    return float(np.mean(np.asarray(hopfield.crosstalk(patterns)) > (size - 1) / size))


def p_error(n: int, k: int) -> float:
    return theory.error_probability(k / n)


def max_load(p: float) -> float:
    return theory.load_at_error(p)


def log_p_error(n: int, k: int) -> Any:
    return np.vectorize(theory.log_error_probability)(k / n)  # A student may pass every k at once.


def perfect_capacity(n: int, risk: float) -> int:
    return theory.capacity_at_risk(n, risk)


def k_max(n: int) -> float:
    return theory.perfect_recall_capacity(n, every_pattern=True)


@jax.jit
def final_overlap(patterns: jax.Array, k: int, steps: int) -> Any:
    memory = hopfield.Hebbian(jnp.where(jnp.arange(len(patterns))[:, None] < k, patterns, 0))

    def step(_: int, s: jax.Array) -> jax.Array:
        return jnp.where(dynamics.is_unstable(s, memory.field(s)), -s, s)

    return hopfield.overlap(patterns[0], jax.lax.fori_loop(0, steps, step, patterns[0]))


@jax.jit
def capacity_sweep(patterns: jax.Array, counts: jax.Array, steps: int) -> Any:
    trials = jax.vmap(final_overlap, (0, None, None))
    return jax.vmap(trials, (None, 0, None))(patterns, counts, steps)


def traceable(mistake: Mistake) -> Mistake:
    """The same mistake, called back from a jitted program."""

    def function(patterns: Any, k: Any, steps: int) -> Any:
        def on_host(*arrays: Any) -> ndarray:
            assert mistake.function
            return np.asarray(mistake.function(*map(np.asarray, arrays), steps), np.float32)

        like = on_host(np.ones(patterns.shape, np.int8), np.ones(np.shape(k), int))
        return jax.pure_callback(on_host, like, patterns, k)

    return mistake._replace(function=function)


def is_vectorised(answer: dict[str, Any], *case: Any) -> str | None:
    if answer["grows"]:
        return "The traced program grows with the number of trials or counts."
    return difference(answer["overlaps"], np.asarray(capacity_sweep(*case)), 2e-5)


ASSIGNMENT = Assignment(
    "hw5",
    "How much a Hopfield memory holds",
    [
        Question(
            "random_patterns",
            1,
            cases.shapes,
            random_patterns,
            **draws.by_properties(draws.pattern_faults, "zero-one", "key-twice"),
        ),
        Question(
            "crosstalk",
            2,
            cases.pattern_sets,
            hopfield.crosstalk,
            mistakes=wrong.CROSSTALK,
            seconds=30,
        ),
        Question(
            "unstable_fraction",
            2,
            cases.pattern_sets,
            unstable_fraction,
            mistakes=[*wrong.UNSTABLE_FRACTION, wrong.SLIDE_ONE],
            needs=["crosstalk"],
            seconds=30,
        ),
        Question("p_error", 1, cases.loads, p_error, mistakes=wrong.P_ERROR),
        Question(
            "max_load",
            1,
            cases.error_rates,
            max_load,
            mistakes=wrong.MAX_LOAD,
            needs=["p_error"],
            tolerance=1e-4,
        ),
        Question("erf_tail", 1, cases.arguments, theory.erf_tail, mistakes=wrong.ERF_TAIL),
        Question(
            "log_p_error",
            1,
            cases.light_loads,
            log_p_error,
            mistakes=wrong.LOG_P_ERROR,
            needs=["erf_tail"],
        ),
        Question(
            "perfect_capacity",
            2,
            cases.risks,
            perfect_capacity,
            mistakes=wrong.PERFECT_CAPACITY,
            needs=["log_p_error"],
            seconds=30,
        ),
        Question("k_max", 1, cases.sizes, k_max, mistakes=wrong.K_MAX),
        Question(
            "final_overlap",
            2,
            cases.avalanches,
            final_overlap,
            mistakes=[wrong.OVERFLOW, *wrong.AVALANCHE],
            needs=["unstable_fraction"],
        ),
        Question(
            "final_overlap_jit",
            1,
            cases.three_steps,
            final_overlap,
            function="final_overlap",
            through=JIT,
            mistakes=[*map(traceable, wrong.AVALANCHE)],
            needs=["final_overlap"],
        ),
        Question(
            "capacity_sweep",
            1,
            lambda rng: [*cases.sweeps(rng, steps=1), *cases.sweeps(rng)],
            capacity_sweep,
            mistakes=wrong.CAPACITY_SWEEP,
            needs=["final_overlap_jit"],
        ),
        Question(
            "capacity_sweep_vectorised",
            2,
            cases.sweeps,
            capacity_sweep,
            function="capacity_sweep",
            through=VECTORISED,
            check=is_vectorised,
            mistakes=[wrong.PYTHON_LOOP, *map(traceable, wrong.CAPACITY_SWEEP)],
            needs=["capacity_sweep"],
        ),
    ],
    bans=[FNANN],
)
