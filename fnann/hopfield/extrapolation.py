"""The limit of the half loads as N grows.

With x = 1 / sqrt(N), they are fitted by weighted least squares as

    half load = limit + b x + c x^2 + d x^3.

Few sizes cannot fix four numbers, so c and d have priors about zero, scaled by b. Whatever the
sizes leave open about them goes into the limit's error.
"""

from typing import NamedTuple

import numpy as np
import scipy

HIGHER_ORDERS = np.array([5.0, 15.0])  # the priors' deviations, over |b|; Hebb's rule has c = 3 b
UNLIKELY = 0.001  # the chance below which a misfit rejects the law
CONVERGING, DIVERGING = np.linspace(0.3, 2, 18), np.linspace(-3, -0.01, 31)  # powers of 1 / N
FARTHEST, VAGUEST = 0.5, 0.2  # of the last half load: the limit's distance, and its error


class Limit(NamedTuple):
    """`doubt` says why the value cannot be trusted, if it cannot."""

    coefficients: np.ndarray  # of 1, x, x^2 and x^3
    error: float
    systematic: float  # the part of the error that is owed to the higher orders
    doubt: str | None


def extrapolate(sizes: np.ndarray, halves: np.ndarray, errors: np.ndarray) -> Limit:
    """Fit the half loads of two or more sizes, in rising order of size."""
    powers = np.vander(sizes**-0.5, 4, increasing=True)
    line, line_covariance, _ = _least_squares(powers[:, :2], halves, errors)
    priors = HIGHER_ORDERS * np.hypot(line[1], line_covariance[1, 1] ** 0.5)
    coefficients, covariance, misfit = _least_squares(
        np.r_[powers, np.eye(4)[2:]], np.r_[halves, 0, 0], np.r_[errors, priors]
    )
    freedom = max(len(sizes) - 2, 1)
    error = float(np.sqrt(covariance[0, 0] * max(1, misfit / freedom)))
    systematic = float(np.sqrt(max(covariance[0, 0] - line_covariance[0, 0], 0)))

    doubt, distance = None, abs(coefficients[0] / halves[-1] - 1)
    rejected = scipy.special.chdtrc(freedom, misfit) < UNLIKELY
    if rejected or distance > FARTHEST or _drifts(sizes, halves, errors):
        doubt = "at these sizes the half loads do not converge. Read them size by size"
    elif error > VAGUEST * halves[-1]:
        doubt = "the sizes are too small or too close together. Add a larger one, or more trials"
    return Limit(coefficients, error, systematic, doubt)


def _drifts(sizes: np.ndarray, halves: np.ndarray, errors: np.ndarray) -> bool:
    """Whether a power law with no limit fits clearly better than any that has one."""

    def least_misfit(powers: np.ndarray) -> float:
        laws = (np.vander((sizes / sizes[-1]) ** -power, 2) for power in powers)
        return min(_least_squares(law, halves, errors)[2] for law in laws)

    return least_misfit(DIVERGING) + 4 < least_misfit(CONVERGING)


def _least_squares(
    terms: np.ndarray, values: np.ndarray, errors: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The coefficients, their covariance, and chi-squared."""
    inverse = np.linalg.pinv(terms / errors[:, None])
    coefficients = inverse @ (values / errors)
    misfit = np.sum(((terms @ coefficients - values) / errors) ** 2)
    return coefficients, inverse @ inverse.T, float(misfit)
