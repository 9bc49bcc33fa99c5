"""What must hold of every assignment."""

import ast
import importlib
import re
import runpy

import matplotlib
import pytest

from grader import audit, course, handout, submission
from grader.child.wire import encode
from grader.grading import grade
from tests.course.sitting import NAMES, SEEDS, SOLUTIONS, lost, paper, solution

each_assignment = pytest.mark.parametrize("name", NAMES)
SLIPS = [
    pytest.param(name, *slip, id=f"{name}-{slip[0]}-{slip[1]}")
    for name in NAMES
    for slip in importlib.import_module(f"tests.course.slips.{name}").SLIPS
]
# A slip that a later question repeats at a greater loss costs that loss, shared between the two.
DEARER = {
    ("sync_step", "sign-zero"): "random_sweep",
    ("async_sweep", "sign-zero"): "random_sweep",
    ("capacity_sweep", "axes"): "capacity_sweep_vectorised",
}
RECITER = """
import itertools
from _child.wire import decode
def {target}(*arguments, _answers=itertools.cycle({answers}), **options):
    return decode(next(_answers))
"""


@pytest.mark.parametrize("path", sorted(SOLUTIONS.glob("hw*.py")), ids=lambda path: path.stem)
def test_a_correct_solution_gets_full_marks_and_no_diagnosis(runner, path):
    handed_in = submission.read(path)
    for seed in SEEDS:
        result = grade(paper(path.stem[:3], seed), handed_in, runner)
        assert [m for m in result.questions if m.status != "passed" or m.message] == [], seed


@each_assignment
def test_every_known_mistake_loses_marks_and_is_named(name):
    for seed in SEEDS:
        assert list(audit.uncaught(paper(name, seed))) == [], seed


@pytest.mark.parametrize(("name", "question", "mistake", "code"), SLIPS)
def test_a_slip_in_real_code_is_named_and_costs_once(runner, name, question, mistake, code):
    source = f"{solution(name)}\n{code}"
    assignment = course.load(name)
    for seed in SEEDS:
        # One seed shows that no other question suffers.
        asked = [q for q in assignment.questions if q.name == question or seed == 0]
        marks = lost(runner, name, source, seed, questions=asked)
        named = {question: mistake}
        if (dearer := DEARER.get((question, mistake))) in marks:
            named[dearer] = mistake
            cost = sum(mark.max_score - mark.score for mark in marks.values())
            assert cost == marks[dearer].max_score
        assert {mark.name: mark.mistake for mark in marks.values()} == named, seed


@each_assignment
def test_the_stub_publishes_the_points_and_earns_none(runner, name):
    stub = handout.stubs()[name].read_text("utf-8")
    published = sum(map(float, re.findall(r"\[([\d.]+) points?\b", stub)))
    assert published == course.load(name).max_score
    result = grade(paper(name), submission.parse(stub), runner)
    assert {(mark.status, mark.score) for mark in result.questions} == {("todo", 0)}


@each_assignment
@pytest.mark.parametrize("constant", ["0", "1", "-1", "0.5", "True", "[]", "None"])
def test_constant_answers_score_nothing(runner, name, constant):
    targets = [question.target for question in course.load(name).questions]
    source = "".join(f"def {target}(*_, **__): return {constant}\n" for target in targets)
    assert grade(paper(name), submission.parse(source), runner).score == 0


@each_assignment
def test_answers_memorised_from_one_seed_score_nothing(runner, name):
    seen = paper(name, SEEDS[0])
    for question in seen.assignment.questions:
        answers = [encode(answer) for answer in seen.answers(question)]
        recited = RECITER.format(target=question.target, answers=answers)
        source = f"from math import inf, nan\n{recited}"
        if not question.through:
            assert lost(runner, name, source, SEEDS[0], questions=[question]) == {}
        for seed in SEEDS[1:]:
            marks = lost(runner, name, source, seed, questions=[question])
            assert [mark.score for mark in marks.values()] == [0], (question.name, seed)


@each_assignment
@pytest.mark.filterwarnings("ignore")
def test_the_finished_stub_draws_its_picture(name, tmp_path):
    matplotlib.use("agg")
    import matplotlib.pyplot as plt

    *head, main = ast.parse(handout.stubs()[name].read_text("utf-8")).body
    finished = tmp_path / f"{name}.py"
    finished.write_text("\n".join([ast.unparse(head), solution(name), ast.unparse(main)]), "utf-8")
    runpy.run_path(str(finished), run_name="__main__")
    assert any(axes.has_data() for axes in plt.gcf().axes)
    plt.close("all")
