"""`fnann train`: fit a network to a table, and save it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from fnann.cli import reports
from fnann.cli import table_options as table
from fnann.cli.options import AsJson, Seed, check_output, check_picture
from fnann.cli.startup import compile_quickly
from fnann.cli.terminal import print_json, printable, progress_bar, say
from fnann.errors import InputError

if TYPE_CHECKING:
    from fnann.mlp import Model


def train(
    file: table.File,
    target: table.Target,
    out: Annotated[Path, Option(metavar="MODEL", help="Where to save the model.")],
    prune: Annotated[
        str | None,
        Option(metavar="METHOD", help="Then shrink it: surgeon, damage or magnitude."),
    ] = None,
    grow: Annotated[
        str | None,
        Option(metavar="METHOD", help="Find the width by growing a layer: ash or meiosis."),
    ] = None,
    hidden: table.Hidden = None,
    lr: table.Rates = None,
    decay: table.Decays = None,
    epochs: table.Epochs = None,
    momentum: table.Momentum = table.MOMENTUM,
    batch_size: table.BatchSize = table.BATCH_SIZE,
    folds: table.Folds = table.FOLDS,
    restarts: table.Restarts = table.RESTARTS,
    test: table.Test = table.TEST,
    task: table.Task = None,
    drop: table.Drop = None,
    categories: table.Categories = None,
    group: table.Group = None,
    time: table.Time = None,
    independent: table.Independent = False,
    keep_odd: table.KeepOdd = False,
    plain_scaling: table.PlainScaling = False,
    balanced: table.Balanced = False,
    sheet: table.Sheet = None,
    encoding: table.Encoding = "utf-8",
    plot: table.Plot = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Choose a network as `cv` does, test it, train it on every row, and save it."""
    grid = table.grid(hidden, lr, decay, epochs)
    defaults = table.MOMENTUM, table.BATCH_SIZE, table.FOLDS, table.RESTARTS
    if grow and (grid or prune or plot or (momentum, batch_size, folds, restarts) != defaults):
        raise InputError(
            "--grow sizes and trains the network in its own way. Leave out --prune, --plot and "
            "the options from --hidden to --restarts."
        )
    check_output("--out", out, file)
    check_picture(plot, file, out)
    told = bool(hidden and lr) and all(len(values) == 1 for values in grid.values())
    compares = not grow and (not told or plot is not None)
    compile_quickly()

    import jax

    from fnann import mlp
    from fnann.files.datasets import load_dataset
    from fnann.files.models import save_model
    from fnann.mlp.candidates import name

    data = load_dataset(
        file,
        target,
        task=task,
        drop=drop or (),
        categories=categories or (),
        group=group,
        time=time,
        independent=independent,
        keep_odd=keep_odd,
        sheet=sheet,
        encoding=encoding,
    )
    echo(printable(data.summary), err=as_json)
    key = jax.random.key(seed)
    options: dict[str, Any] = {"groups": data.groups, "times": data.times, "test": test}
    options |= {"independent": independent, "balanced": balanced, "robust": not plain_scaling}
    with progress_bar("Training") as progress:
        if grow:
            selection = mlp.select_by_growing(
                key, data.x, data.y, task=data.task, **options, method=grow, refit=True
            )
        else:
            selection = mlp.select(
                key,
                data.x,
                data.y,
                task=data.task,
                **options,
                **grid,
                momentum=momentum,
                batch_size=batch_size,
                folds=folds if compares else None,
                restarts=restarts,
                prune=prune,
                refit=True,
                curve=plot is not None,
                progress=progress,
            )
            reports.check_converged(selection)
    if selection.model is None:
        raise InputError("Growing diverged. Leave out --grow.")
    reports.print_precautions(selection, data, as_json)
    save_model(out, selection.model, data.schema)
    if plot:
        reports.draw(selection, data, plot)

    widths, weights = _size(selection.model)
    if as_json:
        saved = {"path": str(out), "hidden": widths, "weights": weights}
        print_json(reports.as_record(selection, data) | {"model": saved})
        return
    if compares:
        reports.print_candidates(selection, data, folds)
    reports.print_test(selection, data)
    say(
        f"\nSaved {out}: hidden {name(widths)}, {weights:,} weights, "
        f"trained on all {selection.trained_rows:,} rows."
    )


def _size(model: "Model") -> tuple[list[int], int]:
    """The hidden layers' widths, and how many weights and biases are not zero."""
    import numpy as np

    weights = sum(int(np.count_nonzero(part)) for layer in model.params for part in layer)
    return [len(b) for _, b in model.params[:-1]], weights
