"""One run over a class: check everything, take the download in, grade what is new, publish."""

import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader import catalogue, machine
from grader.assignment import Assignment
from grader.classroom import appeals, gradebooks, intake, lateness, sandbox
from grader.classroom.enrolment import enrol, gradebook, identified
from grader.classroom.marking import Examiner, mark_all
from grader.classroom.publishing import Published, publish
from grader.classroom.records import Entry
from grader.classroom.results import Results, Run, Student, kept_name, locked
from grader.errors import UsageError
from grader.paper import Paper
from grader.process import Runner
from grader.result import Result

Progress = Callable[[int, int, str], None]  # files finished, files to grade, whose the last was


@dataclass(frozen=True)
class Request:
    """A setting that is None stays as the last run into `out` had it."""

    assignment: str
    source: Path
    out: Path
    points: Path | None = None
    gradebook: Path | None = None
    column: str | None = None
    overrides: Path | None = None
    late_penalty: float | None = None
    due: datetime | None = None
    timeout: float | None = None
    sandboxed: bool = True
    jobs: int = 1


class Outcome(NamedTuple):
    published: Published
    graded: int  # files, in this run
    faults: int


def grade_class(request: Request, progress: Progress = lambda *_: None) -> Outcome:
    _check_places(request.source, request.out)
    private = [request.source, request.out, request.gradebook, request.overrides]
    new_runner = runners(request.sandboxed, private, request.assignment)
    with locked(request.out) as results:
        run, assignment, terms = _settings(request, results)
        with _emptied(results.private / "incoming") as incoming:
            book = gradebook(results, run)
            users = list(gradebooks.canvas_users(book[0])) if book else []
            download = intake.collect(request.source, assignment.name, incoming, users)
            earlier = {student.entry.id: student.entry for student in results.students()}
            present = {entry.id: entry for entry in download.entries}
            everyone = identified(book, list((earlier | present).values()))
            handed_in = [entry for entry in everyone if entry.id in present]
            lateness.check(everyone, request.late_penalty, run.due)
            run, withdrawn = _with_overrides(run, request.overrides, everyone, assignment)
            results.save_run(run)  # Nothing can be refused from here on.
            students = enrol(results, download.entries, incoming, terms)
        examiner = partial(examiner_for, run, assignment, new_runner)
        graded, faults = _grade_new(students, results, examiner, request.jobs, progress)
        doubts = [*download.doubts, *withdrawn, *_absent(everyone, earlier.keys() - present.keys())]
        doubts += lateness.unknown(handed_in, run.late_penalty, run.due)
        published = publish(results, run, assignment, students, faults, doubts)
        return Outcome(published, graded, len(faults))


def runners(
    sandboxed: bool, private: Sequence[Path | None], definition: str
) -> Callable[[], Runner]:
    """What makes each student's runner. If there can be no sandbox, this refuses at once."""
    own = catalogue.own_file(definition)
    if not sandboxed:
        return Runner
    hidden = [path.resolve() for path in (*private, own) if path]
    sandbox.check(hidden)
    return partial(sandbox.runner, hidden)


def examiner_for(run: Run, assignment: Assignment, new_runner: Callable[[], Runner]) -> Examiner:
    return Examiner(Paper(assignment, run.seed), new_runner, run.timeout)


def _check_places(source: Path, out: Path) -> None:
    if not source.exists():
        raise UsageError(f"There is no {source}. Give the download: a zip or a folder.")
    inner, outer = sorted((source.resolve(), out.resolve()), key=lambda path: -len(path.parts))
    if source.is_dir() and inner.is_relative_to(outer):
        raise UsageError(f"Neither {source} nor {out} may lie inside the other. Change --out.")


def _settings(request: Request, results: Results) -> tuple[Run, Assignment, str]:
    """This run's settings, its assignment, and all besides a file that decides the file's marks."""
    earlier, own = results.run(), catalogue.own_file(request.assignment)
    definition = str(own.resolve()) if own else request.assignment  # for a replay from anywhere
    if earlier and earlier.assignment != (name := catalogue.load(request.assignment).name):
        raise UsageError(f"{request.out} holds {earlier.assignment}, not {name}. Change --out.")
    points = request.points or (
        results.kept(earlier.points) if earlier and earlier.points else None
    )
    assignment = catalogue.load(request.assignment, points)
    fingerprint = catalogue.fingerprint(request.assignment, points)

    given = {name: getattr(request, name) for name in ("column", "timeout", "late_penalty", "due")}
    run = earlier or Run(assignment.name, definition)
    run = replace(run, definition=definition, **{k: v for k, v in given.items() if v is not None})
    if book := request.gradebook or (results.kept(run.gradebook) if run.gradebook else None):
        gradebooks.mark_column(gradebooks.read(book), assignment.name, run.column)  # It may refuse.
        run = replace(run, gradebook=kept_name(results.keep(book)))
    elif request.column:
        raise UsageError("--column names a column of the gradebook. Add --gradebook.")
    if points:
        run = replace(run, points=kept_name(results.keep(points)))
    return run, assignment, f"{fingerprint} {run.timeout} {request.sandboxed}"


@contextmanager
def _emptied(folder: Path) -> Iterator[Path]:
    if folder.exists():  # left by a run that was killed
        shutil.rmtree(folder)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def _with_overrides(
    run: Run, path: Path | None, everyone: Sequence[Entry], assignment: Assignment
) -> tuple[Run, list[str]]:
    """A new file replaces the last. Whatever that withdraws is pointed out."""
    if path is None:
        return run, []
    worth = {question.name: question.points for question in assignment.questions}
    overrides = appeals.read(path, everyone, worth, run.overrides)
    kept = {(override.student, override.question) for override in overrides}
    withdrawn = [
        f"{old.student}: The override of {old.question} ({old.points:g}: {old.reason}) is not in "
        f"{path.name}, so it is withdrawn."
        for old in run.overrides
        if (old.student, old.question) not in kept
    ]
    return replace(run, overrides=overrides), withdrawn


def _absent(everyone: Sequence[Entry], ids: Collection[str]) -> Iterator[str]:
    for entry in (entry for entry in everyone if entry.id in ids):
        yield f"{entry.name} ({entry.id}): Not in this download. The earlier submission stands."


def _needs_grading(result: Result | None) -> bool:
    """A package that was missing may have been installed since."""
    return result is None or any(mark.mistake == machine.MISSING for mark in result.questions)


def _grade_new(
    students: Sequence[Student],
    results: Results,
    examiner: Callable[[], Examiner],
    jobs: int,
    progress: Progress,
) -> tuple[int, dict[str, str]]:
    """Grade each file that has no marks yet, once. Gives their number, and the faults by key."""
    files, names, faults = {}, {}, {}
    for student in students:
        key, file = student.history[-1].key, student.entry.file
        if key and file and _needs_grading(results.result(student.history[-1])):
            files[key], names[key] = file, student.entry.student
    if files:
        with closing(mark_all(examiner(), files, results, jobs)) as finished:
            for count, (key, fault) in enumerate(finished, 1):
                if fault is not None:
                    faults[key] = fault
                progress(count, len(files), names[key])
    return len(files) - len(faults), faults
