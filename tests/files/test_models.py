"""Models of each format. Every later release must open them: never write them again."""

import csv
from pathlib import Path

import numpy as np
import pytest

from fnann.files.models import load_model, predict_table

STORED = Path(__file__).parents[1] / "fixtures" / "models"


def answers(target):
    """Today's predictions for the stored rows, and the stored ones."""
    saved = load_model(STORED / f"{target}.safetensors")
    features = [(feature["name"], feature["kind"]) for feature in saved.schema["features"]]
    kinds = {"soil": "category", "sown": "date", "rain": "number", "northing": "number"}
    assert (saved.schema["target"], features) == (target, list(kinds.items()))
    then = list(csv.DictReader((STORED / f"{target}.csv").read_text("utf-8").splitlines()))
    return predict_table(saved, STORED / "rows.csv"), then


def test_a_stored_model_of_classes_gives_the_same_labels_and_probabilities():
    now, then = answers("crop")
    assert now.values == [row["prediction"] for row in then]
    assert list(now.probabilities) == ["maïs", "oats", "rye"]
    for label, chances in now.probabilities.items():
        np.testing.assert_allclose(chances, [float(row[f"p({label})"]) for row in then], atol=1e-5)


def test_a_stored_model_of_a_quantity_gives_the_same_values():
    now, then = answers("tonnes")
    assert now.values == pytest.approx([float(row["prediction"]) for row in then], abs=1e-4)


def test_a_stored_model_of_format_2_compresses_blanks_and_marks_as_it_did():
    now = predict_table(load_model(STORED / "buys-2.safetensors"), STORED / "rows-2.csv")
    then = list(csv.DictReader((STORED / "buys-2.csv").read_text("utf-8").splitlines()))
    assert now.values == [row["prediction"] for row in then] == ["007", "020", "020", "020"]
    np.testing.assert_allclose(
        now.probabilities["007"], [float(r["p(007)"]) for r in then], atol=1e-5
    )
    assert now.outside == {3: ["height"]} and "'-9999' in 'height'" in now.summary
