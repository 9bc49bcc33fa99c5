"""`fnann cv`: choose a network for a table, and say how well it predicts."""

from typer import echo

from fnann.cli import reports
from fnann.cli import table_options as table
from fnann.cli.options import AsJson, Seed, check_picture
from fnann.cli.startup import compile_quickly
from fnann.cli.terminal import print_json, printable, progress_bar


def cv(
    file: table.File,
    target: table.Target,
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
    """Choose a network's size, rate, decay and stopping time by cross-validation, and test it."""
    grid = table.grid(hidden, lr, decay, epochs)
    check_picture(plot, file)
    compile_quickly()

    import jax

    from fnann import mlp
    from fnann.files.datasets import load_dataset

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
    with progress_bar("Cross-validating") as progress:
        selection = mlp.select(
            jax.random.key(seed),
            data.x,
            data.y,
            task=data.task,
            groups=data.groups,
            times=data.times,
            independent=independent,
            balanced=balanced,
            robust=not plain_scaling,
            **grid,
            momentum=momentum,
            batch_size=batch_size,
            folds=folds,
            restarts=restarts,
            test=test,
            keep_model=False,
            curve=plot is not None,
            progress=progress,
        )
    reports.check_converged(selection)
    reports.print_precautions(selection, data, as_json)
    if plot:
        reports.draw(selection, data, plot)
    if as_json:
        print_json(reports.as_record(selection, data))
    else:
        reports.print_candidates(selection, data, folds)
        reports.print_test(selection, data)
