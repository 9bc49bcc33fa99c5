"""No value is cut to fit a type, and what comes back is safe in ordinary arithmetic."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnann import boolean, hopfield
from fnann.errors import InputError
from fnann.hopfield import ensembles, rules
from tests.hopfield.literal import hebb_counts, signs

KEY = jax.random.key(0)
SEEDS = st.integers(0, 2**31)
NARROW = signs(0, 3, 200)


def reals(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def hebb(x):
    return (x.T @ x - np.diag((x**2).sum(0))) / x.shape[1]


@pytest.mark.parametrize(
    "make",
    [
        *(lambda draw=draw: draw(KEY, 3, 200) for draw in hopfield.ENSEMBLES.values()),
        lambda: ensembles.drawn_from(NARROW)(KEY, 3, 200),
        lambda: hopfield.store(hopfield.random_patterns(KEY, 3, 200)).patterns,
        lambda: hopfield.store(NARROW.tolist(), "dense").patterns,
        lambda: hopfield.corrupt(KEY, NARROW, 0.1),
        lambda: hopfield.mask(NARROW, np.arange(200) < 9, key=KEY),
        lambda: hopfield.recall(hopfield.store(NARROW), NARROW).state,
        lambda: hopfield.recall(hopfield.store(NARROW), NARROW.repeat(100, axis=0)).state,
        lambda: hopfield.trajectory(hopfield.store(NARROW), NARROW[0], steps=1).state,
        lambda: hopfield.descend(hopfield.store(NARROW), NARROW[0]).state[None],
        lambda: hopfield.letter_patterns("T", scale=2),
        lambda: 2 * boolean.truth_inputs(8).T - 1,
    ],
)
def test_a_row_times_itself_is_its_length(make):
    x = make()
    assert (x @ x.T)[0, 0] == x.shape[1] > 127


@given(SEEDS)
def test_energy_and_overlap_of_real_states_equal_their_formulas(seed):
    x, s = signs(seed, 5, 9), reals(seed, 9)
    memory, w = hopfield.store(x), hebb_counts(x) / 9
    close = {"rtol": 1e-4, "atol": 1e-5}
    np.testing.assert_allclose(hopfield.energy(memory, s), -s @ w @ s / 2, **close)
    np.testing.assert_allclose(memory.field(s) / memory.scale, w @ s, **close)
    np.testing.assert_allclose(jax.grad(hopfield.energy, 1)(memory, s), -w @ s, **close)
    np.testing.assert_allclose(jax.grad(hopfield.energy, 1)(w, s), -w @ s, **close)
    np.testing.assert_allclose(hopfield.overlap(x, s), x @ s / 9, **close)
    assert jax.jit(hopfield.overlap)(x[0], x[0] / 2) == 0.5


def test_bits_are_still_taken_for_a_mistake():
    with pytest.raises(InputError, match=r"2 \* state - 1"):
        hopfield.energy(np.eye(2), [0, 1])


def test_a_dense_field_is_half_the_energys_fall_at_real_values_too():
    memory, s = hopfield.Dense(jnp.asarray(reals(0, 4, 7)), 3), jnp.asarray(reals(1, 7))
    falls = [memory.energy(s.at[i].set(-1)) - memory.energy(s.at[i].set(1)) for i in range(7)]
    np.testing.assert_allclose(memory.field(s) / memory.scale, np.array(falls) / 2, atol=1e-5)


def test_under_jit_real_patterns_are_stored_as_they_are():
    x = reals(0, 3, 6)
    np.testing.assert_array_equal(jax.jit(hopfield.store)(x).patterns, x)
    np.testing.assert_allclose(jax.jit(hopfield.store)(x).matrix(), hebb(x), atol=1e-6)
    np.testing.assert_allclose(jax.jit(rules.hebb_diagonal)(x).matrix(), x.T @ x / 6, atol=1e-6)
    w = np.zeros((6, 6))
    for p in x:
        h = [
            [sum(w[i, k] * p[k] for k in {*range(6)} - {i, j}) for j in range(6)] for i in range(6)
        ]
        w = (w + (np.outer(p, p) - p[:, None] * np.transpose(h) - h * p) / 6) * (1 - np.eye(6))
    np.testing.assert_allclose(jax.jit(rules.storkey)(x).matrix(), w, atol=1e-5)


def test_under_jit_recall_follows_the_rule_from_any_values():
    def literal(x, s):
        for i in list(range(len(s))) * 20:
            s[i] = np.sign(hebb(x)[i] @ s) or s[i]
        return s

    x, cue = signs(0, 3, 21).astype(np.float32), signs(1, 21).astype(np.float32)
    half_known = np.where(np.arange(21) < 10, x[0], 0)
    work = [(x, cue), (x, cue / 2), (x, half_known), (reals(2, 3, 21), cue)]
    recall = jax.jit(lambda x, s: hopfield.recall(hopfield.store(x), s))
    for x, s in work:
        assert recall(x, s).converged
        np.testing.assert_array_equal(recall(x, s).state, literal(x, s.copy()))


def test_a_recalled_state_is_a_constant_to_grad():
    w, cue = hebb(signs(0, 2, 9).astype(np.float32)), signs(1, 9).astype(np.float32)
    end = hopfield.recall(w, cue).state
    gradient = jax.grad(lambda w: hopfield.energy(w, hopfield.recall(w, cue).state))(w)
    np.testing.assert_allclose(gradient, -np.outer(end, end) / 2)


def test_under_jit_a_fraction_matches_no_whole_number():
    assert not jax.jit(hopfield.matches)(np.array([[1, 0]]), np.array([1.5, 0])).any()


@pytest.mark.parametrize("update", ["sequential", "synchronous"])
def test_one_unit_keeps_its_state(update):
    end = hopfield.recall(hopfield.store([[1]]), [[1], [-1], [1]], update)
    assert (end.state.ravel().tolist(), bool(end.converged.all())) == ([1, -1, 1], True)
