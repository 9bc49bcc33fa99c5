import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnann.errors import InputError
from fnann.hopfield import analysis
from fnann.hopfield.extrapolation import extrapolate
from tests.hopfield.invented import falling, sweep_of

SIZES = np.array([400, 1600, 6400])
LOADS = [0.10, 0.12, 0.14, 0.16, 0.18, 0.20, 0.22]
HALVES = 0.138 + 0.8 / np.sqrt(SIZES)
WIDTH = 0.02
# Hebb's half loads, each measured with thousands of cues at three close loads, and their limit.
MEASURED = {250: 0.19183, 500: 0.17488, 1000: 0.16415, 2000: 0.15679, 4000: 0.15187, 8000: 0.14852}
LIMIT = 0.1412


@given(st.floats(0.11, 0.15), st.floats(0, 1), st.permutations(LOADS))
def test_a_planted_critical_load_is_found_whatever_the_order_of_loads(value, slope, loads):
    halves = value + slope / np.sqrt(SIZES)
    retrieved = falling(halves, loads, WIDTH, cues=10_000)
    found = analysis.critical_load(sweep_of(SIZES, loads, retrieved))
    assert [half.load for half in found.half_loads] == pytest.approx(halves, abs=5e-5)
    assert found.value == pytest.approx(value, abs=1e-4)
    assert found.notes == ()


def test_coarse_loads_do_not_bend_a_half_load():
    loads = [0.1, 0.14, 0.18, 0.26]  # a straight line between the middle two gives 0.1529
    found = analysis.critical_load(sweep_of([400], loads, falling([0.15], loads, WIDTH)))
    assert found.half_loads[0].load == pytest.approx(0.15, abs=1e-4)


def test_the_measured_half_loads_give_their_known_limit():
    sizes, halves = np.transpose(list(MEASURED.items()))
    limit = extrapolate(sizes, halves, np.hypot(1e-4, 0.29 / sizes))
    assert limit.doubt is None and limit.systematic < limit.error < 0.0005
    # The limit is itself known to 0.0004. A straight line gives 0.1389.
    assert abs(limit.coefficients[0] - LIMIT) < np.hypot(limit.error, 0.0004)


def test_the_error_covers_the_limit_about_as_often_as_it_claims():
    random, pulls = np.random.default_rng(0), []
    for _ in range(150):
        sizes = np.sort(random.choice(list(MEASURED), random.integers(3, 6), replace=False))
        loads = np.arange(random.choice([0.104, 0.108, 0.112]), 0.24, random.choice([0.004, 0.012]))
        halves = [MEASURED[size] for size in sizes]
        chance = falling(halves, loads, 0.56 / np.sqrt(sizes), 1).mean(-1)
        networks = (
            random.random((*chance.shape[:2], random.choice([8, 16]), 16)) < chance[..., None]
        )
        twins = networks.repeat(2, axis=-1)  # a network's cues are not independent
        found = analysis.critical_load(sweep_of(sizes, loads, twins))
        if found.value is not None:
            pulls.append(abs(found.value - LIMIT) / found.error)
    assert len(pulls) > 140
    assert 0.6 < np.mean(np.less(pulls, 1)) < 0.85 and np.mean(np.less(pulls, 2)) > 0.92


@pytest.mark.parametrize(
    ("sizes", "law"),
    [
        ([50, 100, 200], lambda n: n / (4 * np.log(n))),  # a dense memory of order 3
        ([100, 200], lambda n: n / (4 * np.log(n))),
        ([250, 1000, 4000], lambda n: 3 / np.sqrt(n)),
        ([250, 1000, 4000, 16000], lambda n: 0.1 + 0.01 * np.log(n)),
    ],
)
def test_half_loads_that_do_not_settle_give_no_value(sizes, law):
    halves = law(np.array(sizes))
    loads = np.geomspace(halves.min() / 2, 2 * halves.max(), 30)
    found = analysis.critical_load(sweep_of(sizes, loads, falling(halves, loads, halves / 10)))
    assert (found.value, found.error, len(found.half_loads)) == (None, None, len(sizes))
    assert "do not converge" in found.notes[-1]


