"""Standardisation, learnt from weighted rows. An empty cell (NaN) becomes its column's mean.

A few huge values would leave all the others of their column at nearly one z. So a column with heavy
tails is first compressed, by asinh((x - centre) / knee): straight near the centre, and logarithmic
beyond the knee.
"""

from functools import partial
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

HEAVY = 2  # deviation over interquartile range: 0.74 for normal values, 0.91 for exponential ones
SAMPLE = 2048  # rows that are enough to find a column's bulk


class Scaling(NamedTuple):
    """Each column's mean and standard deviation, after any compression, as (1, columns)."""

    mean: Array
    deviation: Array
    centre: Array | None = None
    knee: Array | None = None  # 0 for a column that is not compressed


@partial(jax.jit, static_argnames="compress")
def learn_scaling(x: Array, row_weights: Array, compress: tuple[int, ...] = ()) -> Scaling:
    """The weighted mean and deviation of each column's filled cells.

    The columns numbered in `compress` are compressed first.

    >>> learn_scaling(jnp.array([[1.0], [jnp.nan], [5.0], [99.0]]), jnp.array([1, 1, 1, 0]))[:2]
    (Array([[3.]], dtype=float32), Array([[2.]], dtype=float32))
    """
    chex.assert_shape(x, (len(row_weights), None))
    weights = jnp.where(jnp.isnan(x), 0, row_weights[:, None])
    known, centre, knee = weights > 0, None, None
    if compress:
        bulk = _densest_quarter(_sample(jnp.where(known, x, jnp.nan))[:, compress])
        centre, knee = (jnp.zeros((1, x.shape[1])).at[:, compress].set(part) for part in bulk)
        x = _compressed(x, centre, knee)
    shares = jnp.where(known, weights / weights.sum(axis=0, keepdims=True), 0)
    low = jnp.where(known, x, jnp.inf).min(axis=0, keepdims=True)
    span = jnp.where(known, x - low, 0).max(axis=0, keepdims=True)
    # On a scale from 0 to 1, a constant column has no deviation at all, and no square overflows.
    z = jnp.where(known & (span > 0), (x - low) / span, 0)
    mean = (shares * z).sum(axis=0, keepdims=True)
    deviation = jnp.sqrt((shares * (z - mean) ** 2).sum(axis=0, keepdims=True))
    return Scaling(jnp.where(jnp.isinf(low), 0, low + span * mean), span * deviation, centre, knee)


def standardise(scaling: Scaling, x: Array) -> Array:
    """z = (x - mean) / deviation. A column that never varied has taught nothing, and becomes 0."""
    if scaling.centre is not None and scaling.knee is not None:
        x = _compressed(x, scaling.centre, scaling.knee)
    z = (x - scaling.mean) / scaling.deviation
    return jnp.where(jnp.isnan(x) | (scaling.deviation == 0), 0, z)


def restore(scaling: Scaling, z: Array) -> Array:
    """x = mean + deviation * z, for a scaling that compresses nothing."""
    return scaling.mean + scaling.deviation * z


def heavy_tailed(x: np.ndarray, quantity: np.ndarray | None = None) -> tuple[int, ...]:
    """The columns to compress: those whose deviation is the work of a few values.

    If the `quantity` to be predicted follows a column's tail, as a price may an area's, then the
    tail is no nuisance, and stays.

    >>> heavy_tailed(np.c_[np.arange(20.0), 3.0 ** np.arange(20)])
    (1,)
    """
    heavy = []
    for index, column in enumerate(x.T):
        filled = ~np.isnan(column)
        values = column[filled].astype(float)
        if not len(values) or len(distinct := np.unique(_sample(values))) < 3:
            continue
        if values.std() <= HEAVY * np.ptp(np.quantile(distinct, [0.25, 0.75], method="lower")):
            continue
        if quantity is not None and np.ptp(quantity[filled]):
            ranks = np.searchsorted(distinct, values)
            by_value, by_rank = np.abs(np.corrcoef([quantity[filled], values, ranks])[0, 1:])
            if by_value > max(by_rank, 0.3):
                continue
        heavy.append(index)
    return tuple(heavy)


def _sample(x: Any) -> Any:
    return x[:: -(-len(x) // SAMPLE)]


def _densest_quarter(x: Array) -> tuple[Array, Array]:
    """The middle and width of the shortest span that holds a quarter of a column's distinct values.

    Both are 0 for a constant column.
    """
    values = jnp.sort(x, axis=0)  # NaN goes last
    values = jnp.sort(jnp.where(values == jnp.roll(values, 1, axis=0), jnp.nan, values), axis=0)
    count = jnp.sum(~jnp.isnan(values), axis=0, keepdims=True)
    ends = jnp.arange(len(values))[:, None] + jnp.maximum(count // 4, 1)
    widths = jnp.where(ends < count, jnp.take_along_axis(values, ends, axis=0) - values, jnp.inf)
    width, start = widths.min(axis=0, keepdims=True), widths.argmin(axis=0, keepdims=True)
    centre = jnp.take_along_axis(values, start, axis=0) + width / 2
    return jnp.where(count > 1, centre, 0), jnp.where(count > 1, width, 0)


def _compressed(x: Array, centre: Array, knee: Array) -> Array:
    return jnp.where(knee > 0, jnp.arcsinh((x - centre) / jnp.where(knee > 0, knee, 1)), x)
