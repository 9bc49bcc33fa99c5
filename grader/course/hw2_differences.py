"""Tell a derivation from finite differences by the rounding errors that differences must make.

However it is written, (f(p + h) - f(p - h)) / 2h loses any change in f that is smaller than f's
last digit. The chain rule only multiplies, and keeps it.
"""

from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from grader.assignment import Ban, Case
from grader.compare import agree
from grader.course.hw2_loops import Layers

REASON = (
    "Your answers have the rounding errors of finite differences. The question is to derive the "
    "gradient, so measuring it earns no marks."
)
# Here the sigmoid's rise from one side of u to the other shrinks to its last digit, for any step.
FLAT = np.linspace(8, 40, 640)
# What a formula's own rounding can do: a few last digits of float32, until there the sigmoid is 1.
ROUNDING = np.where(FLAT < 18, 3e-7, 1e-15)


def _is_noisy(answers: Sequence[Any], right: Sequence[Any]) -> bool:
    """Over FLAT the slope only falls, but differences jump up and down by a last digit over 2h."""
    if not agree(answers[-1], right[-1], 0.01):
        return False
    rises = np.diff(np.asarray(answers[-1], float).ravel()[-len(FLAT) :])
    return bool((rises > ROUNDING[1:]).any())


def out_of_scale(params: Layers, x: np.ndarray, t: np.ndarray) -> Case:
    """A case in which no weight can be seen to move the error, though its gradient is ordinary.

    The last weights are tiny, so the outputs hardly depend on the hidden units; the targets are as
    huge. The first weights are tinier still, and the inputs as huge, so that no step is small.
    Everything is positive, so an honest sum cancels nothing.
    """
    (first, first_bias), *middle, (last, last_bias) = jax.tree.map(abs, params)
    layers = [(first * 1e-33, -first_bias), *middle, (last * 1e-18, last_bias)]
    return layers, abs(x) * 1e33, (1 + t) * 1e18


def _fails_out_of_scale(answers: Sequence[Any], right: Sequence[Any]) -> bool:
    """Right on the ordinary cases and wrong on the last; or roughly right, and there all zeros."""
    if agree(answers[:-1], right[:-1], 1e-4):
        return not agree(answers[-1], right[-1], 0.01)
    sees_nothing = not any(np.any(leaf) for leaf in jax.tree.leaves(answers[-1]))
    return sees_nothing and agree(answers[:-1], right[:-1], 0.02)


IN_SIGMOID_PRIME = Ban((), REASON, _is_noisy)
IN_BACKWARD = Ban((), REASON, _fails_out_of_scale)
