"""The kernel for any memory and any state: set the next unstable unit, and ask for the fields."""

import jax.numpy as jnp
from jax import Array, lax

from fnann.hopfield.dynamics import Kernel, Run, is_unstable, side_by_side
from fnann.hopfield.memories import Memory

Carry = tuple[Array, Array, Array]  # state, field, and the turn of the next unit to flip


def kernel(memory: Memory) -> Kernel:
    turns = jnp.arange(memory.size)

    def wanted(run: Run, field: Array) -> Array:
        drive = field if run.threshold is None else field - run.threshold
        return jnp.sign(drive).astype(run.state.dtype)

    def in_turn(run: Run, order: Array | None) -> tuple[Array, Array]:
        units = turns if order is None else order

        def look_ahead(state: Array, field: Array, start: Array | int) -> Carry:
            due = is_unstable(state, field, run.threshold)[units] & (turns >= start)
            return state, field, jnp.where(due, turns, memory.size).min()

        def flip(carry: Carry) -> Carry:
            state, field, turn = carry
            state = jnp.where(turns == units[turn], wanted(run, field), state)
            return look_ahead(state, memory.field(state), turn + 1)

        start = look_ahead(run.state, run.field, 0)
        return lax.while_loop(lambda carry: carry[2] < memory.size, flip, start)[:2]

    def at_once(run: Run, flips: Array) -> tuple[Array, Array]:
        state = jnp.where(flips, wanted(run, run.field), run.state)
        return state, memory.field(state)

    return Kernel(in_turn, at_once, side_by_side)
