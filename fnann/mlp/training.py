"""Training a network by backpropagation, with early stopping and restarts."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array
from jax.typing import ArrayLike

from fnann import arrays, checks
from fnann.errors import InputError
from fnann.mlp.gradients import checked_batch, gradient, total_error
from fnann.mlp.loop import descent
from fnann.mlp.network import Params
from fnann.programs import as_program, checked_optimiser

BLOWN_UP = 1000  # a run whose error is this many times 1 + |t|^2 has diverged

Examples = tuple[Array, Array, Array]  # x, t and row weights


class Training(NamedTuple):
    """How a run ended."""

    params: Params  # the last weights or, given a validation set, the best
    error: Array  # the mean over the training examples, at those weights
    diverged: Array
    history: Any  # what `watch` returned, with one row for each epoch; NaN after an early stop
    epochs: Array  # that led to those weights
    stopped: Array  # whether it ended before its last epoch
    validation_error: Array | None


def train(
    params: Params,
    x: ArrayLike,
    t: ArrayLike,
    optimiser: optax.GradientTransformation,
    *,
    epochs: int | Array,
    batch_size: int | None = None,
    key: Array | None = None,
    error: str = "squared",
    row_weights: ArrayLike | None = None,
    watch: Callable[[Params], Any] | None = None,
    validation: tuple[ArrayLike, ...] | None = None,
    patience: int | None = None,
) -> Training:
    """Descend the mean error by backpropagation: with `optax.sgd`, w <- w - rate * dE/dw.

    A batch size of 1 is online learning, and None is one batch of all rows. With a key the rows
    are shuffled each epoch; without, they keep their order. `watch(params)` runs after each epoch.

    Given `validation=(x, t)` or `(x, t, row_weights)`, it returns the weights of the epoch with
    the least error on those rows, and stops once `patience` epochs have brought no better.

    >>> unit = [(jnp.zeros((1, 1)), jnp.zeros(1))]
    >>> run = train(unit, [[0], [1]], [1, 0], optax.sgd(9), epochs=99)
    >>> bool(run.error < 0.01), bool(run.diverged)
    (True, False)
    """
    checks.count("epochs", epochs)
    if batch_size is not None:
        checks.count("batch_size", batch_size)
    if key is not None:
        checks.key(key)
    examples = checked_batch(params, x, t, row_weights, error)
    if not len(examples[0]):
        raise InputError("x has no rows to train on. Give at least one example.")
    held_out = _checked_validation(params, validation, arrays.column_names(x), patience, error)
    traced, fixed = (epochs, None) if checks.is_traced(epochs) else (None, int(epochs))
    return _train(
        params,
        examples,
        held_out,
        key,
        patience,
        traced,
        fixed,
        checked_optimiser(optimiser, params),
        batch_size,
        error,
        watch and as_program(watch, params),
    )


def _checked_validation(
    params: Params,
    validation: tuple | None,
    columns: tuple[str, ...] | None,
    patience: int | None,
    error: str,
) -> Examples | None:
    if patience is not None:
        checks.count("patience", patience)
        if validation is None:
            raise InputError("patience needs rows to judge by. Pass validation=(x, t) too.")
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) not in (2, 3):
        raise InputError("validation must be (x, t) or (x, t, row_weights).")
    x, t = validation[:2]
    row_weights = validation[2] if len(validation) == 3 else None
    try:
        return checked_batch(params, arrays.by_name(x, columns), t, row_weights, error)
    except InputError as fault:
        raise InputError(f"In the validation set: {fault}") from None


@partial(jax.jit, static_argnames=("fixed_epochs", "optimiser", "batch_size", "error", "watch"))
def _train(
    params: Params,
    examples: Examples,
    held_out: Examples | None,
    key: Array | None,
    patience: Array | None,
    traced_epochs: Array,
    fixed_epochs: int | None,
    optimiser: optax.GradientTransformation,
    batch_size: int | None,
    error: str,
    watch: Callable[[Params], Any] | None,
) -> Training:
    def mean_error(rows: Examples, params: Params) -> Array:
        x, t, weights = rows
        return total_error(params, x, t, weights / weights.sum(), error)

    x, t, weights = examples
    judge = partial(mean_error, held_out) if held_out else None
    slope, epochs = partial(gradient, error=error), fixed_epochs or traced_epochs
    loop = (optimiser, epochs, batch_size, key, watch)
    run = descent(slope, params, (x, t), weights, *loop, judge=judge, patience=patience)

    kept = mean_error(examples, run.params)
    # A run that blew up has diverged, however good its weights once were.
    last = mean_error(examples, run.latest) if judge else kept
    limit = BLOWN_UP * (1 + jnp.sum(weights[:, None] / weights.sum() * t**2))
    diverged = ~(last < limit)  # NaN is not below it
    judged = judge(run.params) if judge else None
    return Training(run.params, kept, diverged, run.history, run.epochs, run.stopped, judged)


def best_of(attempt: Callable[[Array], Training], key: Array, restarts: int) -> Training:
    """Run `attempt(key)` for several keys under `vmap`, and return the run with the least error.

    That is the validation error, if there is one. The result has diverged only if every run did.

    >>> from fnann.mlp import init
    >>> x, t = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> attempt = lambda key: train(init(key, (2, 2, 1)), x, t, optax.adam(0.1), epochs=500)
    >>> bool(best_of(attempt, jax.random.key(0), 16).error < 0.001)
    True
    """
    checks.key(key)
    checks.count("restarts", restarts)
    return _best_of(as_program(attempt, key), key, int(restarts))


@partial(jax.jit, static_argnames=("attempt", "restarts"))
def _best_of(attempt: Callable[[Array], Training], key: Array, restarts: int) -> Training:
    runs = jax.vmap(attempt)(jax.random.split(key, restarts))
    errors = runs.error if runs.validation_error is None else runs.validation_error
    best = jnp.lexsort((errors, runs.diverged))[0]  # NaN sorts last
    return jax.tree.map(lambda part: part[best], runs)
