"""Sweeps whose answers are known, because their tallies are made up."""

import numpy as np
from scipy.special import ndtr

from fnann.hopfield.results import Sweep
from fnann.hopfield.trial import Trial


def sweep_of(sizes, loads, retrieved, **settings):
    """A sweep whose cues end at an overlap of 1 where `retrieved`, and elsewhere of 0.2."""
    zeros = np.zeros(np.shape(retrieved), np.int32)
    units = np.reshape(sizes, (-1, 1, 1, 1))
    tallies = Trial(*[zeros] * len(Trial._fields))._replace(
        active=zeros + units // 2, missed=np.where(retrieved, 0, 2 * units // 5)
    )
    sweep = Sweep(tuple(sizes), tuple(loads), 0.0, 0.0, "sequential", "hebb", "random", tallies)
    return sweep._replace(**settings)


def falling(halves, places, width, trials=2, cues=1000):
    """(sizes, places, trials, cues): normal curves that fall through 1/2 at each of `halves`."""
    chance = ndtr((np.array(halves)[:, None] - np.array(places)[None]) / np.reshape(width, (-1, 1)))
    retrieved = (np.arange(cues) + 0.5) / cues < chance[:, :, None, None]
    return np.repeat(retrieved, trials, axis=2)
