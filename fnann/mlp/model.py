"""A network with its scaling, as the pure `fit` and `score` that cross-validation needs."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.typing import ArrayLike

from fnann import arrays, checks
from fnann.errors import InputError
from fnann.mlp.network import Network, Params, forward, init
from fnann.mlp.scaling import Scaling, learn_scaling, restore, standardise
from fnann.mlp.training import train
from fnann.mlp.units import UNITS

SETTINGS = ("rate", "decay", "momentum", "epochs")


@jax.tree_util.register_static
class Columns(tuple[str, ...]):
    """The names of a model's inputs, in a form that passes through `jit`."""


class Model(NamedTuple):
    """Everything that was learnt from the training rows."""

    params: Params
    inputs: Scaling
    target: Scaling | None  # None for classes
    diverged: Array
    epochs: Array | None = None  # that led to these weights, if known
    columns: Columns | None = None  # if it was fitted on a data frame, or loaded from a file


@cache  # the same function each time, so that its compiled code is reused
def learner(
    hidden: tuple[int, ...],
    *,
    classes: int,
    epochs: int,
    batch_size: int,
    unit: str = "tanh",
    balanced: bool = False,
    early_stopping: bool = False,
    ordered: bool = False,
    compress: tuple[int, ...] = (),
) -> Callable[..., Model]:
    """Make `fit(key, setting, x, y, row_weights)`: layers of `unit`s, trained by gradient descent.

    y is a class number (softmax outputs, cross-entropy) or, with `classes=0`, a quantity (a linear
    output, squared error). If `balanced`, every class has the same total weight in training.
    `compress` numbers the columns, with heavy tails, to compress before they are standardised.
    Classes run from 0: with any other label the model counts as diverged, and scores NaN.
    A setting is a rate, or a dict of `rate` and any of `decay`, `momentum` and `epochs`.

    `early_stopping` sets a fifth of the rows aside to judge by: the last, if they are `ordered`.
    It stops after a fifth of the epochs (at least 10) without gain.
    """
    checks.one_of("unit", unit, UNITS)
    output, error = ("softmax", "cross_entropy") if classes else ("linear", "squared")

    @jax.jit
    def fit(key: Array, setting: Any, x: Array, y: Array, row_weights: Array) -> Model:
        setting = _checked_setting(setting)
        mislabelled = ~jnp.isin(y, jnp.arange(classes)).all() if classes else False
        start_key, order_key = jax.random.split(key)
        parts = [(x, y, row_weights)]
        if early_stopping:
            strata = y if classes else None
            sides = _set_aside(jax.random.fold_in(key, 2), row_weights, strata, ordered)
            parts = [(x[rows], y[rows], weights) for rows, weights in sides]
        if balanced:
            parts = [(x, y, _balance(y, weights, classes)) for x, y, weights in parts]

        (x, y, row_weights), *held_out = parts
        inputs = learn_scaling(x, row_weights, compress)
        target = None if classes else learn_scaling(y[:, None], row_weights)

        def scaled(x: Array, y: Array, weights: Array) -> tuple[Array, Array, Array]:
            t = jax.nn.one_hot(y, classes) if target is None else standardise(target, y[:, None])
            return standardise(inputs, x), t, weights

        run = train(
            _first_weights(start_key, (x.shape[1], *hidden, classes or 1), unit, output),
            *scaled(x, y, row_weights)[:2],
            _optimiser(setting, row_weights, batch_size),
            epochs=setting.get("epochs", epochs),
            batch_size=batch_size,
            key=order_key,
            error=error,
            row_weights=row_weights,
            validation=scaled(*held_out[0]) if held_out else None,
            patience=max(epochs // 5, 10) if held_out else None,
        )
        return Model(run.params, inputs, target, run.diverged | mislabelled, run.epochs)

    return fit


def _checked_setting(setting: Any) -> dict[str, Any]:
    named = setting if isinstance(setting, dict) else {"rate": setting}
    for name in named:
        checks.one_of("A setting's name", name, SETTINGS)
    if named.get("rate") is None:
        raise InputError("The network needs a rate. To cross-validate, pass settings=[0.1, 0.3].")
    return named


def _optimiser(setting: dict, row_weights: Array, batch_size: int) -> optax.GradientTransformation:
    """Gradient descent with momentum, on the mean error + decay / 2 * |w|^2. Biases go free."""
    descent = optax.sgd(setting["rate"], setting.get("momentum"))
    if "decay" not in setting:
        return descent
    # Rows of weight 0 add steps to an epoch, and must not add decay with them.
    steps = jnp.ceil(jnp.count_nonzero(row_weights) / batch_size)
    decay = setting["decay"] * steps / math.ceil(len(row_weights) / batch_size)
    only_weights = partial(jax.tree.map, lambda leaf: leaf.ndim > 1)
    return optax.chain(optax.add_decayed_weights(decay, only_weights), descent)


def _balance(y: Array, row_weights: Array, classes: int) -> Array:
    totals = jnp.zeros(classes).at[y].add(row_weights)
    return jnp.where(row_weights > 0, row_weights / totals[y], 0)


def _set_aside(
    key: Array, row_weights: Array, strata: Array | None, ordered: bool
) -> list[tuple[Array, Array]]:
    """Row numbers and weights to train on, and to judge by. Rows of weight 0 serve as neither."""
    rows, live = len(row_weights), row_weights > 0
    if rows < 2:
        raise InputError("Early stopping needs 2 rows or more: some to train on, some to judge by.")
    count, place = live.sum(), jnp.arange(rows)
    judges = jnp.maximum(count // 5, 1)
    if ordered:
        held = live & (jnp.cumsum(live) > count - judges)
    else:  # every fifth of a random queue in which a class stands together
        by_class = () if strata is None else (strata,)
        queue = jnp.lexsort((jax.random.uniform(key, (rows,)), *by_class, ~live))
        called = (place % 5 == jnp.minimum(count - 1, 2)) & (place // 5 < judges)
        held = jnp.zeros(rows, bool).at[queue].set(called)

    def gather(chosen: Array, size: int) -> tuple[Array, Array]:
        numbers, real = jnp.flatnonzero(chosen, size=size), place[:size] < chosen.sum()
        return jnp.where(real, numbers, numbers[0]), jnp.where(real, row_weights[numbers], 0)

    most = max(rows // 5, 1)
    return [gather(live & ~held, rows - most), gather(held, most)]


def _first_weights(key: Array, sizes: tuple[int, ...], unit: str, output: str) -> Network:
    """Without biases a tanh network is an odd function, and is slow to learn one like x1 * x2."""
    *hidden, last = init(key, sizes)
    if unit == "tanh":
        hidden = [(w, jnp.linspace(-1, 1, len(b) + 2)[1:-1]) for w, b in hidden]
    return Network([*hidden, last], unit, output)


def predict(model: Model, x: ArrayLike) -> Array:
    """For each row of unscaled x, a class number or a quantity in the target's own units.

    A data frame's columns are matched to the model's by name, if it knows them.
    """
    rows = arrays.table(arrays.by_name(x, model.columns), gaps=True)
    features = model.inputs.mean.shape[1]
    if rows.shape[1] != features:
        raise InputError(f"The model takes {features} features, but x has {rows.shape[1]} columns.")
    outputs = _outputs(model.params, model.inputs, rows)
    if not checks.is_traced(outputs):  # NumPy keeps a double-precision scaling as it is
        outputs = np.asarray(outputs)
    return outputs.argmax(axis=1) if model.target is None else restore(model.target, outputs)[:, 0]


@jax.jit
def _outputs(params: Params, inputs: Scaling, x: Array) -> Array:
    return forward(params, standardise(inputs, x))


@jax.jit
def score(model: Model, x: Array, y: Array, row_weights: Array) -> Array:
    """Accuracy for classes, or minus the mean squared error. NaN if training diverged."""
    guess = predict(model, x)
    marks = guess == y if model.target is None else -((guess - y) ** 2)
    return jnp.where(model.diverged, jnp.nan, jnp.average(marks, weights=row_weights))
