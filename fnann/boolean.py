"""Boolean functions as networks of threshold units. Here true is 1 and false is 0.

A network is a list of (w, b) layers, as in `mlp`. The gates have the lectures' weights.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from fnann import arrays, checks
from fnann.errors import InputError
from fnann.mlp.network import Params, checked_inputs, net_input

MOST_INPUTS = 20


def _layer(w: ArrayLike | list, b: ArrayLike | list) -> tuple:
    return np.asarray(w, np.float32), np.asarray(b, np.float32)


AND: Params = [_layer([[1], [1]], [-1.5])]
OR: Params = [_layer([[1], [1]], [-0.5])]
NOT: Params = [_layer([[-1]], [0.5])]
# (x1 OR x2) AND NOT (x1 AND x2). The slides' 0.3 and 0.7 are thresholds: minus the biases.
XOR: Params = [_layer([[0.5, 0.5], [0.5, 0.5]], [-0.3, -0.7]), _layer([[1], [-1]], [-0.5])]


def truth_inputs(count: int) -> np.ndarray:
    """Every setting of `count` inputs, one a row, counting in binary.

    >>> truth_inputs(2).tolist()
    [[0, 0], [0, 1], [1, 0], [1, 1]]
    """
    checks.count("count", count)
    checks.between("The number of inputs", count, 1, MOST_INPUTS)
    return (np.arange(2**count)[:, None] >> np.arange(count)[::-1] & 1).astype(np.int32)


def evaluate(network: Params, x: ArrayLike) -> Array:
    """The outputs when each unit gives 1 if w.x + b > 0, and otherwise 0.

    >>> evaluate(XOR, truth_inputs(2)).ravel().tolist()
    [0, 1, 1, 0]
    """
    inputs = checked_inputs(network, x)
    checks.binary("x", inputs)
    return _evaluate(network, inputs)


@jax.jit
def _evaluate(network: Params, x: Array) -> Array:
    for layer in network:
        x = (net_input(layer, x) > 0).astype(x.dtype)
    return x.astype(jnp.int32)


def at_least(pattern: ArrayLike, k: int) -> Params:
    """One unit, which fires when its inputs match `pattern` in at least k places.

    >>> evaluate(at_least([1, 1, 0], 2), truth_inputs(3)).ravel().tolist()
    [0, 0, 1, 0, 1, 0, 1, 1]
    """
    wanted = arrays.floats("pattern", pattern)
    checks.binary("pattern", wanted)
    if wanted.ndim != 1:
        raise InputError(f"pattern must be one row of 0s and 1s, but it is {wanted.shape}.")
    checks.count("k", k)
    checks.between("k", k, 1, len(wanted))
    ones = np.asarray(wanted)
    # The matches number w.x plus the pattern's 0s, since an input of 0 matches each of those.
    return [_layer(2 * ones[:, None] - 1, [np.sum(1 - ones) - k + 0.5])]


def from_truth_table(outputs: ArrayLike) -> Params:
    """An exact network with one hidden layer, given the outputs for the rows of `truth_inputs`.

    Each hidden unit recognises one true row, and an output unit is the OR of its rows. `outputs`
    is (2^n,), or (2^n, functions). The table decides the shape, so this cannot be jitted.

    >>> majority = from_truth_table([0, 0, 0, 1, 0, 1, 1, 1])
    >>> evaluate(majority, [[1, 0, 1], [1, 0, 0]]).ravel().tolist()
    [1, 0]
    """
    table = arrays.floats("outputs", outputs)
    checks.binary("outputs", table)
    if table.ndim not in (1, 2) or not table.size or len(table) < 2 or len(table).bit_count() != 1:
        raise InputError(f"A truth table has 2, 4, 8, ... rows, but outputs is {table.shape}.")
    table = table.reshape(len(table), -1)
    true = table.any(axis=1)
    rows = truth_inputs(len(table).bit_length() - 1)[true]
    recognisers = _layer(2 * rows.T - 1, 0.5 - rows.sum(axis=1))
    return [recognisers, _layer(table[true], np.full(table.shape[1], -0.5))]
