"""Let equal functions share their compiled code.

`jit` knows a function by its identity, and `optax.sgd(0.1)` makes new functions at every call.
Here a function is known by the operations that it traces to, and by their constants.
"""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import jax
import numpy as np
import optax
from jax.extend.core import ClosedJaxpr, Jaxpr, Literal

from fnann.errors import InputError


@dataclass(frozen=True)
class Program:
    """A function that, as a static argument of `jit`, equals any other that computes the same."""

    function: Callable[..., Any] = field(compare=False)
    result: Any = field(compare=False)  # its shapes and types
    operations: Hashable

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)


def as_program(function: Callable[..., Any], *arguments: Any) -> Program:
    """`function`, as it acts on arguments of these shapes and types."""
    leaves, tree = jax.tree.flatten(arguments)
    return _traced(function, tree, tuple(map(_type, leaves)), jax.enable_x64.value)


def checked_optimiser(optimiser: Any, params: Any) -> optax.GradientTransformation:
    """The optimiser, with both of its functions as programs."""
    if not isinstance(optimiser, optax.GradientTransformation):
        raise InputError(f"optimiser must be optax's, such as optax.sgd(0.5); not {optimiser}.")
    init = as_program(optimiser.init, params)
    update = as_program(optimiser.update, params, init.result, params)
    return optax.GradientTransformation(init, update)


def _type(value: Any) -> jax.ShapeDtypeStruct:
    kind = jax.typeof(value)
    return jax.ShapeDtypeStruct(kind.shape, kind.dtype, weak_type=kind.weak_type)


@lru_cache(maxsize=64)
def _traced(function: Callable[..., Any], tree: Any, types: tuple, x64: bool) -> Program:
    arguments = tree.unflatten(types)
    jaxpr, result = jax.make_jaxpr(lambda *given: function(*given), return_shape=True)(*arguments)
    return Program(function, result, (jax.tree.structure(result), _described(jaxpr)))


def _described(part: Any) -> Hashable:
    """A jaxpr, with its variables numbered. What cannot be looked into counts by its identity."""
    if isinstance(part, ClosedJaxpr):
        return _operations(part.jaxpr), tuple(map(_constant, part.consts))
    if isinstance(part, Jaxpr):
        return _operations(part)
    return tuple(map(_described, part)) if isinstance(part, tuple | list) else part


def _operations(jaxpr: Jaxpr) -> Hashable:
    inputs = [*jaxpr.constvars, *jaxpr.invars]
    numbers: dict[Any, Any] = {variable: number for number, variable in enumerate(inputs)}

    def named(atoms: Any) -> tuple:
        return tuple(_constant(a.val) if isinstance(a, Literal) else numbers[a] for a in atoms)

    steps = []
    for step in jaxpr.eqns:
        settings = tuple((name, _described(value)) for name, value in step.params.items())
        steps.append((step.primitive, named(step.invars), settings))
        numbers |= {variable: (len(steps), place) for place, variable in enumerate(step.outvars)}
    return tuple(variable.aval for variable in inputs), tuple(steps), named(jaxpr.outvars)


def _constant(value: Any) -> Hashable:
    kind = jax.typeof(value)
    if isinstance(value, jax.core.Tracer):
        return object()
    if jax.dtypes.issubdtype(kind.dtype, jax.dtypes.prng_key):
        value = jax.random.key_data(value)
    return kind, hashlib.sha256(np.asarray(value).tobytes()).digest()
