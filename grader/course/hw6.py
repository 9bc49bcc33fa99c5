"""Adaptive rates, pruning, growing and time delays: the cases, and the right answers from fnann."""

from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from jax import Array
from numpy.random import Generator

from fnann import mlp
from fnann.mlp import growing, meiosis, saliency
from fnann.mlp import hessian as curvature
from fnann.mlp.meiosis import Noisy
from fnann.mlp.rates import Rates
from grader.assignment import Assignment, Case, Key, Part, Question
from grader.course import FNANN
from grader.course import hw6_mistakes as wrong
from grader.course import hw6_pruning_mistakes as wrong_pruning
from grader.course.authoring import numbers
from grader.course.keyed import THRICE

# The signs of a gradient and its average, in every way that matters.
AGREEMENTS = [(1, 1), (-1, -1), (1, -1), (-1, 1), (0, 1), (0, -1), (1, 0), (-1, 0)]
# A unit's sum(deviation) / sum(|mean|), going in and going out. All are exact in binary.
DOUBTS = [(2, 2), (2, 0.5), (0.5, 2), (0.5, 0.5), (1, 2), (2, 1), (1.125, 1.125)]
STEPS = 24
INVERTED = 2e-4  # the tolerance, where a matrix is inverted in single precision


def rate_steps(rng: Generator) -> Iterator[Case]:
    for size in (0.5, 1, 2):
        gradient, average = size * abs(numbers(rng, 2, 8)) * rng.permutation(AGREEMENTS).T
        settings = rng.uniform([0.4, 0.1, 0.6], [0.5, 0.3, 0.68]).round(2).tolist()
        yield numbers(rng, 8), gradient, abs(numbers(rng, 8)), average, *settings


def units(rng: Generator) -> list[Case]:
    return [(numbers(rng, 3), numbers(rng, n, 3), round(rng.uniform(0.1, 0.4), 2)) for n in (3, 5)]


