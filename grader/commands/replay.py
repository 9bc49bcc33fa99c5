"""`python -m grader replay`."""

import argparse
import json
from pathlib import Path

from grader.commands import Commands
from grader.commands.batch import add_no_sandbox
from grader.commands.options import seconds
from grader.errors import UsageError
from grader.installation import require_jax
from grader.report import as_text, render
from grader.result import Result


def register(commands: Commands) -> None:
    parser = commands.add_parser("replay", help="grade one student of a class again; saves nothing")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the batch's --out")
    parser.add_argument("student", metavar="STUDENT", help="a name, id or email address")
    parser.add_argument("--timeout", type=seconds, metavar="SECONDS", help="for each question")
    add_no_sandbox(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    require_jax()
    from grader import catalogue
    from grader.classroom import appeals, batch, enrolment
    from grader.classroom.results import load

    saved, results = load(options.folder)
    students = {student.entry.id: student for student in results.students()}
    book = enrolment.gradebook(results, saved)
    everyone = enrolment.identified(book, [s.entry for s in students.values()])
    entry = appeals.find(options.student, everyone)
    if entry.file is None:
        raise UsageError(f"{entry.name} has no file to replay. {entry.problem}")
    new_runner = batch.runners(options.sandboxed, [options.folder], saved.definition)
    points = results.kept(saved.points) if saved.points else None
    assignment = catalogue.load(saved.definition, points)
    examiner = batch.examiner_for(saved, assignment, new_runner)
    result = examiner._replace(timeout=options.timeout or saved.timeout).grade(entry.file)

    stored = results.result(students[entry.id].history[-1])
    # Neither form shows the seed, so the report can be passed on to the student.
    if options.json:
        report = {name: value for name, value in result.as_json().items() if name != "seed"}
        report |= {"student": entry.name, "stored_score": stored and stored.score}
        print(json.dumps(report, allow_nan=False, indent=2))
    else:
        print(as_text(f"Replaying {entry.name} on {result.assignment}\n"))
        print(render(result, "").split("\n", 2)[2], _verdict(result, stored), sep="\n")
    return 0 if result.passed else 1


def _verdict(result: Result, stored: Result | None) -> str:
    if stored is None:
        return "No mark is stored for this file yet."
    same = [mark.score for mark in result.questions] == [mark.score for mark in stored.questions]
    verb = "agrees with" if same else "differs from"
    return f"This {verb} the stored mark, {stored.score:g} before any override or penalty."
