"""A student's imports: their own other files are found, and one that fails costs only if used."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from .bans import Banned


class Imports:
    """Takes over importing for the code that runs with these `builtins`."""

    def __init__(self, builtins: dict[str, Any], helpers: Mapping[str, str]) -> None:
        self._builtins, self._helpers = builtins, helpers
        self._installed = builtins["__import__"]
        self._loaded: dict[str, ModuleType] = {}
        self._failures: dict[str, BaseException] = {}
        builtins.update(__import__=self._import, __importing__=self._importing)

    def cause(self, error: BaseException) -> BaseException:
        """The failed import behind a NameError; or else the error itself."""
        if not isinstance(error, NameError):
            return error
        causes = (cause for name, cause in self._failures.items() if f"'{name}'" in str(error))
        return next(causes, self._failures.get("*", error))

    @contextmanager
    def _importing(self, name: str) -> Iterator[None]:
        try:
            yield
        except (Exception, Banned) as error:
            self._failures[name] = error

    def _import(self, name: str, *arguments: Any, **options: Any) -> Any:
        try:
            return self._loaded.get(name) or self._installed(name, *arguments, **options)
        except ModuleNotFoundError:
            if name not in self._helpers:
                raise
        module = self._loaded[name] = ModuleType(name)
        vars(module).update(__builtins__=self._builtins, __file__=f"{name}.py")
        try:
            tree = guarded(ast.parse(self._helpers[name], f"{name}.py"))
            exec(compile(tree, f"{name}.py", "exec"), vars(module))
        except BaseException:
            del self._loaded[name]
            raise
        return module


def guarded(tree: ast.Module) -> ast.Module:
    """The code, with each name imported on its own, and a failure put off until the name is used.

    >>> print(ast.unparse(guarded(ast.parse("import numpy as np, os.path"))))
    with __importing__('np'):
        import numpy as np
    with __importing__('os'):
        import os.path
    """
    return ast.fix_missing_locations(_Guard().visit(tree))


class _Guard(ast.NodeTransformer):
    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        return [self._alone(ast.Import([alias]), node) for alias in node.names]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        if node.module == "__future__":
            return [node]
        imports = (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        return [self._alone(one, node) for one in imports]

    def visit_Try(self, node: ast.Try) -> ast.Try:
        return node  # The student has their own plan for a failure.

    def _alone(self, one: ast.Import | ast.ImportFrom, place: ast.stmt) -> ast.stmt:
        name = one.names[0].asname or one.names[0].name.partition(".")[0]
        guard = ast.Call(ast.Name("__importing__", ast.Load()), [ast.Constant(name)], [])
        return ast.copy_location(ast.With([ast.withitem(guard)], [one]), place)
