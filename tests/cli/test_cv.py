import json
import re
from pathlib import Path

import numpy as np
import pytest

from fnann import files

QUICK = ("--hidden", "4x3", "--lr", "0.1,1000", "--epochs", 40, "--folds", 4)


@pytest.fixture
def table(tmp_path):
    a, b = np.random.default_rng(0).normal(size=(2, 200))
    rows = [
        f"{u:.3f},{v:.3f},{'up' if u > 0 else 'down'},{50 + 9 * u:.2f}"
        for u, v in zip(a, b, strict=True)
    ]
    path = tmp_path / "table.csv"
    path.write_text("\n".join(["a,b,side,price", *rows, "1.5,,up,63.5"]))
    return path


def test_json_holds_every_candidate_the_choice_and_the_test_score(fnann, table):
    status, out, _ = fnann("cv", table, "--target", "price", *QUICK, "--json")
    result = json.loads(out)
    assert (status, result["rows"], result["task"]) == (0, 201, "quantity")
    good, diverged = result["candidates"]
    assert diverged == good | {"lr": 1000, "score": None, "score_error": None}
    assert (good["hidden"], good["weights"], good["epochs"]) == ([4, 3], 39, 40)
    assert result["best"] == good and 0 < good["score_error"] < 0.1
    assert result["test_score"] > 0.9 > 0 >= result["test_baseline"]


def test_the_report_names_the_choice_and_its_test_score(fnann, table):
    status, out, _ = fnann("cv", table, "--target", "side", *QUICK)
    assert status == 0 and "201 rows" in out and "standard error" in out
    assert "Best: --hidden 4x3 --lr 0.1" in out and "Test accuracy on 40 held-out rows" in out
    assert out.count("always answering the commonest class") == 2 and "recall" in out


def test_the_plot_is_drawn(fnann, table, tmp_path):
    assert fnann("cv", table, "--target", "side", *QUICK, "--plot", tmp_path / "a.svg").status == 0
    assert "Learning curve, hidden 4x3" in (tmp_path / "a.svg").read_text()


def test_every_flag_that_the_reader_suggests_exists(fnann):
    sources = "".join(path.read_text() for path in Path(files.__file__).parent.glob("*.py"))
    flags = set(re.findall(r"--[a-z]+", sources))
    assert "--drop" in flags
    for command in ("cv", "train"):
        assert flags <= set(re.findall(r"--[a-z]+", fnann(command, "--help").out))


def test_each_precaution_is_stated_and_a_flag_undoes_it(fnann, tmp_path):
    random = np.random.default_rng(0)
    cost, size = random.lognormal(0, 3, 100), np.r_[-9999, random.normal(size=99)]
    rows = np.column_stack([np.arange(100) // 4, cost, size, cost > 1])[[*range(100), *range(9)]]
    np.savetxt(tmp_path / "t.csv", rows, "%g", ",", header="donor,cost,size,dear", comments="")
    command = "cv", tmp_path / "t.csv", "--target", "dear", "--hidden", 0, "--lr", 1, "--epochs", 9
    flags = "--independent", "--keep-odd", "--plain-scaling"
    careful, plain = fnann(*command).out, fnann(*command, *flags, "--balanced").out
    for said in *flags, "of one 'donor'", "9 duplicate rows", "'-9999' in 'size'", "in 'cost'":
        assert said in careful and said not in plain
    assert "Test balanced accuracy" in plain and "Plain accuracy" in plain


def test_no_test_set_means_no_test_score(fnann, table):
    _, out, _ = fnann("cv", table, "--target", "side", *QUICK, "--test", 0, "--json")
    result = json.loads(out)
    assert result["test_score"] is None and min(result["recall"].values()) > 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--hidden", "8;9"), "--hidden takes a list"),
        (("--hidden", "8x0"), "at least 1"),
        (("--lr", "nan"), "learning rate"),
        (("--folds", 999), "fewer folds"),
        (("--decay", "-1"), "weight decay"),
        (("--epochs", "0"), "epochs"),
        (("--epochs", 10**30), "epochs"),
        (("--group", "side", "--time", "a"), "not both"),
        (("--group", "side"), "groups"),
        (("--balanced",), "Only classes"),
        (("--plot", "a.doc"), ".png"),
        (("--target", "cost"), "cost"),
        ((*QUICK, "--lr", "500,1000"), "diverged at every rate"),
    ],
)
def test_bad_input_gets_one_message(fnann, table, options, message):
    status, out, err = fnann("cv", table, "--target", "price", "--json", *options)
    assert (status, out) == (2, "") and message in err
