"""`fnann forecast`: the next values of a column, and how far to trust them."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fnann.cli.options import AsJson, Seed, check_picture
from fnann.cli.startup import compile_quickly
from fnann.cli.table_options import Encoding, KeepOdd, Sheet
from fnann.cli.terminal import print_json, print_table, printable, progress_bar, say

if TYPE_CHECKING:
    from fnann.mlp import Forecast
    from fnann.mlp.forecaster import Forecaster

ANCHORS = {"mean": "their mean", "line": "their trend line", "last": "the latest"}


def forecast(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with one time a row.")],
    column: Annotated[
        str, typer.Option("--column", metavar="COLUMN", help="The column to forecast.")
    ],
    window: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Past values to see; by default chosen.")
    ] = None,
    horizon: Annotated[int, typer.Option(min=1, metavar="N", help="Values to forecast.")] = 10,
    time: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Orders the rows; by default found.")
    ] = None,
    keep_odd: KeepOdd = False,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    plot: Annotated[
        Path | None, typer.Option(metavar="PICTURE", help="Draw the forecast: .png, .svg or .pdf.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Forecast a column with a sliding-window network, and test it against the last value."""
    check_picture(plot, file)
    compile_quickly()

    import jax

    from fnann import mlp
    from fnann.files.series import load_series

    series = load_series(file, column, time=time, sheet=sheet, encoding=encoding, keep_odd=keep_odd)
    typer.echo(printable(series.summary), err=as_json)
    with progress_bar("Forecasting") as progress:
        result = mlp.forecast(
            jax.random.key(seed),
            series.values,
            horizon=horizon,
            window=window,
            observed=series.observed,
            progress=progress,
        )
    if plot:
        from fnann.plots import canvas
        from fnann.plots.forecast import forecast as draw

        canvas.save(draw(series, result), plot)
    times = [series.label(len(series.values) + step) for step in range(horizon)]
    if as_json:
        print_json(_as_json(result, times))
    else:
        _report(result, times, "time" if series.clock else "step", series.name)


def _as_json(result: "Forecast", times: list[str]) -> dict[str, object]:
    tests = [
        {
            "lead": test.lead,
            "values": len(test.times),
            "rmse": test.error if math.isfinite(test.error) else None,
            "baseline_rmse": test.baseline_error,
            "beats_baseline": test.beats_baseline,
        }
        for test in result.tests
    ]
    return {
        "forecast": result.values.tolist(),
        "times": times,
        "window": result.model.linear.form.window,
        "model": _describe(result.model),
        "tests": tests,
    }


def _describe(model: "Forecaster") -> str:
    if model.is_last_value:
        return "the last value, since no network did better in validation"
    form = model.linear.form
    units = "hidden units did not help, so direct weights only"
    if model.hidden:
        units = f"direct weights and {len(model.hidden[0][1])} hidden units"
    values = "logarithms" if form.logarithm else "values"
    return f"{values} in a window of {form.window}, measured from {ANCHORS[form.anchor]}; {units}"


def _report(result: "Forecast", times: list[str], heading: str, name: str) -> None:
    from fnann.files.tables import count

    say(f"\nModel: {_describe(result.model)}.\n")
    # Show three digits of the error, however large an offset the values sit on.
    size, error = abs(result.values).max(), result.tests[0].baseline_error
    digits = min(4 + max(int(math.log10(size / error)), 0), 15) if size and error else 15
    digits = max(digits, min(len(f"{size:.0f}"), 15))
    values = [f"{value:.{digits}g}" for value in result.values]
    print_table([heading, name], zip(times, values, strict=True))
    held = count(len(result.tests[0].times), "value")
    say(f"\nRoot mean squared error on the latest {held}, held out:\n")
    rows = [[str(t.lead), f"{t.error:.4g}", f"{t.baseline_error:.4g}"] for t in result.tests]
    print_table(["steps ahead", "forecast", "last value"], rows)
    if lost := [str(test.lead) for test in result.tests if not test.beats_baseline]:
        say(f"\nThis did not beat repeating the last value (steps ahead: {' and '.join(lost)}).")
