import jax
import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from fnann import hopfield
from fnann.errors import InputError
from fnann.hopfield import lots

KEY = jax.random.key(0)


def test_random_patterns_are_fair_and_independent():
    x = np.asarray(hopfield.random_patterns(KEY, 4000, 45), float)
    assert set(np.unique(x)) == {-1, 1}
    assert np.abs(x.mean(0)).max() < 4.5 / np.sqrt(4000)
    assert np.abs(x.T @ x / 4000 - np.eye(45)).max() < 5 / np.sqrt(4000)


@given(st.integers(0, 2**31 - 1), st.sampled_from([0, 0.01, 0.15, 0.5, 1]) | st.floats(0, 1))
def test_corrupt_flips_exactly_the_stated_number(seed, noise):
    cues = np.asarray(hopfield.corrupt(jax.random.key(seed), np.ones((5, 77)), noise))
    assert ((cues == -1).sum(1) == round(noise * 77)).all()


def test_every_unit_is_as_likely_to_be_corrupted():
    flipped = (np.asarray(hopfield.corrupt(KEY, np.ones((6000, 11)), 0.3)) == -1).sum(0)
    assert scipy.stats.chisquare(flipped).pvalue > 1e-3


def test_every_order_is_as_likely():
    orders = jax.jit(jax.vmap(lambda key: lots.shuffle(key, 3)))(jax.random.split(KEY, 6000))
    seen, counts = np.unique(orders, axis=0, return_counts=True)
    assert len(seen) == 6
    assert (np.sort(seen) == [[0, 1, 2]]).all()
    assert scipy.stats.chisquare(counts).pvalue > 1e-3


def test_a_mask_blanks_or_scrambles_its_region_and_nothing_else():
    patterns, region = np.ones((50, 40)), np.arange(40) < 10
    blank, scrambled = (np.asarray(hopfield.mask(patterns, region, key=key)) for key in (None, KEY))
    assert (blank == np.where(region, -1, 1)).all()
    assert (scrambled[:, 10:] == 1).all()
    assert abs(scrambled[:, :10].mean()) < 0.2


@pytest.mark.parametrize("region", [[True, False], [0, 1, 2]])
def test_a_region_must_be_true_or_false_for_each_unit(region):
    with pytest.raises(InputError, match="region"):
        hopfield.mask([1, 1, 1], region)
