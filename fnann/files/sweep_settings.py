"""What a saved sweep's numbers depend on, and the refusal of a run that differs in any of it.

Settings are compared by value. A function cannot be, for it may call or read anything, and JAX's
random numbers may change too. So a few of the saved trials are run again, and must come out equal.
"""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from fnann.errors import InputError
from fnann.files.sweep_folders import digest
from fnann.hopfield.capacity import Batch
from fnann.hopfield.chunks import run_trials_alone
from fnann.hopfield.experiment import AnyEnsemble, AnyRule, Experiment, Grid

Settings = dict[str, Any]
REMEDY = "Nothing was changed. Use the same settings, or another folder."


def settings_of(plan: Experiment, rule: AnyRule, ensemble: AnyEnsemble) -> Settings:
    """One experiment as JSON. `rule` and `ensemble` are as the user gave them."""
    words = jax.random.key_data(plan.key).tolist()
    return {
        "seed": sum(word << 32 * place for place, word in enumerate(reversed(words))),
        "generator": str(jax.random.key_impl(plan.key)),
        "cues": plan.cues,
        "update": plan.update,
        "noise": plan.noise,
        "temperature": plan.temperature,
        "max_steps": plan.max_steps,
        "rule": plan.rule_name,
        "ensemble": plan.ensemble_name,
        "precision": "float64" if jax.enable_x64.value else "float32",
        "arrays": _checksum([it for it in (rule, ensemble) if not callable(it)]),
    }


def labelled(asked: Sequence[Settings]) -> list[Settings]:
    """Each with the `label` that begins its files' names. Two rules may have one name."""
    return [
        settings | {"label": digest([settings, asked[:place].count(settings)])[:12]}
        for place, settings in enumerate(asked)
    ]


def matched(folder: Path, saved: Sequence[Settings], asked: Sequence[Settings]) -> list[Settings]:
    """The folder's experiments, in the order asked for. Any others are refused."""
    names = [name for name in asked[0] if name in saved[0]]
    for name in names:
        before, now = (sorted({str(each[name]) for each in side}) for side in (saved, asked))
        if before != now and name == "arrays":
            raise InputError(f"{folder} holds a sweep of other patterns or weights. {REMEDY}")
        if before != now:
            raise InputError(
                f"{folder} holds a sweep with {name} {', '.join(before)}, "
                f"not {', '.join(now)}. {REMEDY}"
            )
    free, found = list(saved), []
    for wanted in asked:
        if same := [each for each in free if all(each[name] == wanted[name] for name in names)]:
            found.append(same[0])
            free.remove(same[0])
    if free or len(found) < len(asked):
        raise InputError(f"{folder} holds a sweep with another max_steps or rule. {REMEDY}")
    return found


def check_reproduced(folder: Path, plan: Experiment, grid: Grid, saved: Batch) -> None:
    """Refuse to add to trials that this experiment would not give again."""
    for size, rows in _telling_trials(saved, grid.sizes):
        jobs, design = saved.networks[rows, 1:], plan.design(grid, size)
        design = design._replace(room=max(design.room, int(jobs[:, 0].max())))
        for part, tallies in run_trials_alone(plan, design, jobs):
            same = [
                now == then[rows[part]] for now, then in zip(tallies, saved.tallies, strict=True)
            ]
            if np.all(same):
                continue
            count, trial = jobs[part][np.all(same, axis=(0, 2)).argmin()]
            what = "rule" if same[0].all() else "ensemble, or JAX's stream of random numbers,"
            raise InputError(
                f"The {what} has changed since the sweep in {folder} was saved: trial {trial} at "
                f"N = {size:,}, K = {count:,} now comes out differently. So would one that draws "
                f"numbers with no seed, or that another device rounds differently. {REMEDY}"
            )


def _telling_trials(saved: Batch, sizes: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
    """The trials with the fewest, the median and the most errors at each of `sizes`.

    If none of those sizes has been saved, the smallest that has stands in.
    """
    size_of, tallies = saved.networks[:, 0], saved.tallies
    errors = (tallies.missed + tallies.added + tallies.unstable + tallies.indifferent).sum(axis=1)
    order = np.lexsort((*saved.networks.T[::-1], errors))
    for size in sorted(set(sizes) & set(size_of.tolist())) or [int(size_of.min())]:
        rows = order[size_of[order] == size]
        yield size, np.unique(rows[[0, len(rows) // 2, -1]])


def _checksum(given: list[Any]) -> str | None:
    """Of the patterns or weights that were given as arrays."""
    parts = [part for part in jax.tree.leaves(given) if not isinstance(part, str)]
    total = hashlib.sha256()
    for part in parts:
        total.update(np.ascontiguousarray(part, np.float32).data)
    return total.hexdigest() if parts else None
