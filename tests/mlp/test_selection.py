import jax
import numpy as np
import optax
import pandas as pd
import pytest
from sklearn import datasets, metrics
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fnann import mlp
from fnann.errors import InputError
from fnann.mlp.examples import read_examples
from fnann.mlp.scaling import heavy_tailed, standardise

KEY = jax.random.key(0)
QUICK = {"hidden": [(4,)], "rates": [0.1, 100], "epochs": 30, "folds": 4}
RNG = np.random.default_rng(0)
X = RNG.normal(size=(500, 3))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("load", "task", "peer"),
    [
        (datasets.load_digits, "classes", MLPClassifier),
        (datasets.load_diabetes, "quantity", MLPRegressor),
    ],
)
def test_default_candidates_come_within_two_points_of_scikit_learn(load, task, peer):
    x, y = load(return_X_y=True)
    ours = mlp.select(KEY, x, y, task=task, folds=2)  # less to choose by, and quicker
    test = np.isin(np.arange(len(y)), ours.test_rows)
    y = y if task == "classes" else (y - y.mean()) / y.std()  # or the peer does not converge
    theirs = make_pipeline(StandardScaler(), peer(random_state=0)).fit(x[~test], y[~test])
    assert ours.test_score > theirs.score(x[test], y[test]) - 0.02
    _, rates, decays, epochs, *_ = zip(*ours.candidates, strict=True)
    assert ours.candidates[0].hidden == (round(np.log2(x.shape[1])),)
    assert min(len(set(values)) for values in (rates, decays, epochs)) >= 3


def test_a_quantity_keeps_its_units_and_a_diverged_rate_is_never_chosen():
    y = 1e9 + X[:, 0]  # single precision cannot tell these apart
    chosen = mlp.select(KEY, X, y, task="quantity", **QUICK)
    assert chosen.best.rate == 0.1 and np.isnan(chosen.candidates[1].score)
    guesses = mlp.predict(chosen.model, X[chosen.test_rows])
    assert chosen.test_score == pytest.approx(metrics.r2_score(y[chosen.test_rows], guesses))
    assert min(chosen.test_score, chosen.best.score) > 0.97


def test_nothing_in_a_test_row_reaches_the_choice():
    x, y = X.copy(), X[:, 0].copy()
    before = mlp.select(KEY, x, y, task="quantity", **QUICK)
    x[before.test_rows] += 50
    y[before.test_rows] *= -9
    after = mlp.select(KEY, x, y, task="quantity", **QUICK)
    assert after.best == before.best and after.test_score < 0
    jax.tree.map(np.testing.assert_array_equal, before.model, after.model)


def test_a_rare_class_is_learnt_and_noise_is_not():
    y = (X[:, 0] > 1.5).astype(int)
    options = QUICK | {"task": "classes", "balanced": True}
    chosen = mlp.select(KEY, X, y, **options)
    guesses = mlp.predict(chosen.model, X[chosen.test_rows])
    expected = metrics.balanced_accuracy_score(y[chosen.test_rows], guesses)
    assert (chosen.measure, chosen.test_baseline) == ("balanced accuracy", pytest.approx(0.5))
    assert chosen.test_score == pytest.approx(expected) and expected > 0.85
    recalls = metrics.recall_score(y[chosen.test_rows], guesses, average=None)
    np.testing.assert_allclose(chosen.recalls, recalls)
    assert chosen.accuracy == pytest.approx(np.mean(guesses == y[chosen.test_rows]))
    assert chosen.baseline == pytest.approx(0.5) and chosen.model.params.hidden == "relu"
    shuffled = mlp.select(KEY, X, np.random.default_rng(1).permutation(y), **options)
    assert shuffled.best.score < 0.65


def test_without_a_test_set_the_recalls_come_from_the_folds():
    x, y = X[:399], (X[:399, 0] > 1.2).astype(int)  # one fold is filled up with a copy
    options = QUICK | {"hidden": [()], "epochs": 3, "balanced": True}
    chosen = mlp.select(KEY, x, y, task="classes", **options, test=0, keep_model=False)
    assert chosen.class_rows.tolist() == np.bincount(y).tolist()
    assert chosen.measure == "balanced accuracy" and chosen.recalls[0] != chosen.recalls[1]
    assert chosen.recalls.mean() == pytest.approx(chosen.best.score)


def test_the_surgeon_refuses_a_large_candidate_before_any_training(monkeypatch):
    monkeypatch.delattr("fnann.mlp.trials.learner")
    with pytest.raises(InputError, match="5,001 weights"):
        mlp.select(KEY, X, X[:, 0], task="quantity", hidden=[4, 1000], rates=0.1, prune="surgeon")


@pytest.mark.parametrize("labels", [(-1, 1), (1, 2)])
def test_classes_that_are_not_numbered_from_zero_get_no_score(labels):
    fit, weights = mlp.learner((), classes=2, epochs=1, batch_size=500), np.ones(500)
    y = np.where(X[:, 0] > 0, *labels)
    assert np.isnan(mlp.score(fit(KEY, 0.1, X, y, weights), X, y, weights))


def test_with_shuffled_labels_the_test_score_is_at_chance():
    y = np.random.default_rng(1).permutation(X[:, 0])
    chosen = mlp.select(KEY, X, y, task="quantity", **QUICK)
    assert chosen.test_score < 0.05 and chosen.baseline == pytest.approx(0, abs=0.03)


def test_decay_and_stopping_time_are_chosen_among():
    options = QUICK | {"rates": [0.1], "decays": [5, 0], "epochs": [1, 30]}
    chosen = mlp.select(KEY, X, X[:, 0], task="quantity", **options, test=0, keep_model=False)
    assert len(chosen.candidates) == 4 and (chosen.best.decay, chosen.best.epochs) == (0, 30)


