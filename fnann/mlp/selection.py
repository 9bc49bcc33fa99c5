"""Choose a network for a table by cross-validation, then test the choice on rows kept aside."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from jax import Array
from jax.typing import ArrayLike

from fnann import checks, validation
from fnann.errors import InputError
from fnann.mlp import candidates, hessian, pruning, resizing
from fnann.mlp.candidates import Candidate, ranked
from fnann.mlp.examples import Examples, read_examples
from fnann.mlp.model import Model, predict
from fnann.mlp.scaling import heavy_tailed
from fnann.mlp.trials import Progress, Splits, Trainer, baseline, recalls
from fnann.validation.copies import with_copies_together

SMALL = 600  # up to this many rows, compiling takes longer than training


class Selection(NamedTuple):
    """The candidates, and the best one retrained and tested. A score that does not exist is NaN."""

    model: Model | None  # None if every candidate diverged
    trained_rows: int  # that the model learnt from
    measure: str  # "accuracy", "balanced accuracy" or "R^2"
    test_rows: np.ndarray
    test_score: float
    test_baseline: float  # for always answering with the commonest class, or the mean
    recalls: np.ndarray  # for each class, the share of its test rows that were recognised
    class_rows: np.ndarray  # each class's test rows. With no test set, both come from the folds
    candidates: Sequence[Candidate] = ()
    best: Candidate | None = None
    baseline: float = math.nan  # the trivial answer's score in the folds
    curve: validation.Curve | None = None
    copies: int = 0  # rows that repeat an earlier one, and were held out with it
    compressed: Sequence[int] = ()  # the columns with heavy tails

    @property
    def accuracy(self) -> float:
        """Plain accuracy on the rows that `recalls` come from, whatever the measure."""
        rows = self.class_rows.sum()
        return float(np.nansum(self.recalls * self.class_rows) / rows) if rows else math.nan


def select(
    key: Array,
    x: ArrayLike,
    y: ArrayLike,
    *,
    task: str,
    hidden: Sequence[int | Sequence[int]] | None = None,
    rates: float | Sequence[float] | None = None,
    decays: float | Sequence[float] | None = None,
    epochs: int | Sequence[int] | None = None,
    momentum: float = 0,
    folds: int | None = 5,
    restarts: int = 1,
    batch_size: int = 32,
    test: float = 0.2,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
    independent: bool = False,
    balanced: bool = False,
    robust: bool = True,
    prune: str | None = None,
    keep_model: bool = True,
    refit: bool = False,
    curve: bool = False,
    progress: Progress = lambda fraction: None,
) -> Selection:
    """Cross-validate every combination of architecture, rate, decay and stopping time.

    If none of those is given, the best default is also tried with decay and with fewer epochs.
    `task` is "classes" or "quantity". x is unscaled, with NaN for empty cells, and y holds class
    numbers from 0, or quantities. `folds=None` trains a lone candidate without cross-validation.

    The fraction `test` of the rows plays no part in the choice. `prune` names a method to apply
    before the test. With `refit` the model is then trained again, on all the rows. With neither
    a test set nor `keep_model`, the best is not retrained. `curve` adds its learning curve.

    Copies of a row are held out together, unless `independent`. If `balanced`, every class counts
    equally, in training and in the score. If `robust`, columns with heavy tails are compressed.
    """
    checks.count("batch_size", batch_size)
    checks.between("momentum", momentum, 0, 0.999)
    if prune is not None:
        checks.one_of("prune", prune, pruning.METHODS)
    given = read_examples(x, y, task, groups, times, balanced)
    everything, split = _prepared(key, given, test, independent, robust)
    batch_size = min(batch_size, len(everything.x))
    rows = everything.take(split.train)
    grid = _grid(rows, hidden, rates, decays, epochs, batch_size)
    candidates.check(grid, restarts)
    if prune == "surgeon":
        hessian.check_size(max(first.weights for first, *_ in grid))
    restrain = all(given is None for given in (hidden, rates, decays, epochs))
    trainer = Trainer(key, batch_size, momentum, restarts, restrain and len(rows.x) <= SMALL)

    if folds is None:
        if len(grid) * len(grid[0]) > 1 or curve:
            raise InputError("Several candidates, or a learning curve, need folds. Pass folds=5.")
        splits: Splits = []
        tried, queue = list(grid[0]), grid[0]
    else:
        splits = rows.folds(key, folds)
        tried = _compare(trainer, grid, rows, splits, restrain, progress)
        queue = ranked(tried)

    def build(candidate: Candidate, rows: Examples) -> Model:
        model = trainer.fit(candidate, rows)
        return resizing.pruned(model, rows, prune) if prune and not model.diverged else model

    result, best = _tested(None, everything, split), None
    for candidate in queue:
        if keep_model or len(split.held_out):
            result = _trained(partial(build, candidate), everything, split, refit)
            if result.model is None:  # it diverged only now, on more rows
                failed = candidate._replace(score=math.nan, score_error=math.nan)
                tried[tried.index(candidate)] = failed
                continue
        best = candidate
        break
    if best and best.hits and not len(split.held_out):
        shares, counts = recalls(best, rows, splits)
        result = result._replace(recalls=shares, class_rows=counts)
    return result._replace(
        candidates=tried,
        best=best,
        baseline=baseline(rows, splits) if splits else math.nan,
        curve=trainer.curve(best, rows, splits) if curve and best else None,
    )


def select_by_growing(
    key: Array,
    x: ArrayLike,
    y: ArrayLike,
    *,
    task: str,
    method: str = "ash",
    test: float = 0.2,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
    independent: bool = False,
    balanced: bool = False,
    robust: bool = True,
    refit: bool = False,
) -> Selection:
    """As `select`, but the width is found by growing one hidden layer: there are no candidates."""
    given = read_examples(x, y, task, groups, times, balanced)
    everything, split = _prepared(key, given, test, independent, robust)
    return _trained(partial(resizing.grown, key, method=method), everything, split, refit)


def _prepared(
    key: Array, rows: Examples, test: float, independent: bool, robust: bool
) -> tuple[Examples, validation.Split]:
    """The rows, with their copies grouped and their heavy tails found; and the test set."""
    if not independent and rows.times is None:
        groups, copies = with_copies_together(rows.x, rows.groups)
        rows = rows._replace(groups=groups, copies=copies)
    split = rows.hold_out(key, test)
    seen = rows.take(split.train)
    seen.targets.check_varied()
    if robust:
        quantity = None if seen.targets.classes else seen.targets.y
        rows = rows._replace(compress=heavy_tailed(seen.x, quantity))
    return rows, split


def _grid(
    rows: Examples,
    hidden: Sequence[int | Sequence[int]] | None,
    rates: float | Sequence[float] | None,
    decays: float | Sequence[float] | None,
    epochs: int | Sequence[int] | None,
    batch_size: int,
) -> list[list[Candidate]]:
    """A list of candidates for each architecture."""
    (count, inputs), outputs = rows.x.shape, rows.targets.classes or 1
    choices = (
        candidates.RATES if rates is None else list(map(float, np.ravel(rates))),
        [0.0] if decays is None else list(map(float, np.ravel(decays))),
        [candidates.default_epochs(count, batch_size)]
        if epochs is None
        else np.ravel(epochs).tolist(),
    )
    return [
        [
            Candidate(
                widths,
                rate,
                decay,
                stop,
                candidates.count_weights((inputs, *widths, outputs)),
            )
            for rate, decay, stop in itertools.product(*choices)
        ]
        for widths in (candidates.default_hidden(inputs) if hidden is None else _layers(hidden))
    ]


def _layers(hidden: Sequence[int | Sequence[int]]) -> list[tuple[int, ...]]:
    """As for the commands, a bare width is one layer."""
    if not isinstance(hidden, Iterable):
        raise InputError(f"hidden lists architectures, such as [8, (32, 16)]; not {hidden}.")
    return [tuple(np.ravel(widths).tolist()) for widths in hidden]


def _compare(
    trainer: Trainer,
    grid: list[list[Candidate]],
    rows: Examples,
    splits: Splits,
    restrain: bool,
    progress: Progress,
) -> list[Candidate]:
    def scored(done: int, batch: list[Candidate]) -> list[Candidate]:
        rounds = len(grid) + restrain
        return trainer.scored(batch, rows, splits, lambda part: progress((done + part) / rounds))

    tried = [candidate for done, batch in enumerate(grid) for candidate in scored(done, batch)]
    if restrain and (leaders := ranked(tried)):
        tried += scored(len(grid), candidates.restrained(leaders[0]))
    return tried


def _trained(
    build: Callable[[Examples], Model], everything: Examples, split: validation.Split, refit: bool
) -> Selection:
    def model_of(rows: Examples) -> Model | None:
        model = build(rows)
        return (
            None
            if model.diverged
            else rows.targets.in_own_units(model._replace(columns=rows.columns))
        )

    result = _tested(model_of(everything.take(split.train)), everything, split)
    if refit and result.model is not None and len(split.held_out):
        return result._replace(model=model_of(everything), trained_rows=len(everything.x))
    return result


def _tested(model: Model | None, everything: Examples, split: validation.Split) -> Selection:
    seen = everything.targets.take(split.train)
    unseen = everything.take(split.held_out if model else split.held_out[:0])
    guesses = np.asarray(predict(model, unseen.x)) if model and len(unseen.x) else unseen.targets.y
    marks = unseen.targets.marks(guesses, seen.trivial_guess)
    result = Selection(model, len(split.train), seen.measure, split.held_out, *marks)
    return result._replace(copies=everything.copies, compressed=everything.compress)
