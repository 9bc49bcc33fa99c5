"""Cross-validation: the cases, and the right answers from fnann."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.random import Generator

from fnann import mlp, validation
from fnann.mlp import scaling
from grader.assignment import Assignment, Ban, Case, Code, Key, Part, Question
from grader.course import FNANN
from grader.course import hw3_mistakes as wrong
from grader.course import hw3_split_mistakes as wrong_splits
from grader.course.authoring import numbers
from grader.course.keyed import THRICE

# Operators alone, so that these work on NumPy's arrays, JAX's and tracers.
FIT, PREDICT = Code("lambda z, y: y @ z / 4"), Code("lambda model, z: z @ model")
WEIGHTED_FIT = Code("lambda x, y, mask: (mask * y) @ x / (mask @ (x * x))")
SCALED_FIT = Code("lambda setting, x, y: setting * (x @ y) / (x @ x)")
ERROR = Code("lambda model, x, y: (y - model * x) @ (y - model * x)")
COUNTING_FITS = Code(
    "lambda f: lambda fit, predict, *arrays: (fits := [], jax.jit(lambda *arrays:"
    " f(lambda *rows: fits.append(1) or fit(*rows), predict, *arrays))(*arrays), len(fits))[1:]"
)
LONGEST = 32  # epochs: one compiled loop serves every case
# The errors after an opening descent, the patience, and the epochs allowed after that descent.
CURVES = [
    ([9, 10, 8, 7], 1, 4),
    ([9, 8, 7, 6], 2, 3),
    ([9, 8, 10, 11, 7], 3, 4),
    ([10, 12, 9, 11, 12, 8, 9, 8, 10, 7, 6], 3, 11),
    ([8, 12, 11, 10, 9, 7], 2, 6),
]


def set_sizes(rng: Generator) -> Iterator[Case]:
    for n in (40, 61):  # So many rows that two keys never pick the same ones by chance.
        seed, *sizes = rng.integers([1, 9, 12], [2**31, 12, 16]).tolist()
        yield Key(seed), n, *sizes


def folds(rng: Generator) -> list[Case]:
    return [(rng.permutation(50)[:n], k) for n, k in [(4, 2), (4, 4), (4, 3), (8, 3)]]


def row_numbers(rng: Generator) -> list[Case]:
    return [(rng.permutation(50)[:n],) for n in (2, 4)]


def two_sides(rng: Generator) -> Iterator[Case]:
    for held, constant in [(1, False), (3, False), (3, True)]:
        x_train = 2 * numbers(rng, 4, 3) + rng.permutation(4)[:, None] / 256
        x_train[:, 0] /= 16 * x_train[:, 0].std()  # A small deviation is not none.
        if constant:
            x_train[:, rng.integers(3)] = rng.integers(4, 9)
        yield x_train, numbers(rng, held, 3)


def uneven_splits(rng: Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Three folds of seven rows out of eight."""
    return k_fold(rng.permutation(8)[:7], 3)


def tables(rng: Generator) -> list[Case]:
    return [(FIT, PREDICT, numbers(rng, 8, 3), numbers(rng, 8), uneven_splits(rng)) for _ in "ab"]


def split_lists(rng: Generator) -> list[Case]:
    return [(uneven_splits(rng)[:count], 8) for count in (1, 3, 3)]


def masked_tables(rng: Generator) -> Iterator[Case]:
    for _ in range(2):
        masks = training_masks(k_fold(rng.permutation(8), 3), 8)
        yield WEIGHTED_FIT, PREDICT, numbers(rng, 8, 3), numbers(rng, 8), masks


def contests(rng: Generator) -> Iterator[Case]:
    """Training, validation and test rows favour the settings 1, 0.5 and 2."""
    others = [0.1, 0.25, 1.0, 1.5, 2.0, 3.0]
    ties = [rng.permutation([0.5, 0.5, *others]).tolist() for _ in range(6)]
    for settings in [[0.5, 1.0, 2.0], [2.0, 1.0, 0.5], *ties]:
        slope, xs = rng.uniform(1, 2), 2 * numbers(rng, 3, 4)
        ys = xs * slope * np.array([[1], [0.5], [2]]) + rng.uniform(-0.03, 0.03, (3, 4))
        yield SCALED_FIT, ERROR, settings, *zip(xs, ys.round(2), strict=True)


def learning_curves(rng: Generator) -> Iterator[Case]:
    def case(errors: list[int], max_epochs: int, patience: int) -> Case:
        """params[0] counts the epochs, and so picks the error."""
        step = Code("lambda params: params + np.array([1.0, 0.25])")
        error = Code(f"lambda params: {errors}[int(params[0])] / 16")
        return step, error, np.array([0, rng.uniform(-9, 9)]).round(2), max_epochs, patience

    yield case([1, 5, 4, 3], 1, 1)
    yield case([1, 5, 6, 7, 4, 3, 2], 5, 2)
    for errors, patience, allowed in CURVES:
        descent = int(rng.integers(1, 16))
        yield case([*range(20 + descent, 19, -1), *errors, 5], descent + allowed, patience)


def three_way_split(key: Array, n: int, n_validation: int, n_test: int) -> validation.ThreeWay:
    return validation.three_way(key, n, n_validation / n, n_test / n)


