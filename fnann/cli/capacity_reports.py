"""What `fnann capacity` prints and writes about its sweeps."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fnann.cli.terminal import as_text, print_table, say
from fnann.files.atomic import write_atomically
from fnann.hopfield import analysis, theory
from fnann.hopfield.results import Sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Record = dict[str, Any]


def summary(sweeps: Sequence[Sweep]) -> dict[str, list[Record]]:
    """Every number, for `--json`."""
    critical_loads, notes = [], []
    for sweep in sweeps:
        settings = {name: getattr(sweep, name) for name in analysis.SETTINGS}
        found = analysis.critical_load(sweep)
        notes += [settings | {"note": note} for note in found.notes]
        if found.value is not None:
            record = settings | {"value": found.value, "error": found.error}
            record["systematic"] = found.systematic
            record["theory"] = analysis.predicted_critical_load(sweep)
            critical_loads.append(record | {"half_loads": [h._asdict() for h in found.half_loads]})
    return {
        "points": [point for sweep in sweeps for point in sweep.points()],
        "critical_loads": critical_loads,
        "basins": [r for group in _varying(sweeps, "noise") for r in analysis.basin_radii(group)],
        "notes": notes,
    }


def print_report(sweeps: Sequence[Sweep]) -> None:
    """A table and a critical load for each sweep, then the basin radii."""
    for index, sweep in enumerate(sweeps):
        trials, cues = sweep.steps.shape[2:]
        extent = f"{trials} network{'s' * (trials > 1)} of {cues} cue{'s' * (cues > 1)}"
        say("\n" * (index > 0) + f"{analysis.describe(sweep)}; {extent}.\n")
        _print_rows(_point_rows(sweep))
        say("\n" + "\n".join(_verdict(sweep)))
    for group in _varying(sweeps, "noise"):
        say(f"\nBasins: {analysis.describe(group[0], without='noise')}.\n")
        radii = analysis.basin_radii(group)
        _print_rows([_place(record) | {"radius": _radius(record)} for record in radii])


def write_report(folder: Path, sweeps: Sequence[Sweep]) -> None:
    """Write the tables and pictures."""
    from fnann.plots import canvas

    tables = summary(sweeps)
    for name in ("points", "basins"):
        if tables[name]:
            write_atomically(folder / f"{name}.csv", _as_csv(tables[name]))
    seen: Counter[str] = Counter()
    for stem, figure in _figures(sweeps):
        seen[stem] += 1  # two rules' names may differ only in punctuation
        repeat = f"_{seen[stem]}" if seen[stem] > 1 else ""
        canvas.save(figure, folder / f"{stem}{repeat}.png")


def _varying(sweeps: Sequence[Sweep], setting: str) -> list[list[Sweep]]:
    return [group for group in analysis.groups(sweeps, setting) if len(group) > 1]


def _print_rows(rows: Sequence[dict[str, str]]) -> None:
    print_table(list(rows[0]), [list(row.values()) for row in rows])


def _place(record: Record) -> dict[str, str]:
    return {"N": str(record["size"]), "load": f"{record['load']:g}", "K": str(record["patterns"])}


def _with_error(value: float, error: float | None, digits: int) -> str:
    return f"{value:.{digits}f}" + ("" if error is None else f" ± {error:.{digits}f}")


def _radius(record: Record) -> str:
    if record["radius"] is None:
        return "not bracketed"
    return _with_error(record["radius"], record["radius_error"], 3)


def _point_rows(sweep: Sweep) -> list[dict[str, str]]:
    points, rows, overlap_theory = sweep.points(), [], sweep.overlap_theory_applies
    # A warm network never rests, so there that says nothing.
    endings = ["self_held"] + ([] if sweep.temperature else ["two_cycle", "step_limit"])
    endings = [name for name in endings if any(point[name] for point in points)]
    for point in points:
        load, row = point["patterns"] / point["size"], _place(point)
        row["bit error"] = f"{point['unstable_bits']:.5f}"
        if sweep.error_theory_applies:
            row["P_error"] = f"{theory.error_probability(load):.5f}"
        row["stable"] = f"{point['stable']:.0%}"
        row["final overlap"] = _with_error(point["overlap"], point["overlap_error"], 3)
        if overlap_theory:
            row["theory"] = f"{theory.retrieval_overlap(load, sweep.temperature):.3f}"
        row["retrieved"] = f"{point['retrieved']:.0%}"
        rows.append(row | {name.replace("_", "-"): f"{point[name]:.0%}" for name in endings})
    return rows


def _verdict(sweep: Sweep) -> Iterator[str]:
    found = analysis.critical_load(sweep)
    for size, load, error in found.half_loads:
        yield f"At N = {size:,}, half are retrieved at a load of {_with_error(load, error, 4)}."
    if found.value is not None:
        yield f"Critical load, extrapolated in N: {_with_error(found.value, found.error, 4)}."
    yield from found.notes
    if sweep.overlap_theory_applies:
        predicted = theory.critical_load(sweep.temperature)
        yield f"In theory, recall collapses at a load of {predicted:.3f}."
        if predicted and analysis.predicted_critical_load(sweep) is None:
            yield "At this temperature its overlap falls below 0.9 sooner, so expect less here."
        elif not sweep.temperature:
            yield "That is for equilibrium. Simulations lie above it: published ones, up to 0.145."


def _as_csv(records: Sequence[Record]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(records[0])
    for record in records:
        writer.writerow(as_text(c) if isinstance(c, str) else c for c in record.values())
    return text.getvalue().encode()


def _figures(sweeps: Sequence[Sweep]) -> Iterator[tuple[str, "Figure"]]:
    from fnann.plots.capacity import capacity, histogram
    from fnann.plots.phases import basins, phase_diagram

    varied = [name for name in analysis.SETTINGS if len({getattr(s, name) for s in sweeps}) > 1]

    def stem(kind: str, sweep: Sweep, without: str | None = None) -> str:
        settings = [f"{name}-{getattr(sweep, name)}" for name in varied if name != without]
        return "_".join([kind, *(re.sub(r"[^\w.]+", "-", text)[-50:] for text in settings)])

    for sweep in sweeps:
        yield stem("capacity", sweep), capacity(sweep)
        yield stem("histogram", sweep), histogram(sweep)
    for group in _varying(sweeps, "noise"):
        yield stem("basins", group[0], "noise"), basins(group)
    for group in _varying(sweeps, "temperature"):
        yield stem("phases", group[0], "temperature"), phase_diagram(group)
