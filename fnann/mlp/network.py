"""A feed-forward network: its weights, and the forward pass."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from fnann import arrays, checks
from fnann.errors import InputError
from fnann.mlp.units import UNITS

Params = Sequence[tuple[Array, Array]]  # each layer's w, (fan_in, fan_out), and b, (fan_out,)


@jax.tree_util.register_pytree_node_class
class Layer(tuple[Array, Array]):
    """A (w, b) pair that knows its kind of unit, so that any copy of a network keeps them."""

    unit: str

    def __new__(cls, weights: Iterable[Array], unit: str = "sigmoid") -> "Layer":
        checks.one_of("unit", unit, UNITS)
        layer = super().__new__(cls, weights)
        layer.unit = unit
        return layer

    def tree_flatten(self) -> tuple[tuple[Array, ...], str]:
        return tuple(self), self.unit

    @classmethod
    def tree_unflatten(cls, unit: str, weights: Iterable[Array]) -> "Layer":
        return cls(weights, unit)


@jax.tree_util.register_pytree_node_class
class Network(list[Layer]):
    """A list of (w, b) layers, with `hidden` and `output` units. By default they keep their own."""

    def __init__(self, layers: Iterable, hidden: str | None = None, output: str | None = None):
        layers = list(layers)
        for name, unit in {"hidden": hidden, "output": output}.items():
            if unit is not None:
                checks.one_of(name, unit, UNITS)
        for depth, layer in enumerate(layers, 1):
            unit = output if depth == len(layers) else hidden
            self.append(Layer(layer, unit or getattr(layer, "unit", "sigmoid")))

    @property
    def hidden(self) -> str:
        return self[0].unit

    @property
    def output(self) -> str:
        return self[-1].unit

    def __setitem__(self, depth: Any, layer: Any) -> None:
        if not isinstance(depth, slice) and not isinstance(layer, Layer):
            layer = Layer(layer, self[depth].unit)  # new weights for the same units
        super().__setitem__(depth, layer)

    def tree_flatten(self) -> tuple[list[Layer], None]:
        return list(self), None

    @classmethod
    def tree_unflatten(cls, _: None, layers: Iterable[Layer]) -> "Network":
        network = cls([])
        network.extend(layers)
        return network


def units_of(params: Params) -> list[str]:
    """The kind of unit in each layer. A network of bare (w, b) pairs has sigmoids."""
    units = [getattr(layer, "unit", "sigmoid") for layer in params]
    bare = [depth for depth, layer in enumerate(params) if not isinstance(layer, Layer)]
    if bare and set(units) != {"sigmoid"}:
        raise InputError(
            f"Layer {bare[0]} is a bare (w, b), but the others are not sigmoids, so its units are "
            "unknown. Say which they are with mlp.Network(layers, hidden=..., output=...)."
        )
    return units


def init(
    key: Array,
    sizes: Sequence[int],
    *,
    hidden: str = "sigmoid",
    output: str = "sigmoid",
    scale: float | None = None,
) -> Params:
    """Zero biases, and weights uniform in ±scale: by default sqrt(6 / (fan_in + fan_out)).

    >>> [(w.shape, b.shape) for w, b in init(jax.random.key(0), (2, 4, 1))]
    [((2, 4), (4,)), ((4, 1), (1,))]
    """
    checks.key(key)
    if np.ndim(sizes) != 1 or len(sizes) < 2:
        raise InputError(f"sizes runs from inputs to outputs, such as (2, 4, 1); not {sizes}.")
    for size in sizes:
        checks.count("Each layer's size", size)
    if scale is not None:
        checks.between("scale", scale, 0, 1e30)
    layers = _random_layers(key, tuple(map(int, sizes)), scale)
    return layers if hidden == output == "sigmoid" else Network(layers, hidden, output)


@partial(jax.jit, static_argnames="sizes")
def _random_layers(key: Array, sizes: tuple[int, ...], scale: float | None) -> Params:
    shapes = list(pairwise(sizes))
    ends = np.cumsum([m * n for m, n in shapes])
    # One draw for all layers, since each draw is slow to compile.
    draws = jnp.split(jax.random.uniform(key, (ends[-1],), minval=-1), ends[:-1])
    return [
        (draw.reshape(m, n) * ((6 / (m + n)) ** 0.5 if scale is None else scale), jnp.zeros(n))
        for draw, (m, n) in zip(draws, shapes, strict=True)
    ]


def net_input(layer: tuple[Array, Array], h: Array) -> Array:
    """u = h w + b, for one example or a batch."""
    w, b = layer
    return h @ w + jnp.expand_dims(b, range(h.ndim - 1))


def activations(params: Params, x: Array) -> list[Array]:
    """What every layer holds after the forward pass: [x, h1, ..., o]."""
    hs = [x]
    for layer, unit in zip(params, units_of(params), strict=True):
        hs.append(UNITS[unit].activate(net_input(layer, hs[-1])))
    return hs


def forward(params: Params, x: ArrayLike) -> Array:
    """The outputs for x, which is (fan_in,) or (batch, fan_in).

    >>> forward([(jnp.ones((2, 1)), jnp.zeros(1))], jnp.array([1.0, -1.0]))
    Array([0.5], dtype=float32)
    """
    return _forward(params, checked_inputs(params, x))


@jax.jit
def _forward(params: Params, x: Array) -> Array:
    return activations(params, x)[-1]


def checked_inputs(params: Params, x: ArrayLike) -> Array:
    """x as an array, once it is known to be finite and to fit through every layer."""
    inputs = arrays.floats("x", x)
    if inputs.ndim not in (1, 2):
        raise InputError(f"x must be (fan_in,) or (batch, fan_in), not {inputs.shape}.")
    if not params:
        raise InputError("params has no layers. Make a network with mlp.init.")
    width = inputs.shape[-1]
    for depth, (w, b) in enumerate(params):
        if np.ndim(b) != 1 or np.shape(w) != (width, len(b)):
            raise InputError(
                f"Layer {depth} is given {width} inputs, but its w is {np.shape(w)} and its b is "
                f"{np.shape(b)}. x needs one example a row, w (fan_in, fan_out) and b (fan_out,)."
            )
        width = len(b)
    return inputs
