"""Grow a hidden layer from a single unit, by Ash's dynamic node creation or Hanson's meiosis.

The layer has room for `max_units` from the start, so one compiled program serves every size.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.typing import ArrayLike

from fnann import arrays, checks
from fnann.mlp import masks, meiosis
from fnann.mlp.masks import Examples
from fnann.mlp.meiosis import Noisy
from fnann.mlp.network import Network, Params
from fnann.programs import checked_optimiser

METHODS = ("ash", "meiosis")
TARGET = 0.01  # the default target, as a share of a constant answer's error
LOOKS = 10  # times a window that meiosis looks for a split: by its end the weights may have set


class Growth(NamedTuple):
    params: Params  # with just the units that were kept
    stopped: str  # "target", "no_gain", "settled", "max_units", "max_windows" or "diverged"
    units: int
    error: float  # the mean over the examples
    history: list[tuple[int, float]]  # the units and the error after each window


class Stage(NamedTuple):
    """The network after a window of training."""

    params: Params
    units: int
    error: float


def ash_trigger(error: Any, window_ago: Any, at_last_unit: Any, threshold: float = 0.05) -> Any:
    """Whether to add a unit: (E[t - w] - E[t]) / E[when the last was added] < threshold.

    >>> ash_trigger(0.50, 0.51, 1.0), ash_trigger(0.50, 0.60, 1.0)
    (True, False)
    """
    return window_ago - error < threshold * at_last_unit


def grow(
    key: Array,
    x: ArrayLike,
    t: ArrayLike,
    *,
    method: str = "ash",
    hidden: str = "tanh",
    output: str = "sigmoid",
    error: str = "squared",
    max_units: int = 16,
    row_weights: ArrayLike | None = None,
    target_error: float | None = None,
    patience: int | None = 3,
    optimiser: optax.GradientTransformation = masks.ADAM,
    batch_size: int = masks.BATCH_SIZE,
    window: int = 1000,
    max_windows: int = 100,
    threshold: float = 0.05,
    beta: float = 1.0,
    zeta: float = 0.99,
) -> Growth:
    """Train for `window` steps at a time, and add units in between, until `target_error` is met.

    The default target is 1% of a constant answer's error. Noisy data never meets it, and then the
    result is the best stage by the Bayesian information criterion, once `patience` more units have
    not beaten it. With `patience=None` the result is the last stage, as in the papers.

    >>> xor = grow(jax.random.key(0), [[-1, -1], [-1, 1], [1, -1], [1, 1]], [0, 1, 1, 0])
    >>> xor.stopped, xor.units > 1
    ('target', True)
    """
    checks.key(key)
    checks.one_of("method", method, METHODS)
    counts = {"batch_size": batch_size, "window": window, "max_windows": max_windows}
    for name, value in (counts | {"patience": 1 if patience is None else patience}).items():
        checks.count(name, value)
    checks.count("max_units", max_units)
    for name, share in {"threshold": threshold, "zeta": zeta}.items():
        checks.between(name, share, 0, 1)
    checks.between("beta", beta, 0, np.inf)
    x, t = arrays.table(x), arrays.floats("t", t)
    empty = _empty(x.shape[1], max_units, np.shape(t)[-1] if np.ndim(t) > 1 else 1, hidden, output)
    examples = masks.checked_examples(empty, x, t, row_weights, error)
    if target_error is None:
        target_error = TARGET * masks.constant_error(examples, output, error)
    checks.between("target_error", target_error, 0, np.inf)

    rng = np.random.default_rng(np.asarray(jax.random.key_data(key)))
    settings = (checked_optimiser(optimiser, empty), window, batch_size, error)
    if method == "ash":
        stages = _node_creation(rng, empty, examples, settings, threshold)
    else:
        stages = _meiosis(rng, empty, examples, settings, threshold, beta, zeta)

    seen: list[Stage] = []
    for stage in stages:
        seen.append(stage)
        best = _best(seen, examples, error) if patience else stage
        if stage.error <= target_error:
            best, stopped = stage, "target"
        elif not np.isfinite(stage.error):
            stopped = "diverged"
        elif patience and stage.units > best.units + patience:
            stopped = "no_gain"
        elif len(seen) == max_windows:
            stopped = "max_windows"
        else:
            continue
        break
    else:
        stopped = "max_units" if seen[-1].units == max_units else "settled"
    params = masks.compact(best.params)
    return Growth(params, stopped, len(params[0][1]), best.error, [stage[1:] for stage in seen])


def _best(stages: list[Stage], examples: Examples, error: str) -> Stage:
    """The stage with the least -2 log likelihood + weights * log(rows), up to a constant."""
    (rows, inputs), outputs = examples.x.shape, examples.t.shape[1]
    units, errors = np.array([stage[1:] for stage in stages]).T
    misfit = outputs * np.log(errors + 1e-30) if error == "squared" else 2 * errors
    criterion = rows * misfit + units * (inputs + 1 + outputs) * np.log(rows)
    return stages[np.nan_to_num(criterion, nan=np.inf).argmin()]


def _node_creation(
    rng: np.random.Generator, params: Params, examples: Examples, settings: tuple, threshold: float
) -> Iterator[Stage]:
    for units in range(1, len(params[0][1]) + 1):
        params = _with_new_unit(rng, params, units - 1)
        error = at_last_unit = masks.mean_error(params, examples, settings[-1])
        while True:
            window_ago = error
            params = masks.train_masked(
                _key(rng), params, _mask(params, units), examples, *settings
            )
            error = masks.mean_error(params, examples, settings[-1])
            yield Stage(params, units, error)
            if ash_trigger(error, window_ago, at_last_unit, threshold):
                break


def _meiosis(
    rng: np.random.Generator,
    empty: Params,
    examples: Examples,
    settings: tuple,
    threshold: float,
    beta: float,
    zeta: float,
) -> Iterator[Stage]:
    weights, units, error = Noisy(_with_new_unit(rng, empty, 0), empty), 1, np.inf
    (optimiser, window, batch_size, kind), room = settings, len(empty[0][1])
    looks = min(LOOKS, masks.epochs_for(window, examples, batch_size))  # at most one an epoch
    spell = (optimiser, window // looks, batch_size, kind, beta, zeta)
    while True:
        mask, window_ago = _mask(empty, units), error
        for _ in range(looks):
            weights = meiosis.train_noisy(_key(rng), weights, mask, examples, *spell)
            weights = jax.tree.map(np.array, weights)
            unsure = [k for k in range(units) if meiosis.should_split(*_sides(weights, k))]
            if splitting := unsure[: room - units]:
                break
        # On noisy data the deviations never fade, so each stage is finished without them.
        quiet = masks.train_masked(_key(rng), weights.mean, mask, examples, *settings)
        error = masks.mean_error(quiet, examples, kind)
        yield Stage(quiet, units, error)
        if not splitting and ash_trigger(error, window_ago, window_ago, threshold):
            return
        for parent in splitting:
            _divide(rng, weights, parent, units)
            units, error = units + 1, np.inf


def _divide(rng: np.random.Generator, weights: Noisy, parent: int, child: int) -> None:
    """Split a unit in place. The two share its outgoing weights, so the outputs barely change."""
    incoming, outgoing = _sides(weights, parent)
    shared = outgoing._replace(mean=outgoing.mean / 2)
    into, out = (meiosis.split(s, rng.normal(0, 0.5, s.mean.shape)) for s in (incoming, shared))
    for unit, *sides in zip((parent, child), into, out, strict=True):
        for network, *values in zip(weights, *sides, strict=True):
            set_unit(network, unit, *values)


def _sides(weights: Noisy, unit: int) -> tuple[Noisy, Noisy]:
    """A unit's incoming weights, with its bias last, and its outgoing weights."""
    incoming = (np.append(w[:, unit], b[unit]) for (w, b), _ in weights)
    return Noisy(*incoming), Noisy(*(w[unit] for _, (w, _) in weights))


