"""Judge Hopfield functions that draw random numbers, by what they give for several keys.

The first key is given twice. Each bound is passed by a correct function on all but about one
paper in a million.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy import ndarray

from grader.assignment import Code, Key, Mistake
from grader.course.hw4_mistakes import HINTS, at_once

# The names of what is wrong with some answers, the most basic first.
Faults = Callable[..., Iterator[str]]

# Multiplying by 1 copies each array, in case the function assigns in place.
EACH_KEY = Code("lambda f: lambda keys, *rest: [f(key, *(1 * a for a in rest)) for key in keys]")

COMPLAINTS = {
    "shape": "Your answer has the wrong shape.",
    "values": "Your answer holds values other than -1 and +1.",
    "stable-moved": "A unit flipped although it was not unstable.",
    "uneven": "Over several keys, your random choices do not have the stated probabilities.",
    "count": "The number of units flipped in a row is not `flips`.",
}
DRAWING_HINTS = HINTS | {
    "unrepeatable": "One key gave two different answers. Draw from the key alone.",
    "key-ignored": "Every key gave the same answer. Let the key decide the draws.",
    "key-twice": (
        "Draws that should be independent are all equal. A key gives the same numbers each time it "
        "is used: split it, or draw everything in one call."
    ),
    # Not a repeat of "synchronous": with no turns to order, none of this function's work is done.
    "all-at-once": HINTS["synchronous"],
    "missed": "Some units had no turn. Independent picks repeat some units and miss others.",
    "backwards": "Units take part with probability 1 - p.",
    "too-few": "Too few units changed. Can one be chosen twice, or be set to the value it has?",
}


def keys(rng: np.random.Generator, count: int) -> list[Key]:
    first = int(rng.integers(2**30))
    return [Key(first + index) for index in (0, *range(count))]


def by_properties(faults: Faults, *names: str) -> dict[str, Any]:
    """A question's options, where `names` are the faults that count as known mistakes."""

    def first(answers: Any, keys: list[Any], *arguments: Any) -> str | None:
        return next(faults(np.array(answers, float), *arguments), None)

    def check(*seen: Any) -> str | None:
        fault = first(*seen)
        return fault and COMPLAINTS.get(fault, "Your answers for several keys cannot all be right.")

    def mistake(name: str) -> Mistake:
        return Mistake(name, DRAWING_HINTS[name], symptom=lambda *seen: first(*seen) == name)

    mistakes = [mistake(name) for name in ("unrepeatable", "key-ignored", *names)]
    return {"through": EACH_KEY, "check": check, "mistakes": mistakes, "seconds": 30}


def alike(rows: ndarray) -> bool:
    return bool((rows == rows[0]).all())


def _form_faults(answers: ndarray, shape: tuple[int, ...]) -> Iterator[str]:
    if answers.shape[1:] != shape:
        yield "shape"
    if set(answers.flat) == {0, 1}:
        yield "zero-one"
    if (abs(answers) != 1).any():
        yield "values"
    if not alike(answers[:2]):
        yield "unrepeatable"


def ties_last(faults: Faults) -> Faults:
    """Name a wrong tie only once the other units are right, since a repeat of it is forgiven."""

    def all_faults(answers: ndarray, w: ndarray, s: ndarray, *rest: Any) -> Iterator[str]:
        tied = w @ s == 0
        moved = set(answers[(answers != s) & tied]) if answers.shape[1:] == s.shape else set()
        if len(moved) != 1:
            yield from faults(answers, w, s, *rest)
            return
        apart = ~(tied | w[:, tied].any(axis=1))
        yield from faults(answers[:, apart], w[np.ix_(apart, apart)], s[apart], *rest)
        yield {0: "sign-zero", 1: "tie", -1: "tie"}.get(moved.pop(), "values")

    return all_faults


def _update_faults(answers: ndarray, w: ndarray, s: ndarray) -> Iterator[str]:
    yield from _form_faults(answers, s.shape)
    if (answers != s)[:, at_once(w, s) == s].any():
        yield "stable-moved"


def _rivals(w: ndarray, s: ndarray) -> tuple[ndarray, ndarray]:
    """The pairs of units that each want the other's state: whichever moves first gives way."""
    unhappy = w * np.outer(s, s) < 0
    first, second = np.nonzero(np.triu(unhappy & unhappy.T))
    return first, second


@ties_last
def sweep_faults(answers: ndarray, w: ndarray, s: ndarray) -> Iterator[str]:
    yield from _update_faults(answers, w, s)
    flipped, (first, second) = (answers != s)[1:], _rivals(w, s)
    if not flipped.any():
        yield "discarded"
    if (flipped[:, first] & flipped[:, second]).any():
        yield "all-at-once"
    if (answers * (answers @ w.T) < 0).any():
        yield "missed"
    if alike(answers):
        yield "key-ignored"
    if not flipped[:, [first, second]].any(axis=0).all():
        yield "uneven"
    if abs(flipped[:, first].mean() - 0.5) > 0.25 or len(np.unique(flipped, axis=0)) < 5:
        yield "uneven"


@ties_last
def step_faults(answers: ndarray, w: ndarray, s: ndarray, p: float) -> Iterator[str]:
    yield from _update_faults(answers, w, s)
    flipped, (first, second) = (answers != s)[1:], _rivals(w, s)
    took_part, slack = flipped[:, at_once(w, s) != s], 0.11 if 0 < p < 1 else 0
    if p == 1 and (flipped[:, first] != flipped[:, second]).all():
        yield "sequential"
    if abs(took_part.mean() - (1 - p)) <= slack and (not slack or not alike(took_part.T)):
        yield "backwards"
    if slack and alike(took_part.T):
        yield "key-twice"
    if slack and alike(answers):
        yield "key-ignored"
    if abs(took_part.mean() - p) > slack:
        yield "uneven"


def corrupt_faults(answers: ndarray, patterns: ndarray, flips: int) -> Iterator[str]:
    yield from _form_faults(answers, patterns.shape)
    flipped = answers != patterns[None]
    counts = flipped.sum(axis=2)
    if flips and not flipped.any():
        yield "discarded"
    if (counts != flips).any():
        yield "too-few" if counts.max() <= flips else "count"
    if 0 < flips < patterns.shape[1]:
        if alike(answers):
            yield "key-ignored"
        if all(map(alike, flipped)):
            yield "key-twice"
        if (flipped.all(axis=(0, 1)) | ~flipped.any(axis=(0, 1))).any():
            yield "uneven"


def pattern_faults(answers: ndarray, k: int, n: int) -> Iterator[str]:
    yield from _form_faults(answers, (k, n))
    rows = answers[1:].reshape(-1, n)
    if alike(rows.ravel()):
        yield "uneven"
    if alike(answers):
        yield "key-ignored"
    if all(map(alike, answers)):
        yield "key-twice"
    if abs(rows.mean()) > 5.5 / np.sqrt(rows.size) or len(np.unique(rows, axis=0)) < len(rows):
        yield "uneven"
