import json

import pytest

from grader.classroom import marking
from grader.cli import main
from grader.result import Mark, Result


@pytest.fixture
def declared(tmp_path, monkeypatch, capsys):
    """`batch hw2` on files that declare their marks: "0 1" has a wrong sigmoid and a right loss.

    The other questions are worth 14, and are all right.
    """

    def grade(examiner, file, *_):
        worth = {question.name: question.points for question in examiner.paper.questions}
        shares = dict(zip(("sigmoid", "loss"), map(float, file.read_text().split()), strict=True))
        marks = (Mark(name, shares.get(name, 1) * n, n, "failed") for name, n in worth.items())
        return Result("hw2", 0, tuple(marks))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(marking.Examiner, "grade", grade)
    monkeypatch.setattr("grader.classroom.batch.Paper", lambda assignment, seed: assignment)

    def run(source, *options):
        command = ["batch", "hw2", source, "--out", "out", "--no-sandbox", "--json", *options]
        status, printed = main(list(map(str, command))), capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run
