from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import sem
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import cross_val_predict

from fnann import perceptron, validation
from fnann.errors import InputError
from fnann.validation import grid

KEY = jax.random.key(0)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(23, 3))
Y = X.sum(axis=1) + RNG.normal(size=23)


def ridge(key, setting, x, y, weights):
    xw = x.T * weights[None]
    return jnp.linalg.solve(xw @ x + setting["decay"] * jnp.eye(3), xw @ y)


def score(w, x, y, weights):
    return -jnp.average((x @ w - y) ** 2, weights=weights)


@pytest.mark.parametrize("memory", [2**28, 1])
@pytest.mark.parametrize("splits", [validation.k_fold(KEY, 23, 5), validation.leave_one_out(23)])
def test_scores_equal_scikit_learns_in_any_chunks(splits, memory, monkeypatch):
    monkeypatch.setattr(grid, "WORKING_BYTES", memory)
    decays = [30.0, 1.0]
    scores = validation.cross_validate(
        ridge, score, X, Y, splits, key=KEY, settings={"decay": decays}
    )
    guesses = [
        cross_val_predict(Ridge(d, fit_intercept=False), X, Y, cv=list(splits)) for d in decays
    ]
    errors = (np.array(guesses) - Y) ** 2
    np.testing.assert_allclose(scores.mean, -errors.mean(axis=1), rtol=1e-4)
    assert scores.best == errors.mean(axis=1).argmin()
    if len(splits) == 23:
        np.testing.assert_allclose(scores.error, sem(errors, axis=1), rtol=1e-4)


def test_fit_never_sees_a_held_out_row_and_restarts_differ():
    def fit(key, setting, x, y, weights):
        return y, jax.random.uniform(key)

    def leaks(model, x, y, weights):
        return jnp.isin(y, model[0]).sum() + model[1]

    splits = validation.k_fold(KEY, 23, 5)
    each = validation.cross_validate(fit, leaks, X, Y, splits, key=KEY, restarts=3).each
    assert each.shape == (1, 3, 5) and each.max() < 1 and len(np.unique(each)) == 3


def test_a_perceptron_cross_validates():
    def fit(key, setting, x, t, weights):
        return perceptron.fit(x, t, row_weights=weights).weights

    def accuracy(w, x, t, weights):
        return jnp.average(perceptron.predict(w, x) == t, weights=weights)

    t, splits = np.sign(Y), validation.k_fold(KEY, 23, 4)
    each = validation.cross_validate(fit, accuracy, X, t, splits, key=KEY).each
    train, held = splits[3]
    alone = perceptron.predict(perceptron.fit(X[train], t[train]).weights, X[held])
    assert each[0, 0, 3] == pytest.approx(np.mean(alone == t[held]))


def test_a_setting_that_fails_in_one_fold_is_never_best():
    assert validation.Scores(np.array([[[1, np.nan]], [[0, 0]]]), np.ones(2)).best == 1
    assert validation.Scores(np.full((2, 1, 2), np.nan), np.ones(2)).best is None


@pytest.mark.parametrize(
    ("splits", "settings", "message"),
    [
        ([], None, "no splits"),
        ([([0, 1], [1])], None, "trains on a row that it holds out"),
        ([([0, 1], [23])], None, "row numbers"),
        ([([0, 1], [2])], {"a": [1, 2], "b": [1]}, "one length"),
    ],
)
def test_bad_input_is_named(splits, settings, message):
    with pytest.raises(InputError, match=message):
        validation.cross_validate(ridge, score, X, Y, splits, key=KEY, settings=settings)


def test_double_precision_reaches_the_worker_threads():
    splits, settings = validation.k_fold(KEY, 23, 4), {"decay": [0.0]}
    with jax.enable_x64():
        exact = validation.cross_validate(
            ridge, score, X, X.sum(axis=1), splits, key=KEY, settings=settings
        )
    assert exact.mean[0] == pytest.approx(0, abs=1e-25)


def test_chunks_of_settings_restarts_and_folds_give_the_same_scores():
    def fit(key, setting, x, y, weights):
        return setting * 1000 + jax.random.randint(key, (), 0, 999) + y @ weights / 100

    def run(fits_at_once):
        reports = []
        scores = validation.cross_validate(
            *(fit, lambda model, *rows: model, X, Y, validation.k_fold(KEY, 23, 5)),
            key=KEY,
            settings=[1, 2, 3],
            restarts=3,
            model_bytes=grid.WORKING_BYTES // fits_at_once - X.nbytes,
            progress=reports.append,
        )
        return scores.each, len(reports)

    whole, _ = run(1000)
    assert len(np.unique(whole)) == 45
    for fits_at_once in (1, 4, 13):
        each, chunks = run(fits_at_once)
        np.testing.assert_allclose(each, whole, rtol=1e-6)
        assert chunks >= 45 / fits_at_once


