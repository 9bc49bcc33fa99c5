"""Equal functions share compiled code, and no others do."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from fnann import mlp
from fnann.mlp import time_delay
from fnann.programs import as_program, checked_optimiser

PARAMS = [(np.ones((2, 1), np.float32), np.zeros(1, np.float32))]
X, T = np.eye(2), np.array([0.0, 1.0])
OPTIMISERS = [
    lambda: optax.sgd(0.1),
    lambda: optax.sgd(0.2),
    lambda: optax.sgd(0.1, momentum=0.5),
    lambda: optax.adam(0.1),
    lambda: optax.adam(0.1, b1=0.8),
    lambda: optax.sgd(optax.linear_schedule(0.1, 0, 10)),
    lambda: optax.sgd(optax.linear_schedule(0.1, 0, 11)),
    lambda: optax.sgd(lambda count: jnp.asarray(np.arange(9.0))[count]),
    lambda: optax.sgd(lambda count: jnp.asarray(np.arange(9.0) % 8)[count]),
    lambda: optax.inject_hyperparams(optax.sgd)(0.1),
    lambda: optax.inject_hyperparams(optax.sgd)(0.2),
    lambda: optax.apply_if_finite(optax.sgd(0.1), 3),
    lambda: optax.apply_if_finite(optax.sgd(0.2), 3),
    lambda: mlp.delta_bar_delta(0.1),
]


def test_an_optimiser_equals_its_twin_and_no_other():
    first, again = ([checked_optimiser(make(), PARAMS) for make in OPTIMISERS] for _ in "12")
    assert first == again and len(set(first)) == len(first)


def test_a_constant_inside_a_nested_call_counts():
    def program(value):
        return as_program(lambda x: jax.jit(lambda x: x + np.array([0, value]))(x), T)

    assert program(1) == program(1) != program(2)


@pytest.mark.parametrize(
    "train",
    [
        lambda: mlp.train(PARAMS, X, T, optax.sgd(0.1), epochs=3, watch=lambda p: p[0][1] * 2),
        lambda: time_delay.train(
            list(time_delay.init(jax.random.key(0), (1, 2), (1,))),
            time_delay.pad(X),
            X,
            optax.adam(0.1),
            epochs=2,
        ),
    ],
)
def test_training_with_a_new_but_equal_optimiser_compiles_nothing(train, caplog):
    with jax.log_compiles():
        train()
        assert "Compiling" in caplog.text
        caplog.clear()
        train()
    assert "Compiling" not in caplog.text


def test_a_traced_rate_is_used():
    def error(rate):
        return mlp.train(PARAMS, X, T, optax.sgd(rate), epochs=3).error

    np.testing.assert_allclose(jax.vmap(error)(jnp.array([0.1, 2])), [error(0.1), error(2)], 1e-6)
