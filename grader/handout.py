"""The built-in assignments' files: the stubs, and a student's copy of one."""

import ast
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import TypeVar

from grader.errors import UsageError

POINTS = r"\[([\d.]+) points?\b"
# Canvas numbers a resubmitted file and may add a UUID; a browser numbers a second download.
COPY = r"( ?\(\d+\)|-\d+|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})*"
_PACKAGE = Path(__file__).parent
AnyPath = TypeVar("AnyPath", bound=PurePath)


def stubs() -> dict[str, Path]:
    """Each assignment's stub. A wheel has them inside the package, and a checkout beside it."""
    folder = _PACKAGE / "stubs"
    if not folder.is_dir():
        folder = _PACKAGE.parent / "assignments"
    return {path.stem: path for path in sorted(folder.glob("hw*.py"))}


def title(stub: str) -> str:
    """A stub's first line."""
    return (ast.get_docstring(ast.parse(stub)) or "").partition("\n")[0].removesuffix(".")


def points(stub: str) -> float:
    """The points that a stub publishes. Asking the assignment itself would have to load JAX."""
    return sum(map(float, re.findall(POINTS, stub)))


def hand_out(folder: Path, files: Mapping[str, bytes]) -> dict[Path, bool]:
    """Write the files, never over an existing one. Says of each whether it was written."""
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for name, content in files.items():
        copy = folder / name
        try:
            with copy.open("xb") as file:
                file.write(content)
            written[copy] = True
        except FileExistsError:
            written[copy] = False
    return written


def likeliest(paths: Iterable[AnyPath], assignment: str) -> list[AnyPath]:
    """Those named hw2.py; failing that hw2.ipynb; failing that, names such as `HW2 (1).py`."""
    name, ordered = re.escape(assignment), sorted(paths)
    for pattern in (rf"{name}\.py", rf"{name}\.ipynb", rf"(?!\.).*{name}(?!\d).*\.(py|ipynb|zip)"):
        if found := [path for path in ordered if re.fullmatch(pattern, path.name, re.IGNORECASE)]:
            return found
    return []


def find(assignment: str, given: Path | None, own: Path | None = None) -> Path:
    """The student's file: the one given, or the likeliest in the usual folders.

    `own` is the instructor's file of the assignment, which is never taken for the student's.
    """
    if given and given.is_file():
        return given
    folders = [given] if given else [Path(), Path("assignments")]
    places = [folder / f"{assignment}.py" if folder.is_dir() else folder for folder in folders]
    files = [path for folder in folders for path in folder.glob("*") if path.is_file()]
    found = [path for path in places if path.is_file()][:1] or likeliest(files, assignment)
    found = [path for path in found if not (own and own.samefile(path))]
    if len(found) == 1:
        return found[0]
    advice = f"Give your file's path (python -m grader {own or assignment} FILE)"
    if found:
        raise UsageError(f"Several files could be meant: {', '.join(map(str, found))}. {advice}.")
    missing = "no solution here" if places[0].is_file() else f"no {places[0]}"
    init = f"init DIR {own}" if own else "init ."
    raise UsageError(f"There is {missing}. {advice}, or get the stub with: python -m grader {init}")
