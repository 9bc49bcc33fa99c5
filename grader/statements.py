"""What each top-level statement binds and reads, and so which of them a function needs."""

import __future__

import ast
import dis
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress
from types import CodeType
from typing import NamedTuple

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_MAIN = "__name__ == '__main__'"


class Statement(NamedTuple):
    node: ast.stmt
    sets: set[str]  # the global names that it binds or changes
    reads: set[str]
    always: bool  # its effect cannot be told from names: `import *`, or JAX's settings


def analyse(body: Sequence[ast.stmt]) -> tuple[Statement, ...]:
    modules = {name for node in body if isinstance(node, _IMPORTS) for name in _bound(node)}
    functions: dict[str, ast.AST] = {}
    aliases, statements = set(modules), []
    for node in body:
        statement, defined = _analyse(node, modules), dict(_defined(node, functions, aliases))
        # An experiment such as `params, loss = train(...)` does not define the function `loss`.
        reused = (statement.sets & functions.keys()) - defined.keys()
        statements.append(statement._replace(sets=statement.sets - reused))
        functions |= defined
        # Another name for a function may be wrapped in its turn, but is not protected as one.
        if isinstance(node, ast.Assign) and _is_function(node.value, functions, aliases):
            aliases |= statement.sets
    return tuple(statements)


def select(
    statements: Sequence[Statement], function: str, given: Collection[str]
) -> tuple[list[int], set[str]]:
    """The statements that `function` needs, and the names read, looking into none that is `given`.

    A `def` replaces whatever had its name, so each name is looked up at a moment: the end of the
    file, or the next redefinition after a statement that uses the name as soon as it is run.
    """
    setters: dict[str, list[int]] = {}
    redefinitions = []
    for index, statement in enumerate(statements):
        if isinstance(statement.node, _DEFINITIONS) and statement.node.name in setters:
            redefinitions.append(index)
        for name in ("*",) if statement.always else statement.sets:
            setters.setdefault(name, []).append(index)
    end = len(statements)
    chosen: set[int] = set()
    waiting = [(function, end), ("*", end)]
    needed = set(waiting)
    while waiting:
        name, moment = waiting.pop()
        for index in reversed([i for i in setters.get(name, ()) if i < moment]):
            chosen.add(index)
            node, moments = statements[index].node, {moment}
            if not _is_plain_function(node):
                moments.add(next((i for i in redefinitions if i >= index), end))
            new = {(read, at) for read in statements[index].reads for at in moments} - needed
            needed |= new
            waiting.extend(need for need in new if need[0] not in given)
            if isinstance(node, _DEFINITIONS):
                break
    return sorted(chosen), {name for name, _ in needed}


def _is_plain_function(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and not (node.decorator_list or node.args.defaults)


def _analyse(node: ast.stmt, modules: set[str]) -> Statement:
    if isinstance(node, ast.If) and ast.unparse(node.test) == _MAIN and not node.orelse:
        return Statement(node, set(), set(), always=False)
    sets = _bound(node)
    if not isinstance(node, _DEFINITIONS):
        sets |= set(_changed(node)) - modules
    reads = set(_names(_compile(node), ("LOAD_NAME", "LOAD_GLOBAL")))
    configures = isinstance(node, ast.Expr) and _is_jax_setting(node.value)
    return Statement(node, sets, reads, always=configures or "*" in sets)


def _defined(
    node: ast.AST, functions: Mapping[str, ast.AST], aliases: set[str]
) -> Iterator[tuple[str, ast.AST]]:
    """The functions that a statement makes, or gives an attribute to, and their definitions."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            yield name, node
        case ast.Import() | ast.ImportFrom():
            yield from ((name, node) for name in _bound(node) if name in functions)
        case ast.Assign([ast.Attribute(ast.Name(name))]) if name in functions:
            yield name, functions[name]
        case ast.Assign([ast.Name(name)], ast.Lambda()):
            yield name, node
        case ast.Assign([ast.Name(name)], value) if name in functions:
            yield from [(name, node)] if _is_function(value, functions, aliases) else []
        case ast.stmt() | ast.ExceptHandler():
            for child in ast.iter_child_nodes(node):
                yield from _defined(child, functions, aliases)


def _is_function(
    value: ast.AST | None, functions: Mapping[str, ast.AST], aliases: set[str]
) -> bool:
    """Whether an expression looks like `lambda: 1`, `jax.nn.sigmoid`, `jax.jit(f)` or `make(2)`."""
    match value:
        case ast.Lambda():
            return True
        case ast.Name(name):
            return name in functions or name in aliases
        case ast.Attribute(owner):
            return _is_function(owner, functions, aliases)
        case ast.Call(callee, arguments):
            given = [_is_function(argument, functions, aliases) for argument in arguments]
            maker = functions.get(ast.unparse(callee))
            if isinstance(maker, ast.FunctionDef):
                return _returns_function(maker, given)
            return isinstance(maker, ast.ClassDef) or any(given[:1])
    return False


def _returns_function(maker: ast.FunctionDef, given: Sequence[bool]) -> bool:
    """`given` says which of its arguments are functions."""
    inside = [node for statement in maker.body for node in ast.walk(statement)]
    known: dict[str, ast.AST] = {p.arg: p for p in compress(maker.args.args, given)}
    known |= {node.name: node for node in inside if isinstance(node, ast.FunctionDef)}
    returned = (node.value for node in inside if isinstance(node, ast.Return))
    return any(_is_function(result, known, set()) for result in returned)


def _is_jax_setting(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).endswith("config.update")


def _compile(node: ast.stmt) -> CodeType:
    return compile(ast.Module([node], []), "", "exec", __future__.annotations.compiler_flag)


def _bound(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        return {"*"}
    return {op.argval for op in dis.get_instructions(_compile(node)) if op.opname == "STORE_NAME"}


def _names(code: CodeType, operations: tuple[str, ...]) -> Iterator[str]:
    """The names that these operations touch. The compiler knows which ones are local."""
    yield from (op.argval for op in dis.get_instructions(code) if op.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant, operations)


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The `table` of `table[i] = v`, `table.size = v` and `table.append(v)`."""
    for node in ast.walk(statement):
        match node:
            case (
                ast.Subscript(value=root, ctx=ast.Store())
                | ast.Attribute(value=root, ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=root)))
            ):
                while isinstance(root, ast.Subscript | ast.Attribute):
                    root = root.value
                if isinstance(root, ast.Name):
                    yield root.id
