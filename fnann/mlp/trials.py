"""Train and cross-validate candidates on a table's rows, in the measure that its target needs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from fnann import validation
from fnann.mlp.candidates import Candidate, settings
from fnann.mlp.examples import Examples
from fnann.mlp.model import Model, learner, predict, score
from fnann.validation.crossing import measure
from fnann.validation.grid import score_grid

Progress = Callable[[float], None]
Splits = Sequence[validation.Split]


class Trainer(NamedTuple):
    """What all candidates share."""

    key: Array
    batch_size: int
    momentum: float
    restarts: int
    one_program: bool  # whether each architecture compiles once for all kinds of setting

    def fit(self, candidate: Candidate, rows: Examples) -> Model:
        """A model of the standardised target, from the weights that the folds started with."""
        fit, targets = self._learner(candidate, rows), rows.targets
        key, setting = jax.random.split(self.key, self.restarts)[0], self._setting(candidate)
        return fit(key, setting, rows.x, targets.standard, targets.row_weights)

    def scored(
        self, candidates: Sequence[Candidate], rows: Examples, splits: Splits, progress: Progress
    ) -> list[Candidate]:
        """Candidates of one architecture, trained together."""
        fit, size = self._learner(candidates[0], rows), _model_bytes(candidates[0], rows)
        table = rows.x, rows.targets.standard, rows.targets.row_weights
        grid, weighing = (
            settings(candidates, self.momentum, self.one_program),
            measure(splits, table[2]),
        )
        each = score_grid(fit, _marks, table, splits, self.key, grid, self.restarts, size, progress)
        scores = _in_measure(validation.Scores(each[..., 0], *weighing), rows, splits)
        hits = each[..., 1:].sum(axis=2).mean(axis=1).tolist()
        results = zip(candidates, scores.mean.tolist(), scores.error.tolist(), hits, strict=True)
        return [
            candidate._replace(score=mean, score_error=error, hits=tuple(found))
            for candidate, mean, error, found in results
        ]

    def curve(self, candidate: Candidate, rows: Examples, splits: Splits) -> validation.Curve:
        sizes, *sides = validation.learning_curve(
            self._learner(candidate, rows),
            score,
            rows.x,
            rows.targets.standard,
            splits,
            key=self.key,
            setting=self._setting(candidate),
            restarts=self.restarts,
            row_weights=rows.targets.row_weights,
            model_bytes=_model_bytes(candidate, rows),
        )
        return validation.Curve(sizes, *(_in_measure(side, rows, splits) for side in sides))

    def _setting(self, candidate: Candidate) -> dict[str, Any]:
        return {name: row[0] for name, row in settings([candidate], self.momentum).items()}

    def _learner(self, candidate: Candidate, rows: Examples) -> Callable[..., Model]:
        return learner(
            candidate.hidden,
            classes=rows.targets.classes,
            epochs=candidate.epochs,
            batch_size=self.batch_size,
            unit="relu" if rows.targets.classes else "tanh",  # as cross-validation favours
            balanced=rows.targets.balanced,
            compress=rows.compress,
        )


def _model_bytes(candidate: Candidate, rows: Examples) -> int:
    activations = len(rows.x) * (sum(candidate.hidden) + rows.targets.classes)
    return 4 * (4 * candidate.weights + activations)


def _marks(model: Model, x: Array, y: Array, row_weights: Array) -> Array:
    """The score, and then how many rows of each class were recognised."""
    classes = len(model.params[-1][1]) if model.target is None else 0
    right = (predict(model, x) == y) & (row_weights > 0)
    hits = (right[:, None] & (y[:, None] == jnp.arange(classes)[None, :])).sum(axis=0)
    return jnp.append(score(model, x, y, row_weights), hits)


def recalls(best: Candidate, rows: Examples, splits: Splits) -> tuple[np.ndarray, np.ndarray]:
    """Each class's recall over the folds' held-out rows, and how many of those rows it has."""
    held = np.concatenate([held_out for _, held_out in splits])
    counts = np.bincount(rows.targets.y[held], minlength=rows.targets.classes)
    return np.array(best.hits) / np.where(counts, counts, np.nan), counts


def baseline(rows: Examples, splits: Splits) -> float:
    """The cross-validated score of always answering with the commonest class, or the mean."""
    targets = rows.targets._replace(y=rows.targets.standard)
    held = np.concatenate([held_out for _, held_out in splits])
    guesses = np.concatenate(
        [np.full(len(held_out), targets.take(train).trivial_guess) for train, held_out in splits]
    )
    y = targets.y[held]
    marks = guesses == y if targets.classes else 1 - (guesses - y) ** 2 / _variance(rows, splits)
    return float(np.average(marks, weights=targets.row_weights[held].astype(float)))


def _in_measure(scores: validation.Scores, rows: Examples, splits: Splits) -> validation.Scores:
    """R^2 is 1 - the mean squared error over the variance."""
    if rows.targets.classes:
        return scores
    return scores._replace(each=1 + scores.each / _variance(rows, splits))


def _variance(rows: Examples, splits: Splits) -> float:
    """Of the standardised target: 1, or forward in time that within each held-out span.

    A series that wanders varies far less over one span than over them all. Measured against the
    whole, merely staying near its last value would look like skill.
    """
    if rows.times is None:
        return 1
    y = rows.targets.standard
    spans = [y[held_out] - y[held_out].mean() for _, held_out in splits]
    return float(np.mean(np.concatenate(spans) ** 2)) or 1
