"""The arguments on which hw5 is graded."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from math import exp, log
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.random import Generator

from fnann.hopfield import theory
from grader.assignment import Case, Mistake
from grader.course import hw4_draws as draws
from grader.course import hw5_mistakes as wrong
from grader.course.hw4 import signs

SMALL = (8, 16)  # no sum here reaches 128
LARGE = (136, 128)


def telling(
    draw: Callable[[], Case], right: Callable[..., Any], mistakes: Sequence[Mistake], least: int
) -> Iterator[Case]:
    """`least` cases, and then only those that help to tell the right and wrong answers apart."""
    functions = [right, *(mistake.function for mistake in mistakes if mistake.function)]
    histories = [""] * len(functions)
    while least > 0 or len(set(histories)) < len(functions):
        case = draw()
        longer = [f"{past} {f(*case) + 0.0}" for past, f in zip(histories, functions, strict=True)]
        if least > 0 or len(set(longer)) > len(set(histories)):
            histories, least = longer, least - 1
            yield case


def shapes(rng: Generator) -> list[Case]:
    return [(draws.keys(rng, 3), k, n) for k, n in [(2, 64), (12, 40)]]


def near_copies(rng: Generator, rows: int, size: int) -> ndarray:
    """Patterns so alike that their sums overflow int8."""
    patterns = np.tile(signs(rng, size), (rows, 1))
    patterns[-1, : rng.integers(1, 3)] *= -1
    return patterns


def pattern_sets(rng: Generator) -> Iterator[Case]:
    # C can equal 1 only where (K - 1)(N - 1) is even, and such a bit flips.
    yield (next(x for x in (signs(rng, 3, 4) for _ in count()) if (wrong.pushes(x) == 4).any()),)
    yield from telling(
        lambda: (signs(rng, *SMALL),),
        lambda x: wrong.unstable(x).mean(),
        wrong.UNSTABLE_FRACTION,
        6,
    )
    yield from [(near_copies(rng, 3, 128),), (near_copies(rng, 136, 4),)]


def loads(rng: Generator) -> list[Case]:
    sizes = rng.integers(100, 2000, 4).tolist()
    return [(n, round(n * load)) for n, load in zip(sizes, (0.12, 0.2, 0.5, 1.5), strict=True)]


def error_rates(rng: Generator) -> list[Case]:
    return [(round(p * rng.uniform(1, 1.1), 6),) for p in (0.01, 0.05, 0.0001, 0.18)]


def arguments(rng: Generator) -> list[Case]:
    return [(round(x + rng.uniform(0, 0.3), 3),) for x in (0.4, 1.2, 1.7)]


def light_loads(rng: Generator) -> list[Case]:
    return [(int(rng.integers(n, 2 * n)), k) for n, k in [(100, 10), (1000, 90), (20_000, 5)]]


def least_risk(n: int, k: int) -> float:
    return n * k * exp(theory.log_error_probability(k / n))


def risks(rng: Generator) -> Iterator[Case]:
    def draw(least: int = 300, most: int = 1500) -> Case:
        while True:
            n, risk = int(rng.integers(least, most)), round(10 ** rng.uniform(-3, -1), 4)
            k = theory.capacity_at_risk(n, risk)
            gaps = [log(least_risk(n, stored) / risk) for stored in (k, k + 1)]
            if min(map(abs, gaps)) > 1e-3:  # Rounding must not decide.
                return n, risk

    yield draw(100, 120)
    yield from telling(draw, theory.capacity_at_risk, wrong.PERFECT_CAPACITY, 4)
    # One k that only just passes and one that only just fails: any other threshold moves either.
    for margin in (1.003, 0.997):
        n = int(rng.integers(300, 1500))
        yield n, round(margin * least_risk(n, theory.capacity_at_risk(n, 0.05)), 6)


def sizes(rng: Generator) -> list[Case]:
    return [(int(rng.integers(n, 9 * n)),) for n in (10, 1000, 100_000)]


def three_steps(rng: Generator) -> Iterator[Case]:
    def draw() -> Case:
        return signs(rng, *SMALL), int(rng.integers(4, 9)), 3

    yield from telling(draw, wrong.followed, wrong.AVALANCHE, 6)
    yield from [(signs(rng, *SMALL), k, 3) for k in (1, 8)]


def avalanches(rng: Generator) -> Iterator[Case]:
    yield from [(signs(rng, *SMALL), 8, 1) for _ in range(2)]
    yield from three_steps(rng)
    yield from [(signs(rng, *LARGE), 50, 3), (near_copies(rng, *LARGE), LARGE[0], 3)]


def sweeps(rng: Generator, steps: int = 3) -> Iterator[Case]:
    def draw() -> Case:
        return signs(rng, 3, *SMALL), rng.permutation([1, 6, 7, 8]), steps

    return telling(draw, wrong.swept, wrong.CAPACITY_SWEEP, 3)
