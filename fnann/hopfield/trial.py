"""One trial of a capacity sweep: a fresh network, its cues, and what became of them."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from fnann.errors import InputError
from fnann.hopfield.by_flips import LARGEST_MATRIX
from fnann.hopfield.exact import signed_sum
from fnann.hopfield.inputs import as_patterns
from fnann.hopfield.memories import Hebbian, Memory, Weights
from fnann.hopfield.narrowing import narrowed_if_signs
from fnann.hopfield.patterns import flip_some, random_patterns
from fnann.hopfield.retrieval import recall
from fnann.hopfield.rules import Rule, store

Ensemble = Callable[[Array, int, int], ArrayLike]  # key, K, N -> (K, N) of ±1


class Design(NamedTuple):
    """What fixes a trial's compiled program. Every load of one size shares it."""

    size: int
    room: int  # rows of patterns, of which those past the load are zero
    cues: int
    flips: int
    update: str
    max_steps: int
    temperature: float = 0.0

    def peak_bytes(self) -> int:
        """An upper estimate of one Hebbian trial's working memory."""
        matrix = 2 * self.size**2 if self.size <= LARGEST_MATRIX else 0
        return matrix + 6 * self.room * self.size + 48 * self.cues * (self.size + self.room)


class Trial(NamedTuple):
    """Whole numbers for each cue, so that every device reports the same."""

    active: Any  # units that are +1 in the stored pattern
    missed: Any  # those of them that ended at -1
    added: Any  # other units that ended at +1
    unstable: Any  # bits of the stored pattern
    indifferent: Any  # its bits that would be as stable flipped
    mistaken: Any  # whether the run ended nearer to another stored pattern
    status: Any
    steps: Any


class Keys(NamedTuple):
    patterns: Array
    cues: Array
    updates: Array


@jax.jit
def trial_keys(key: Array, size: int | Array, count: int | Array, trial: int | Array) -> Keys:
    """A trial's random choices depend on (key, N, K, trial) alone."""
    for label in (size, count, trial):
        key = jax.random.fold_in(key, label)
    return Keys(*jax.random.split(key, 3))


def padded_patterns(design: Design, keys: Keys, count: Array) -> Array:
    """`count` random patterns, then rows of zeros, as int8."""
    patterns = random_patterns(keys.patterns, design.room, design.size).astype(jnp.int8)
    return jnp.where(jnp.arange(design.room)[:, None] < count, patterns, 0)


def make_cues(design: Design, keys: Keys, patterns: Array, count: Array) -> tuple[Array, Array]:
    """Targets spread evenly over the order of storage, and a noisy copy of each."""
    targets = patterns[jnp.arange(design.cues) * count // design.cues]
    return targets, flip_some(keys.cues, targets, design.flips) if design.flips else targets


@partial(jax.jit, static_argnames="design")
def hebbian_trials(design: Design, key: Array, counts: Array, trials: Array) -> Trial:
    """Hebb's rule on random patterns: together on an accelerator, and on a CPU in turn."""

    def one(count: Array, trial: Array) -> Trial:
        keys = trial_keys(key, design.size, count, trial)
        patterns = padded_patterns(design, keys, count)
        return _probe(design, keys, Hebbian(patterns), patterns, count, rivals=False)

    return lax.platform_dependent(
        counts,
        trials,
        cpu=lambda *jobs: lax.map(lambda job: one(*job), jobs),
        default=jax.vmap(one),
    )


def any_trial(
    design: Design, rule: str | Rule, ensemble: Ensemble, key: Array, count: int, trial: int
) -> Trial:
    """Any rule on any ensemble. Both are called on real arrays, so either may use NumPy."""
    keys = trial_keys(key, design.size, count, trial)
    patterns = as_patterns(ensemble(keys.patterns, count, design.size))
    if patterns.shape != (count, design.size):
        raise InputError(
            f"The ensemble was asked for patterns of shape ({count}, {design.size}), "
            f"and gave {patterns.shape}."
        )
    patterns = jnp.asarray(np.asarray(patterns, np.int8))  # in NumPy, which compiles nothing
    padded = jnp.pad(patterns, ((0, design.room - count), (0, 0)))
    memory = Hebbian(padded) if rule == "hebb" else narrowed_if_signs(store(patterns, rule))
    return _probe(design, keys, memory, padded, count, rivals=ensemble is not random_patterns)


@partial(jax.jit, static_argnames=("design", "rivals"))
def _probe(
    design: Design, keys: Keys, memory: Memory, patterns: Array, count: Array, rivals: bool
) -> Trial:
    targets, cues = make_cues(design, keys, patterns, count)
    end = recall(
        memory,
        cues,
        design.update,
        key=keys.updates,
        temperature=design.temperature,
        max_steps=design.max_steps,
    )
    fields = jax.vmap(memory.field)(targets)
    slack = memory.slack[None] if isinstance(memory, Weights) and memory.slack is not None else 0
    unstable = targets * fields < -slack
    indifferent = mistaken = jnp.zeros(design.cues, jnp.int32)
    if isinstance(memory, Weights):  # A unit's weight to itself holds it either way up.
        once_flipped = fields - 2 * memory.weights.diagonal()[None] * targets
        indifferent = (~unstable & (targets * once_flipped <= slack)).sum(-1)
    if rivals:  # Similar patterns all have a high overlap with a state that is none of them.
        mistaken = signed_sum(end.state, patterns.T).max(-1) > (end.state * targets).sum(-1)
    return Trial(
        active=(targets > 0).sum(-1),
        missed=(targets > end.state).sum(-1),
        added=(targets < end.state).sum(-1),
        unstable=unstable.sum(-1),
        indifferent=indifferent,
        mistaken=mistaken,
        status=end.status,
        steps=end.steps,
    )