def test_half_loads_that_jump_about_give_no_value():
    sweep = sweep_of(
        [500, 1000, 2000, 4000], LOADS, falling([0.17, 0.16, 0.168, 0.16], LOADS, WIDTH)
    )
    assert "do not converge" in analysis.critical_load(sweep).notes[-1]


def test_a_single_trial_has_no_error_and_so_no_value():
    found = analysis.critical_load(sweep_of(SIZES, LOADS, falling(HALVES, LOADS, WIDTH, trials=1)))
    assert found.value is None and {half.error for half in found.half_loads} == {None}


@pytest.mark.parametrize(("loads", "remedy"), [([0.1, 0.15], "higher"), ([0.17, 0.2], "lower")])
def test_loads_that_do_not_bracket_it_give_no_value(loads, remedy):
    found = analysis.critical_load(sweep_of(SIZES, loads, falling(HALVES, loads, WIDTH)))
    assert (found.value, len(found.half_loads)) == (None, 1)
    assert f"do not bracket it at N = 1,600: add {remedy} loads" in " ".join(found.notes)


def test_a_collapse_between_two_loads_gives_no_value_and_an_error_as_wide_as_the_gap():
    found = analysis.critical_load(sweep_of(SIZES, [0.1, 0.3], falling(HALVES, [0.1, 0.3], 0.01)))
    assert found.value is None and "add loads near 0.2" in found.notes[0]
    assert all(
        abs(h.load - true) < h.error for h, true in zip(found.half_loads, HALVES, strict=True)
    )


def self_held_from(load):
    """From this load on, the cues that fail do so only because they are self-held."""
    sweep = sweep_of(SIZES, LOADS, falling(HALVES, LOADS, WIDTH))
    held = ~sweep.retrieved & (np.reshape(LOADS, (1, -1, 1, 1)) >= load)
    tallies = sweep.tallies._replace(indifferent=400 * held, missed=sweep.tallies.missed * ~held)
    return sweep._replace(tallies=tallies)


def test_a_crossing_made_by_self_held_patterns_gives_no_critical_load():
    found = analysis.critical_load(self_held_from(0))
    assert (found.value, found.half_loads) == (None, ())
    assert "at a load of 0.18 its patterns are merely self-held" in found.notes[0]


def test_self_held_patterns_past_the_crossing_change_nothing():
    sweep = self_held_from(0.2)
    assert sweep.self_held.any()
    assert analysis.critical_load(sweep) == analysis.critical_load(self_held_from(1))


def test_theory_predicts_the_half_load_only_while_its_overlap_counts_as_retrieved():
    sweep = sweep_of([400], [0.1], np.ones((1, 1, 1, 1)), temperature=0.2)
    assert analysis.predicted_critical_load(sweep) == pytest.approx(0.12256, abs=1e-5)
    assert analysis.predicted_critical_load(sweep._replace(temperature=0.5)) is None
    assert analysis.predicted_critical_load(sweep._replace(rule="storkey")) is None


def test_planted_basin_radii_are_found_and_others_are_not_invented():
    noises = [0.3, 0.0, 0.1, 0.2]
    retrieved = falling([0.9, 0.23, -0.5], noises, 0.1)
    sweeps = [
        sweep_of([400], [0.02, 0.1, 0.3], retrieved[None, :, i], noise=noise)
        for i, noise in enumerate(noises)
    ]
    assert [r["radius"] for r in analysis.basin_radii(sweeps)] == [
        None,
        pytest.approx(0.23, abs=1e-3),
        0,
    ]
    assert analysis.basin_radii(sweeps[2:])[2]["radius"] is None
    with pytest.raises(InputError, match="differ only in noise"):
        analysis.basin_radii([sweeps[0], sweeps[1]._replace(rule="storkey")])