@given(st.tuples(*[st.integers(1, 40)] * 3), st.integers(1, 3000), st.integers(1, 64))
def test_the_fits_in_progress_stay_within_the_budget(shape, at_once, cores):
    with mock.patch.object(grid.device, "workers", return_value=cores):
        sizes, workers = grid._plan(shape, grid.WORKING_BYTES // at_once)
    assert 1 <= np.prod(sizes) * workers <= at_once and workers <= cores


def test_repeating_the_same_folds_does_not_shrink_the_error():
    splits, options = list(validation.k_fold(KEY, 23, 5)), {"key": KEY, "settings": {"decay": [1]}}
    once, often = (
        validation.cross_validate(ridge, score, X, Y, splits * n, **options) for n in (1, 9)
    )
    assert often.error == pytest.approx(once.error, rel=0.11)


def test_nested_scores_equal_a_grid_search_inside_scikit_learns_loop():
    decays, outer = [0.1, 1.5, 3.0, 30.0], validation.k_fold(KEY, 23, 5)
    ours = validation.nested(
        *(ridge, score, X, Y, outer, lambda rows: validation.leave_one_out(len(rows))),
        key=KEY,
        settings={"decay": decays},
    )
    for fold, (train, held) in enumerate(outer):
        search = RidgeCV(decays, fit_intercept=False).fit(X[train], Y[train])
        assert decays[ours.chosen[fold]] == search.alpha_
        error = np.mean((search.predict(X[held]) - Y[held]) ** 2)
        assert ours.outer.each[0, 0, fold] == pytest.approx(-error, rel=1e-4)
    assert len(set(ours.chosen)) > 1


def test_the_best_of_many_guesses_flatters_but_its_nested_score_is_at_chance():
    guesses, truth = np.random.default_rng(0).integers(2, size=(2, 200, 500))
    job = (
        lambda key, column, *rows: column,
        lambda column, x, y, weights: jnp.average(x[:, column] == y, weights=weights),
        *(guesses, truth[:, 0], validation.k_fold(KEY, 200, 4)),
    )
    options = {"key": KEY, "settings": np.arange(500)}
    assert validation.cross_validate(*job, **options).mean.max() > 0.58
    honest = validation.nested(*job, lambda rows: validation.split_half(KEY, len(rows)), **options)
    assert honest.outer.mean[0] == pytest.approx(0.5, abs=0.08)


def test_a_learning_curve_equals_scikit_learns_fit_on_growing_parts():
    def which_rows(w, x, y, weights):
        return 2 ** x[:, 0].astype(int) @ (weights > 0)

    splits, fractions = validation.k_fold(KEY, 23, 3), [0.3, 0.6, 1]
    options = {"key": KEY, "setting": {"decay": 2.0}, "fractions": fractions}
    curve = validation.learning_curve(ridge, score, X, Y, splits, **options)
    numbered = np.arange(23)[:, None].repeat(3, axis=1)
    bits = validation.learning_curve(ridge, which_rows, numbered, Y, splits, **options).training
    for fold, (train, held) in enumerate(splits):
        parts = [np.flatnonzero(int(b) >> np.arange(23) & 1) for b in bits.each[:, 0, fold]]
        assert set(parts[0]) < set(parts[1]) < set(parts[2]) == set(train)
        for size, part in enumerate(parts):
            assert len(part) == round(fractions[size] * len(train))
            errors = (Ridge(2, fit_intercept=False).fit(X[part], Y[part]).predict(X) - Y) ** 2
            ours = [side.each[size, 0, fold] for side in (curve.training, curve.held_out)]
            assert ours == pytest.approx([-errors[part].mean(), -errors[held].mean()], rel=1e-3)


def test_masked_scores_can_be_differentiated_by_a_setting():
    y, masks = np.array([0.0, 2.0, 4.0], np.float32), 1 - np.eye(3, dtype=np.float32)

    def total(shrink):
        def fit(x, y, weights):
            return shrink * (y @ weights) / weights.sum()

        def score(mean, x, y, weights):
            return (y - mean) ** 2 @ weights

        return validation.score_masks(fit, score, y[:, None], y, masks).sum()

    # The folds predict 3, 2 and 1: 9 s^2 + (2 - 2 s)^2 + (4 - s)^2, at s = 1.
    assert jax.jit(jax.value_and_grad(total))(1.0) == (18, 12)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_whole_numbers_stay_whole_and_wide(dtype):
    table, x = jnp.arange(300.0), np.array([[3], [200], [200], [3]], dtype)

    def score(model, x, y, weights):
        return (table[x[:, 0]] + 2 * x[:, 0]) @ weights

    scores = validation.cross_validate(
        lambda *_: 0, score, x, x[:, 0], validation.leave_one_out(4), key=jax.random.key(0)
    )
    assert scores.each.ravel().tolist() == [9, 600, 600, 9]


def test_whole_numbers_too_large_for_the_device_do_not_wrap_round():
    x = np.array([2**40, 2**41])
    scores = validation.cross_validate(
        lambda *_: 0,
        lambda _, x, y, w: x[0] + y[0],
        x,
        x,
        validation.leave_one_out(2),
        key=jax.random.key(0),
    )
    assert scores.each.ravel().tolist() == [2**41, 2**42]
