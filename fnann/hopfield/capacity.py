"""The capacity sweep: many trials at each size and load."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from fnann.hopfield import sharding
from fnann.hopfield.chunks import run_trials
from fnann.hopfield.experiment import (
    AnyEnsemble,
    AnyRule,
    Experiment,
    Grid,
    check_fits,
    checked_experiment,
    checked_grid,
)
from fnann.hopfield.results import Sweep
from fnann.hopfield.trial import Trial


class Batch(NamedTuple):
    """Finished trials, one a row, named in a way that does not depend on the grid."""

    networks: np.ndarray  # (rows, 3): N, K, trial
    tallies: Trial  # each (rows, cues)

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        return jax.tree.map(lambda *parts: np.concatenate(parts).astype(np.int32, "C"), *batches)


class Ledger(NamedTuple):
    """A grid's results so far."""

    done: np.ndarray  # (sizes, loads, trials)
    tallies: Trial  # each (sizes, loads, trials, cues)

    @classmethod
    def empty(cls, grid: Grid, cues: int) -> "Ledger":
        tallies = Trial(*(np.zeros((*grid.shape, cues), np.int32) for _ in Trial._fields))
        return cls(np.zeros(grid.shape, bool), tallies)

    def enter(self, places: tuple, tallies: Trial) -> None:
        self.done[places] = True
        for whole, part in zip(self.tallies, tallies, strict=True):
            whole[places] = part


def capacity_sweep(
    key: Array,
    sizes: Sequence[int],
    loads: Sequence[float],
    trials: int = 16,
    cues: int = 64,
    noise: float = 0.0,
    update: str = "sequential",
    *,
    rule: AnyRule = "hebb",
    ensemble: AnyEnsemble = "random",
    temperature: float = 0.0,
    max_steps: int | None = None,
    progress: Callable[[float], None] = lambda fraction: None,
) -> Sweep:
    """Measure recall in `trials` fresh networks of K = round(load * N) patterns.

    A cue is a stored pattern with round(noise * N) bits flipped; a network's cues are spread
    evenly over the order of storage. Trials are shared among all devices and hosts. A trial's
    numbers depend on (key, N, K, trial) alone, not on those or on which other points are asked for.

    `rule` is a name, a function from patterns to weights, or fixed (N, N) weights. `ensemble` is a
    name, a function of (key, K, N), or an array of patterns from which each trial draws its own.

    >>> sweep = capacity_sweep(jax.random.key(0), [200], [0.02, 0.4], trials=4, cues=4)
    >>> sweep.retrieved.mean(axis=(2, 3))
    array([[1., 0.]])
    """
    with sharding.failing_together():
        grid = checked_grid(sizes, loads, trials)
        plan = checked_experiment(key, cues, noise, update, temperature, max_steps, rule, ensemble)
        check_fits(grid, [plan])
    check_hosts_agree(grid, [plan])
    return complete(plan, grid, Ledger.empty(grid, plan.cues), progress)


def complete(
    plan: Experiment,
    grid: Grid,
    ledger: Ledger,
    progress: Callable[[float], None],
    record: Callable[[Batch], None] = lambda batch: None,
) -> Sweep:
    """Run the trials that the ledger lacks, and pass each batch to `record` as it ends."""
    work = np.square(grid.sizes, dtype=float)
    done, total = work @ ledger.done.sum(axis=(1, 2)), work.sum() * ledger.done[0].size
    for i, size in enumerate(grid.sizes):
        trial, load = np.nonzero(~ledger.done[i].T)  # each chunk gets a mixture of loads
        networks = np.c_[np.full_like(load, size), grid.counts(size)[load], trial].astype(np.int32)
        with closing(run_trials(plan, plan.design(grid, size), networks[:, 1:])) as chunks:
            for rows, tallies in chunks:
                ledger.enter((i, load[rows], trial[rows]), tallies)
                done += len(networks[rows]) * work[i]
                with sharding.failing_together():
                    record(Batch(networks[rows], tallies))
                    progress(float(done / total))
    names = plan.update, plan.rule_name, plan.ensemble_name
    return Sweep(grid.sizes, grid.loads, plan.noise, plan.temperature, *names, ledger.tallies)


def check_hosts_agree(grid: Grid, plans: Sequence[Experiment]) -> None:
    """Hosts with different settings would mix their trials into one result."""
    if jax.process_count() > 1:
        seed = jax.random.key_data(plans[0].key).tolist()
        plain = [
            [field for field in plan if isinstance(field, str | int | float)] for plan in plans
        ]
        sharding.check_same(repr((seed, grid, plain)))
