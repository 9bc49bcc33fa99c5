"""How cross-validation goes wrong. Each algorithm is written in NumPy, with a socket a slip."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from grader.assignment import Mistake
from grader.course.authoring import slips
from grader.course.keyed import shown_by

MANY_FITS = "fit was called more than once."


def check_vmap(answer: Any, fit: Any, predict: Any, x: Any, y: Any, masks: Any) -> str | None:
    """The values are another question's business, so that a slip in them costs once."""
    errors, fits = answer
    if fits != 1:
        return MANY_FITS if fits else "fit was never called."
    if np.shape(errors) != (len(masks),) or len(np.unique(errors)) == 1:
        return "Your answer should hold an error of its own for each fold."
    return None if np.isfinite(errors).all() else "Under jax.jit, your answer is not finite."


def scale(
    x_train: np.ndarray,
    x_held: np.ndarray,
    source: Callable = lambda side, train, held: train,
    spread: Callable = lambda x: x.std(0),
    flat: Callable = lambda centred: 0,
) -> list[np.ndarray]:
    def one(side: np.ndarray) -> np.ndarray:
        x = source(side, x_train, x_held)
        centred = side - x.mean(0)
        return np.where(spread(x) == 0, flat(centred), centred / spread(x))

    return [one(x_train), one(x_held)]


def cross(
    fit: Callable,
    predict: Callable,
    x: np.ndarray,
    y: np.ndarray,
    splits: Sequence,
    sides: Callable = lambda x, train, held: scale(x[train], x[held]),
    total: Callable = lambda squares, n: np.concatenate(squares).mean(),
) -> float:
    squares = []
    for train, held in splits:
        z_train, z_held = sides(x, train, held)
        squares.append((y[held] - predict(fit(z_train, y[train]), z_held)) ** 2)
    return total(squares, len(y))


def inside(mistake: Mistake) -> Mistake:
    function: Any = mistake.function
    return mistake._replace(function=partial(cross, sides=lambda x, t, h: function(x[t], x[h])))


def scaled_first(x: np.ndarray, train: np.ndarray, held: np.ndarray) -> list[np.ndarray]:
    return [scale(x, x[rows])[1] for rows in (train, held)]


def scored_on_training(fit: Callable, predict: Callable, x: Any, y: Any, splits: Any) -> float:
    return cross(fit, predict, x, y, [(train, train) for train, _ in splits])


def masked(
    fit: Callable,
    predict: Callable,
    x: np.ndarray,
    y: np.ndarray,
    masks: np.ndarray,
    trains: Callable = lambda mask: mask,
    error: Callable = lambda squares, mask: squares[mask == 0].mean(),
) -> np.ndarray:
    return np.array([error((y - predict(fit(x, y, trains(m)), x)) ** 2, m) for m in masks])


def choose(
    fit: Callable,
    error: Callable,
    settings: list,
    *sets: Any,
    by: int = 1,
    pick: Callable = np.argmin,
    report: int = 2,
    refit: bool = False,
    name: Callable = lambda index, settings: index,
) -> tuple:
    best = pick([error(fit(setting, *sets[0]), *sets[by]) for setting in settings])
    rows = np.concatenate(sets[:2], axis=1) if refit else sets[0]
    return name(best, settings), error(fit(settings[best], *rows), *sets[report])


def stop(
    step: Callable,
    error: Callable,
    params: Any,
    max_epochs: int,
    patience: int,
    better: Callable = lambda now, best, previous: now < best,
    reset: Callable = lambda waited: 0,
    extra: int = 0,
    start: Callable = lambda first_error: np.inf,
    answer: Callable = lambda best, epoch, last, run: (best, epoch, run),
) -> tuple:
    lowest = previous = start(error(params))
    best, waited = (params, 0), 0
    for epoch in range(1, max_epochs + 1):
        params = step(params)
        if better(now := error(params), lowest, previous):
            lowest, best, waited = now, (params, epoch), reset(waited)
        else:
            waited += 1
        if waited >= patience + extra:
            break
        previous = now
    return answer(*best, params, epoch)


