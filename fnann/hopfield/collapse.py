"""Where a falling curve of retrieval passes one half, with an error that includes the fit's.

The fraction retrieved at a load (or a noise) x is fitted by maximum likelihood as

    p = Phi(-z),  z = (exp(skew * u) - 1) / skew,  u = (x - half) / width,

a normal distribution function that may lean to either side. Where the points are too few to show
the skew, what it might be is part of the error.
"""

from typing import NamedTuple

import numpy as np
import scipy

SKEW = 0.1  # the deviation of the prior; Hebb's curves have about -0.03 to -0.15
TAIL = 0.03  # a fraction this near to 0 or 1 says only that the collapse is elsewhere


class Collapse(NamedTuple):
    """`resolved` is false if fewer than two points lie on the slope: then it is known roughly."""

    half: float
    error: float
    resolved: bool


def brackets(curve: np.ndarray) -> bool:
    """Whether a curve starts at or above one half, and ends below."""
    return bool(curve[0] >= 0.5 > curve[-1])


def find_collapse(places: np.ndarray, networks: np.ndarray, cues: int) -> Collapse:
    """Fit a curve that `brackets` one half.

    Args:
        places: (points,) loads or noises, strictly rising.
        networks: (points, trials) fractions of each network's cues that were retrieved.
        cues: how many each network was given.
    """
    falling = -np.sort(-networks.mean(axis=1))  # so that chance cannot make several crossings
    start = max(np.sum(falling >= 1 - TAIL) - 1, 0)
    near = slice(start, np.sum(falling > TAIL) + 1)
    places, networks, falling = places[near], networks[near], falling[near]
    guess = float(np.interp(-0.5, -falling, places))
    if np.sum((falling > TAIL) & (falling < 1 - TAIL)) < 2:
        gap = np.diff(places)[np.sum(falling >= 0.5) - 1]
        return Collapse(guess, float(gap / 12**0.5), resolved=False)

    curve, trials = networks.mean(axis=1), networks.shape[1]
    # One network's cues rise and fall together, so they are worth fewer independent ones.
    scatter = networks.var(axis=1).sum() / (curve * (1 - curve)).sum()
    effective = trials / max(1 / cues, scatter * trials / max(trials - 1, 1))
    unit = np.ptp(places) / 4

    def chance(shape: np.ndarray) -> np.ndarray:
        shift, log_width, skew = shape
        u = ((places - guess) / unit - shift) / np.exp(log_width)
        z = u * scipy.special.exprel(np.minimum(skew * u, 50))
        return np.clip(scipy.special.ndtr(-z), 1e-9, 1 - 1e-9)

    def residuals(shape: np.ndarray) -> np.ndarray:  # their squares sum to the deviance
        p, divergence = chance(shape), scipy.special.kl_div
        deviance = 2 * effective * (divergence(curve, p) + divergence(1 - curve, 1 - p))
        return np.append(np.sign(p - curve) * np.sqrt(np.abs(deviance)), shape[2] / SKEW)

    fit = scipy.optimize.least_squares(residuals, np.zeros(3), jac="3-point")
    variance = np.linalg.pinv(fit.jac.T @ fit.jac)[0, 0]
    misfit = max(1, 2 * fit.cost / max(len(places) - 2, 1))
    half, error = guess + unit * fit.x[0], unit * np.sqrt(variance * misfit)
    return Collapse(float(half), float(error), resolved=True)