def test_held_out_rows_are_whole_groups_or_the_latest():
    groups, times = np.arange(500) % 25, RNG.permutation(500)
    grouped = read_examples(X, X[:, 0], "quantity", groups, None)
    for train, held in [grouped.hold_out(KEY, 0.2), *grouped.folds(KEY, 4)]:
        assert len(held) and not set(groups[train]) & set(groups[held])
    timed = read_examples(X, X[:, 0], "quantity", None, times)
    for train, held in [timed.hold_out(KEY, 0.2), *timed.folds(KEY, 4)]:
        assert times[train].max() < times[held].min()


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (X[:, 0], {}, "number the classes"),
        (np.zeros(500, int), {}, "nothing to learn"),
        (np.zeros(9, int), {}, "one value for each row"),
        (np.arange(500) % 2, {"rates": [-1]}, "above 0"),
        (np.arange(500) % 2, {"hidden": [(10**5, 10**5)]}, "the limit is"),
        (np.arange(500) % 2, {"folds": 401}, "fewer folds"),
    ],
)
def test_bad_input_is_named(y, options, message):
    with pytest.raises(InputError, match=message):
        mlp.select(KEY, X, y, task="classes", **options)


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
def test_training_lowers_for_accelerators(platform):
    fit = mlp.learner((4,), classes=2, epochs=2, batch_size=8)
    y, weights = np.arange(500) % 2, np.ones(500)
    grid = jax.jit(jax.vmap(lambda r: mlp.score(fit(KEY, r, X, y, weights), X, y, weights)))
    exported = jax.export.export(grid, platforms=[platform])(np.ones(3))
    assert exported.platforms == (platform,) and exported.out_avals[0].shape == (3,)


def test_an_interaction_is_found_among_many_idle_columns():
    x = np.random.default_rng(0).normal(size=(20_000, 50))
    options = {"hidden": [(32,)], "rates": [0.3], "folds": None}
    assert mlp.select(KEY, x, x[:, 0] * x[:, 1] > 0, task="classes", **options).test_score > 0.9


def test_classes_keep_their_own_shares_by_default():
    y = (np.random.default_rng(2).random(500) < 0.1).astype(int)  # which nothing predicts
    chosen = mlp.select(KEY, X, y, task="classes", **QUICK)
    chances = mlp.forward(chosen.model.params, standardise(chosen.model.inputs, X))
    assert chosen.measure == "accuracy" and chances[:, 1].mean() == pytest.approx(
        y.mean(), abs=0.02
    )


def test_the_tested_model_starts_from_the_weights_that_the_folds_did():
    options = {"hidden": [4], "rates": 1e-30, "epochs": 1, "folds": 4, "test": 0}
    signs = np.sign(X[:, :1] + np.arange(500)[:, None] % 2 * 9 - 4.5) * np.ones(3)
    y = np.random.default_rng(0).random(500) < 0.5 + 0.3 * signs[:, 0]
    for key in jax.random.split(KEY, 4):  # Nothing is learnt, so the score is the start's own.
        chosen = mlp.select(key, signs, y, task="classes", **options)
        assert chosen.best.score == pytest.approx(np.mean(mlp.predict(chosen.model, signs) == y))


def test_copies_of_a_row_earn_no_skill():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(100, 12)).repeat(4, axis=0), random.integers(2, size=100).repeat(4)
    options = {"task": "classes", "hidden": [32], "rates": 0.3, "epochs": 60}
    careful, plain = (mlp.select(KEY, x, y, **options, independent=it) for it in (False, True))
    assert careful.copies == 300 and careful.best.score < 0.62 and plain.best.score > 0.85


def test_a_series_that_wanders_earns_no_skill_by_staying_near_its_last_value():
    t = np.arange(500.0)
    y = np.random.default_rng(0).normal(0, 0.1, 500) + np.sign(np.sin(np.arange(500) // 100 * 2))
    x = np.c_[np.sign(np.sin(t // 100 * 2)), X[:, :2]]  # tells the spans apart, and nothing within
    assert mlp.select(KEY, x, y, task="quantity", times=t, **QUICK, test=0).best.score < 0.05


def test_a_heavy_tail_is_compressed_unless_the_target_follows_it():
    x = np.c_[np.exp(3 * X[:, 0]), X[:, 1:]]
    chosen = mlp.select(KEY, x, X[:, 0] > -0.5, task="classes", **QUICK)
    assert chosen.compressed == (0,) and min(chosen.best.score, chosen.test_score) > 0.92
    assert (
        mlp.select(KEY, x, X[:, 0] > -0.5, task="classes", **QUICK, robust=False).best.score < 0.8
    )
    assert heavy_tailed(x, X[:, 0]) == (0,) and heavy_tailed(x, x[:, 0] + X[:, 1]) == ()


def test_a_data_frames_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model = mlp.select(KEY, frame, X[:, 0], task="quantity", **QUICK).model
    shuffled = frame.assign(name="x")[["c", "name", "a", "b"]]
    np.testing.assert_array_equal(mlp.predict(model, shuffled), mlp.predict(model, X))
    with pytest.raises(InputError, match="one column called 'b'"):
        mlp.predict(model, frame.rename(columns={"b": "B"}))
    t, rule = X[:, 0], optax.sgd(0.1)
    run = mlp.train(model.params, frame, t, rule, epochs=1, validation=(shuffled, t))
    assert run.validation_error == pytest.approx(run.error)
