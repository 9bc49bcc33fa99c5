"""Storkey's rule, a block of patterns at a time.

With h = W x, u = x / 2 - h and g = 1 + 2 / N, the rule for one pattern is

    W <- g W + (x u^T + u x^T) / N,  off the diagonal.

Within a block the changes stay as their factors x and u, so the N x N matrix is touched by two
matrix products a block, where the rule as written passes over it for every pattern.
"""

from functools import partial

import jax
import jax.numpy as jnp
from jax import Array, lax

BLOCK = 32

_dot = partial(jnp.dot, precision="highest")


@jax.jit
def storkey_weights(patterns: Array, weights: Array | None = None) -> Array:
    """Add (K, N) patterns, in order, to symmetric weights with a zero diagonal."""
    count, size = patterns.shape
    weights = jnp.zeros((size, size)) if weights is None else weights
    block = min(BLOCK, -(-size // 2))  # g^block stays under 4, so it magnifies no rounding
    padded = jnp.pad(patterns.astype(weights.dtype), ((0, -count % block), (0, 0)))
    weights, _ = lax.scan(_add_block, weights, padded.reshape(-1, block, size))
    return weights


@jax.jit
def literal_storkey_weights(patterns: Array, weights: Array | None = None) -> Array:
    """The rule as written, a pattern at a time. Unlike the blocks, it does not assume x_i^2 = 1."""
    size = patterns.shape[1]

    def add(weights: Array, x: Array) -> tuple[Array, None]:
        crosstalk = _dot(weights, x)[:, None] - weights * x[None]  # h_ij leaves out k = j
        change = jnp.outer(x, x) - x[:, None] * crosstalk.T - crosstalk * x[None]
        return jnp.where(jnp.eye(size, dtype=bool), 0, weights + change / size), None

    return lax.scan(add, jnp.zeros((size, size)) if weights is None else weights, patterns)[0]


def _add_block(weights: Array, xs: Array) -> tuple[Array, None]:
    size = len(weights)
    growth = 1 + 2 / size
    vs = _partners(xs, _dot(xs, weights), growth)
    # x v^T + v x^T as a difference of squares, so that w_ij and w_ji sum the same terms.
    # Mirroring W would be simpler, but XLA's CPU compiler can stall on a fused transpose.
    plus, minus = xs + size * vs, xs - size * vs
    change = _dot(jnp.concatenate([plus, minus]).T, jnp.concatenate([plus, -minus])) / (2 * size)
    weights = growth ** jnp.abs(xs[:, 0]).sum() * (weights + change)  # padding does not count
    return jnp.where(jnp.eye(size, dtype=bool), 0, weights), None


def _partners(xs: Array, old_fields: Array, growth: float) -> Array:
    """The v_t such that, after t patterns, W = g^t (W_0 + sum_{s < t} x_s v_s^T + v_s x_s^T)."""
    agreements = _dot(xs, xs.T)

    def add(t: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        vs, diagonal = carry
        x = xs[t]
        field = old_fields[t] + _dot(_dot(vs, x), xs) + _dot(agreements[t], vs) - diagonal * x
        v = (x / (2 * growth**t) - field) / (len(x) * growth)
        return vs.at[t].set(v), diagonal + 2 * x * v

    return lax.fori_loop(0, len(xs), add, (jnp.zeros_like(xs), jnp.zeros_like(xs[0])))[0]
