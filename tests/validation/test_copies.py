import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fnann.validation.copies import with_copies_together


@given(st.integers(0, 2**31), st.booleans())
def test_rows_share_a_group_exactly_when_they_are_equal(seed, signs):
    random = np.random.default_rng(seed)
    rows = random.choice([-1.0, 1], (60, 40)) if signs else random.normal(size=(60, 4))
    rows[:9, 0], source = np.nan, random.integers(60, size=150)
    groups, copies = with_copies_together(rows[source], None)
    assert copies == 150 - len(set(source))
    assert np.array_equal(groups[:, None] == groups, source[:, None] == source)


def test_copies_join_the_groups_that_hold_them():
    x = np.random.default_rng(0).normal(size=(40, 3))
    x[39] = x[0]
    groups = with_copies_together(x, np.array(list("abcd")).repeat(10))[0]
    assert len(set(groups[[*range(10), *range(30, 40)]])) == 1 and len(set(groups)) == 3


def test_rows_that_are_equal_by_chance_are_no_copies():
    answers = np.random.default_rng(0).integers(3, size=(1000, 5))
    for x in answers, np.eye(3)[answers].reshape(1000, -1), answers[:, :1]:
        assert with_copies_together(x.astype(float), None) == (None, 0)
