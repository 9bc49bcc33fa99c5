"""Storage rules: patterns in, a memory out. Set a rule's options with `functools.partial`."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from fnann import checks
from fnann.errors import InputError
from fnann.hopfield.exact import is_real, outer_products
from fnann.hopfield.incremental import literal_storkey_weights, storkey_weights
from fnann.hopfield.inputs import as_memory, as_patterns, check_extent, checked_weights
from fnann.hopfield.learning import MAX_EPOCHS, learn
from fnann.hopfield.memories import Dense, Hebbian, Memory, Weights
from fnann.hopfield.projection import projection_weights

Rule = Callable[[Array], Memory | ArrayLike]

HIGHEST_ORDER = 20  # past this, the pull of a faint overlap underflows float32


def hebb(patterns: ArrayLike, *, onto: Hebbian | None = None) -> Hebbian:
    """w_ij = (1/N) sum_mu x_i^mu x_j^mu, with w_ii = 0. `onto` is a memory to add them to.

    >>> hebb([[1, 1]], onto=hebb([[1, 1]])).matrix().tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """
    patterns = as_patterns(patterns)
    if onto is None:
        return Hebbian(patterns)
    _check_onto(onto, Hebbian, "hebb", patterns)
    check_extent(len(onto.patterns) + len(patterns), onto.size)
    return Hebbian(jnp.concatenate([onto.patterns, patterns]))


def hebb_diagonal(patterns: ArrayLike) -> Weights:
    """Hebb's rule with w_ii = K / N left in: each unit is pulled towards its present state.

    >>> hebb_diagonal([[1, -1]]).matrix().tolist()
    [[0.5, -0.5], [-0.5, 0.5]]
    """
    patterns = as_patterns(patterns)
    return Weights(_outer_products(patterns), scale=patterns.shape[1])


@jax.jit
def _outer_products(patterns: Array) -> Array:
    return outer_products(patterns).astype(float)


def covariance(
    patterns: ArrayLike, *, activity: float | None = None, threshold: float | None = None
) -> Weights:
    """Tsodyks and Feigelman's rule for sparse patterns, on units v = (s + 1) / 2 that are 0 or 1.

    w_ij = sum_mu (v_i^mu - a)(v_j^mu - a) / (N a (1 - a)), and a unit fires if (W v)_i > theta.
    The `activity` a is by default the patterns' own. A stored pattern gives fields near 1 - a and
    -a, so the `threshold` theta is by default half way, at 1/2 - a. The memory takes ±1 states.

    >>> covariance([[1, 1, -1, -1]]).field(jnp.array([1, 1, -1, -1])).tolist()
    [0.5, 0.5, -1.0, -1.0]
    """
    if activity is not None:
        checks.between("activity", activity, 0, 1)
    if threshold is not None:
        checks.between("threshold", threshold, -1e6, 1e6)
    return _covariance(as_patterns(patterns), activity, threshold)


@jax.jit
def _covariance(patterns: Array, activity: Array | None, threshold: Array | None) -> Weights:
    count, size = patterns.shape
    active = (patterns.astype(float) + 1) / 2
    a = active.mean() if activity is None else activity
    theta = 0.5 - a if threshold is None else threshold
    # Multiplied out, so that the large product is exact and the weights exactly symmetric.
    firings = active.sum(0)
    weights = active.T @ active - a * (firings[:, None] + firings[None]) + count * a**2
    weights = jnp.where(jnp.eye(size, dtype=bool), 0, weights)
    scale = size * jnp.where((a > 0) & (a < 1), a * (1 - a), 1)
    # 2 (W v - theta) = W s - (2 theta - W 1)
    return Weights(weights, scale, thresholds=2 * theta * scale - weights.sum(1))


def storkey(patterns: ArrayLike, *, onto: Weights | None = None) -> Weights:
    """Storkey's rule: each pattern in turn adds (x_i x_j - x_i h_ji - h_ij x_j) / N to w_ij.

    h_ij = sum_{k != i, j} w_ik x_k is the crosstalk so far. `onto` is a memory to go on from.

    >>> storkey([[1, -1]]).matrix().tolist()
    [[0.0, -0.5], [-0.5, 0.0]]
    """
    patterns = as_patterns(patterns)
    may_be_fractions = checks.is_traced(patterns) and is_real(patterns)
    add = literal_storkey_weights if may_be_fractions else storkey_weights
    if onto is None:
        return Weights(_unless_overflowed(add(patterns)))
    _check_onto(onto, Weights, "storkey", patterns)
    old = onto.matrix()
    if not checks.is_traced(old):
        values = np.asarray(old)
        if not np.allclose(values, values.T, atol=1e-6) or values.diagonal().any():
            raise InputError("onto must have symmetric weights and a zero diagonal.")
    return Weights(_unless_overflowed(add(patterns, old)), 1, onto.thresholds / onto.scale)


def _unless_overflowed(weights: Array) -> Array:
    if not checks.is_traced(weights) and not np.isfinite(weights).all():
        raise InputError(
            "Storkey's weights overflowed: far past capacity they grow with every pattern. "
            "Store fewer patterns than there are units."
        )
    return weights


def pseudo_inverse(patterns: ArrayLike, *, diagonal: bool = False) -> Weights:
    """W = X^+ X, the projection onto the patterns' span. It holds them however alike they are.

    Patterns may repeat, or depend on one another. Once they span all N dimensions W is the
    identity, or zero without its `diagonal`: every state is then fixed, and nothing is recalled.

    >>> pseudo_inverse([[1, 1, 1], [1, 1, -1]]).matrix().round(3)[0].tolist()
    [0.0, 0.5, 0.0]
    """
    return Weights(projection_weights(as_patterns(patterns), diagonal))


def perceptron(patterns: ArrayLike, *, max_epochs: int = MAX_EPOCHS) -> Weights:
    """Train each unit as a perceptron on the others. The weights are not symmetric.

    `learn` gives the same memory, and says whether the training converged.
    """
    return learn(patterns, max_epochs=max_epochs).memory


def dense(patterns: ArrayLike, *, order: int = 3) -> Dense:
    """Krotov and Hopfield's memory, whose energy is the sum of the overlaps to the power `order`.

    >>> dense([[1, -1, 1]]).energy(jnp.array([1, -1, 1]))
    Array(-1., dtype=float32)
    """
    checks.count("order", order, least=2)
    checks.between("order", order, 2, HIGHEST_ORDER)
    return Dense(as_patterns(patterns), int(order))


RULES: dict[str, Callable[..., Memory]] = {
    "hebb": hebb,
    "hebb-diagonal": hebb_diagonal,
    "covariance": covariance,
    "storkey": storkey,
    "pseudo-inverse": pseudo_inverse,
    "perceptron": perceptron,
    "dense": dense,
}


def store(patterns: ArrayLike, rule: str | Rule = "hebb") -> Memory:
    """Store (K, N) patterns of ±1. Hebb's rule is w_ij = (1/N) sum_mu x_i^mu x_j^mu, w_ii = 0.

    `rule` is a name in `RULES`, or a function from float patterns to an (N, N) weight matrix.

    >>> store([[1, -1]]).matrix()
    Array([[ 0. , -0.5],
           [-0.5,  0. ]], dtype=float32)
    """
    if not callable(rule):
        checks.one_of("rule", rule, RULES)
        return RULES[rule](patterns)
    patterns = as_patterns(patterns)
    built, size = rule(patterns.astype(float)), patterns.shape[1]
    memory = checked_weights(built) if isinstance(built, Weights) else as_memory(built)
    if memory.size != size:
        raise InputError(f"The rule must return ({size}, {size}) weights, not {memory.size} rows.")
    return memory


def _check_onto(onto: Memory, kind: type, rule: str, patterns: Array) -> None:
    if not isinstance(onto, kind):
        raise InputError(f"onto must be a memory made by {rule}, not {type(onto).__name__}.")
    if onto.size != patterns.shape[1]:
        raise InputError(
            f"The memory has {onto.size} units, but the new patterns have {patterns.shape[1]}."
        )
