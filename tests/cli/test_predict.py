import csv
import io
import json

import numpy as np
import pytest
import safetensors.numpy

from fnann.files import models
from fnann.files.datasets import load_dataset
from fnann.mlp import Model, Network
from fnann.mlp.scaling import Scaling

ROWS = "ring,colour,Size\n007,red,14\n@x,green,6\n9,BLUE,\n"


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    """The odds of '=big' are exp((size - 10) / 2), and e times that for blue."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seen.csv").write_text("size,colour,kind\n" + "12,red,=big\n8,blue,small\n" * 3)
    (tmp_path / "new.csv").write_text(ROWS)
    network = Network([(np.array([[1.0, 0], [1, 0], [0, 0]]), np.zeros(2))], output="softmax")
    scaling = Scaling(np.array([[10.0, 0, 0]]), np.array([[2.0, 1, 1]]))
    schema = load_dataset("seen.csv", "kind").schema
    models.save_model("model", Model(network, scaling, None, False), schema)
    return tmp_path / "model"


def test_columns_match_by_name_and_answers_are_labels_that_no_spreadsheet_runs(fnann):
    status, out, err = fnann("predict", "model", "new.csv", "--id", "ring")
    header, *rows = csv.reader(io.StringIO(out))
    assert status == 0 and header == ["ring", "prediction", "p(=big)", "p(small)"]
    assert [row[:2] for row in rows] == [["007", "'=big"], ["'@x", "small"], ["9", "'=big"]]
    expected = 1 / (1 + np.exp([-2, 2, -1]))
    np.testing.assert_allclose([float(row[2]) for row in rows], expected, atol=1e-6)
    assert "'green' in 'colour'" in err


def test_json_keeps_labels_as_they_are(fnann):
    answers = json.loads(fnann("predict", "model", "new.csv", "--json").out)["predictions"]
    assert [(a["line"], a["prediction"]) for a in answers] == [
        (2, "=big"),
        (3, "small"),
        (4, "=big"),
    ]


def test_a_row_far_outside_the_training_range_is_marked(fnann, model):
    model.with_name("far.csv").write_text("size,colour\n14,red\n1200,red\n")
    _, out, err = fnann("predict", "model", "far.csv")
    assert [row["outside training range"] for row in csv.DictReader(io.StringIO(out))] == [
        "",
        "size",
    ]
    assert "'size' (line 3)" in err
    answers = json.loads(fnann("predict", "model", "far.csv", "--json").out)["predictions"]
    assert [answer.get("outside") for answer in answers] == [None, ["size"]]


def test_the_answers_never_replace_the_table(fnann, model):
    assert fnann("predict", "model", "new.csv", "--out", "new.csv").status == 2
    assert model.with_name("new.csv").read_text() == ROWS


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda raw: raw[:-5], "cut short"),
        (lambda raw: b"", "cut short"),
        (lambda raw: ROWS.encode(), "not a model"),
        (lambda raw: raw[:-1] + bytes([raw[-1] ^ 1]), "damaged"),
        (lambda raw: raw.replace(b'"version":"2"', b'"version":"3"'), "Upgrade fnann"),
        (lambda raw: safetensors.numpy.save({"w": np.ones(2)}), "another program"),
    ],
)
def test_a_spoilt_model_is_named(fnann, model, spoil, message):
    model.write_bytes(spoil(model.read_bytes()))
    status, out, err = fnann("predict", "model", "new.csv")
    assert (status, out) == (2, "") and message in err
