"""The tuned kernels work on signs, as int8. Values are narrowed only where that changes none."""

from collections.abc import Callable
from typing import TypeVar

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.custom_batching import custom_vmap

from fnann import checks
from fnann.hopfield.exact import for_each_row
from fnann.hopfield.memories import Dense, Hebbian, Memory, Weights

Result = TypeVar("Result")


def is_narrow(memory: Memory) -> bool:
    """Whether the tuned kernels can take it as it is."""
    return isinstance(memory, Weights) or memory.patterns.dtype == jnp.int8


def on_signs_or_reals(
    run: Callable[[Memory, Array], Result], memory: Memory, states: Array
) -> Result:
    """`run(memory, states)` on int8 if all the values are signs, and otherwise on real states.

    Under `jit` nothing can be refused, so the values decide as the program runs.
    """
    wide = None if is_narrow(memory) else memory
    if wide is None and states.dtype == jnp.int8:
        return run(memory, states)
    narrow, signs, unchanged = _narrowed(wide, states)
    ways = lambda: run(narrow or memory, signs), lambda: run(memory, states.astype(float))
    if checks.is_traced(unchanged):
        return lax.cond(unchanged, *ways)
    return ways[0]() if unchanged else ways[1]()


def narrowed_if_signs(memory: Memory) -> Memory:
    """A memory that is not being traced, made ready for the tuned kernels if it can be."""
    return on_signs_or_reals(lambda memory, _: memory, memory, jnp.ones(1, jnp.int8))


@jax.jit
def _narrowed(memory: Hebbian | Dense | None, states: Array) -> tuple[Memory | None, Array, Array]:
    """Both as int8, and whether they held only signs. Hebb's may end in rows of zeros."""
    memory, states = lax.stop_gradient((memory, states))
    unchanged = jnp.all(jnp.abs(states) == 1)
    if memory is not None:
        x = memory.patterns
        extremes = for_each_row(lambda row: jnp.stack([abs(row).min(), abs(row).max()]), x)
        in_use = jnp.arange(len(x)) < (memory.stored if isinstance(memory, Hebbian) else len(x))
        unchanged &= jnp.all(extremes == in_use[:, None])
        memory = jax.tree.map(lambda patterns: patterns.astype(jnp.int8), memory)
    return memory, states.astype(jnp.int8), _in_the_whole_batch(unchanged)


@custom_vmap
def _in_the_whole_batch(holds: Array) -> Array:
    """One answer for all of a `vmap`, which would otherwise run both branches of a `cond`."""
    return holds.all()


_in_the_whole_batch.def_vmap(lambda size, batched, holds: (_in_the_whole_batch(holds), False))
