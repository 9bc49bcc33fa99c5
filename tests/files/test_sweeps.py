import errno
import json
import os
import shutil
import signal
from functools import partial
from pathlib import Path

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fnann import hopfield
from fnann.errors import InputError
from fnann.files import sweeps
from fnann.files.sweeps import load_sweep, load_sweeps, saved_sweep, saved_sweeps
from fnann.hopfield import capacity, rules
from tests.hopfield.literal import hebb_counts

SETTINGS = {
    "key": jax.random.key(7),
    "sizes": [64],
    "loads": [0.05, 0.25],
    "trials": 2,
    "cues": 4,
    "noise": 0.1,
}
KILLED = """
import os, signal, jax
from fnann.files.sweeps import saved_sweep
die = lambda fraction: os.kill(os.getpid(), signal.SIGKILL)
saved_sweep("run", jax.random.key(7), [64, 32], [0.05, 0.25], 2, 4, 0.1, progress=die)
"""


def save(folder, **changes):
    return saved_sweep(folder, **SETTINGS | changes)


def assert_unbroken(sweep, **changes):
    np.testing.assert_equal(sweep, hopfield.capacity_sweep(**SETTINGS | changes))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def ran(monkeypatch):
    """The (N, K, trial) of each trial that is run."""
    networks, run_trials = [], capacity.run_trials

    def spy(plan, design, jobs):
        networks.extend((design.size, *job) for job in jobs.tolist())
        return run_trials(plan, design, jobs)

    monkeypatch.setattr(capacity, "run_trials", spy)
    return networks


def test_a_saved_sweep_equals_an_unsaved_one_and_loads_again(tmp_path):
    assert_unbroken(save(tmp_path / "new" / "run"))
    assert_unbroken(load_sweep(tmp_path / "new" / "run"))
    manifest = json.loads((tmp_path / "new/run/sweep.json").read_text())
    assert (manifest["version"], manifest["experiments"][0]["seed"]) == (2, 7)
    assert manifest["versions"]["jax"] == jax.__version__


def test_only_new_trials_loads_and_sizes_are_run(tmp_path, ran):
    save(tmp_path)
    first, larger = set(ran), {"sizes": [32, 64], "loads": [0.05, 0.1, 0.25], "trials": 3}
    grown = save(tmp_path, **larger)
    assert len(first) == 4 and len(ran) == len(set(ran)) == 18
    assert_unbroken(save(tmp_path))
    assert len(ran) == 18 + 4  # those four are the unsaved sweep's
    assert_unbroken(grown, **larger)
    assert_unbroken(load_sweep(tmp_path), **larger)


GRIDS = st.fixed_dictionaries(
    {
        "loads": st.lists(st.sampled_from([0.05, 0.051, 0.25]), min_size=1, max_size=3),
        "trials": st.integers(1, 3),
    }
)


@settings(max_examples=5)
@given(st.lists(GRIDS, min_size=2, max_size=3))
def test_a_folders_history_never_changes_a_number(tmp_path_factory, grids):
    folder = tmp_path_factory.mktemp("run")
    for grid in grids:
        grid["loads"].append(0.25)  # so that one compiled program serves
        assert_unbroken(save(folder, rule=hebb_counts, **grid), rule=hebb_counts, **grid)


def test_ctrl_c_keeps_finished_trials(tmp_path, ran, monkeypatch):
    def halfway(fraction):
        if fraction >= 0.75:
            raise KeyboardInterrupt

    monkeypatch.setattr(sweeps, "SHORTEST_WAIT", 60)
    with pytest.raises(KeyboardInterrupt):
        save(tmp_path, rule=hebb_counts, progress=halfway)
    with pytest.raises(InputError, match="unfinished"):
        load_sweep(tmp_path)
    ran.clear()
    resumed = save(tmp_path, rule=hebb_counts)
    assert len(ran) == 1
    assert_unbroken(resumed, rule=hebb_counts)


