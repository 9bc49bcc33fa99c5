"""A Hopfield memory. Weights are multiples of 1/8, so every field is exact in any precision."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy import ndarray
from numpy.random import Generator

from fnann import hopfield
from fnann.hopfield import by_fields, dynamics
from grader.assignment import Assignment, Case, Part, Question
from grader.course import FNANN
from grader.course import hw4_draws as draws
from grader.course import hw4_mistakes as wrong

PAIRS = 10


def signs(rng: Generator, *shape: int) -> ndarray:
    return rng.choice(np.array([-1, 1], np.int8), shape)


def images(rng: Generator) -> Iterator[Case]:
    for height, width in [(2, 3), *[(4, 6)] * 3]:
        ink = rng.permutation(height * width) % 2
        yield (ink.reshape(height, width).astype(np.uint8),)


def pattern_sets(rng: Generator) -> Iterator[Case]:
    for count, size in [(1, 4), *[(3, 8)] * 3]:
        yield (signs(rng, count, size),)
    many = signs(rng, 200, 4)
    many[:, 1] = many[:, 0]  # a sum past 127
    yield (many,)


def comparisons(rng: Generator) -> Iterator[Case]:
    for _ in range(4):
        yield signs(rng, 3, 8), signs(rng, 8)
    long = signs(rng, 2, 200)
    yield from [(long, long[1]), (long, -long[1])]


def untied(rng: Generator, size: int = 8) -> ndarray:
    """Each field is a sum of an odd number of odd eighths, so it is never zero."""
    return wrong.hollow(rng.choice([-5, -3, -1, 1, 3, 5], (size, size))) / 8


def networks(rng: Generator) -> Iterator[Case]:
    for size in [4] * 3 + [8] * 11:
        yield untied(rng, size), signs(rng, size)
    w, s = untied(rng), signs(rng, 8)
    w[0, 1] -= w[0] @ s * s[1]  # the first unit's inputs cancel,
    w[-1] = 0  # and the last has none
    yield from [(w, s), (w, -s)]


def meets_no_tie(w: ndarray, s: ndarray) -> bool:
    return bool(w[-1].any())


def couples(rng: Generator) -> Case:
    """Pairs of neighbours: five at odds, one at peace, and four where only one unit listens.

    The first and the last pair are at odds, so that a unit left out at either end always shows.
    """
    s = signs(rng, 2 * PAIRS)
    pairs = rng.permuted(np.arange(2 * PAIRS).reshape(PAIRS, 2), axis=1)
    first, second = pairs[[*rng.permutation(range(1, PAIRS - 1)), 0, PAIRS - 1]].T
    s[second[:4]] = 1, -1, 1, -1
    w = np.zeros((2 * PAIRS, 2 * PAIRS))
    w[first, second] = w[second, first] = -s[first] * s[second] * rng.integers(1, 8, PAIRS) / 8
    w[second[:4]] = 0
    w[[first[4], second[4]]] *= -1
    return w, s


def random_sweeps(rng: Generator) -> list[Case]:
    return [(draws.keys(rng, 32), *couples(rng))]


def probabilistic_steps(rng: Generator) -> list[Case]:
    return [
        (draws.keys(rng, count), *couples(rng), p) for count, p in [(1, 0.0), (1, 1.0), (32, 0.3)]
    ]


def corruptions(rng: Generator) -> list[Case]:
    settings = [(1, 0), (1, 20), (12, 9)]
    return [(draws.keys(rng, count), signs(rng, 3, 20), flips) for count, flips in settings]


def cues(rng: Generator) -> Iterator[Case]:
    # Each unit follows the next, and the last is tied: news travels back one unit a sweep.
    goal = signs(rng, 8)
    chain, cue = np.diag(goal[:-1] * goal[1:] / 8, 1), np.append(-goal[:-1], goal[-1])
    yield from [(chain, cue, 1), (chain, -cue, 6), (chain, cue, 7), (chain, -cue, 8)]
    for _ in range(3):
        w = np.triu(untied(rng))
        yield w + w.T, signs(rng, 8), 30
        yield untied(rng), signs(rng, 8), 3
    # Units 0 and 1 chase each other for ever.
    w = untied(rng)
    w[0, 1], w[1, 0] = 5, -5
    yield w, signs(rng, 8), 4
    # These two would swap for ever if they moved together.
    w, s = untied(rng), signs(rng, 8)
    w[0, 1] = w[1, 0] = -5 * s[0] * s[1]
    yield w, s, 4


def to_pattern(image: ndarray) -> Any:
    return hopfield.mask(np.ones(image.size), np.ravel(np.asarray(image) == 0))


@jax.jit
def hebb_weights(patterns: ndarray) -> Any:
    return hopfield.Hebbian(jnp.asarray(patterns)).matrix()


def overlap(patterns: ndarray, s: ndarray) -> Any:
    return hopfield.overlap(patterns, s)


@jax.jit
def energy(w: ndarray, s: ndarray) -> Any:
    return hopfield.energy(w, s)


@partial(jax.jit, static_argnames="update")
def run(w: Any, s: Any, update: str, steps: int) -> tuple[Any, Any]:
    """`hopfield.recall` on its plainest kernel, which is the quickest to compile."""
    memory, s = hopfield.Weights(jnp.asarray(w, float)), jnp.asarray(s)
    schedule = dynamics.Schedule(None, 1.0, steps)
    start = dynamics.begin(s[None], memory.field(s)[None], update)
    end = dynamics.outcome(dynamics.relax(by_fields.kernel(memory), update, schedule, start))
    return end.state[0], end.converged[0]


def sync_step(w: ndarray, s: ndarray) -> Any:
    return run(w, s, "synchronous", 1)[0]


def async_sweep(w: ndarray, s: ndarray) -> Any:
    return run(w, s, "sequential", 1)[0]


def recall(w: ndarray, cue: ndarray, max_sweeps: int) -> Any:
    return run(w, cue, "sequential", max_sweeps)


def generator(key: jax.Array) -> Generator:
    """NumPy's draws need no compiling, and any draws will do where properties are judged."""
    return np.random.default_rng(np.asarray(jax.random.key_data(key)))


