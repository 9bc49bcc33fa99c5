"""Run the trials of one size in chunks, over every core, device and host."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import jax
import numpy as np
from jax.sharding import Mesh, PartitionSpec

from fnann import device
from fnann.hopfield import sharding
from fnann.hopfield.experiment import Experiment
from fnann.hopfield.trial import Design, Trial, any_trial, hebbian_trials

CHUNK_BYTES = {"cpu": 2**26, "accelerator": 2**32}  # small enough to report progress often
CHUNKS_A_ROUND = 4  # for each thread, between one meeting of the hosts and the next

Result = TypeVar("Result")


class Layout(NamedTuple):
    """How one host works through its trials."""

    devices: tuple[Any, ...]
    threads: int
    length: int  # trials in a chunk


def run_trials(
    experiment: Experiment, design: Design, jobs: np.ndarray
) -> Generator[tuple[slice, Trial], None, None]:
    """Run each (K, trial) row of `jobs`. Yield the rows of each chunk in turn, with its results."""
    hosts = jax.process_count()
    if hosts == 1:
        yield from run_trials_alone(experiment, design, jobs)
        return
    layout = _layout(experiment, design, -(-len(jobs) // hosts))
    share = int(sharding.from_leader(np.int32(CHUNKS_A_ROUND * layout.threads * layout.length)))
    for rows in _slices(len(jobs), hosts * share):
        mine = jobs[rows][jax.process_index() :: hosts]
        results = np.zeros((share, len(Trial._fields), design.cues), np.int32)
        with sharding.failing_together():
            for part, tallies in _on_this_host(experiment, design, layout, mine):
                results[part] = np.stack(tallies, axis=1)
        dealt_back = np.concatenate(list(sharding.from_each_host(results).swapaxes(0, 1)))
        yield rows, Trial(*dealt_back[: len(jobs[rows])].swapaxes(0, 1))


def run_trials_alone(
    experiment: Experiment, design: Design, jobs: np.ndarray
) -> Iterator[tuple[slice, Trial]]:
    """`run_trials` without the help of any other host."""
    return _on_this_host(experiment, design, _layout(experiment, design, len(jobs)), jobs)


def _layout(experiment: Experiment, design: Design, jobs: int) -> Layout:
    devices, budget = device.local(), device.free_bytes() // 2
    fitting = max(1, budget // experiment.peak_bytes(design))
    if device.kind() == "cpu":  # its devices share one memory
        devices = devices[:fitting]
        fitting //= len(devices)
    each = max(1, min(device.workers() // len(devices), fitting))  # programs at once on a device
    if not experiment.is_classic:
        return Layout(devices, each * len(devices), 1)
    most = min(CHUNK_BYTES[device.kind()] // design.peak_bytes(), fitting // each)
    length = max(1, min(most, -(-jobs // len(devices)) // (4 * each - 3)))
    return Layout(devices, each, length * len(devices))


def _on_this_host(
    experiment: Experiment, design: Design, layout: Layout, jobs: np.ndarray
) -> Iterator[tuple[slice, Trial]]:
    def classic(rows: slice) -> tuple[slice, Trial]:
        # The last chunk is filled up with one-pattern networks, so that it compiles nothing new.
        used = len(jobs[rows])
        filled = np.pad(jobs[rows], ((0, layout.length - used), (0, 0)), constant_values=1)
        results = _sharded(design, layout.devices)(experiment.key, *filled.T)
        return rows, Trial(*(np.asarray(part)[:used] for part in results))

    def general(rows: slice) -> tuple[slice, Trial]:
        count, trial = map(int, jobs[rows.start])
        with jax.default_device(layout.devices[rows.start % len(layout.devices)]):
            rule, ensemble = experiment.rule, experiment.ensemble
            results = any_trial(design, rule, ensemble, experiment.key, count, trial)
        return rows, Trial(*(np.asarray(part)[None] for part in results))

    run = device.with_callers_settings(classic if experiment.is_classic else general)
    with closing(_in_threads(run, _slices(len(jobs), layout.length), layout.threads)) as results:
        yield from results


@cache
def _sharded(design: Design, devices: tuple[Any, ...]) -> Callable[..., Trial]:
    """`hebbian_trials`, with an equal share of the trials on each device."""
    trials = partial(hebbian_trials, design)
    if len(devices) == 1:
        return trials
    mesh, whole, split = Mesh(devices, ("trials",)), PartitionSpec(), PartitionSpec("trials")
    inputs = (whole, split, split)
    return jax.jit(
        jax.shard_map(trials, mesh=mesh, in_specs=inputs, out_specs=split, check_vma=False)
    )


def _slices(total: int, length: int) -> Iterator[slice]:
    return (slice(start, min(start + length, total)) for start in range(0, total, length))


def _in_threads(
    run: Callable[[slice], Result], chunks: Iterable[slice], threads: int
) -> Generator[Result, None, None]:
    """Like `Executor.map`, but it queues only a few chunks, and Ctrl-C waits for none."""
    pool = ThreadPoolExecutor(threads)
    queue: deque[Future[Result]] = deque()
    try:
        for chunk in chunks:
            queue.append(pool.submit(run, chunk))
            if len(queue) > 8 * threads:
                yield queue.popleft().result()
        while queue:
            yield queue.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
