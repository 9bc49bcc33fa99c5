import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fnann import hopfield
from tests.hopfield.literal import hebb_counts, signs


@given(st.integers(0, 2**31))
def test_energy_and_overlap_equal_their_formulas(seed):
    patterns, states = signs(seed, 130, 21), signs(seed + 1, 3, 21).astype(int)
    weights, memory = hebb_counts(patterns) / 21, hopfield.store(patterns)
    np.testing.assert_allclose(memory.matrix(), weights, rtol=1e-6)
    expected = [-s @ weights @ s / 2 for s in states]
    np.testing.assert_allclose(hopfield.energy(memory, states), expected, atol=1e-4)
    np.testing.assert_allclose(hopfield.energy(weights, states), expected, atol=1e-4)
    np.testing.assert_allclose(hopfield.overlap(patterns, states), states @ patterns.T / 21, 1e-6)


def test_crosstalk_is_the_lectures_sum():
    x = signs(0, 4, 9).astype(int)
    expected = np.zeros((4, 9))
    for nu, i, mu, j in np.ndindex(4, 9, 4, 9):
        if mu != nu and j != i:
            expected[nu, i] -= x[nu, i] * x[mu, i] * x[mu, j] * x[nu, j] / 9
    np.testing.assert_allclose(hopfield.crosstalk(x), expected, atol=1e-6)


def test_overlaps_taken_a_few_patterns_at_a_time_keep_their_order():
    patterns, states = signs(0, 300, 4100), signs(1, 2, 4100).astype(int)
    np.testing.assert_allclose(hopfield.overlap(patterns, states), states @ patterns.T / 4100, 1e-6)