def random_sweep(key: jax.Array, w: ndarray, s: ndarray) -> Any:
    order = generator(key).permutation(len(s))
    end = async_sweep(np.asarray(w)[np.ix_(order, order)], np.asarray(s)[order])
    return np.asarray(end)[order.argsort()]


def probabilistic_step(key: jax.Array, w: ndarray, s: ndarray, p: float) -> Any:
    return np.where(generator(key).random(len(s)) < p, sync_step(w, s), s)


def corrupt(key: jax.Array, patterns: ndarray, flips: int) -> Any:
    return hopfield.corrupt(key, patterns, flips / patterns.shape[1])


WEIGHT_PARTS = [
    Part("the weights off the diagonal", 1, lambda w: wrong.hollow(np.asarray(w))),
    Part("fewer than 128 patterns", 1, covers=lambda patterns: len(patterns) < 128),
]
NO_TIES = [Part("states that meet no tie", 1, covers=meets_no_tie)]
IN_ANY_SCHEME = ("sign-zero", "tie")

ASSIGNMENT = Assignment(
    "hw4",
    "A Hopfield memory",
    [
        Question("to_pattern", 1, images, to_pattern, mistakes=wrong.TO_PATTERN),
        Question(
            "hebb_weights",
            3,
            pattern_sets,
            hebb_weights,
            mistakes=wrong.HEBB_WEIGHTS,
            parts=WEIGHT_PARTS,
        ),
        Question(
            "overlap", 1, comparisons, overlap, mistakes=wrong.OVERLAP, needs=["hebb_weights"]
        ),
        Question("energy", 1, networks, energy, mistakes=wrong.ENERGY),
        Question("sync_step", 2, networks, sync_step, mistakes=wrong.SYNC_STEP, parts=NO_TIES),
        Question(
            "async_sweep",
            2,
            networks,
            async_sweep,
            mistakes=wrong.ASYNC_SWEEP,
            needs=["sync_step"],
            parts=NO_TIES,
        ),
        Question(
            "random_sweep",
            2,
            random_sweeps,
            random_sweep,
            needs=["async_sweep"],
            **draws.by_properties(
                draws.sweep_faults, *IN_ANY_SCHEME, "discarded", "all-at-once", "missed"
            ),
        ),
        Question(
            "probabilistic_step",
            2,
            probabilistic_steps,
            probabilistic_step,
            needs=["sync_step"],
            **draws.by_properties(
                draws.step_faults, *IN_ANY_SCHEME, "sequential", "backwards", "key-twice"
            ),
        ),
        Question(
            "corrupt",
            2,
            corruptions,
            corrupt,
            **draws.by_properties(draws.corrupt_faults, "discarded", "too-few", "key-twice"),
        ),
        Question(
            "recall",
            2,
            cues,
            recall,
            mistakes=wrong.RECALL,
            needs=["async_sweep"],
            parts=[Part("the final state", 1, lambda answer: answer[0])],
            place=lambda where: ("the state", "`converged`")[where[0]],
        ),
    ],
    bans=[FNANN],
)
