"""The one loader, for home and class alike: a script, a notebook, or a zip that holds either.

Nothing here runs the file. The child runs only the chosen statements, so experiments, `input()`
and plots at the top level neither slow the grader nor cost marks.
"""

import ast
import builtins
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import Path

from grader import handout, syntax
from grader.magics import cell_as_python, without_magics
from grader.statements import Statement, analyse, select
from grader.unpack import MAX_CODE, MAX_FILE_BYTES, RUN, Files, Unreadable, open_upload, unpack


@dataclass(frozen=True)
class Submission:
    source: str = ""
    statements: tuple[Statement, ...] = ()
    problem: str | None = None  # why none of it can run
    cells: Mapping[int, str] = field(default_factory=dict)  # labels, by the lines that precede
    broken: Mapping[str, str] = field(default_factory=dict)  # the syntax error that spoils a name
    skipped: tuple[str, ...] = ()  # every syntax error that still stands
    helpers: Mapping[str, str] = field(default_factory=dict)  # the student's own modules, by name

    @property
    def functions(self) -> list[str]:
        return [s.node.name for s in self.statements if isinstance(s.node, ast.FunctionDef)]

    def quote(self, line: int) -> str:
        """A line of the file, with its place; empty if there is no such line."""
        lines = self.source.split("\n")
        if not 0 < line <= len(lines):
            return ""
        before = max((start for start in self.cells if start < line), default=0)
        cell = f"{self.cells[before]}, " if self.cells else ""
        return f"{cell}line {line - before}: {lines[line - 1].strip()[:200]}"

    def defines(self, name: str) -> bool:
        return any(name in statement.sets or "*" in statement.sets for statement in self.statements)

    def plan(self, function: str, given: Collection[str] = ()) -> tuple[list[int], set[str]]:
        """The statements to run for `function`, and which of the `given` names it would use."""
        chosen, names = select(self.statements, function, given)
        return chosen, names.intersection(given) - {function}

    def code(self, function: str, given: Collection[str] = ()) -> list[ast.stmt]:
        return [self.statements[index].node for index in self.plan(function, given)[0]]

    def obstacle(self, function: str, given: Collection[str] = ()) -> str | None:
        """Why Python cannot read `function`, or a helper of its that is not `given`."""
        helpers = select(self.statements, function, given)[1].difference(given)
        reasons = (self.broken.get(name) for name in (function, *sorted(helpers)))
        return self.problem or next(filter(None, reasons), None)


def read(path: Path, assignment: str = "") -> Submission:
    beside = {name: file for name, file in files_in(path.parent).items() if name != path.name}
    return load(path.name, _bytes(path), assignment, beside)


def files_in(folder: Path) -> Files:
    return {path.name: partial(_bytes, path) for path in folder.glob("*.py") if path.is_file()}


def _bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def load(name: str, data: bytes, assignment: str = "", beside: Files | None = None) -> Submission:
    """Load whatever was handed in. `assignment` picks the file out of a zip.

    A bad file raises nothing: it gives a submission whose `problem` names the cause.
    """
    try:
        name, data, zipped = open_upload(name, data, assignment)
        code = unpack(name, data)
    except Unreadable as error:
        return Submission(problem=str(error))
    loaded = parse(code)
    return replace(loaded, helpers=helpers(loaded.source, zipped or beside or {}))


def module_name(file: str) -> str:
    """What a file is imported as, if it can be.

    >>> module_name("tools-1.py"), module_name("notes.txt")
    ('tools', '')
    """
    return match[1] if (match := re.fullmatch(rf"(\w+){handout.COPY}\.py", file)) else ""


def imported(source: str) -> set[str]:
    """Every word in an import, and perhaps a few more. The source need not be valid Python."""
    return set(re.findall(r"\w+", " ".join(re.findall(r"\b(?:from|import) [\w., ]+", source))))


def helpers(source: str, files: Files) -> dict[str, str]:
    """The scripts among `files` that the source imports, and those that they import in turn."""
    modules = {module_name(name): files[name] for name in sorted(files)}  # A plain name sorts last.
    found: dict[str, str] = {}
    waiting = [source]
    while waiting and sum(map(len, found.values())) <= MAX_CODE:
        for name in sorted(modules.keys() & imported(waiting.pop())):
            with suppress(Unreadable):
                if isinstance(code := unpack("helper.py", modules.pop(name)()), str):
                    found[name] = code
                    waiting.append(code)
    return found


def parse(code: str | Mapping[str, str]) -> Submission:
    """Analyse a script, or a notebook's cells by their labels.

    >>> parse("import math\\nprint(input())\\ndef f(x): return math.exp(x)").plan("f")
    ([0, 2], set())
    """
    cells = {"": code} if isinstance(code, str) else code
    as_python = without_magics if isinstance(code, str) else cell_as_python
    texts = [as_python(text) + "\n" for text in cells.values()]
    starts = [0, *accumulate(text.count("\n") for text in texts)]
    labels = {start: label for start, label in zip(starts, cells, strict=False) if label}
    whole = Submission("".join(texts)[:-1], cells=labels)
    try:
        with warnings.catch_warnings(action="ignore"):
            source, broken = syntax.set_aside(texts)
            statements = analyse(ast.parse(source).body)
    except SyntaxError as error:
        return replace(whole, problem=_explained(whole, error.msg, error.lineno or 0))
    except (ValueError, RecursionError, MemoryError):
        return replace(whole, problem="Python cannot read the file. Is it the code that you wrote?")
    return replace(_with_errors(replace(whole, statements=statements), broken), source=source[:-1])


def _with_errors(whole: Submission, broken: Sequence[syntax.Broken]) -> Submission:
    """A syntax error spoils the function that holds it, and names that only it could have set."""
    last_set = {name: s.node.lineno for s in whole.statements for name in s.sets}
    spoilt: dict[str, str] = {}
    skipped = []
    for text, line, cause in broken:
        problem = _explained(whole, cause, line)
        if function := re.match(r"(?:\s*[@#].*\n)*\s*def +(\w+)", text):
            if last_set.get(function[1], 0) > line:
                continue  # A later definition has put it right.
            spoilt[function[1]] = problem
        else:
            unset = set(re.findall(r"\w+", text)) - last_set.keys() - vars(builtins).keys()
            spoilt = dict.fromkeys(unset, problem) | spoilt
        if not whole.quote(line).startswith(RUN):  # A kernel remembers every typo.
            skipped.append(problem)
    if skipped and not whole.statements:
        return replace(whole, problem=skipped[0])
    return replace(whole, broken=spoilt, skipped=tuple(skipped))


def _explained(whole: Submission, cause: str, line: int) -> str:
    text = "".join(whole.source.split("\n")[line - 1 : line])
    stop = "" if cause.endswith("?") else "."
    lines = [f"{syntax.PYTHON} cannot read this: {cause}{stop}", whole.quote(line)]
    return "\n".join(filter(None, [*lines, syntax.needs_newer(text)]))
