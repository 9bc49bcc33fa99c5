"""The results folder: everything that a resumed run, a regrade or a replay needs.

    private/run.json            the seed, and the settings that later runs remember
    private/students/ID.json    who handed in what, and every grading of it
    private/files/DIGEST/NAME   each file that was ever handed in for grading, with its helpers
    private/marks/KEY.json      one grading of one file

Each file is written whole, after those that it refers to, so a run may be killed at any moment.
"""

import hashlib
import json
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from grader.classroom.appeals import TOTAL, Override
from grader.classroom.records import Entry
from grader.classroom.restoring import restore
from grader.errors import UsageError
from grader.files import write_atomically
from grader.result import Mark, Result

VERSION = 2
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    assignment: str
    definition: str  # a built-in name, or the path of the instructor's file
    seed: int = field(default_factory=lambda: secrets.randbits(63))
    points: str | None = None  # the name of a copy in private/files
    gradebook: str | None = None  # likewise
    column: str | None = None
    timeout: float | None = None
    late_penalty: float = 0  # per cent
    due: datetime | None = None
    overrides: tuple[Override, ...] = ()
    # By student, the total and each question's mark in the last grades.csv.
    published: dict[str, dict[str, float | None]] = field(default_factory=dict)


@dataclass(frozen=True)
class Grading:
    file: str | None  # a name in private/files
    key: str | None  # a name in private/marks, which exists once the file has been graded
    since: str


@dataclass(frozen=True)
class Student:
    entry: Entry  # whose `file` is the kept copy
    history: tuple[Grading, ...]  # the current grading is the last

    def __post_init__(self) -> None:
        if not self.history:
            raise ValueError("a student has at least one grading")


class Results:
    """Reads and writes one results folder. To read, `load` it; to write, hold it `locked`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.private = folder / "private"

    def run(self) -> Run | None:
        return _read(self.private / "run.json", Run, from_version_1=self._with_overrides_tied)

    def _with_overrides_tied(self, run: Run) -> Run:
        """Version 1 did not record what an override was given for. Take that from the marks."""
        histories = {student.entry.id: student.history for student in self.students()}
        latest = {id: self.result(history[-1]) for id, history in histories.items()}
        example = next(filter(None, latest.values()), None)

        def marks(result: Result | None) -> dict[str, Mark | Result]:
            return {TOTAL: result, **{m.name: m for m in result.questions}} if result else {}

        def tied(override: Override) -> Override:
            worth = marks(example).get(override.question)
            graded = marks(latest.get(override.student)).get(override.question)
            # It may date from the first file. If there has been another, it will be listed.
            files = [grading.file or "" for grading in histories.get(override.student, ())]
            return replace(
                override,
                out_of=worth.max_score if worth else None,
                file="".join(files[:1]).partition("/")[0],
                lowers=graded is not None and override.points < graded.score,
            )

        return replace(run, overrides=tuple(map(tied, run.overrides)))

    def save_run(self, run: Run) -> None:
        _write(self.private / "run.json", asdict(run))

    def students(self) -> list[Student]:
        paths = sorted(self.private.glob("students/*.json"))
        return [self._located(student) for path in paths if (student := _read(path, Student))]

    def save_student(self, student: Student) -> None:
        entry = student.entry
        data = asdict(student)
        data["entry"]["file"] = entry.file and kept_name(entry.file)
        _write(self.private / "students" / f"{entry.id}.json", data)

    def result(self, grading: Grading) -> Result | None:
        """The marks as graded, or None if there are none yet."""
        return _read(self._marks(grading.key), Result) if grading.key else None

    def save_result(self, key: str, result: Result) -> None:
        _write(self._marks(key), asdict(result))

    def keep(self, path: Path, helpers: Mapping[str, str] | None = None) -> Path:
        """Copy in a file and the modules that it imports, to a folder that their content names."""
        content = path.read_bytes()
        files = {
            f"{name}.py": text.encode(errors="replace") for name, text in (helpers or {}).items()
        }
        digest = hashlib.sha256(content + (repr(files).encode() if files else b""))
        kept = self.kept(f"{digest.hexdigest()}/{path.name}")
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            for name, data in (files | {path.name: content}).items():  # The file itself comes last.
                write_atomically(kept.with_name(name), data)
        return kept

    def kept(self, name: str) -> Path:
        return self.private / "files" / name

    def _marks(self, key: str) -> Path:
        return self.private / "marks" / f"{key}.json"

    def _located(self, student: Student) -> Student:
        file = student.entry.file and self.kept(str(student.entry.file))
        return replace(student, entry=replace(student.entry, file=file))


def kept_name(kept: Path) -> str:
    return f"{kept.parent.name}/{kept.name}"


def load(folder: Path | str) -> tuple[Run, Results]:
    """Open the results of `python -m grader batch`, to read them."""
    results = Results(Path(folder))
    if (run := results.run()) is None:
        raise UsageError(f"{folder} holds no results. Give the folder that batch had as --out.")
    return run, results


@contextmanager
def locked(folder: Path) -> Iterator[Results]:
    """Make or reopen a results folder, as its only writer. The lock ends with the process."""
    results = Results(folder)
    if folder.exists() and not _is_ours(results):
        raise UsageError(f"{folder} holds other things. Give --out a new or an empty folder.")
    results.private.mkdir(0o700, parents=True, exist_ok=True)
    lock = FileLock(results.private / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UsageError(f"Another batch is writing to {folder}. Wait for it to end.") from None
    try:
        yield results
    finally:
        lock.release()


def _is_ours(results: Results) -> bool:
    """Whether it holds a run, or no more than a first run leaves before it saves anything."""
    if (results.private / "run.json").exists():
        return True
    found = {*results.folder.iterdir(), *results.private.glob("*")}
    early = {results.private, *(results.private / name for name in ("lock", "incoming", "files"))}
    return all(path.name == ".DS_Store" or path.suffix == ".part" for path in found - early)


def _write(path: Path, data: dict[str, Any]) -> None:
    path.parent.mkdir(exist_ok=True)
    data = {"version": VERSION, **data}
    text = json.dumps(data, allow_nan=False, indent=1, default=datetime.isoformat)
    write_atomically(path, text.encode(), mode=0o600)


def _read(path: Path, kind: type[T], from_version_1: Callable[[T], T] | None = None) -> T | None:
    if not path.exists():
        return None
    try:
        data = json.loads(path.read_bytes())
        if (version := data.pop("version")) > VERSION:
            raise UsageError(f"{path} was written by a newer grader. Upgrade this one.")
        value = restore(kind, data)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        advice = "Delete it to grade that file again" if kind is Result else "Restore it"
        raise UsageError(f"{path} is damaged. {advice}.") from error
    return from_version_1(value) if from_version_1 and version == 1 else value
