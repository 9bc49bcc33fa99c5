"""Waibel's time-delay network, which labels sequences of unequal length.

Every layer slides one set of weights along the layer below, and the output averages its evidence
over time. A layer with `width` delays keeps its weights as (width * fan_in, fan_out).
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.typing import ArrayLike

from fnann import arrays, checks
from fnann.errors import InputError
from fnann.mlp import network
from fnann.mlp.gradients import checked_batch, total_error
from fnann.mlp.loop import descent
from fnann.mlp.network import Layer, Network, Params, activations
from fnann.mlp.training import BLOWN_UP, Training
from fnann.mlp.windows import delayed
from fnann.programs import checked_optimiser


class Sequences(NamedTuple):
    """Sequences padded to one length. The padding never reaches an output or a gradient."""

    frames: Array  # (sequences, longest, channels)
    lengths: Array


def pad(sequences: Sequence[ArrayLike]) -> Sequences:
    """Stack sequences, each (time,) or (time, channels).

    >>> pad([[1, 2, 3], [4]]).lengths.tolist()
    [3, 1]
    """
    parts = [arrays.floats(f"sequences[{i}]", part) for i, part in enumerate(sequences)]
    if len({part.shape[1:] for part in parts}) != 1 or any(
        part.ndim not in (1, 2) or not part.size for part in parts
    ):
        raise InputError("Give a list of (time, channels) arrays, none empty, with equal channels.")
    lengths = np.array([len(part) for part in parts], np.int32)
    frames = np.zeros((len(parts), lengths.max(), parts[0][0].size), parts[0].dtype)
    for row, part in zip(frames, parts, strict=True):
        row[: len(part)] = part.reshape(len(part), -1)
    return Sequences(*jax.device_put((frames, lengths)))


def init(key: Array, sizes: Sequence[int], widths: Sequence[int]) -> Network:
    """Tanh layers and a softmax. sizes is (channels, ..., classes); layer i sees widths[i] frames.

    >>> [w.shape for w, _ in init(jax.random.key(0), (12, 16, 9), (3, 5))]
    [(36, 16), (80, 9)]
    """
    if len(widths) == 0 or len(widths) != len(sizes) - 1:
        raise InputError(
            "Give one width for each layer of weights, such as sizes (12, 16, 9) and widths "
            f"(3, 5); not {sizes} and {widths}."
        )
    checks.count("The number of classes", sizes[-1], least=2)
    layers: list[tuple[Array, Array]] = []
    for depth, width in enumerate(widths):
        checks.count("Each width", width)
        shape = (width * sizes[depth], sizes[depth + 1])
        layers += network.init(jax.random.fold_in(key, depth), shape)
    return Network(layers, "tanh", "softmax")


def forward(params: Params, sequences: Sequences) -> Array:
    """Class probabilities, (sequences, classes): o = softmax(mean over time of the net input).

    >>> forward(init(jax.random.key(0), (1, 2), (2,)), pad([[0, 0, 0], [0, 0]])).tolist()
    [[0.5, 0.5], [0.5, 0.5]]
    """
    _check_fit(params, sequences)
    return _forward(params, *sequences)


def train(
    params: Params,
    sequences: Sequences,
    t: ArrayLike,
    optimiser: optax.GradientTransformation,
    *,
    epochs: int,
    batch_size: int | None = None,
    key: Array | None = None,
    row_weights: ArrayLike | None = None,
) -> Training:
    """Descend the mean cross-entropy, as `mlp.train` does. t has a one-hot row a sequence."""
    _check_fit(params, sequences)
    checks.count("epochs", epochs)
    if batch_size is not None:
        checks.count("batch_size", batch_size)
    evidence = np.zeros((len(sequences.lengths), len(params[-1][0])))  # stands in, for its shape
    _, t, weights = checked_batch(params[-1:], evidence, t, row_weights, "cross_entropy")
    if key is not None:
        checks.key(key)
    optimiser = checked_optimiser(optimiser, params)
    return _train(params, (*sequences, t), weights, key, optimiser, epochs, batch_size)


def _evidence(params: Params, frames: Array, length: Array) -> Array:
    """What the output layer sees of one sequence, averaged over time.

    Net input is linear, so averaging before the output's weights equals averaging after them.
    """
    h = jnp.where(jnp.arange(len(frames))[:, None] < length, frames, 0)
    *hidden, last = _widths(params, frames.shape[1])
    for layer, width in zip(params[:-1], hidden, strict=True):
        h = activations([layer], delayed(h, width))[-1]
    times = len(h) - last + 1
    real = jnp.arange(times) < length - (len(frames) - times)
    shares = real / real.sum()
    return jnp.concatenate([shares @ h[delay : delay + times] for delay in range(last)])


@jax.jit
def _forward(params: Params, frames: Array, lengths: Array) -> Array:
    evidence = jax.vmap(partial(_evidence, params))(frames, lengths)
    return activations(params[-1:], evidence)[-1]


def _error(params: Params, frames: Array, lengths: Array, t: Array, weights: Array) -> Array:
    lengths = jnp.where(weights > 0, lengths, frames.shape[1])  # a batch's filling has no length
    evidence = jax.vmap(partial(_evidence, params))(frames, lengths)
    return total_error(params[-1:], evidence, t, weights, "cross_entropy")


@partial(jax.jit, static_argnames=("optimiser", "epochs", "batch_size"))
def _train(
    params: Params,
    examples: tuple[Array, Array, Array],
    weights: Array,
    key: Array | None,
    optimiser: optax.GradientTransformation,
    epochs: int,
    batch_size: int | None,
) -> Training:
    slope = jax.grad(_error)
    run = descent(slope, params, examples, weights, optimiser, epochs, batch_size, key)
    error = _error(run.params, *examples, weights / weights.sum())
    return Training(run.params, error, ~(error < BLOWN_UP), None, run.epochs, run.stopped, None)


def _widths(params: Params, channels: int) -> list[int]:
    fans_in = [channels, *(len(b) for _, b in params[:-1])]
    return [len(w) // fan_in for (w, _), fan_in in zip(params, fans_in, strict=True)]


def _check_fit(params: Params, sequences: Sequences) -> None:
    if not all(isinstance(layer, Layer) for layer in params) or not isinstance(
        sequences, Sequences
    ):
        raise InputError("Make params with time_delay.init, and sequences with time_delay.pad.")
    channels = sequences.frames.shape[-1]
    if len(params[0][0]) % channels:
        raise InputError(f"The network was not made for frames of {channels} channels.")
    span = 1 + sum(width - 1 for width in _widths(params, channels))
    lengths = [sequences.frames.shape[1]] if checks.is_traced(sequences) else sequences.lengths
    if (shortest := np.asarray(lengths).min()) < span:
        raise InputError(
            f"The network spans {span} frames, but a sequence has only {shortest}. "
            "Use smaller widths, or leave that sequence out."
        )
