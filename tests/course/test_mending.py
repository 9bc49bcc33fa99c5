"""Marks are for work shown, and mending a function never lowers a total."""

import ast
import importlib
import random

import pytest

from grader import grading, handout, submission
from grader.grading import grade
from tests.course.sitting import NAMES, SEEDS, paper, solution

FOUND = {}
MEAN = {
    "loss": "return np.sum((t - forward(params, x)[-1]) ** 2) / 2 / len(x)",
    "backward": "return [(dw / len(x), db / len(x)) for dw, db in derived(params, x, t)]",
}
DERIVED = solution("hw2").replace("def backward", "def derived")


def signatures(name):
    body = ast.parse(handout.stubs()[name].read_bytes()).body
    return {f.name: ast.unparse(f.args) for f in body if isinstance(f, ast.FunctionDef)}


def written(name, bodies):
    arguments = signatures(name)
    return "".join(f"\ndef {f}({arguments[f]}):\n    {body}" for f, body in bodies.items())


def total(runner, name, source):
    return grade(paper(name), submission.parse(source), runner).score


@pytest.fixture(autouse=True)
def run_the_same_code_once(monkeypatch):
    run = grading._Sitting._try

    def remembered(sitting, question, stand_ins):
        code = sitting.submission.code(question.target, stand_ins)
        key = (question, *stand_ins, *map(ast.dump, code))
        return FOUND.get(key) or FOUND.setdefault(key, run(sitting, question, stand_ins))

    monkeypatch.setattr(grading._Sitting, "_try", remembered)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("position", [0, 1])
def test_functions_that_hand_back_an_argument_earn_nothing(runner, name, position):
    bodies = {f: f"return (2 * [{names}])[{position}]" for f, names in signatures(name).items()}
    assert total(runner, name, written(name, bodies)) == 0


@pytest.mark.parametrize(
    ("name", "functions", "body"),
    [
        ("hw2", "train_batch train_online", "return params, [loss(params, x, t)] * epochs"),
        ("hw3", "fold_errors", "fit(x, y, masks[0]); return jnp.zeros(len(masks))"),
        ("hw4", "async_sweep random_sweep", "return sync_step(w, s)"),
        ("hw4", "sync_step random_sweep probabilistic_step", "return np.sign(np.dot(w, s))"),
    ],
)
def test_a_copy_of_a_wrong_function_is_no_repeat_if_it_skips_its_own_job(
    runner, name, functions, body
):
    source = solution(name) + written(name, dict.fromkeys(functions.split(), body))
    last = [q for q in paper(name).asked if q.target == functions.split()[-1]]
    marks = grade(paper(name), submission.parse(source), runner).questions
    assert {mark.score for mark in marks if mark.name in {q.name for q in last}} == {0}


def test_a_repeated_mistake_costs_its_largest_loss(runner):
    def with_mean_in(*functions):
        right = {"backward": "return derived(params, x, t)"}
        return total(
            runner, "hw2", DERIVED + written("hw2", right | {f: MEAN[f] for f in functions})
        )

    assert (with_mean_in("loss"), with_mean_in("backward"), with_mean_in(*MEAN)) == (15, 12, 12)


def test_two_mistakes_that_cancel_cost_no_less_than_the_one_that_will_remain(runner):
    slips = importlib.import_module("tests.course.slips.hw2").SLIPS
    [backward] = [code for _, mistake, code in slips if mistake == "activation"]
    mended = solution("hw2") + backward
    both = f"{mended}def sigmoid_prime(h): return h - h * h"
    assert total(runner, "hw2", both) == total(runner, "hw2", mended) == 12


def test_a_stand_in_does_not_accept_a_call_that_the_stub_rules_out(runner):
    lone_rows = solution("hw2").replace("x[n : n + 1], t[n : n + 1]", "x[n], t[n]")
    unwritten = written("hw2", {"sgd_step": "raise NotImplementedError"})
    assert [total(runner, "hw2", lone_rows + end) for end in (unwritten, "")] == [13, 14]


def test_a_stand_in_does_not_make_code_traceable(runner):
    right = solution("hw1") + written("hw1", {"jit_step": "return perceptron_step(w, x, t, lr)"})
    right += written(
        "hw1", {"perceptron_step": "return w + lr * (t - predict(w, x)) * jnp.r_[1, x]"}
    )
    ties = [
        written("hw1", {"predict": f"return 1 if w[0] + w[1:] @ x {op} 0 else -1"})
        for op in (">=", ">")
    ]
    assert [total(runner, "hw1", right + tie) for tie in ties] == [13, 14]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_mending_a_function_never_lowers_the_total(runner, name, seed):
    """Spoil every function, by emptying it or with a slip, and then mend them in a random order."""
    rng, target = random.Random(f"{name} {seed}"), {q.name: q.target for q in paper(name).asked}
    slips = importlib.import_module(f"tests.course.slips.{name}").SLIPS
    spoilt = {}
    for function, names in signatures(name).items():
        bodies = ["raise NotImplementedError", f"return {rng.choice(names.split(', '))}"]
        empty = [written(name, {function: body}) for body in bodies]
        wrong = [code for question, _, code in slips if target[question] == function]
        spoilt[function] = rng.choice(rng.choice([empty, wrong or empty, wrong or empty]))
    order = rng.sample(sorted(spoilt), len(spoilt))
    files = [
        "\n".join([solution(name), *map(spoilt.get, order[n:])]) for n in range(len(order) + 1)
    ]
    totals = [total(runner, name, file) for file in files]
    assert totals == sorted(totals) and totals[0] < totals[-1] == paper(name).assignment.max_score
