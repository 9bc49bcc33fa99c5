"""Prune or grow a table's model. Both see only its training rows, scaled as the model scales."""

from typing import Any

import numpy as np
from jax import Array

from fnann.mlp.examples import Examples
from fnann.mlp.growing import grow
from fnann.mlp.model import Model
from fnann.mlp.pruning import prune
from fnann.mlp.scaling import Scaling, learn_scaling, standardise

RETRAIN = 100  # steps after each round, for the methods that do not move the other weights


def pruned(model: Model, rows: Examples, method: str) -> Model:
    """Remove hidden units and then weights, while the training error barely rises."""
    x, t, options = _scaled(model.inputs, model.target, rows)
    options |= {"method": method, "retrain": 0 if method == "surgeon" else RETRAIN}
    params = model.params
    if len(params) > 1:
        params = prune(params, x, t, units=True, **options).params
    return model._replace(params=prune(params, x, t, **options).params)


def grown(key: Array, rows: Examples, method: str) -> Model:
    """One hidden layer, grown from a single unit."""
    ones = np.ones(len(rows.x), np.float32)
    inputs, classes = learn_scaling(rows.x, ones, rows.compress), rows.targets.classes
    target = None if classes else learn_scaling(rows.targets.standard[:, None], ones)
    x, t, options = _scaled(inputs, target, rows)
    growth = grow(key, x, t, method=method, output="softmax" if classes else "linear", **options)
    diverged: Any = ~np.isfinite(growth.error)
    return Model(growth.params, inputs, target, diverged)


def _scaled(inputs: Scaling, target: Scaling | None, rows: Examples) -> tuple[Any, Any, dict]:
    x: Any = rows.x
    y: Any = rows.targets.standard
    options = {"row_weights": rows.targets.row_weights}
    if target is None:
        t = np.eye(rows.targets.classes, dtype=np.float32)[y]
        return standardise(inputs, x), t, options | {"error": "cross_entropy"}
    return standardise(inputs, x), standardise(target, y[:, None]), options | {"error": "squared"}
