"""One cue's way down the energy, in finer steps than whole passes."""

from typing import NamedTuple

import numpy as np
from jax.typing import ArrayLike

from fnann.errors import InputError
from fnann.hopfield.inputs import as_memory, as_states, widened
from fnann.hopfield.measures import energy
from fnann.hopfield.memories import Memory
from fnann.hopfield.retrieval import recall

MOST_PASSES = 100
POINTS_A_PASS = 50


class Descent(NamedTuple):
    """A sequential recall, and the energy on the way."""

    cue: np.ndarray
    state: np.ndarray
    converged: bool
    time: np.ndarray  # in passes: at 1.5, half of the units have had their second update
    energy: np.ndarray


def descend(memory: Memory | ArrayLike, cue: ArrayLike, known: ArrayLike | None = None) -> Descent:
    """Recall one cue (N,) sequentially, taking the energy 50 times in each of up to 100 passes.

    Units marked in `known` are held until the others rest, and only then let go. Otherwise the
    noise in a hidden region can spoil the rest of the cue before it has been filled in.

    >>> path = descend([[0, 1], [1, 0]], [1, -1])
    >>> path.time.tolist(), path.energy.tolist()
    ([0.0, 0.5, 1.0], [1.0, -1.0, -1.0])
    """
    memory = as_memory(memory)
    start = state = np.asarray(widened(as_states("cue", cue, memory.size)))
    if start.ndim != 1:
        raise InputError(f"cue must be one state, of shape ({memory.size},), not {start.shape}.")
    cuts = np.unique(np.linspace(0, memory.size, POINTS_A_PASS + 1).round())
    # Part of the way through a pass, the early units are new and the rest are still old.
    updated = np.arange(memory.size) < cuts[:, None]
    held = np.zeros(memory.size, bool) if known is None else np.asarray(known)
    times, energies = [], []
    for done in range(MOST_PASSES):
        end = recall(memory, state, clamped=held, max_steps=1)
        between, state = np.where(updated, end.state, state), np.asarray(end.state)
        first = 1 if done else 0  # a pass starts where the last one ended
        times.append(done + cuts[first:] / memory.size)
        energies.append(np.asarray(energy(memory, between))[first:])
        converged = bool(end.converged) and not held.any()
        if converged:
            break
        if end.converged:
            held = np.zeros_like(held)
    return Descent(start, state, converged, np.hstack(times), np.hstack(energies))