def test_a_killed_sweep_leaves_no_stale_lock_and_resumes(tmp_path, python, ran):
    assert python("-c", KILLED).status == -signal.SIGKILL
    draft = tmp_path / "run/trials/.half.safetensors.0123.part"
    draft.write_bytes(b"half")
    resumed = save(tmp_path / "run", sizes=[64, 32])
    assert 0 < len(ran) < 8 and not draft.exists()
    assert_unbroken(resumed, sizes=[64, 32])


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_a_sweep_resumes_after_a_full_disk(tmp_path, monkeypatch, writes):
    room = iter(range(writes))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        save(tmp_path, rule=hebb_counts)
    assert_unbroken(save(tmp_path, rule=hebb_counts), rule=hebb_counts)


def test_quick_trials_share_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sweeps, "SHORTEST_WAIT", 60)
    save(tmp_path, rule=hebb_counts, trials=10)
    assert len(list(tmp_path.glob("trials/*"))) == 2


def scaled(patterns, by):
    return by * hebb_counts(patterns)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"key": jax.random.key(8)}, "seed 7, not 8"),
        ({"cues": 5}, "cues 4, not 5"),
        ({"update": "random"}, "update sequential, not random"),
        ({"noise": 0.2}, "noise 0.1, not 0.2"),
        ({"temperature": 0.5}, "temperature 0.0, not 0.5"),
        ({"max_steps": 3}, "max_steps 1000, not 3"),
        ({"rule": "storkey"}, "rule .*, not storkey"),
        ({"ensemble": "biased"}, "ensemble random, not biased"),
        ({"rule": partial(scaled, by=np.array(-1))}, "The rule has changed"),
    ],
)
def test_other_settings_are_refused_by_name_and_change_nothing(tmp_path, change, message):
    original = {"rule": partial(scaled, by=np.array(1))}
    save(tmp_path, **original)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=message):
        save(tmp_path, **original | change)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("grid", [{}, {"trials": 3}, {"sizes": [32]}, {"loads": [0.05]}])
def test_a_rule_is_judged_by_what_it_does_wherever_the_change_lies(tmp_path, grid):
    def rule(patterns):
        bound = float((tmp_path / "bound").read_text())
        return np.clip(hebb_counts(patterns), -bound, bound)

    (tmp_path / "bound").write_text("99")
    save(tmp_path / "run", rule=rule)
    before = contents(tmp_path / "run")
    (tmp_path / "bound").write_text("3")  # which three patterns never reach
    with pytest.raises(InputError, match=r"rule has changed.* N = 64, K = 16"):
        save(tmp_path / "run", rule=rule, **grid)
    assert contents(tmp_path / "run") == before
    (tmp_path / "bound").write_text("100")
    assert_unbroken(save(tmp_path / "run", rule=rule, **grid), rule=rule, **grid)


def test_another_stream_of_random_numbers_is_refused(tmp_path):
    save(tmp_path)
    jax.config.update("jax_threefry_partitionable", False)
    try:
        with pytest.raises(InputError, match="JAX's stream of random numbers"):
            save(tmp_path)
    finally:
        jax.config.update("jax_threefry_partitionable", True)


def test_one_changed_bit_in_an_array_of_patterns_is_refused(tmp_path):
    pool = np.array(hopfield.random_patterns(jax.random.key(0), 500, 64))
    save(tmp_path, ensemble=pool)
    pool[77, 7] *= -1
    with pytest.raises(InputError, match="other patterns or weights"):
        save(tmp_path, ensemble=pool)


def test_two_rules_of_one_name_keep_their_own_trials(tmp_path):
    twins = [lambda x: hebb_counts(x), lambda x: -hebb_counts(x)]
    run = partial(saved_sweeps, tmp_path, *list(SETTINGS.values())[:5])
    first = run(rules=twins)
    assert first[0].retrieved.any() and not first[1].retrieved.any()
    np.testing.assert_equal(run(rules=twins), first)
    with pytest.raises(InputError, match="rule has changed"):
        run(rules=twins[::-1])


