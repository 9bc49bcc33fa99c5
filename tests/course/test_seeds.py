"""A near miss gets one verdict on every seed, so a mark at home predicts the official one."""

from dataclasses import replace

import numpy as np
import pytest

from grader import audit, course
from grader.paper import Paper
from tests.course.sitting import SEEDS, solution

SHUFFLE = "np.array(jax.random.permutation(key, len(s)))"
# (assignment, question, what the loops solution has, what the near miss has, whether it passes)
NEAR_MISSES = [
    ("hw3", "standardise", "deviation == 0", "deviation < 0.1", False),
    ("hw3", "standardise", "/ deviation", "/ (deviation + 1e-5)", True),
    ("hw4", "random_sweep", SHUFFLE, SHUFFLE.replace("len(s)", "len(s) - 1"), False),
    ("hw4", "random_sweep", SHUFFLE, f"{SHUFFLE}[1:]", False),
    ("hw4", "random_sweep", SHUFFLE, f"np.roll(range(len(s)), {SHUFFLE}[0])", False),
    ("hw4", "probabilistic_step", "draws[i] < p", "draws[i] < p * p", False),
    ("hw5", "unstable_fraction", "c > (n - 1) / n", "c > 1", False),
    ("hw5", "unstable_fraction", "c > (n - 1) / n", "c >= 1", True),
    ("hw5", "perfect_capacity", "risk / (n * k)", "risk / (n * (k + 1))", False),
    ("hw5", "perfect_capacity", "risk / (n * k)", "risk / (n * max(1, k - 1))", False),
    ("hw6", "prune_weight", "surgeon_saliency(w, hessian))", "abs(w) / np.diag(g))", False),
]


@pytest.mark.parametrize(("name", "question", "right", "near", "passes"), NEAR_MISSES)
def test_a_near_miss_has_one_verdict(name, question, right, near, passes):
    assert solution(name).count(right) == 1
    namespace, assignment = {}, course.load(name)
    exec(solution(name).replace(right, near), namespace)
    [asked] = (q for q in assignment.questions if q.name == question)
    alone = replace(asked, needs=(), mistakes=())
    for seed in range(SEEDS.start * 3, SEEDS.stop * 3):
        paper = Paper(replace(assignment, questions=[alone]), seed)
        mark = audit._mark(paper, alone, namespace[question], np.array)
        assert (mark.status == "passed") == passes, seed