def minimum(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Weights and a Hessian on which the surgeon has a clear choice, unlike the other methods'."""
    while True:
        w, root = numbers(rng, 4), numbers(rng, 4, 4)
        hessian = (root @ root.T + np.eye(4) / 2).round(2)
        costs = surgeon_saliency(w, hessian)
        least, second = np.sort(costs)[:2]
        rivals = abs(w).argmin(), damage_saliency(w, hessian).argmin()
        if second > 1.1 * least and costs.argmin() not in rivals:
            return w, hessian


def minima(rng: Generator) -> list[Case]:
    return [minimum(rng) for _ in range(8)]


def minima_and_a_tie(rng: Generator) -> list[Case]:
    w, diagonal = rng.permutation([(1, 1), (-1, 1), (0.5, 16), (4, 0.125)]).T
    return [*minima(rng), (w, np.diag(diagonal))]


def groups(rng: Generator) -> list[Case]:
    return [(*minimum(rng), rng.permutation(4)[:size]) for size in (1, 2, 2, 2)]


def error_curves(rng: Generator) -> Iterator[Case]:
    """From 128 when the unit is added, a fall of less than 4 in a window is levelling off."""

    def case(falls: list[float], window: int, before: int = 256, end: float | None = None) -> Case:
        added, unit = int(rng.integers(4, 9)), 2.0 ** -rng.integers(6, 10)
        steps = [*falls, *[0] * STEPS][: STEPS - added - 1]
        errors = np.r_[[before] * added, 128 - np.cumsum([0, *steps])] * unit
        return errors, added, window, 1 / 32, float((end or 8) * unit)

    steep = [3.0] * int(rng.integers(4, 8))
    yield case([1, 1], 2, before=128)
    yield case([*steep, 2, 2, 1], 2)
    yield case([*steep, 1.875, 1.875, 1.875], 2)
    yield case([*steep, -12], 3)
    yield case([5, 5, 5], 1, end=113)
    yield case([5, 5, 5], 1, end=120)
    errors, *settings = case([3] * STEPS, 2)
    yield errors, *settings
    yield np.append(errors[:-1], errors[-2]), *settings


def networks(rng: Generator) -> Iterator[Case]:
    for inputs, hidden, outputs in [(1, 1, 1), (3, 2, 2)]:
        shapes = [(inputs, hidden), (hidden, outputs)]
        params = [(numbers(rng, *shape), numbers(rng, shape[1])) for shape in shapes]
        yield params, numbers(rng, inputs + 1), numbers(rng, outputs)


def noisy_networks(rng: Generator) -> list[Case]:
    shapes = [(32,), (32, 32), (32, 32)]
    means = [10 * numbers(rng, *shape) for shape in shapes]
    deviations = [rng.uniform(2, 5, shape).round(2) for shape in shapes]
    return [(Key(int(rng.integers(1, 2**31))), means, deviations)]


def doubtful_layers(rng: Generator) -> Iterator[Case]:
    def side(ratios: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """(hidden, size). The means have both signs, and their plain sum is negative."""
        sizes = np.outer(rng.integers(1, 9, len(ratios)), np.arange(size, 0, -1)) / 4
        return -sizes * (-1) ** np.arange(size), ratios[:, None] * np.roll(sizes, 1, axis=1)

    for inputs, outputs in [(3, 2), (3, 2), *[(len(DOUBTS),) * 2] * 3]:
        into, out = rng.permutation(DOUBTS).T
        yield *(array.T for array in side(into, inputs)), *side(out, outputs)


def parents(rng: Generator) -> list[Case]:
    return [(numbers(rng, 4), abs(numbers(rng, 4)), numbers(rng, 4)) for _ in range(2)]


def recordings(rng: Generator) -> list[Case]:
    shapes = [(4, 1, 1), (5, 2, 2), (5, 2, 4)]
    return [(numbers(rng, time, channels), window) for time, channels, window in shapes]


@jax.jit
def delta_bar_delta(
    w: Array, gradient: Array, rates: Array, average: Array, kappa: float, phi: float, theta: float
) -> tuple[Array, ...]:
    rule = mlp.delta_bar_delta(1.0, kappa=kappa, phi=phi, averaging=theta)
    move: Any
    memory: Any
    move, memory = rule.update(gradient, Rates(rates, average))
    return w + move, *memory


def gauss_newton(w: Any, x: Any, damping: float) -> np.ndarray:
    unit: Any = [(np.asarray(w)[:, None], np.zeros(1))]
    return curvature.gauss_newton(unit, x, among=np.arange(len(w))) + damping * np.eye(len(w))


def inverted(w: Any, hessian: Any) -> tuple[np.ndarray, np.ndarray]:
    return np.asarray(w, float), np.linalg.inv(np.asarray(hessian, float))


def damage_saliency(w: Any, hessian: Any) -> np.ndarray:
    return saliency.damage_saliency(np.asarray(w), np.diag(hessian))


def surgeon_saliency(w: Any, hessian: Any) -> np.ndarray:
    return saliency.surgeon_saliency(*inverted(w, hessian))


def prune_weight(w: Any, hessian: Any) -> tuple[int, np.ndarray]:
    q = int(surgeon_saliency(w, hessian).argmin())
    return q, saliency.surgeon_update(*inverted(w, hessian), q)


def unit_saliency(w: Any, hessian: Any, q: Any) -> np.ndarray:
    return saliency.group_saliency(*inverted(w, hessian), q)


def time_to_grow(errors: Any, added: int, window: int, threshold: float, target: float) -> int:
    errors = np.asarray(errors)
    t = np.arange(added + window, len(errors))
    level = growing.ash_trigger(errors[t], errors[t - window], errors[added], threshold)
    return next(iter(t[level & (errors[t] > target)]), -1)


def add_unit(params: Any, incoming: Any, outgoing: Any) -> list:
    ((w1, b1), (w2, b2)), *sides = jax.device_get((params, incoming, outgoing))
    wider = [(np.pad(w1, [(0, 0), (0, 1)]), np.pad(b1, (0, 1))), (np.pad(w2, [(0, 1), (0, 0)]), b2)]
    growing.set_unit(wider, len(b1), *sides)
    return wider


@jax.jit
def sample_weights(key: Array, means: list, deviations: list) -> list:
    return meiosis.sample(key, Noisy(means, deviations))


def units_to_split(mean_in: Any, deviation_in: Any, mean_out: Any, deviation_out: Any) -> Any:
    incoming = map(Noisy, np.asarray(mean_in).T, np.asarray(deviation_in).T)
    outgoing = map(Noisy, np.asarray(mean_out), np.asarray(deviation_out))
    return np.array(list(map(meiosis.should_split, incoming, outgoing)))


def meiosis_split(mean: Any, deviation: Any, jitter: Any) -> tuple[Noisy, Noisy]:
    return meiosis.split(*jax.device_get((Noisy(mean, deviation), jitter)))


def item(label: str, index: int) -> Part:
    return Part(label, 1, lambda answer: answer[index])


ASSIGNMENT = Assignment(
    "hw6",
    "Adaptive architectures",
    [
        Question(
            "delta_bar_delta",
            3,
            rate_steps,
            delta_bar_delta,
            mistakes=wrong.DELTA_BAR_DELTA,
            parts=[item("w", 0), item("the rates", 1), item("the average", 2)],
        ),
        Question("gauss_newton", 2, units, gauss_newton, mistakes=wrong_pruning.GAUSS_NEWTON),
        Question("damage_saliency", 1, minima, damage_saliency, mistakes=wrong_pruning.DAMAGE),
        Question(
            "surgeon_saliency",
            1,
            minima,
            surgeon_saliency,
            mistakes=wrong_pruning.SURGEON,
            needs=["damage_saliency"],
            tolerance=INVERTED,
        ),
        Question(
            "prune_weight",
            2,
            minima_and_a_tie,
            prune_weight,
            mistakes=wrong_pruning.PRUNE,
            needs=["surgeon_saliency"],
            parts=[item("q", 0)],
            tolerance=INVERTED,
        ),
        Question(
            "unit_saliency",
            2,
            groups,
            unit_saliency,
            mistakes=wrong_pruning.UNIT,
            needs=["surgeon_saliency"],
            tolerance=INVERTED,
        ),
        Question("time_to_grow", 2, error_curves, time_to_grow, mistakes=wrong.GROW),
        Question("add_unit", 1, networks, add_unit, mistakes=wrong.ADD_UNIT),
        Question(
            "sample_weights",
            2,
            noisy_networks,
            sample_weights,
            mistakes=wrong.SAMPLE,
            check=wrong.check_sample,
            through=THRICE,
        ),
        Question("units_to_split", 2, doubtful_layers, units_to_split, mistakes=wrong.UNSURE),
        Question(
            "meiosis_split",
            2,
            parents,
            meiosis_split,
            mistakes=wrong.SPLIT,
            parts=[
                Part("the means", 1, lambda answer: [mean for mean, _ in answer]),
                Part("the deviations", 1, lambda answer: [spread for _, spread in answer]),
            ],
        ),
        Question(
            "delay_windows",
            2,
            recordings,
            lambda series, window: mlp.sliding_windows(series, window),
            mistakes=wrong.WINDOWS,
            parts=[item("x", 0), item("t", 1)],
        ),
    ],
    bans=[FNANN],
)
