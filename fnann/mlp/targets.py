"""What is to be predicted, and how a prediction of it is marked."""

import math
from typing import NamedTuple

import numpy as np
from jax.typing import ArrayLike

from fnann import arrays, checks
from fnann.errors import InputError
from fnann.mlp.model import Model
from fnann.mlp.scaling import Scaling


class Marks(NamedTuple):
    """How well some held-out rows were predicted. What does not exist is NaN."""

    score: float
    baseline: float  # for always answering with the training rows' commonest class, or mean
    recalls: np.ndarray  # for each class, the share of its rows that were recognised
    counts: np.ndarray  # each class's rows


class Targets(NamedTuple):
    """Class numbers, or quantities in double precision."""

    y: np.ndarray
    classes: int  # 0 for a quantity
    balanced: bool

    @property
    def measure(self) -> str:
        return "balanced accuracy" if self.balanced else "accuracy" if self.classes else "R^2"

    @property
    def strata(self) -> np.ndarray | None:
        return self.y if self.classes else None

    @property
    def row_weights(self) -> np.ndarray:
        """Weights under which plain accuracy is the measure."""
        weights = 1 / np.bincount(self.y)[self.y] if self.balanced else np.ones(len(self.y))
        return weights.astype(np.float32)

    @property
    def standard(self) -> np.ndarray:
        """y in units that single precision can hold. Each fold still learns its own scaling."""
        if self.classes:
            return self.y
        return ((self.y - self.y.mean()) / self.y.std()).astype(np.float32)

    @property
    def trivial_guess(self) -> np.ndarray:
        return np.asarray(np.bincount(self.y).argmax() if self.classes else self.y.mean())

    def take(self, rows: np.ndarray) -> "Targets":
        return self._replace(y=self.y[rows])

    def check_varied(self) -> None:
        if not np.ptp(self.y):
            raise InputError(
                "The target is the same in every training row, so there is nothing to learn. "
                "Choose another target, or add rows."
            )

    def in_own_units(self, model: Model) -> Model:
        """A model of `standard` as a model of y."""
        if model.target is None:
            return model
        mean, deviation = (np.asarray(part, np.float64) * self.y.std() for part in model.target[:2])
        return model._replace(target=Scaling(mean + self.y.mean(), deviation))

    def score(self, guesses: np.ndarray) -> float:
        """The measure. R^2 = 1 - mean((y - guess)^2) / var(y) does not exist for a constant y."""
        if not len(self.y):
            return math.nan
        if self.classes:
            return float(np.average(guesses == self.y, weights=self.row_weights.astype(float)))
        if not np.ptp(self.y):
            return math.nan
        return float(1 - np.mean((self.y - guesses) ** 2) / self.y.var())

    def marks(self, guesses: np.ndarray, trivial_guesses: np.ndarray) -> Marks:
        rows = self.y if self.classes else np.zeros(0, int)
        counts = np.bincount(rows, minlength=self.classes)
        hits = np.bincount(rows[guesses == rows] if self.classes else rows, minlength=self.classes)
        recalls = np.where(counts > 0, hits / np.maximum(counts, 1), np.nan)
        return Marks(self.score(guesses), self.score(trivial_guesses), recalls, counts)


def read_targets(y: ArrayLike, task: str, rows: int, balanced: bool) -> Targets:
    """Check y against the task. If `balanced`, every class counts equally."""
    checks.one_of("task", task, ("classes", "quantity"))
    values = np.asarray(y)
    arrays.one_a_row("y", values, rows)
    if task == "quantity":
        if balanced:
            raise InputError("Only classes can be balanced, and the target is a quantity.")
        arrays.floats("y", values)
        return Targets(values.astype(np.float64), 0, False)
    if values.dtype.kind not in "biu" or values.min() < 0 or values.max() >= max(rows, 1000):
        raise InputError(
            "y must number the classes 0, 1, 2... Pass np.unique(y, return_inverse=True)[1]."
        )
    return Targets(values.astype(np.int32), int(values.max()) + 1, balanced)
