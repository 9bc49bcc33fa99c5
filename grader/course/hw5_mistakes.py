"""Wrong capacity calculations, the slides' misprints among them, and what to tell their authors."""

from collections.abc import Callable
from functools import partial
from math import erf, erfc, exp, log, log2, log10, pi, sqrt

import numpy as np
from numpy import ndarray

from fnann.hopfield import theory
from grader.assignment import Mistake
from grader.course.hw4_mistakes import (
    HINTS,
    WRONG_TIES,
    Rule,
    at_once,
    hollow,
    in_turn,
    keep_ties,
    known,
    products,
)

SLIDE_ERF = (
    "That is the slide's misprint. The pi belongs to the normal density's constant, and is gone "
    "once the integral is written with erf."
)
SLIDE_TAIL = "That is the slide's misprint: its square root reaches too far."
SLIDE_TWO = "That is the slide's misprint. P_error is half of the tail, and halving lowers a log."
SLIDE_NM = "The slide's log(NM) is a misprint. Count the bits that all have to be right."
SLIDE_K_MAX = "That is the slide's misprint: it would hold more than N patterns. Solve for k again."
VARIANCE = "k/n is the variance of the crosstalk, and sigma is its standard deviation."
TWO_TAILS = "The 1/2 is missing. Only one tail of the bell flips a bit; the other helps it."
BASE = "The logarithm must be the natural one."
OVERFLOW = Mistake("int8", HINTS["int8"], symptom=lambda got, x, *_: max(x.shape) > 127)


def margins(x: ndarray, diagonal: bool = False) -> ndarray:
    """N x_i h_i, for each stored bit."""
    return x * (x @ (products(x) if diagonal else hollow(products(x))))


def pushes(x: ndarray) -> ndarray:
    """N C."""
    return x.shape[1] - 1 - margins(x)


def unstable(x: ndarray) -> ndarray:
    return margins(x) < 0


def most_patterns(
    n: int,
    risk: float,
    log_error: Callable[[float], float] = theory.log_error_probability,
    bits: Callable[[int, int], int] = lambda n, k: n * k,
) -> int:
    return next(k for k in range(1, n) if log_error(k / n) >= log(risk / bits(n, k))) - 1


def followed(
    x: ndarray,
    k: int,
    steps: int,
    rule: Rule = keep_ties,
    step: Callable[..., ndarray] = at_once,
    diagonal: bool = False,
) -> float:
    s, w = x[0], products(x[:k])
    for _ in range(steps):
        s = step(w if diagonal else hollow(w), s, rule)
    return float(np.mean(s * x[0]))


def swept(x: ndarray, counts: ndarray, steps: int) -> ndarray:
    return np.array([[followed(trial, k, steps) for trial in x] for k in counts])


