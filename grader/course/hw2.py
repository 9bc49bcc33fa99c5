"""Backpropagation: the cases, and the right answers from fnann."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import chex
import jax
import numpy as np
from numpy.random import Generator

from fnann import boolean, mlp
from fnann.mlp.units import UNITS
from grader.assignment import AUTODIFF, Assignment, Case, Mistake, Part, Question
from grader.course import FNANN
from grader.course import hw2_differences as finite
from grader.course import hw2_mistakes as mistakes
from grader.course.authoring import numbers
from grader.course.hw2_loops import Layers, descend, differences, learn

# (sizes, batch). All square in the second, where a wrong product gives numbers and not an error.
# Every question keeps to these, because each new shape makes JAX compile again.
NETWORKS = [((2, 1), 1), ((2, 2, 2), 2), ((2, 3, 3, 1), 4)]


def network(rng: Generator, sizes: Sequence[int]) -> Layers:
    return [(numbers(rng, m, n), numbers(rng, n)) for m, n in pairwise(sizes)]


def rate(rng: Generator) -> float:
    return round(rng.uniform(1.2, 1.9), 2)


def net_inputs(rng: Generator) -> list[Case]:
    many = np.append(4 * numbers(rng, 32), finite.FLAT).reshape(-1, 4)
    return [(u,) for u in (numbers(rng, 2), np.array([-1000.0, 1000.0]), many)]


def batches(rng: Generator, networks: Sequence[tuple] = NETWORKS) -> Iterator[Case]:
    for sizes, batch in networks:
        for _ in range(3):
            params = network(rng, sizes)
            yield params, numbers(rng, batch, sizes[0]), rng.random((batch, sizes[-1])).round(2)


def gradients(rng: Generator) -> list[Case]:
    cases = list(batches(rng))
    return [*cases, finite.out_of_scale(*cases[-1])]


def inputs(rng: Generator) -> list[Case]:
    return [(params, x) for params, x, _ in batches(rng)]


def steps(rng: Generator) -> list[Case]:
    return [(*case, rate(rng)) for case in batches(rng)]


def nudges(rng: Generator) -> list[Case]:
    # Large, so that float32 is precise enough, and the exact gradient is a different answer.
    return [(*case, round(rng.uniform(0.3, 0.6), 2)) for case in batches(rng, NETWORKS[2:])]


def runs(rng: Generator) -> Iterator[Case]:
    for index, case in enumerate(batches(rng, NETWORKS[:2])):
        yield *case, rate(rng), 1 + index % 3
    corners = boolean.truth_inputs(2).astype(float)
    yield network(rng, NETWORKS[2][0]), corners, np.array([[0.0], [1], [1], [0]]), rate(rng), 5


def sigmoid(u: Any) -> jax.Array:
    return UNITS["sigmoid"].activate(u)


def sigmoid_prime(u: Any) -> jax.Array:
    return UNITS["sigmoid"].back(sigmoid(u), jax.device_put(1.0))


def backward(params: Any, x: jax.Array, t: jax.Array) -> Any:
    # As a stand-in it must not take a lone row, which a student's correct version need not.
    chex.assert_rank([x, t], 2)
    return mlp.backprop(params, x, t)


def sgd_step(params: Any, x: jax.Array, t: jax.Array, lr: float) -> Layers:
    return descend(jax.device_get(params), backward(params, x, t), lr)


def place(where: tuple[int, ...]) -> str:
    return ("dE/dw of ", "dE/db of ", "")[(*where, 2)[1]] + f"layer {where[0]}"


def training(name: str, known: Sequence[Mistake], online: bool) -> Question:
    return Question(
        name,
        2,
        runs,
        partial(learn, step=sgd_step, loss=mlp.loss, online=online),
        mistakes=known,
        needs=["sgd_step"],
        parts=[Part("params", 1, lambda answer: answer[0])],
        place=lambda where: ("params", "errors")[where[0]] + "".join(f"[{i}]" for i in where[1:]),
    )


ORDINARY = [Part("ordinary inputs", 0.5, covers=lambda u: abs(u).max() < 80)]
GRADIENTS = [
    Part("the weights' gradients", 2, lambda answer: [dw for dw, _ in answer]),
    Part("the biases' gradients", 2, lambda answer: [db for _, db in answer]),
]

ASSIGNMENT = Assignment(
    "hw2",
    "Backpropagation",
    [
        Question("sigmoid", 1, net_inputs, sigmoid, mistakes=mistakes.SIGMOID, parts=ORDINARY),
        Question(
            "sigmoid_prime",
            1,
            net_inputs,
            sigmoid_prime,
            mistakes=mistakes.SIGMOID_PRIME,
            needs=["sigmoid"],
            parts=ORDINARY,
            bans=[AUTODIFF, finite.IN_SIGMOID_PRIME],
        ),
        Question(
            "forward",
            2,
            inputs,
            jax.jit(mlp.activations),
            mistakes=mistakes.FORWARD,
            needs=["sigmoid"],
        ),
        Question("loss", 1, batches, mlp.loss, mistakes=mistakes.LOSS, needs=["forward"]),
        Question(
            "backward",
            4,
            gradients,
            backward,
            mistakes=mistakes.BACKWARD,
            needs=["sigmoid_prime", "loss"],
            parts=GRADIENTS,
            bans=[AUTODIFF, finite.IN_BACKWARD],
            place=place,
        ),
        Question("sgd_step", 1, steps, sgd_step, mistakes=mistakes.SGD_STEP, needs=["backward"]),
        Question(
            "numerical_gradient",
            2,
            nudges,
            partial(differences, mlp.loss),
            mistakes=mistakes.NUMERICAL_GRADIENT,
            needs=["loss"],
            bans=[AUTODIFF],
            place=place,
        ),
        training("train_batch", mistakes.TRAIN_BATCH, online=False),
        training("train_online", mistakes.TRAIN_ONLINE, online=True),
    ],
    bans=[FNANN],
)
