"""Answer the parent's requests: load what one function needs, call it, send back plain data."""

import __future__

import ast
import random
import sys
import traceback
import types
import warnings
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from .bans import Banned, enforced
from .channel import Channel
from .imports import Imports, guarded
from .traces import traces
from .wire import decode, encode, realise

FILENAME = "<submission>"


def main() -> None:
    warnings.simplefilter("ignore")
    jax.devices()
    np.random.seed(0)  # NumPy loads this module on first use, and `traces` looks at it.
    channel = Channel()
    channel.capture_prints()
    fresh = traces()
    channel.send(ready=True)
    while True:
        request = channel.receive()
        channel.capture_prints()
        jax.config.update("jax_enable_x64", False)  # An earlier file may have asked for it.
        if "inspect" in request:
            channel.send(fresh=traces() == fresh)
        else:
            _answer(request, channel)


def _answer(request: dict[str, Any], channel: Channel) -> None:
    random.seed(0)  # So that a report's seed reproduces it, whatever the student draws.
    np.random.seed(0)
    module = sys.modules["submission"] = types.ModuleType("submission")
    stand_ins = {name: _stand_in(name, channel) for name in request["stand_ins"]}
    with enforced(request["bans"], vars(module)):
        imports = Imports(vars(module)["__builtins__"], request["helpers"])
        try:
            function = _load(request, vars(module), stand_ins)
        except BaseException as error:
            channel.send(outcomes=[_raised(imports.cause(error))] * len(request["cases"]))
        else:
            arrays = [np.array] if request["numpy_only"] else [jax.device_put, np.array]
            cases = map(decode, request["cases"])
            channel.send(outcomes=[_call(function, case, arrays, imports) for case in cases])


def _load(request: dict[str, Any], namespace: dict[str, Any], stand_ins: dict) -> Callable:
    statements = ast.parse(request["source"], FILENAME).body
    failures: dict[str, Exception] = {}
    for index, names in request["statements"]:
        namespace.update(stand_ins)
        functions = {name: value for name, value in namespace.items() if callable(value)}
        statement = guarded(ast.Module([statements[index]], []))
        code = compile(statement, FILENAME, "exec", __future__.annotations.compiler_flag)
        try:
            exec(code, namespace)
        except Exception as error:  # As in a notebook, a later statement may put this right.
            failures = dict.fromkeys(names or ["*"], error) | failures
        else:
            failures = {name: error for name, error in failures.items() if name not in names}
        # An experiment such as `loss = loss(params, x, t)` must not cost the function.
        namespace.update({n: f for n, f in functions.items() if not callable(namespace.get(n))})
    if failures:
        raise next(reversed(failures.values()))
    namespace.update(stand_ins)
    function = eval(request["function"], namespace)
    through = realise(decode(request["through"]))
    return through(function) if through else function


def _call(function: Callable, case: tuple, arrays: list, imports: Imports) -> dict[str, Any]:
    """Try JAX arrays, then NumPy's: `x.at[i]` needs the one kind and `x[i] = v` the other."""
    errors = []
    for array in arrays:
        try:
            return {"value": encode(function(*realise(case, array)))}
        except Exception as error:
            errors.append(imports.cause(error))
        except BaseException as error:
            return _raised(error)
    with_jax, with_numpy = errors[0], errors[-1]
    meant_for_numpy = "immutable" in _text(with_jax) and "attribute 'at'" not in _text(with_numpy)
    return _raised(with_numpy if meant_for_numpy else with_jax)


def _text(error: BaseException) -> str:
    try:
        return str(error)[:1_000]
    except Exception:
        return ""


def _raised(error: BaseException) -> dict[str, Any]:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == FILENAME]
    if isinstance(error.__cause__, jax.errors.JAXTypeError):  # NumPy wraps it in a vaguer one.
        error = error.__cause__
    kind = "Banned" if isinstance(error, Banned) else type(error).__name__
    return {"raised": [kind, _text(error), lines[-1] if lines else 0]}


def _stand_in(name: str, channel: Channel) -> Callable:
    """A right version of an earlier function, already marked wrong. The parent works it out."""

    def ask(arguments: tuple, options: dict) -> Any:
        channel.send(ask=name, arguments=encode((arguments, options)))
        reply = channel.receive()
        if "value" not in reply:
            raise TypeError(f"{name} was called with arguments that it is not meant for")
        return decode(reply["value"])

    programs: dict[tuple, Callable] = {}  # Without these, every call under vmap would compile.

    def stand_in(*arguments: Any, **options: Any) -> Any:
        leaves, tree = jax.tree.flatten((arguments, options))
        if not any(isinstance(leaf, jax.core.Tracer) for leaf in leaves):
            wants_jax = any(isinstance(leaf, jax.Array) for leaf in leaves)
            return realise(ask(arguments, options), jax.device_put if wants_jax else np.array)
        channel.send(traced=True)
        inputs = {i: leaf for i, leaf in enumerate(leaves) if _is_input(leaf)}
        fixed = [None if i in inputs else _frozen(leaf) for i, leaf in enumerate(leaves)]

        def ask_with(values: dict[int, Any]) -> Any:
            return ask(*jax.tree.unflatten(tree, [values.get(i, v) for i, v in enumerate(fixed)]))

        def call_back(values: dict[int, Any]) -> Any:
            like = ask_with({i: np.ones(leaf.shape, leaf.dtype) for i, leaf in values.items()})
            return jax.pure_callback(ask_with, like, values, vmap_method="sequential")

        return programs.setdefault((tree, repr(encode(fixed))), jax.jit(call_back))(inputs)

    return stand_in


def _is_input(leaf: Any) -> bool:
    """Whether a compiled call takes it afresh each time. Whole numbers may set shapes, so stay."""
    is_real = isinstance(leaf, jax.Array | np.ndarray) and leaf.dtype in (np.float32, np.float64)
    return is_real or isinstance(leaf, jax.core.Tracer)


def _frozen(leaf: Any) -> Any:
    return leaf.copy() if isinstance(leaf, np.ndarray) else leaf