def named(rows: Any, splits: validation.Folds) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(np.asarray(rows)[train], np.asarray(rows)[held]) for train, held in splits]


def k_fold(rows: Any, k: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return named(rows, validation.Folds(np.sort(np.arange(len(rows)) % k)))


def leave_one_out(rows: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    return named(rows, validation.leave_one_out(len(rows)))


@jax.jit
def _scaled(x: Array, mask: Array) -> Array:
    return scaling.standardise(scaling.learn_scaling(x, mask), x)


def standardise(x_train: Any, x_held: Any) -> list[np.ndarray]:
    x = np.concatenate([x_train, x_held], dtype=np.float32)
    z = _scaled(x, np.float32(np.arange(len(x)) < len(x_train)))
    return np.split(np.asarray(z), [len(x_train)])


def cross_validate(fit: Callable, predict: Callable, x: Any, y: Any, splits: Sequence) -> float:
    x, y, splits = jax.device_get((x, y, splits))
    errors = []
    for train, held in splits:
        z_train, z_held = standardise(x[train], x[held])
        errors.append(np.mean((y[held] - predict(fit(z_train, y[train]), z_held)) ** 2))
    return validation.Scores(np.array([[errors]]), np.array([len(h) for _, h in splits])).mean[0]


def training_masks(splits: Sequence, n: int) -> np.ndarray:
    return np.array([np.isin(np.arange(n), train) for train, _ in splits], np.float32)


def fold_errors(fit: Callable, predict: Callable, x: Array, y: Array, masks: Array) -> Array:
    def error(model: Array, x: Array, y: Array, weights: Array) -> Array:
        return (y - predict(model, x)) ** 2 @ weights / weights.sum()

    return jax.jit(validation.score_masks, static_argnums=(0, 1))(fit, error, x, y, masks)


def select_model(
    fit: Callable, error: Callable, settings: list, train: Any, validation_set: Any, test: Any
) -> tuple[int | None, float]:
    train, validation_set, test = jax.device_get((train, validation_set, test))
    models = [fit(setting, *train) for setting in settings]
    scores = np.array([[[-error(model, *validation_set)]] for model in models])
    best = validation.Scores(scores, np.ones(1)).best
    return best, error(models[best or 0], *test)


@jax.jit
def _stop(errors: Array, max_epochs: int, patience: int) -> tuple[Array, Array]:
    """The best epoch and the last, from the library's loop with a counter for its parameters."""
    count = (lambda *_: -1.0, 0.0, (), jnp.ones(1), optax.sgd(1.0), max_epochs)
    end = mlp.descent(*count, judge=lambda epoch: errors[jnp.int32(epoch)], patience=patience)
    return end.epochs, end.latest


def early_stopping(
    step: Callable, error: Callable, params: Any, max_epochs: int, patience: int
) -> tuple[Any, int, int]:
    path = [np.asarray(params)]
    for _ in range(max_epochs):
        path.append(step(path[-1]))
    errors = np.resize([error(point) for point in path], LONGEST)
    best, last = map(int, _stop(errors, max_epochs, patience))
    return path[best], best, last


ASSIGNMENT = Assignment(
    "hw3",
    "Cross-validation",
    [
        Question(
            "three_way_split",
            2,
            set_sizes,
            three_way_split,
            mistakes=wrong_splits.THREE_WAY,
            check=wrong_splits.check_three_way,
            through=THRICE,
        ),
        Question(
            "k_fold",
            2,
            folds,
            k_fold,
            mistakes=wrong_splits.K_FOLD,
            parts=[Part("folds of equal size", 1, covers=lambda rows, k: len(rows) % k == 0)],
        ),
        Question(
            "leave_one_out",
            1,
            row_numbers,
            leave_one_out,
            mistakes=wrong_splits.ONE_OUT,
            needs=["k_fold"],
        ),
        Question(
            "standardise",
            2,
            two_sides,
            standardise,
            mistakes=wrong.STANDARDISE,
            parts=[Part("z_train", 1, lambda answer: answer[0])],
            tolerance=2e-4,
        ),
        Question(
            "cross_validate",
            3,
            tables,
            cross_validate,
            mistakes=wrong.CROSS_VALIDATE,
            needs=["standardise"],
            tolerance=2e-4,
        ),
        Question("training_masks", 1, split_lists, training_masks, mistakes=wrong_splits.MASKS),
        Question("fold_errors", 2, masked_tables, fold_errors, mistakes=wrong.FOLD_ERRORS),
        Question(
            "fold_errors_vmap",
            2,
            lambda rng: list(masked_tables(rng))[:1],
            fold_errors,
            mistakes=wrong.VMAP,
            check=wrong.check_vmap,
            through=COUNTING_FITS,
            function="fold_errors",
        ),
        Question(
            "select_model",
            2,
            contests,
            select_model,
            mistakes=wrong.SELECT,
            parts=[Part("the winner's index", 1, lambda answer: answer[0])],
        ),
        Question(
            "early_stopping",
            3,
            learning_curves,
            early_stopping,
            mistakes=wrong.EARLY_STOPPING,
            parts=[Part("the two counts", 1, lambda answer: answer[1:])],
        ),
    ],
    bans=[FNANN, Ban(("sklearn",), "The question is to write this yourself.")],
)
