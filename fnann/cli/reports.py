"""A selection as text, as JSON and as a picture."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from typer import echo

from fnann.cli.terminal import print_table, printable, say
from fnann.errors import InputError

if TYPE_CHECKING:
    from fnann.files.datasets import Dataset
    from fnann.mlp import Candidate, Selection


def check_converged(selection: "Selection") -> None:
    if selection.best is None:
        lowest = min(1, *(candidate.rate for candidate in selection.candidates))
        raise InputError(f"Training diverged at every rate. Try --lr {lowest / 10:g}.")


def print_precautions(selection: "Selection", data: "Dataset", aside: bool) -> None:
    """The rest of the table's summary."""
    from fnann.files.tables import count, listing

    if selection.copies:
        echo(
            f"Found {count(selection.copies, 'duplicate row')}, so equal rows are held out "
            "together. --independent splits them at random.",
            err=aside,
        )
    if names := [data.feature_names[index] for index in selection.compressed]:
        note = f"Heavy tails are compressed in {listing(names)}. --plain-scaling leaves them."
        echo(printable(note), err=aside)


def draw(selection: "Selection", data: "Dataset", path: Path) -> None:
    from fnann.plots import canvas
    from fnann.plots import selection as plots

    canvas.save(plots.selection(selection, data.schema["target"]), path)


def as_record(selection: "Selection", data: "Dataset") -> dict[str, object]:
    return {
        "rows": len(data.y),
        "task": data.task,
        "measure": selection.measure,
        "candidates": [_entry(candidate) for candidate in selection.candidates],
        "best": selection.best and _entry(selection.best),
        "baseline": _number(selection.baseline),
        "test_rows": len(selection.test_rows),
        "test_score": _number(selection.test_score),
        "test_baseline": _number(selection.test_baseline),
        "accuracy": _number(selection.accuracy),
        "recall": dict(zip(data.classes, map(_number, selection.recalls.tolist()), strict=True)),
    }


def _entry(candidate: "Candidate") -> dict[str, object]:
    return {
        "hidden": list(candidate.hidden),
        "lr": candidate.rate,
        "decay": candidate.decay,
        "epochs": candidate.epochs,
        "weights": candidate.weights,
        "score": _number(candidate.score),
        "score_error": _number(candidate.score_error),
    }


def _number(value: float) -> float | None:
    return value if math.isfinite(value) else None


def print_candidates(selection: "Selection", data: "Dataset", folds: int) -> None:
    from fnann.mlp.candidates import name

    def setting(candidate: "Candidate") -> list[str]:
        hidden, rate, decay, epochs, *_ = candidate
        return [name(hidden), f"{rate:g}", f"{decay:g}", str(epochs)]

    def cells(candidate: "Candidate") -> list[str]:
        marks = [f"{candidate.score:.3f}", f"{candidate.score_error:.3f}"]
        if math.isnan(candidate.score):
            marks = ["diverged", ""]
        return [*setting(candidate), *marks, "best" if candidate is selection.best else ""]

    assert selection.best
    options, rows = ["hidden", "lr", "decay", "epochs"], len(data.y) - len(selection.test_rows)
    way = " forward in time" if data.times is not None else ""
    way += " in whole groups" if data.groups is not None or selection.copies else ""
    say(f"\n{folds}-fold cross-validation{way} on {rows:,} rows:\n")
    headings = [*options, selection.measure, "standard error", ""]
    print_table(headings, map(cells, selection.candidates))
    flags = (f"--{o} {value}" for o, value in zip(options, setting(selection.best), strict=True))
    say(f"\nBest: {' '.join(flags)}")
    score = _beside(selection.best.score, selection.baseline, data)
    say(f"Cross-validated {selection.measure}: {score}")


def print_test(selection: "Selection", data: "Dataset") -> None:
    if not (tested := len(selection.test_rows)):
        flatters = ", so the best score is a little flattering" * (len(selection.candidates) > 1)
        say(f"No test set was held out{flatters}.")
    elif math.isnan(selection.test_score):
        say("The test rows all have one value, so they have no R^2. Use a larger --test.")
    else:
        score = _beside(selection.test_score, selection.test_baseline, data)
        say(f"Test {selection.measure} on {tested:,} held-out rows: {score}")
    if selection.class_rows.any():
        if selection.measure != "accuracy":
            say(f"Plain accuracy: {selection.accuracy:.3f}")
        classes = zip(data.classes, selection.class_rows, selection.recalls, strict=True)
        say()
        print_table(
            ["class", "test rows" if tested else "rows in the folds", "recall"],
            (
                [label, f"{n:,}", f"{recall:.3f}" if n else "untested"]
                for label, n, recall in classes
            ),
        )


def _beside(score: float, baseline: float, data: "Dataset") -> str:
    trivial = "the commonest class" if data.classes else "the mean"
    return f"{score:.3f} (always answering {trivial}: {baseline:.3f})"