LEAK = "You scaled before splitting: the held-out rows had a say in the mean and the deviation."
ANY_SCALING = [
    *slips(scale, "scale-first", LEAK, {"source": lambda side, *both: np.concatenate(both)}),
    *slips(
        scale,
        "own-scale",
        "The held-out rows are scaled by their own statistics, which the model never learnt.",
        {"source": lambda side, *both: side},
    ),
    *slips(scale, "n-1", "The deviation divides by n - 1.", {"spread": lambda x: x.std(0, ddof=1)}),
    *slips(scale, "variance", "You divided by the variance.", {"spread": lambda x: x.var(0)}),
    *slips(
        scale,
        "one-scale",
        "All the columns share one mean and deviation. Each needs its own.",
        {"source": lambda side, train, held: train.ravel()},
    ),
]
STANDARDISE = [
    *ANY_SCALING,
    *slips(
        scale,
        "constant",
        "A column that is constant in x_train must become 0, in the held-out rows too.",
        {"flat": lambda centred: centred / 0},
        {"flat": lambda centred: centred},
    ),
]
SEEN = "That is the error on the training rows. Only held-out rows show how a model generalises."
SUM = "You summed the squared errors, where their mean is wanted."
CROSS_VALIDATE = [
    *map(inside, ANY_SCALING),
    *slips(cross, "scale-first", LEAK, {"sides": scaled_first}),
    *slips(cross, "raw", "The inputs are not scaled.", {"sides": lambda x, t, h: (x[t], x[h])}),
    *slips(
        cross,
        "mean-of-means",
        "Each fold counts equally, so a row of a small fold counts for more than the others.",
        {"total": lambda squares, n: np.mean([fold.mean() for fold in squares])},
    ),
    *slips(cross, "sum", SUM, {"total": lambda squares, n: np.concatenate(squares).sum()}),
    *slips(
        cross,
        "all-rows",
        "You divided by the number of rows in the table, but not every row is held out.",
        {"total": lambda squares, n: np.concatenate(squares).sum() / n},
    ),
    Mistake("training-error", SEEN, scored_on_training),
]
FOLD_ERRORS = [
    *slips(masked, "training-error", SEEN, {"error": lambda s, mask: s[mask == 1].mean()}),
    *slips(masked, "sum", SUM, {"error": lambda s, mask: s[mask == 0].sum()}),
    *slips(masked, "unmasked", "Training rows are in the error.", {"error": lambda s, _: s.mean()}),
    *slips(
        masked,
        "divisor",
        "The right rows are summed, but then divided by the number of some other rows.",
        {"error": lambda s, mask: (s * (1 - mask)).mean()},
        {"error": lambda s, mask: s @ (1 - mask) / mask.sum()},
    ),
    *slips(masked, "inverted", "fit is given the held-out rows.", {"trains": lambda m: 1 - m}),
]
VMAP = [
    shown_by(check_vmap, MANY_FITS, "loop", "A Python loop trains the folds in turn. Use jax.vmap.")
]
SELECT = [
    *slips(choose, "by-training", "You chose by training error, which flatters.", {"by": 0}),
    *slips(choose, "by-test", "You chose by test error, so it is no longer a test.", {"by": 2}),
    *slips(choose, "highest", "You chose the highest error.", {"pick": np.argmax}),
    *slips(
        choose,
        "tie",
        "Of equally good settings, the first must win.",
        {"pick": lambda errors: len(errors) - 1 - np.argmin(errors[::-1])},
    ),
    *slips(
        choose,
        "reports-validation",
        "You reported the validation error, which flatters the winner that it chose.",
        {"report": 1},
    ),
    *slips(choose, "refit", "The winner was trained again, on more rows.", {"refit": True}),
    *slips(choose, "setting", "That is the setting, not its index.", {"name": lambda i, s: s[i]}),
]
EARLY_STOPPING = [
    *slips(
        stop,
        "last-weights",
        "You returned the last params. By the time patience runs out, the best are behind you.",
        {"answer": lambda best, epoch, last, run: (last, epoch, run)},
        {"answer": lambda best, epoch, last, run: (last, run, run)},
    ),
    *slips(stop, "tie", "An equal error is no new best.", {"better": lambda e, best, _: e <= best}),
    *slips(
        stop,
        "previous",
        "You compare each error with the one before it, and not with the best so far.",
        {"better": lambda now, best, previous: now < previous},
    ),
    *slips(stop, "no-reset", "Patience starts afresh at each new best.", {"reset": lambda n: n}),
    *slips(stop, "late", "You wait one epoch longer than `patience`.", {"extra": 1}),
    *slips(stop, "epoch-0", "The untrained params are no candidate.", {"start": lambda e: e}),
    *slips(
        stop,
        "from-zero",
        "Your epochs count from 0. The first is epoch 1.",
        {"answer": lambda best, epoch, last, run: (best, epoch - 1, run)},
        {"answer": lambda best, epoch, last, run: (best, epoch - 1, run - 1)},
    ),
]
