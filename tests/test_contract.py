"""Every public numerical function gives one answer eagerly, and under `jit`, `vmap` and `grad`."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from fnann import boolean, hopfield, mlp, perceptron, validation
from fnann.hopfield import ensembles
from fnann.mlp import time_delay

ROWS, PATTERNS, UNITS = 6, 3, 12
TOLERANCE = {"float32": 1e-4, "float64": 1e-10}
SGD = optax.sgd(0.5)
# Nearly all of the time here is compilation. Only jax 0.10 still has the older, quicker emitters.
QUICKLY = {"xla_cpu_parallel_codegen_split_count": 1}
if jax.__version__.startswith("0.10."):
    QUICKLY["xla_cpu_use_fusion_emitters"] = False


class Data(NamedTuple):
    """One draw of every kind of argument. `vmap` maps over all of them."""

    key: Any
    x: Any
    t: Any  # ±1
    bits: Any
    weights: Any  # of one unit
    params: Any
    patterns: Any
    cues: Any
    matrix: Any
    reals: Any  # states that are not ±1


def draw(seed, precision):
    random = np.random.default_rng(seed)

    def normal(*shape):
        return random.normal(size=shape).astype(precision)

    def signs(*shape):
        return random.choice([-1, 1], shape).astype(precision)

    half = np.triu(normal(UNITS, UNITS), 1)
    return Data(
        key=jax.random.key(seed),
        x=normal(ROWS, 2),
        t=signs(ROWS),
        bits=(signs(ROWS, 2) + 1) / 2,
        weights=normal(3),
        params=[(normal(2, 3), normal(3)), (normal(3, 2), normal(2))],
        patterns=signs(PATTERNS, UNITS),
        cues=signs(2, UNITS),
        matrix=half + half.T,
        reals=normal(2, UNITS),
    )


def descent(d):
    def slope(params, x, t, weights):
        return mlp.backprop(params, x, t, row_weights=weights)

    return mlp.descend(slope, d.params, (d.x, d.bits), jnp.ones(ROWS), SGD, 2)


def best_of(d):
    def attempt(key):
        return mlp.train(mlp.init(key, (2, 2)), d.x, d.bits, SGD, epochs=1)

    return mlp.best_of(attempt, d.key, 2)


def delta_bar_delta(d):
    optimiser = mlp.delta_bar_delta(0.5)
    return optimiser.update(d.x**3, optimiser.update(d.x, optimiser.init(d.x))[1])


def model(d):
    examples = d.x, d.t, np.ones(ROWS, d.x.dtype)
    fitted = mlp.learner((2,), classes=0, epochs=2, batch_size=ROWS)(d.key, 0.1, *examples)
    return fitted, mlp.predict(fitted, d.x), mlp.score(fitted, *examples)


def score_masks(d):
    def fit(x, y, weights):
        return y @ weights / weights.sum()

    def score(mean, x, y, weights):
        return (y - mean) ** 2 @ weights

    return validation.score_masks(fit, score, d.x, d.x[:, 0], 1 - np.eye(ROWS))


def stored(d, rule):
    memory = hopfield.store(d.patterns, rule)
    return hopfield.energy(memory, d.reals), memory.field(d.reals[0])


def delay_network(d):
    frames = time_delay.Sequences(d.x.reshape(2, 3, 2), np.array([3, 2]))
    return time_delay.init(d.key, (2, 2), (2,)), frames


# A case is named for the public function that it holds; after a space comes any variant.
CASES = {
    "boolean.evaluate": lambda d: boolean.evaluate(d.params, d.bits),
    "perceptron.delta_step": lambda d: perceptron.delta_step(d.weights, d.x, d.t, 0.1),
    "perceptron.fit": lambda d: perceptron.fit(d.x, d.t, max_epochs=3),
    "perceptron.fit_delta": lambda d: perceptron.fit_delta(d.x, d.t, rate=0.05, max_epochs=3),
    "perceptron.fit_pocket": lambda d: perceptron.fit_pocket(d.key, d.x, d.t, max_epochs=3),
    "perceptron.perceptron_step": lambda d: perceptron.perceptron_step(d.weights, d.x[0], 1, 0.5),
    "perceptron.predict": lambda d: perceptron.predict(d.weights, d.x),
    "perceptron.threshold": lambda d: perceptron.threshold(d.x),
    "perceptron.with_bias": lambda d: perceptron.with_bias(d.x),
    "perceptron.with_products": lambda d: perceptron.with_products(d.x),
    "mlp.activations": lambda d: mlp.activations(d.params, d.x),
    "mlp.backprop": lambda d: mlp.backprop(d.params, d.x, d.bits),
    "mlp.best_of": best_of,
    "mlp.delta_bar_delta": delta_bar_delta,
    "mlp.descent": descent,
    "mlp.follow": lambda d: mlp.follow(d.params, d.x, window=1, rate=0.1),
    "mlp.forward": lambda d: mlp.forward(d.params, d.x),
    "mlp.init": lambda d: mlp.init(d.key, (2, 2)),
    "mlp.learner": model,
    "mlp.loss": lambda d: mlp.loss(d.params, d.x, d.bits, error="cross_entropy"),
    "mlp.sliding_windows": lambda d: mlp.sliding_windows(d.x, 2),
    "mlp.time_delay forward": lambda d: time_delay.forward(*delay_network(d)),
    "mlp.time_delay train": lambda d: time_delay.train(*delay_network(d), np.eye(2), SGD, epochs=2),
    "mlp.train": lambda d: mlp.train(d.params, d.x, d.bits, SGD, epochs=2, batch_size=1, key=d.key),
    "validation.score_masks": score_masks,
    "hopfield.classify": lambda d: hopfield.classify(d.patterns, d.reals, above=0.3),
    "hopfield.corrupt": lambda d: hopfield.corrupt(d.key, d.patterns, 0.25),
    "hopfield.crosstalk": lambda d: hopfield.crosstalk(d.patterns),
    "hopfield.dilute": lambda d: hopfield.dilute(d.key, d.matrix, 0.5).matrix(),
    "hopfield.diluted": lambda d: hopfield.diluted(jax.random.key(0), 0.5)(d.patterns).matrix(),
    "hopfield.energy": lambda d: hopfield.energy(d.matrix, d.reals),
    "hopfield.learn": lambda d: hopfield.learn(d.patterns, max_epochs=3)[1:],
    "hopfield.mask": lambda d: hopfield.mask(d.patterns, d.cues[0] > 0, key=d.key),
    "hopfield.matches": lambda d: hopfield.matches(d.bits, d.bits[0]),
    "hopfield.overlap": lambda d: hopfield.overlap(d.patterns, d.reals),
    "hopfield.random_patterns": lambda d: hopfield.random_patterns(d.key, PATTERNS, UNITS),
    "hopfield.recall matrix": lambda d: hopfield.recall(d.matrix, d.cues),
    "hopfield.recall hebb": lambda d: hopfield.recall(hopfield.store(d.patterns), d.cues[0]),
    "hopfield.trajectory": lambda d: hopfield.trajectory(d.matrix, d.cues[0], steps=1),
    **{f"hopfield.store {name}": lambda d, name=name: stored(d, name) for name in hopfield.RULES},
    **{
        f"hopfield.ensembles {name}": lambda d, draw=draw: draw(d.key, PATTERNS, UNITS)
        for name, draw in ensembles.ENSEMBLES.items()
        if name != "random"
    },
}

# Plain Python that chooses shapes, builds constants, or returns lists and NumPy arrays.
DRIVERS = {
    boolean: "at_least from_truth_table truth_inputs",
    perceptron: "separating_plane",
    mlp: "check_gradient forecast grow prune select select_by_growing",
    validation: "cross_validate forward_in_time grouped_k_fold hold_out hold_out_latest k_fold "
    "learning_curve leave_one_out nested repeated split_half three_way",
    hopfield: "analysis capacity_sweep descend find_addresses letter_patterns theory",
}
CALLED_BY_A_CASE = ["hopfield.rules", "mlp.descend", "mlp.predict", "mlp.score"]


@pytest.fixture(autouse=True, scope="module")
def quick_compilation():
    before = jax.config.read("jax_disable_most_optimizations")
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", before)


def stacked(trees):
    def stack(*parts):
        is_key = jax.dtypes.issubdtype(jax.typeof(parts[0]).dtype, jax.dtypes.prng_key)
        return (jnp if is_key else np).stack(parts)

    return jax.tree.map(stack, *trees)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("precision", TOLERANCE)
def test_eager_jit_and_vmap_agree(name, precision):
    function, tolerance = CASES[name], TOLERANCE[precision]
    with jax.enable_x64(precision == "float64"):
        draws = [draw(seed, precision) for seed in (1, 2)]
        eager = stacked([function(each) for each in draws])
        jitted = stacked(list(map(jax.jit(function, compiler_options=QUICKLY), draws)))
        mapped = jax.jit(jax.vmap(function), compiler_options=QUICKLY)(stacked(draws))
    assert jax.tree.structure(eager) == jax.tree.structure(jitted) == jax.tree.structure(mapped)
    for expected, *others in zip(*map(jax.tree.leaves, (eager, jitted, mapped)), strict=True):
        assert expected.dtype.kind != "f" or expected.dtype == precision
        for other in others:
            np.testing.assert_allclose(
                other, expected, tolerance, tolerance, equal_nan=False, strict=True
            )


# For each smooth function, the arguments to move. Patterns are then fractions too, as only a
# traced call allows.
SMOOTH = {
    "perceptron.delta_step": "weights x",
    "perceptron.with_products": "x",
    "mlp.activations": "params x",
    "mlp.backprop": "params x",
    "mlp.descent": "params x",
    "mlp.follow": "params x",
    "mlp.forward": "params x",
    "mlp.loss": "params x",
    "mlp.time_delay forward": "x",
    "mlp.train": "params x",
    "validation.score_masks": "x",
    "hopfield.corrupt": "patterns",
    "hopfield.crosstalk": "patterns",
    "hopfield.dilute": "matrix",
    "hopfield.energy": "matrix reals",
    "hopfield.mask": "patterns",
    "hopfield.overlap": "patterns reals",
    "hopfield.store perceptron": "reals",
    "hopfield.store pseudo-inverse": "reals",
    **{
        f"hopfield.store {name}": "patterns reals"
        for name in ("hebb", "hebb-diagonal", "covariance", "storkey", "dense")
    },
}


@pytest.mark.parametrize("name", SMOOTH)
def test_grad_is_the_slope_between_two_nearby_values(name):
    with jax.enable_x64(True):
        start, way = draw(1, "float64"), draw(2, "float64")

        def total(step):
            moved = {
                field: jax.tree.map(
                    lambda a, b: a + step * b, getattr(start, field), getattr(way, field)
                )
                for field in SMOOTH[name].split()
            }
            return sum(
                jnp.sum(jnp.sin(part))
                for part in jax.tree.leaves(CASES[name](start._replace(**moved)))
                if part.dtype.kind == "f"
            )

        both = jax.jit(jax.value_and_grad(total), compiler_options=QUICKLY)
        (below, _), (_, gradient), (above, _) = (both(0.3 + h) for h in (-1e-6, 0, 1e-6))
        assert abs(gradient) > 1e-4
        assert float(gradient) == pytest.approx(float(above - below) / 2e-6, rel=1e-5)


def public_names(module):
    """A package lists them. In a single file, they are what it defines."""
    if hasattr(module, "__all__"):
        return module.__all__
    homes = {name: getattr(value, "__module__", None) for name, value in vars(module).items()}
    return [name for name, home in homes.items() if home == module.__name__ and name[0] != "_"]


@pytest.mark.parametrize("module", DRIVERS, ids=lambda module: module.__name__)
def test_every_public_name_is_a_case_a_driver_or_a_type(module):
    prefix = module.__name__.removeprefix("fnann.") + "."
    held = {name.split()[0] for name in [*CASES, *CALLED_BY_A_CASE]}
    cases = {name.removeprefix(prefix) for name in held if name.startswith(prefix)}
    functions = {name for name in public_names(module) if name.islower()}  # not types or constants
    assert functions == cases | set(DRIVERS[module].split())
