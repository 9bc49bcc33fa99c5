"""Turn what a caller passes into checked arrays. No value is ever changed.

Whole numbers become int32 and fractions floats, so that `x @ x.T` does not wrap round. Signs that
were given as int8 stay so until they are handed back: they take a quarter of the memory.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from fnann import checks
from fnann.errors import InputError
from fnann.hopfield.exact import is_real
from fnann.hopfield.memories import Memory, Weights

MOST_UNITS = 2**22
MOST_ENTRIES = 2**31 - 1  # N * K bounds every Hebbian field, and fields are int32
LARGEST_WEIGHT = 1e30  # so that no field overflows float32
ROUNDINGS = 8  # of a unit's largest possible field: what summing and updating its field may lose


def as_patterns(patterns: ArrayLike) -> Array:
    """(K, N) of ±1."""
    array = _as_array("patterns", patterns)
    if array.ndim != 2 or 0 in array.shape:
        raise InputError(
            f"patterns must have shape (K, N), one pattern a row, not {array.shape}. "
            "Flatten each image, and wrap a single pattern in a list."
        )
    check_extent(*array.shape)
    return _as_signs("patterns", array)


def as_states(name: str, states: ArrayLike, size: int | None = None) -> Array:
    """(N,) or (C, N) of ±1."""
    return _as_signs(name, _one_value_a_unit(name, states, size))


def as_real_states(name: str, states: ArrayLike, size: int) -> Array:
    """(N,) or (C, N) of any finite values, as floats. Bits of 0 and 1 are taken for a mistake."""
    array = _one_value_a_unit(name, states, size)
    checks.finite(name, array)
    if array.dtype.kind in "biu" and not checks.is_traced(array):
        bits = np.asarray(array)
        if bits.min() == 0 and bits.max() == 1:
            checks.bipolar(name, bits)
    return jnp.asarray(array, float)


def widened(array: Array | np.ndarray) -> Array:
    """The same values, in a type that is safe in ordinary arithmetic."""
    return jnp.asarray(array, wide_type(array))


def wide_type(array: Array | np.ndarray) -> np.dtype:
    """Floats for an array that may hold fractions, and otherwise int32."""
    return jnp.result_type(float if is_real(array) else jnp.int32)


def as_memory(memory: Memory | ArrayLike) -> Memory:
    """A memory, or a square matrix of weights."""
    if isinstance(memory, Memory):
        return memory
    weights = _as_matrix(memory)
    return Weights(weights, slack=_rounding_error(weights))


def checked_weights(memory: Weights) -> Weights:
    """What a user's rule has built. A NaN would make every state look stable."""
    weights = _as_matrix(memory.weights)
    checks.between("scale", memory.scale, 1 / LARGEST_WEIGHT, LARGEST_WEIGHT)
    thresholds = for_each_unit("thresholds", memory.thresholds, (len(weights),))
    return memory._replace(weights=weights, thresholds=thresholds)


def _as_matrix(values: ArrayLike) -> Array:
    weights = _as_array("weights", values)
    if weights.ndim != 2 or weights.shape[0] != weights.shape[1] or not weights.size:
        raise InputError(
            f"weights must be a square matrix, not of shape {weights.shape}. "
            "To make a memory from patterns, call hopfield.store."
        )
    if not checks.is_traced(weights):
        known = np.asarray(weights)
        if not -LARGEST_WEIGHT <= float(known.min()) <= float(known.max()) <= LARGEST_WEIGHT:
            checks.finite("weights", known)
            raise InputError(f"weights must lie within ±{LARGEST_WEIGHT:g}. Scale them down.")
    return jnp.asarray(weights, dtype=float)


@jax.jit
def _rounding_error(weights: Array) -> Array:
    """How far from zero each unit's tied field may come out, as it does with W = X^T X / N."""
    error = ROUNDINGS * jnp.finfo(weights.dtype).eps * jnp.abs(weights).sum(axis=1)
    return jnp.where((weights == weights.round()).all(axis=1), 0, error)


def for_each_unit(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    """One finite value, or one for each unit, or for each unit of each cue, as `shape`."""
    array = _as_array(name, values)
    if array.shape not in ((), shape[-1:], shape):
        raise InputError(
            f"{name} must be one value or one for each of the {shape[-1]} units, "
            f"not of shape {array.shape}."
        )
    checks.finite(name, array)
    return jnp.broadcast_to(array, shape)


def check_draw(key: Array, count: int, size: int) -> None:
    """Check what an ensemble is asked for, before any memory is taken for it."""
    checks.key(key)
    checks.count("count", count)
    checks.count("size", size)
    check_extent(int(count), int(size))


def check_extent(patterns: int, size: int) -> None:
    """Refuse a network whose fields might not be exact."""
    if max(patterns, size) > MOST_UNITS or patterns * size > MOST_ENTRIES:
        raise InputError(
            f"{patterns:,} patterns of {size:,} units is too large: N and K may each be at most "
            f"{MOST_UNITS:,}, and N * K at most {MOST_ENTRIES:,}. Use a smaller size or load."
        )


def _as_array(name: str, values: ArrayLike) -> Array | np.ndarray:
    in_jax = checks.is_traced(values) or isinstance(values, Array)
    try:
        array = jnp.asarray(values) if in_jax else np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} must all have the same length.") from None
    if not (array.dtype.kind in "biu" or jnp.issubdtype(array.dtype, jnp.floating)):
        raise InputError(f"{name} must hold real numbers, not {array.dtype.name}.")
    return array


def _as_signs(name: str, array: Array | np.ndarray) -> Array:
    checks.bipolar(name, array)
    return jnp.asarray(array) if array.dtype == np.int8 else widened(array)


def _one_value_a_unit(name: str, states: ArrayLike, size: int | None) -> Array | np.ndarray:
    array = _as_array(name, states)
    if array.ndim not in (1, 2) or 0 in array.shape or size not in (None, array.shape[-1]):
        n = size or "N"
        raise InputError(
            f"{name} must have shape ({n},) or (C, {n}), one value a unit, not {array.shape}."
        )
    return array
