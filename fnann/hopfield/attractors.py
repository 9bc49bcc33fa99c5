"""What a run ended in: a stored pattern, its negative, a mixture, or something else."""

from enum import IntEnum
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from fnann import checks
from fnann.hopfield.exact import for_each_row, product
from fnann.hopfield.inputs import as_patterns, as_real_states

LARGEST_MIXTURE = 7


class Kind(IntEnum):
    """The kinds of end state."""

    PATTERN = 0
    NEGATIVE = 1
    MIXTURE = 2
    OTHER = 3


class Attractor(NamedTuple):
    """A state explained as sgn(sum_mu signs_mu x^mu), with one entry for each state."""

    kind: Array  # a `Kind`
    signs: Array  # (K,): +1 for each pattern in it, -1 for each negative; all 0 for OTHER
    nearest: Array  # the pattern with the largest overlap, of either sign
    overlap: Array  # with that pattern


def classify(patterns: ArrayLike, state: ArrayLike, above: float = 0.9) -> Attractor:
    """Class a state (N,), or each of (C, N), as the simplest thing it overlaps by over `above`.

    The candidates are the nearest pattern, and the majority votes of the nearest 3, 5 and 7, each
    taken with the sign of its overlap. Of equal patterns the first is named.

    >>> found = classify([[1, 1, 1, 1], [1, -1, 1, -1]], [-1, 1, -1, 1])
    >>> Kind(int(found.kind)).name, found.signs.tolist()
    ('NEGATIVE', [0, -1])
    """
    patterns = as_patterns(patterns)
    checks.between("above", above, 0, 1)
    return _classify(patterns, as_real_states("state", state, patterns.shape[1]), above)


@jax.jit
def _classify(patterns: Array, states: Array, above: float) -> Attractor:
    if states.ndim == 2:
        return jax.vmap(_classify, (None, 0, None))(patterns, states, above)
    count, size = patterns.shape
    agreements = for_each_row(lambda x: product(states, x), patterns)
    # If a pattern's negative is stored too, the one that the state equals comes first.
    ranked = jnp.lexsort((-agreements, -jnp.abs(agreements)))[:LARGEST_MIXTURE]
    signs = jnp.sign(agreements[ranked]).astype(jnp.int32)
    votes = jnp.sign(jnp.cumsum(signs[:, None] * patterns[ranked], axis=0)[::2])
    fit = product(states, votes.T)
    fits = (fit > above * size) | (fit == size)
    parts = jnp.where(fits.any(), 2 * fits.argmax() + 1, 0)
    kind = jnp.select(
        [parts == 0, parts > 1, signs[0] < 0],
        [Kind.OTHER.value, Kind.MIXTURE.value, Kind.NEGATIVE.value],
        Kind.PATTERN.value,
    )
    signs = jnp.where(jnp.arange(len(ranked)) < parts, signs, 0)
    everyone = jnp.zeros(count, jnp.int32).at[ranked].set(signs)
    return Attractor(kind, everyone, ranked[0], agreements[ranked[0]] / size)
