"""Capacity sweeps that save as they go, resume, grow, and load again."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from jax import Array

from fnann.errors import InputError
from fnann.files import sweep_folders as folders
from fnann.files.sweep_folders import Manifest
from fnann.files.sweep_settings import Settings, check_reproduced, labelled, matched, settings_of
from fnann.hopfield import sharding
from fnann.hopfield.capacity import Batch, Ledger, check_hosts_agree, complete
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

# Between saves: a hundredth of the time so far, within these bounds, so that files stay few.
SHORTEST_WAIT, LONGEST_WAIT = 1.0, 60.0  # seconds


def saved_sweep(
    folder: str | Path,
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
    """`hopfield.capacity_sweep`, with the same numbers, saved in `folder` as it goes.

    Called again, it runs only the trials that the folder lacks: those after an interruption, or
    those of more trials, loads or sizes. Any other change of settings is refused, and so is a
    rule or an ensemble that no longer gives the saved results: a few trials are redone to see.
    """
    return saved_sweeps(
        folder,
        key,
        sizes,
        loads,
        trials,
        cues,
        update,
        noises=[noise],
        temperatures=[temperature],
        rules=[rule],
        ensemble=ensemble,
        max_steps=max_steps,
        progress=progress,
    )[0]


def saved_sweeps(
    folder: str | Path,
    key: Array,
    sizes: Sequence[int],
    loads: Sequence[float],
    trials: int = 16,
    cues: int = 64,
    update: str = "sequential",
    *,
    noises: Sequence[float] = (0.0,),
    temperatures: Sequence[float] = (0.0,),
    rules: Sequence[AnyRule] = ("hebb",),
    ensemble: AnyEnsemble = "random",
    max_steps: int | None = None,
    progress: Callable[[float], None] = lambda fraction: None,
    finish: Callable[[list[Sweep]], None] = lambda sweeps: None,
) -> list[Sweep]:
    """`saved_sweep` for each of `product(rules, noises, temperatures)`, in one folder.

    `finish(sweeps)` runs at the end while the folder is still held, to write tables and plots
    there. Of several hosts, all get the sweeps, and only the leader writes or calls `finish`.
    """
    folder, plans, asked = Path(folder).expanduser(), [], []
    with sharding.failing_together():
        grid = checked_grid(sizes, loads, trials)
        _check_lists(rules=rules, noises=noises, temperatures=temperatures)
        for rule, noise, heat in product(rules, noises, temperatures):
            plan = checked_experiment(key, cues, noise, update, heat, max_steps, rule, ensemble)
            plans.append(plan)
            asked.append(settings_of(plan, rule, ensemble))
        check_fits(grid, plans)
    check_hosts_agree(grid, plans)
    sharding.check_same(folders.digest(asked))
    return _run(folder, grid, plans, asked, progress, finish)


def load_sweeps(folder: str | Path) -> list[Sweep]:
    """The sweeps in a folder, over the largest grid that is finished. Nothing in it is ever run."""
    folder = Path(folder).expanduser()
    manifest = folders.read_manifest(folder)
    for grid in _grids_by_extent(manifest):
        ledgers = [_ledger(_saved(folder, each), each, grid) for each in manifest["experiments"]]
        if all(ledger.done.all() for ledger in ledgers):
            names = "noise", "temperature", "update", "rule", "ensemble"
            return [
                Sweep._make([grid.sizes, grid.loads, *map(settings.get, names), ledger.tallies])
                for settings, ledger in zip(manifest["experiments"], ledgers, strict=True)
            ]
    raise InputError(f"The sweep in {folder} is unfinished. Run it again, and it will resume.")


def load_sweep(folder: str | Path) -> Sweep:
    """What `saved_sweep` left in a folder."""
    sweeps = load_sweeps(folder)
    if len(sweeps) > 1:
        raise InputError(f"{folder} holds {len(sweeps)} sweeps. Read them with load_sweeps.")
    return sweeps[0]


def _run(
    folder: Path,
    grid: Grid,
    plans: list[Experiment],
    asked: list[Settings],
    progress: Callable[[float], None],
    finish: Callable[[list[Sweep]], None],
) -> list[Sweep]:
    def record(index: int, batch: Batch) -> None:
        if sharding.is_leader():
            saver.add(experiments[index]["label"], batch)

    def report(index: int, fraction: float) -> None:
        progress((index + fraction) / len(plans))

    with ExitStack() as stack:
        with sharding.failing_together():
            if sharding.is_leader():
                stack.enter_context(folders.held(folder))
                experiments, manifest = _manifest_with(folder, asked, grid)
                ledgers = [
                    _checked_ledger(folder, plan, settings, grid)
                    for plan, settings in zip(plans, experiments, strict=True)
                ]
                saver = stack.enter_context(_saving(folder, manifest))
            else:
                ledgers = [Ledger.empty(grid, plan.cues) for plan in plans]
        sweeps = [
            complete(plans[i], grid, ledger, partial(report, i), partial(record, i))
            for i, ledger in enumerate(sharding.from_leader(ledgers))
        ]
        with sharding.failing_together():
            progress(1.0)
            if sharding.is_leader():
                saver.save()
                finish(sweeps)
    return sweeps


class _Saver:
    """Gathers finished trials, and writes them out now and then."""

    def __init__(self, folder: Path, manifest: Manifest | None) -> None:
        self.folder, self.manifest = folder, manifest
        self.waiting: dict[str, list[Batch]] = {}
        self.start = self.due = time.monotonic()

    def add(self, experiment: str, batch: Batch) -> None:
        self.waiting.setdefault(experiment, []).append(batch)
        if time.monotonic() >= self.due:
            self.save()

    def save(self) -> None:
        # Not before the first result: a rule that fails at once can be mended and run again.
        if self.manifest:
            folders.write_manifest(self.folder, self.manifest)
            self.manifest = None
        while self.waiting:
            folders.write_batches(self.folder, *self.waiting.popitem())
        now = time.monotonic()
        self.due = now + min(max((now - self.start) / 100, SHORTEST_WAIT), LONGEST_WAIT)


@contextmanager
def _saving(folder: Path, manifest: Manifest | None) -> Iterator[_Saver]:
    saver = _Saver(folder, manifest)
    try:
        yield saver
    finally:
        if saver.waiting:  # after Ctrl-C or an error, which a full disk should not hide
            with suppress(OSError):
                saver.save()


def _check_lists(**lists: Sequence[object]) -> None:
    for name, values in lists.items():
        if isinstance(values, str) or not isinstance(values, Iterable) or not len(values):
            raise InputError(f"{name} must be a list of at least one, not {values!r}.")


def _manifest_with(
    folder: Path, asked: list[Settings], grid: Grid
) -> tuple[list[Settings], Manifest | None]:
    """The experiments with their labels, and the manifest with this grid, unless it has it."""
    if (folder / folders.MANIFEST).exists():
        manifest = folders.read_manifest(folder)
        experiments = matched(folder, manifest["experiments"], asked)
    else:
        experiments = labelled(asked)
        manifest = {"experiments": experiments, "grids": [], "versions": folders.versions()}
    if grid in _grids(manifest):
        return experiments, None
    return experiments, manifest | {"grids": [*manifest["grids"], grid._asdict()]}


def _grids(manifest: Manifest) -> list[Grid]:
    return [Grid(tuple(it["sizes"]), tuple(it["loads"]), it["trials"]) for it in manifest["grids"]]


def _grids_by_extent(manifest: Manifest) -> list[Grid]:
    """Each grid that was asked for, and their union: the largest first, then the latest."""
    grids = _grids(manifest)[::-1]
    sizes = tuple(sorted({size for grid in grids for size in grid.sizes}))
    loads = tuple(sorted({load for grid in grids for load in grid.loads}))
    union = Grid(sizes, loads, min(grid.trials for grid in grids))
    return sorted([*grids, union], key=lambda grid: -np.prod(grid.shape))


def _saved(folder: Path, settings: Settings) -> list[Batch]:
    return list(folders.read_batches(folder, settings["label"]))


def _checked_ledger(folder: Path, plan: Experiment, settings: Settings, grid: Grid) -> Ledger:
    if batches := _saved(folder, settings):
        check_reproduced(folder, plan, grid, Batch.joined(batches))
    return _ledger(batches, settings, grid)


def _ledger(batches: list[Batch], settings: Settings, grid: Grid) -> Ledger:
    ledger = Ledger.empty(grid, settings["cues"])
    counts = np.stack([grid.counts(size) for size in grid.sizes])
    for networks, tallies in batches:
        size, count, trial = networks.T[:, :, None, None]
        here = (size == np.c_[list(grid.sizes)]) & (count == counts) & (trial < grid.trials)
        rows, i, j = np.nonzero(here)
        ledger.enter((i, j, networks[rows, 2]), Trial(*(part[rows] for part in tallies)))
    return ledger
