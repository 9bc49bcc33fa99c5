"""Hebb's weights from bits: N w_ij = K - 2 (the number of patterns in which i and j differ)."""

from functools import reduce
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from fnann.fusion import one_kernel
from fnann.hopfield.memories import Hebbian

# Sixteen-bit words, four at a time, are what the compiler turns into the best vector code.
WORD_BITS, WORDS_AT_ONCE = 16, 4
GROUP = WORD_BITS * WORDS_AT_ONCE


class Packed(NamedTuple):
    """The patterns, at one bit an entry."""

    words: Array  # (groups, WORDS_AT_ONCE, N)
    stored: Array  # K, in a type that holds twice any weight

    def row(self, unit: Array) -> Array:
        """A unit's row of N W."""
        return self._row_among(self.words, 0, unit)

    def square(self, top: int | Array, left: int | Array, side: int) -> Array:
        """A square of N W, from the given corner."""
        columns = lax.dynamic_slice_in_dim(self.words, left, side, axis=2)
        units = jnp.arange(side, dtype=jnp.int32) + jnp.int32(top)
        return one_kernel(lambda: lax.map(lambda unit: self._row_among(columns, left, unit), units))

    def _row_among(self, columns: Array, left: int | Array, unit: Array) -> Array:
        dtype, width = self.stored.dtype, columns.shape[-1]

        def count(index: Array, differences: Array) -> Array:
            own = lax.dynamic_slice(self.words, (index, 0 * unit, unit), (1, WORDS_AT_ONCE, 1))[0]
            others = lax.dynamic_index_in_dim(
                columns, index, 0, False, allow_negative_indices=False
            )
            return sum(lax.population_count(others ^ own).astype(dtype), differences)

        groups = -(-self.stored.astype(jnp.int32) // GROUP)
        differences = lax.fori_loop(0, groups, count, jnp.zeros(width, dtype))
        return jnp.where(jnp.arange(width) == unit - left, 0, self.stored - 2 * differences)


def pack(memory: Hebbian) -> Packed:
    def words_of(rows: Array) -> Array:
        bits = (memory.patterns.at[rows].get(mode="fill", fill_value=0) > 0).astype(jnp.uint16)
        return reduce(jnp.bitwise_or, (bits[:, bit] << bit for bit in range(WORD_BITS)))

    count = len(memory.patterns)
    groups = jnp.arange(count + -count % GROUP).reshape(-1, WORDS_AT_ONCE, WORD_BITS)
    stored = memory.stored.astype(jnp.int16 if count < 2**14 else jnp.int32)
    return Packed(lax.map(words_of, groups), stored)
