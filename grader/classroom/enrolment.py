"""Take a download into the results, losing nothing that was there before."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from grader import submission
from grader.classroom import gradebooks
from grader.classroom.gradebooks import Gradebook
from grader.classroom.records import Entry
from grader.classroom.results import Grading, Results, Run, Student, kept_name
from grader.unpack import Unreadable, unpack


def enrol(results: Results, entries: Iterable[Entry], incoming: Path, terms: str) -> list[Student]:
    """The whole class, old and new, each with the grading that their file needs under `terms`."""
    before = {student.entry.id: student for student in results.students()}
    latest = {id: student.entry for id, student in before.items()}
    for entry in entries:
        latest[entry.id] = _kept(results, entry)
        _shelve(incoming / entry.id, results.folder)
    students = []
    for entry in latest.values():
        earlier = before.get(entry.id)
        student = Student(entry, _extended(earlier.history if earlier else (), entry, terms))
        if student != earlier:
            results.save_student(student)
        students.append(student)
    return sorted(
        students, key=lambda student: (student.entry.student.casefold(), student.entry.id)
    )


def gradebook(results: Results, run: Run) -> tuple[Gradebook, int] | None:
    """The run's gradebook, and the column for its marks."""
    if run.gradebook is None:
        return None
    book = gradebooks.read(results.kept(run.gradebook))
    return book, gradebooks.mark_column(book, run.assignment, run.column)


def identified(book: tuple[Gradebook, int] | None, entries: Sequence[Entry]) -> list[Entry]:
    """The entries as the gradebook knows them, and after them its students who have none."""
    return gradebooks.identified(*book, entries) if book else list(entries)


def _kept(results: Results, entry: Entry) -> Entry:
    """The entry, with its file copied in. A PDF named hw2.py is for a person: it earns no zero."""
    if entry.file is None:
        return entry
    try:
        unpack(entry.file.name, entry.file.read_bytes())
    except Unreadable as error:
        return replace(entry, file=None, problem=str(error))
    return replace(entry, file=results.keep(entry.file, submission.read(entry.file).helpers))


def _extended(history: tuple[Grading, ...], entry: Entry, terms: str) -> tuple[Grading, ...]:
    file = key = None
    if (
        kept := entry.file
    ):  # Its folder stands for its content. Of its name, only the suffix counts.
        file = kept_name(kept)
        key = hashlib.sha256(f"{kept.parent.name} {kept.suffix} {terms}".encode()).hexdigest()
    if history and history[-1].key == key:
        return history
    return *history, Grading(file, key, datetime.now(UTC).isoformat(timespec="seconds"))


def _shelve(new: Path, out: Path) -> None:
    """Make `new` the student's folder in submissions/. One that it replaces goes to history/."""
    if not new.is_dir():
        return
    shelf = out / "submissions" / new.name
    if shelf.exists():
        if (digest := _digest(shelf)) == _digest(new):
            return
        old = out / "history" / "submissions" / new.name / digest[:12]
        old.parent.mkdir(parents=True, exist_ok=True)
        if old.exists():
            shutil.rmtree(old)  # The same files, replaced once before.
        shelf.rename(old)
    shelf.parent.mkdir(exist_ok=True)
    new.rename(shelf)


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").digest()
        digest.update(bytes(path.relative_to(folder)) + b"\0" + content)
    return digest.hexdigest()
