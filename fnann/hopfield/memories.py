"""The kinds of memory. Each is a pytree that knows the field and the energy of a state.

`field` is `scale` times the lecture's h_i = sum_j w_ij s_j. Only its sign moves a unit, and
leaving a Hebbian field as a whole number keeps an exact tie exact. A state may hold any real
values, and both functions can be differentiated.
"""

import dataclasses
import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from fnann.hopfield.exact import is_real, outer_products, product, rows_at_once


class Hebbian(NamedTuple):
    """W = X^T X / N with a zero diagonal, kept as the patterns X and never multiplied out.

    Rows of zeros store nothing, so memories of different loads can share one shape.
    """

    patterns: Array  # (K, N)

    @property
    def size(self) -> int:
        return self.patterns.shape[-1]

    @property
    def scale(self) -> int:
        return self.size

    @property
    def stored(self) -> Array:
        """K, the number of patterns."""
        return jnp.count_nonzero(self.patterns[:, 0]).astype(jnp.int32)

    def field(self, state: Array) -> Array:
        """N h = X^T (X s) - K s, for one state."""

        def add(field: Array, patterns: Array) -> Array:
            pull = product(product(patterns, state), patterns, largest=self.size)
            return field + (pull - _squares(patterns) * state).astype(field.dtype)

        field = jnp.zeros(self.size, float if is_real(self.patterns, state) else jnp.int32)
        rows = rows_at_once(self.size)
        groups, rest = divmod(len(self.patterns), rows)
        if groups:
            field = lax.fori_loop(
                0,
                groups,
                lambda i, field: add(
                    field, lax.dynamic_slice_in_dim(self.patterns, i * rows, rows)
                ),
                field,
            )
        return add(field, self.patterns[-rest:]) if rest else field

    def energy(self, state: Array) -> Array:
        return -jnp.sum(state * self.field(state).astype(float)) / (2 * self.scale)

    @jax.jit
    def counts(self) -> Array:
        """N W, which for patterns of ±1 is whole numbers."""
        return jnp.where(jnp.eye(self.size, dtype=bool), 0, outer_products(self.patterns))

    def matrix(self) -> Array:
        """W itself, (N, N)."""
        return self._counts_over(self.size)

    @jax.jit
    def _counts_over(self, divisor: int) -> Array:
        return self.counts().astype(float) / divisor


class Weights(NamedTuple):
    """Any weight matrix: `weights[i, j] / scale` is the connection to unit i from unit j.

    A rule that finds whole numbers should leave them whole, and give their divisor as `scale`.
    """

    weights: Array  # (N, N) floats
    scale: float | Array = 1
    thresholds: float | Array = 0  # divided by `scale`, like the weights
    slack: Array | None = None  # (N,): a field this near to zero is a tie, blurred by rounding

    @property
    def size(self) -> int:
        return self.weights.shape[-1]

    def field(self, state: Array) -> Array:
        """h = W s - theta, for one state."""
        field = jnp.dot(self.weights, state.astype(self.weights.dtype), precision="highest")
        return field - self.thresholds

    def energy(self, state: Array) -> Array:
        return -jnp.sum(state * (self.field(state) - self.thresholds)) / (2 * self.scale)

    def matrix(self) -> Array:
        return self.weights / self.scale


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Dense:
    """Krotov and Hopfield's dense memory: H = -(N / n) sum_mu m_mu^n, for overlaps m and order n.

    Order 2 has the dynamics of Hebb's rule.
    """

    patterns: Array  # (K, N)
    order: int = dataclasses.field(default=3, metadata={"static": True})

    @property
    def size(self) -> int:
        return self.patterns.shape[-1]

    @property
    def scale(self) -> float:
        return self.order * (self.size / self._unit) ** (self.order - 1)

    @property
    def _unit(self) -> int:
        """A power of two near N: dividing by it rounds nothing, and no power overflows."""
        return 2 ** self.size.bit_length()

    def field(self, state: Array) -> Array:
        """Half the energy's fall from s_i = -1 to s_i = +1, for one state."""
        x, agreements = self.patterns.astype(float), product(self.patterns, state).astype(float)
        if not self.patterns.dtype == state.dtype == jnp.int8:
            return self._gain(agreements[:, None] - x * state[None], x).sum(axis=0)
        # Among signs, the agreement without unit i is one less if it matches there, else one more.
        matching, opposed = self._gain(agreements - 1), self._gain(agreements + 1)
        return (product(opposed + matching, x) - state * jnp.sum(opposed - matching)) / 2

    def _gain(self, others: Array, own: Array | int = 1) -> Array:
        """(a + x)^n - (a - x)^n, halved and rescaled; expanded, so that nothing cancels."""
        n, unit = self.order, float(self._unit)
        terms = [
            math.comb(n, k) * unit ** (1 - k) * own**k * (others / unit) ** (n - k)
            for k in range(1, n + 1, 2)
        ]
        return sum(terms[1:], terms[0])

    def energy(self, state: Array) -> Array:
        overlaps = product(self.patterns, state).astype(float) / self.size
        return -self.size / self.order * jnp.sum(overlaps**self.order)


Memory = Hebbian | Weights | Dense


def _squares(patterns: Array) -> Array:
    """The diagonal of X^T X. For int8, which holds signs or rows of zeros, one column tells it."""
    columns = patterns[:, :1].astype(jnp.int32) if patterns.dtype == jnp.int8 else patterns
    return jnp.sum(columns**2, axis=0)
