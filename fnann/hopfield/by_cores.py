"""`by_flips` on several cores. A compiled loop uses one, so threads share out the cues.

They share out the building of the weights too, and then all read one copy.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import jax
import numpy as np
from jax import Array

from fnann import device
from fnann.hopfield import by_flips, dynamics
from fnann.hopfield.dynamics import Recall, Run, Schedule
from fnann.hopfield.memories import Hebbian
from fnann.hopfield.packed import Packed, pack

LEAST_WORK = 25_000  # cues times units, for one thread to be worth starting
MOST_THREADS = 8
TILE = 512  # a square of weights this wide stays in a core's own cache
ALIGNMENT = 64  # bytes; JAX copies a NumPy array that starts anywhere else

_pool = ThreadPoolExecutor(MOST_THREADS)  # it starts no thread until it is given work


def threads(cues: int, size: int) -> int:
    """How many threads this much work can use."""
    wanted = min(MOST_THREADS, cues, cues * size // LEAST_WORK)
    return min(wanted, device.workers()) if wanted > 1 else 1


def recall(
    memory: Hebbian, cues: Array, update: str, schedule: Schedule, dtype: np.dtype
) -> Recall:
    """Recall (C, N) cues, at zero temperature. The states come back as `dtype`."""
    count, packed = threads(*cues.shape), _pack(memory)
    # Equal shares compile once. Spare places repeat a cue.
    shares = np.resize(cues, (count, -(-len(cues) // count), memory.size))
    start = partial(_start, memory, packed, memory.size // (4 * count), update, schedule)
    runs, due, ends = zip(*_each(start, shares), strict=True)
    if any(due):
        ends = tuple(_each(partial(_finish, _matrix(packed, count), update, schedule), runs))
    end = jax.tree.map(lambda *parts: np.concatenate(parts)[: len(cues)], *ends)
    return jax.device_put(end._replace(state=end.state.astype(dtype)))


def _each(function: Callable, jobs: Iterable) -> list[Any]:
    call = device.with_callers_settings(lambda job: jax.block_until_ready(function(job)))
    return list(_pool.map(call, jobs))


def _matrix(packed: Packed, count: int) -> Array:
    """N W. It is symmetric, so each tile is made once and put in two places."""
    size = packed.words.shape[-1]
    across = -(-size // TILE)
    side = -(-size // across)
    starts = np.minimum(np.arange(across) * side, size - side).tolist()
    corners = list(combinations_with_replacement(starts, 2))
    matrix = _shared_square(size, packed.stored.dtype)

    def fill(thread: int) -> None:
        for top, left in corners[thread::count]:
            rows, columns = slice(top, top + side), slice(left, left + side)
            matrix[rows, columns], matrix[columns, rows] = _tile(packed, top, left, side)

    _each(fill, range(count))
    return jax.device_put(matrix, may_alias=True)


def _shared_square(size: int, dtype: np.dtype) -> np.ndarray:
    """Memory that threads can write and JAX can read. NumPy asks for huge pages; XLA does not."""
    length = size**2 * dtype.itemsize
    raw = np.empty(length + ALIGNMENT, np.uint8)
    return raw[-raw.ctypes.data % ALIGNMENT :][:length].view(dtype).reshape(size, size)


_pack = jax.jit(pack)


@partial(jax.jit, static_argnums=(2, 3))
def _start(
    memory: Hebbian, packed: Packed, most_flips: int, update: str, schedule: Schedule, cues: Array
) -> tuple[Run, Array, Recall]:
    runs = dynamics.begin(cues, jax.vmap(memory.field)(cues), update)
    runs = by_flips.start(packed, most_flips, update, schedule, runs)
    return runs, dynamics.unfinished(schedule, runs), dynamics.outcome(runs)


@partial(jax.jit, static_argnums=3)
def _tile(packed: Packed, top: Array, left: Array, side: int) -> tuple[Array, Array]:
    tile = packed.square(top, left, side)
    return tile, tile.T


@partial(jax.jit, static_argnums=1)
def _finish(matrix: Array, update: str, schedule: Schedule, runs: Run) -> Recall:
    return dynamics.outcome(by_flips.finish(matrix, update, schedule, runs))