CROSSTALK = [
    OVERFLOW,
    Mistake(
        "diagonal",
        "Your sum keeps j = i, as the slide does. A unit has no connection to itself.",
        lambda x: (pushes(x) - len(x) + 1) / x.shape[1],
    ),
    Mistake(
        "signal",
        "Your sum includes pattern v itself. That term is the signal; crosstalk is the rest.",
        lambda x: -margins(x) / x.shape[1],
    ),
    Mistake(
        "sign",
        "The sign is wrong: C is positive when the other patterns oppose the bit.",
        lambda x: -pushes(x) / x.shape[1],
    ),
    Mistake(
        "no-bit",
        "The push is not compared with the bit itself, so its sign does not say whether it harms.",
        lambda x: pushes(x) * x / x.shape[1],
    ),
    known("over-k", lambda x: pushes(x) / len(x)),
    known("unscaled", pushes),
]
TIES = "A bit whose field is exactly zero is counted as unstable, but it keeps its state."
UNSTABLE_FRACTION = [
    OVERFLOW,
    known("diagonal", lambda x: (margins(x, diagonal=True) < 0).mean()),
    Mistake("tie", TIES, lambda x: (margins(x) <= 0).mean()),
    Mistake("tie", TIES, lambda x: (np.where(margins(x) * x >= 0, 1, -1) != x).mean()),
    Mistake("tie", TIES, lambda x: (np.where(margins(x) * x > 0, 1, -1) != x).mean()),
    Mistake("count", "That is a count, not a fraction.", lambda x: float(unstable(x).sum())),
    Mistake(
        "whole-patterns",
        "That is the fraction of patterns with a wrong bit. Count the bits.",
        lambda x: unstable(x).any(axis=1).mean(),
    ),
]
SLIDE_ONE = Mistake(
    "slide-one",
    "The slide's C > 1 is for large N. With w_ii = 0, a pattern's own signal is less than 1.",
    lambda x: (pushes(x) > x.shape[1]).mean(),
)
P_ERROR = [
    Mistake("slide-erf", SLIDE_ERF, lambda n, k: (1 - erf(1 / sqrt(2 * pi * k / n))) / 2),
    Mistake("variance", VARIANCE, lambda n, k: (1 - erf(1 / (sqrt(2) * k / n))) / 2),
    Mistake("two-tails", TWO_TAILS, lambda n, k: 1 - erf(1 / sqrt(2 * k / n))),
]
MAX_LOAD = [
    Mistake("slide-erf", SLIDE_ERF, lambda p: theory.load_at_error(p) / pi),
    Mistake("variance", VARIANCE, lambda p: sqrt(theory.load_at_error(p))),
    Mistake("two-tails", TWO_TAILS, lambda p: theory.load_at_error(p / 2)),
]
ERF_TAIL = [
    Mistake("slide-tail", SLIDE_TAIL, lambda x: exp(-x * x) / sqrt(pi * x)),
    Mistake("exact", "That is 1 - erf(x) itself. The question asks what it tends to.", erfc),
    Mistake(
        "brackets",
        "sqrt(pi) ended up above the line: a / b * c is not a / (b * c).",
        lambda x: exp(-x * x) / x * sqrt(pi),
    ),
]
LOG_P_ERROR = [
    Mistake("slide-two", SLIDE_TWO, lambda n, k: theory.log_error_probability(k / n) + log(4)),
    Mistake("two-tails", TWO_TAILS, lambda n, k: theory.log_error_probability(k / n) + log(2)),
    Mistake(
        "slide-tail",
        SLIDE_TAIL,
        lambda n, k: theory.log_error_probability(k / n) + log(n / (2 * k)) / 4,
    ),
    Mistake(
        "underflow",
        "P_error rounds to 0 before you take its logarithm. Work with logarithms throughout.",
        symptom=lambda got, n, k: got == -np.inf and n / k > 100,
    ),
]
PERFECT_CAPACITY = [
    Mistake("slide-nm", SLIDE_NM, partial(most_patterns, bits=lambda n, k: n * n)),
    Mistake("slide-nm", SLIDE_NM, partial(most_patterns, bits=lambda n, k: n)),
    Mistake(
        "slide-two",
        SLIDE_TWO,
        partial(most_patterns, log_error=lambda load: theory.log_error_probability(load) + log(4)),
    ),
    Mistake(
        "exact",
        "You used P_error itself. The criterion here is on its asymptotic logarithm.",
        partial(
            most_patterns, log_error=lambda load: log(theory.error_probability(load) or 1e-300)
        ),
    ),
    Mistake(
        "first-failure",
        "That is the first k to fail, and not the last to pass.",
        lambda n, risk: most_patterns(n, risk) + 1,
    ),
]
K_MAX = [
    Mistake("slide-k-max", SLIDE_K_MAX, lambda n: n / 4 * log(n)),
    Mistake("base", BASE, lambda n: n / (4 * log10(n))),
    Mistake("base", BASE, lambda n: n / (4 * log2(n))),
    Mistake(
        "one-pattern",
        "That is the capacity for getting one pattern right. All k of them have to be.",
        lambda n: n / (2 * log(n)),
    ),
]
STORED = "The number of patterns stored is out by one. Rows are counted from 0."
STEPS = "The number of steps is wrong. Each must start from the state that the last one left."
AVALANCHE = [
    *(known(name, partial(followed, rule=rule)) for name, rule in WRONG_TIES),
    Mistake(
        "tie-restored",
        "A unit whose field is exactly zero keeps its present state, and not the pattern's.",
        lambda x, k, steps: followed(x, k, steps, lambda h, s: keep_ties(h, x[0])),
    ),
    known("diagonal", partial(followed, diagonal=True)),
    known("sequential", partial(followed, step=in_turn)),
    known("unscaled", lambda x, k, steps: followed(x, k, steps) * x.shape[1]),
    Mistake(
        "all-stored",
        "Every row is stored, whatever k is.",
        lambda x, k, steps: followed(x, len(x), steps),
    ),
    Mistake("stored", STORED, lambda x, k, steps: followed(x, k + 1, steps)),
    Mistake("stored", STORED, lambda x, k, steps: followed(x, k - 1, steps)),
    Mistake("steps", STEPS, lambda x, k, steps: followed(x, k, 1)),
    Mistake("steps", STEPS, lambda x, k, steps: followed(x, k, steps - 1)),
    Mistake("steps", STEPS, lambda x, k, steps: followed(x, k, steps + 1)),
]
CAPACITY_SWEEP = [
    Mistake(
        "axes",
        "Trials and counts have changed places. The outer map gives the first axis.",
        lambda *case: swept(*case).T,
    ),
    Mistake(
        "averaged",
        "The trials are averaged. Keep each one: near the collapse they fall into two groups.",
        lambda *case: swept(*case).mean(axis=1),
    ),
    Mistake(
        "one-trial",
        "Every trial uses the same patterns.",
        lambda x, counts, steps: swept(x[[0] * len(x)], counts, steps),
    ),
]
PYTHON_LOOP = Mistake(
    "python-loop",
    "jit unrolls a Python loop, and compiles its body once for each pass. Map over the axis.",
    symptom=lambda got, *_: got["grows"],
)