def test_a_rule_that_fails_at_once_can_be_mended(tmp_path):
    with pytest.raises(ZeroDivisionError):
        save(tmp_path, rule=lambda x: 1 / 0)
    assert save(tmp_path, rule=hebb_counts).rule == "hebb_counts"


def test_several_experiments_share_a_folder_that_is_held_to_the_end(tmp_path):
    def run(chosen, **options):
        return saved_sweeps(tmp_path, *list(SETTINGS.values())[:5], rules=chosen, **options)

    def finish(results):
        with pytest.raises(InputError, match="Another sweep is writing"):
            run(["hebb", hebb_counts])
        (tmp_path / "points.csv").write_text(str(len(results)))

    first = run(["hebb", hebb_counts], noises=[0.1], finish=finish)
    assert (tmp_path / "points.csv").read_text() == "2"
    np.testing.assert_equal(load_sweeps(tmp_path), first)
    np.testing.assert_equal(run([hebb_counts, "hebb"], noises=[0.1]), first[::-1])
    with pytest.raises(InputError, match="rule hebb, hebb_counts, not hebb"):
        run(["hebb"], noises=[0.1])
    with pytest.raises(InputError, match="load_sweeps"):
        load_sweep(tmp_path)


@pytest.mark.parametrize("name", ["points.csv", "sweep.json"])
def test_another_folder_is_left_as_it_was(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=name):
        save(tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"{}"}


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("trials/*", lambda content: content[:-9], "safetensors is damaged"),
        ("trials/*", lambda content: content[:-1] + b"\x01", "safetensors is damaged"),
        ("sweep.json", lambda content: content[:40], "sweep.json is damaged"),
        ("sweep.json", lambda content: content.replace(b"0.1", b"0.2"), "was edited"),
        ("sweep.json", lambda content: content.replace(b'on": 2', b'on": 3'), "format 3"),
    ],
)
def test_damage_is_named(tmp_path, pattern, damage, message):
    save(tmp_path)
    path = min(tmp_path.glob(pattern))
    path.write_bytes(damage(path.read_bytes()))
    for read in (save, load_sweep):
        with pytest.raises(InputError, match=message):
            read(tmp_path)
    if pattern != "sweep.json":
        path.unlink()
        assert_unbroken(save(tmp_path))


def test_a_sweep_saved_by_the_first_release_opens_and_its_seed_gives_the_same_numbers():
    sweep = load_sweep(Path(__file__).parents[1] / "fixtures/sweep")
    assert sweep.retrieved.sum(axis=(2, 3)).tolist() == [[12, 12, 7, 0], [12, 10, 5, 0]]
    assert sweep.overlap[:, 2].mean(axis=(1, 2)) == pytest.approx([0.89, 0.746667], abs=1e-6)
    again = hopfield.capacity_sweep(jax.random.key(0), [50, 100], [0.04, 0.16, 0.24, 0.4], 3, 4)
    np.testing.assert_equal(sweep, again)


@pytest.mark.parametrize("name", ["sweep-1-own-rules", "sweep-2"])
def test_a_stored_sweep_resumes_and_grows(tmp_path, ran, name):
    folder = shutil.copytree(Path(__file__).parents[1] / "fixtures" / name, tmp_path / name)
    chosen = ["hebb", hebb_counts, partial(rules.dense, order=4)]
    grown = saved_sweeps(folder, jax.random.key(7), [64], [0.05, 0.25], 3, 4, rules=chosen)
    assert len(ran) == 3 * 2  # each rule's third trial, at both loads
    np.testing.assert_equal(load_sweeps(folder), grown)
    for rule, sweep in zip(chosen, grown, strict=True):
        assert_unbroken(sweep, rule=rule, trials=3, noise=0.0)
