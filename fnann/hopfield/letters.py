"""A few capital letters, as patterns. They are drawn here, so no font is needed."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from fnann import checks
from fnann.errors import InputError

LETTERS = "TACHXZ"
SIDE = 10

_DRAWING = """
##########  ....##....  ..#######.  ##......##  ##......##  ##########
##########  ...####...  .#########  ##......##  ###....###  ##########
....##....  ..##..##..  ###.....##  ##......##  .###..###.  ......###.
....##....  ..##..##..  ##........  ##......##  ..######..  .....###..
....##....  .##....##.  ##........  ##########  ...####...  ....###...
....##....  .##....##.  ##........  ##########  ...####...  ...###....
....##....  .########.  ##........  ##......##  ..######..  ..###.....
....##....  ##########  ###.....##  ##......##  .###..###.  .###......
....##....  ##......##  .#########  ##......##  ###....###  ##########
....##....  ##......##  ..#######.  ##......##  ##......##  ##########
"""


def letter_patterns(text: str = LETTERS, scale: int = 1) -> Array:
    """One pattern for each letter: a square of side 10 * scale, row by row, with ink as +1.

    >>> letter_patterns("TX").shape
    (2, 100)
    >>> letter_patterns("T").reshape(10, 10)[2].tolist()
    [-1, -1, -1, -1, 1, 1, -1, -1, -1, -1]
    """
    checks.count("scale", scale)
    if not text or set(text) - set(LETTERS):
        raise InputError(f"text must be made of the letters {LETTERS}, not {text!r}.")
    marks = np.array([list(row) for row in _DRAWING.split()]).reshape(SIDE, len(LETTERS), SIDE)
    ink = np.stack([marks[:, LETTERS.index(letter)] == "#" for letter in text])
    ink = ink.repeat(scale, axis=1).repeat(scale, axis=2)
    return jnp.asarray(np.where(ink, 1, -1).reshape(len(text), -1), jnp.int32)
