from functools import partial

import jax
import numpy as np
import pytest

from examples import rule_capacities
from fnann import hopfield
from fnann.errors import InputError
from fnann.hopfield import ensembles

KEY = jax.random.key(0)
COUNT, SIZE = 48, 256


def draw(ensemble, key=KEY, **options):
    return np.asarray(ensemble(key, COUNT, SIZE, **options), int)


def mean_overlap(x):
    return (x @ x.T)[np.triu_indices(len(x), 1)].mean() / SIZE


def wrong_bits(x, rule="hebb"):
    memory = hopfield.store(x, rule)
    return np.mean(x * (x @ np.asarray(memory.matrix()).T - offset(memory)) < 0)


def offset(memory):
    return np.asarray(getattr(memory, "thresholds", 0) / memory.scale)


@pytest.mark.parametrize("ensemble", hopfield.ENSEMBLES.values())
def test_ensembles_give_signs_fixed_by_the_key(ensemble):
    x = ensemble(KEY, COUNT, SIZE)
    assert (x.shape, x.dtype, set(np.unique(x))) == ((COUNT, SIZE), np.int32, {-1, 1})
    assert (x == jax.jit(ensemble, static_argnums=(1, 2))(KEY, COUNT, SIZE)).all()
    assert (x != ensemble(jax.random.key(1), COUNT, SIZE)).any()


@pytest.mark.parametrize(("count", "size"), [(COUNT, SIZE), (8, 24)])
def test_orthogonal_patterns_have_no_overlap(count, size):
    x = np.asarray(ensembles.orthogonal(KEY, count, size), int)
    assert (x @ x.T == size * np.eye(count)).all()


def test_orthogonal_patterns_have_no_crosstalk():
    x = draw(ensembles.orthogonal)
    assert (x @ np.asarray(hopfield.store(x, "hebb-diagonal").matrix()) == x).all()
    # Zeroing the diagonal takes the same from every bit, and so makes none unstable.
    assert (hopfield.crosstalk(x) == (COUNT - 1) / SIZE).all()


def test_a_full_orthogonal_set_leaves_no_weights():
    assert not hopfield.store(ensembles.orthogonal(KEY, 8, 8)).matrix().any()


@pytest.mark.parametrize("value", [0, 0.3, 1])
def test_correlation_is_the_mean_overlap_and_bias_the_mean_bit(value):
    similar = draw(ensembles.correlated, correlation=value)
    assert mean_overlap(similar) == pytest.approx(value, abs=0.03)
    assert abs(similar.mean()) < 0.2
    assert draw(ensembles.biased, bias=-value).mean() == pytest.approx(-value, abs=0.03)


def test_sparse_patterns_have_exactly_their_activity():
    assert ((draw(ensembles.sparse, activity=0.125) > 0).sum(1) == 32).all()


def test_similarity_lowers_capacity():
    errors = [wrong_bits(draw(ensembles.correlated, correlation=c)) for c in (0, 0.05, 0.1)]
    assert errors[0] < 0.02 < errors[1] < errors[2]


def test_sparseness_raises_capacity_under_covariance_and_lowers_it_under_hebb():
    half, sparse = (draw(ensembles.sparse, activity=a) for a in (0.5, 0.0625))
    assert wrong_bits(sparse, "covariance") < 0.001 < 0.005 < wrong_bits(half)
    assert wrong_bits(half, "covariance") > 0.005
    assert wrong_bits(sparse) > 0.05  # nearly every active bit, of the 0.0625


def test_own_patterns_are_drawn_without_replacement():
    pool = 2 * np.eye(6, dtype=int) - 1
    drawn = np.asarray(ensembles.drawn_from(pool)(KEY, 6, 6))
    assert sorted(drawn.tolist()) == sorted(pool.tolist())
    assert (drawn != pool).any()


@pytest.mark.parametrize(
    ("ensemble", "count", "size", "message"),
    [
        (ensembles.orthogonal, 9, 1000, "at most 8 orthogonal.*1024"),
        (partial(ensembles.correlated, correlation=-0.1), 2, 4, "correlation"),
        (partial(ensembles.biased, bias=2), 2, 4, "bias"),
        (ensembles.sparse, 2, 4, "0 of 4 units"),
        (ensembles.sparse, 0, 40, "count"),
        (ensembles.drawn_from([[1, -1]]), 2, 2, "Cannot draw 2"),
        (ensembles.drawn_from([[1, -1]]), 1, 3, "have 2 units"),
    ],
)
def test_impossible_requests_are_named(ensemble, count, size, message):
    with pytest.raises(InputError, match=message):
        ensemble(KEY, count, size)


def test_the_example_finds_the_capacity_only_between_its_loads():
    case = rule_capacities.Case("", "pseudo-inverse", 16, "stable", (0.5, 1.0), "")
    assert rule_capacities.capacity(case, trials=2) == pytest.approx(0.75)
    assert np.isnan(rule_capacities.capacity(case._replace(loads=(1.0,)), trials=2))
