import json
import os

import numpy as np
import pytest

from fnann.files.models import load_model, predict_table

TOLD = ("--target", "price", "--hidden", 8, "--lr", 0.1, "--epochs", 60)
A, B = np.random.default_rng(0).normal(size=(2, 160))
PRICE = 1e9 + 9 * A


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    np.savetxt(path, np.column_stack([A, B, PRICE]), "%.4f", ",", header="a,b,price", comments="")
    return path


def trained(fnann, table, *options):
    """The JSON report, once the saved model is known to answer in the target's units."""
    out = table.with_name("model")
    status, report, _ = fnann("train", table, "--out", out, "--json", *options)
    assert status == 0
    assert np.std(predict_table(load_model(out), table).values - PRICE) < 0.2 * PRICE.std()
    return json.loads(report)


def test_a_network_that_is_told_is_tested_and_then_learns_from_every_row(fnann, table):
    report = trained(fnann, table, *TOLD)
    assert report["best"]["score"] is None and report["test_score"] > 0.97
    assert (report["model"]["hidden"], report["model"]["weights"]) == ([8], 33)
    mean = load_model(report["model"]["path"]).model.inputs.mean
    np.testing.assert_allclose(mean[0], [A.mean(), B.mean()], atol=1e-4)


def test_otherwise_it_is_chosen_by_cross_validation(fnann, table):
    report = trained(fnann, table, *TOLD, "--lr", "1000,0.1")
    assert report["best"]["lr"] == 0.1 and report["best"]["score"] > 0.97


def test_labels_that_the_output_cannot_encode_are_spelt_out(python, tmp_path):
    (tmp_path / "t.csv").write_text("x,town\n" + "1.5,Köln\n2.5,Łódź\n" * 9, "utf-8")
    command = "train", "t.csv", "--target", "town", "--hidden", 0, "--lr", 1, "--out", "m"
    done = python("-m", "fnann", *command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.status == 0 and r"\u0141\xf3d\u017a" in done.out


def test_pruning_saves_a_smaller_network(fnann, table):
    model = trained(fnann, table, *TOLD, "--prune", "surgeon", "--test", 0)["model"]
    assert model["hidden"][0] < 8 and model["weights"] < 16


def test_growing_stops_early_on_a_straight_line(fnann, table):
    report = trained(fnann, table, "--target", "price", "--grow", "ash", "--test", 0)
    assert report["model"]["hidden"][0] <= 2 and report["candidates"] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--out", "table.csv"), "would overwrite"),
        (("--out", "link"), "would overwrite"),
        (("--out", "nowhere/model"), "cannot be written"),
        (("--out", "."), "is a folder"),
        (("--grow", "ash"), "Leave out"),
        (("--prune", "shears"), "surgeon, damage, magnitude"),
        (("--lr", 1000), "diverged"),
    ],
)
def test_a_refusal_changes_no_file(fnann, table, monkeypatch, options, message):
    monkeypatch.chdir(table.parent)
    table.with_name("model").write_text("the old model")
    table.with_name("link").symlink_to(table)
    before = {path: path.read_bytes() for path in table.parent.iterdir()}
    status, _, err = fnann("train", table, *TOLD, "--out", "model", *options)
    assert status == 2 and message in err
    assert before == {path: path.read_bytes() for path in table.parent.iterdir()}
