"""What `--rule` and `--ensemble` name: a built-in, a function in the user's file, or patterns."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from fnann.errors import InputError
from fnann.hopfield.ensembles import ENSEMBLES
from fnann.hopfield.inputs import as_patterns
from fnann.hopfield.rules import RULES

Function = Callable[..., Any]


def chosen_rules(texts: Sequence[str]) -> list[str | Function]:
    """Each of NAME, NAME:VALUE, NAME:OPTION=VALUE or FILE.py:FUNCTION."""
    rules = [_chosen("--rule", text, RULES) for text in texts]
    names = [rule.__name__ for rule in rules if inspect.isfunction(rule)]
    if len(set(names)) < len(names):
        raise InputError("Two of the rules have the same file name and function. Rename one.")
    return rules


def chosen_ensemble(text: str) -> str | Function | np.ndarray:
    """Any of the forms that a rule may take, or FILE.npy."""
    if not text.lower().endswith(".npy"):
        return _chosen("--ensemble", text, ENSEMBLES)
    with Path(text).expanduser().open("rb") as file:
        try:
            array = np.lib.format.read_array(file, allow_pickle=False)
            if array.ndim > 2:  # images
                array = array.reshape(len(array), -1)
            return np.asarray(as_patterns(array))
        except (ValueError, MemoryError) as error:
            raise InputError(f"{text} is not an array of patterns: {error}") from None


def _chosen(option: str, text: str, built_in: Mapping[str, Function]) -> str | Function:
    file, _, function = text.rpartition(":")
    if file.endswith(".py"):
        return _own_function(Path(file).expanduser(), function)
    name, colon, setting = text.partition(":")
    if name not in built_in:
        raise InputError(
            f"{option} must be one of {', '.join(built_in)}, or FILE.py:FUNCTION; not {text!r}."
        )
    return _with_setting(name, built_in[name], setting) if colon else name


def _with_setting(name: str, function: Function, setting: str) -> Function:
    parameters = inspect.signature(function).parameters.values()
    options = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY and p.name != "onto"]
    if not options:
        raise InputError(f"{name} takes no parameter.")
    option, _, value = setting.rpartition("=")
    option = option.replace("-", "_") or options[0]
    if option not in options:
        raise InputError(f"{name} takes {' or '.join(options)}, not {option!r}.")
    try:
        return partial(function, **{option: int(value) if value.isdecimal() else float(value)})
    except ValueError:
        raise InputError(f"The {option} of {name} must be a number, not {value!r}.") from None


def _own_function(path: Path, name: str) -> Function:
    function = getattr(_run_file(path), name, None)
    if not callable(function):
        raise InputError(f"{path} has no function called {name!r}.")
    file = path.name

    def guarded(*arguments: Any) -> Any:
        with _blaming(file, f"{file}:{name} failed"):
            result = function(*arguments)
        if result is None:
            raise InputError(f"{file}:{name} returned None. It must return an array.")
        return result

    guarded.__name__ = f"{file}:{name}"
    return guarded


def _run_file(path: Path) -> ModuleType:
    """Run it from its source, for cached bytecode can outlive a quick edit."""
    source, path = path.read_bytes(), path.resolve()
    module = ModuleType(f"user_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.append(str(path.parent))  # so that it can import the files beside it
    with _blaming(path.name, f"{path.name} could not be loaded"):
        exec(compile(source, path, "exec"), vars(module))
    return module


@contextmanager
def _blaming(file: str, what: str) -> Iterator[None]:
    """Turn a fault in the user's code into one message, with their line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename).name == file]
        place = f" at line {lines[-1]}" if lines else ""
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{what}{place}: {type(error).__name__}: {cause}") from None