def set_unit(params: Any, unit: int, incoming: np.ndarray, outgoing: np.ndarray) -> None:
    """Overwrite one hidden unit of a NumPy network, in place. `incoming` ends with the bias."""
    (w, b), (v, _) = params
    w[:, unit], b[unit], v[unit] = incoming[:-1], incoming[-1], outgoing


def _with_new_unit(rng: np.random.Generator, params: Params, unit: int) -> Params:
    """Its outgoing weights are small, so that what has been learnt is not lost."""
    params = jax.tree.map(np.array, params)
    fan_in, fan_out = len(params[0][0]) + 1, len(params[1][1])
    set_unit(params, unit, rng.normal(0, fan_in**-0.5, fan_in), rng.uniform(-0.1, 0.1, fan_out))
    return params


def _empty(inputs: int, units: int, outputs: int, hidden: str, output: str) -> Params:
    shapes, kind = [(inputs, units), (units, outputs)], jnp.result_type(float)
    layers: list[Any] = [(np.zeros(shape, kind), np.zeros(shape[1], kind)) for shape in shapes]
    return Network(layers, hidden, output)


def _mask(like: Params, units: int) -> Params:
    """True for the weights of the first `units` hidden units, and for the outputs' biases."""
    mask = jax.tree.map(lambda a: np.ones(a.shape, bool), like)
    (w, b), (v, _) = mask
    w[:, units:] = b[units:] = v[units:] = False
    return mask


def _key(rng: np.random.Generator) -> Array:
    return jax.random.key(rng.integers(2**31))
