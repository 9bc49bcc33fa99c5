"""Pictures of one capacity sweep. Theory is laid over the measurements where it applies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fnann.hopfield import analysis, theory
from fnann.hopfield.results import RETRIEVED_ABOVE, Sweep
from fnann.plots.canvas import COLOURS, styled

MOST_HISTOGRAMS = 4


@styled
def capacity(sweep: Sweep) -> Figure:
    """Final overlap and first-step bit error against load, and the critical load if it has one."""
    critical, points = analysis.critical_load(sweep), sweep.points()
    panels = 2 if critical.value is None else 3
    figure = Figure(figsize=(1 + 4.6 * panels, 5))
    axes = figure.subplots(1, panels)
    _bit_error(axes[0], sweep, points)
    _overlap(axes[1], sweep, points)
    if critical.value is not None:
        _extrapolation(axes[2], sweep, critical)
    figure.suptitle(f"Hopfield capacity: {analysis.describe(sweep)}", wrap=True, fontsize=14)
    return figure


@styled
def histogram(sweep: Sweep) -> Figure:
    """Final overlaps at the largest size, for the loads nearest to where retrieval fails."""
    largest = int(np.argmax(sweep.sizes))
    fractions, edges = sweep.histogram()
    from_half = np.abs(sweep.retrieved[largest].mean(axis=(1, 2)) - 0.5)
    nearest = sorted(np.argsort(from_half)[:MOST_HISTOGRAMS], key=lambda j: sweep.loads[j])
    lowest = min(0, edges[fractions[largest, nearest].any(0).argmax()])
    figure = Figure(figsize=(11, 4.5))
    panels = figure.subplots(1, len(nearest), sharey=True, squeeze=False)[0]
    for axes, j in zip(panels, nearest, strict=True):
        axes.stairs(fractions[largest, j], edges, fill=True)
        axes.axvline(RETRIEVED_ABOVE, color="grey", linestyle=":")
        axes.set(title=f"load {sweep.loads[j]:g}", xlabel="final overlap", xlim=(lowest, 1))
    panels[0].set(ylabel="fraction of cues")
    title = f"N = {sweep.sizes[largest]:,}: {analysis.describe(sweep)}"
    figure.suptitle(title, wrap=True, fontsize=14)
    return figure


def against_load(axes: Axes, points: Sequence[dict[str, Any]], measure: str, style: str) -> None:
    """Draw a measure and its error, one series a size. A missing value leaves a gap."""
    for size in dict.fromkeys(point["size"] for point in points):
        series = sorted((p for p in points if p["size"] == size), key=lambda p: p["load"])
        axes.errorbar(
            [point["patterns"] / size for point in series],
            np.array([point[measure] for point in series], float),
            [point[f"{measure}_error"] or 0 for point in series],
            fmt=style,
            markersize=5,
            label=f"N = {size:,}",
        )
    axes.set(xlabel="load K / N", xlim=(0, 1.05 * max(p["patterns"] / p["size"] for p in points)))
    axes.locator_params("x", nbins=5)


def _bit_error(axes: Axes, sweep: Sweep, points: Sequence[dict[str, Any]]) -> None:
    against_load(axes, points, "unstable_bits", "o" if sweep.error_theory_applies else "o-")
    if sweep.error_theory_applies:
        loads = np.linspace(*axes.get_xlim(), 200)
        axes.plot(loads, [theory.error_probability(x) for x in loads], "k--", label="P_error")
    title = "First step, at T = 0" if sweep.temperature else "First step"
    axes.set(title=title, ylabel="fraction of stored bits unstable")
    axes.legend()


def _overlap(axes: Axes, sweep: Sweep, points: Sequence[dict[str, Any]]) -> None:
    against_load(axes, points, "overlap", "o-")
    if sweep.overlap_theory_applies and (critical := theory.critical_load(sweep.temperature)):
        loads = critical * (1 - np.linspace(1, 0, 30) ** 2)  # closer together where it bends
        overlaps = [theory.retrieval_overlap(load, sweep.temperature) for load in loads]
        axes.plot([*loads, critical], [*overlaps, 0], "k--", label="theory, N → ∞")
    held = np.array(sweep.loads)[(sweep.merely_held.mean(axis=(2, 3)) > 0.5).any(axis=0)]
    title = f"Merely self-held from {held.min():g}" if held.size else "Recall"
    axes.set(title=title, ylabel="final overlap", ylim=(min(0, axes.get_ylim()[0]), 1.04))
    axes.legend(loc="lower left")


def _extrapolation(axes: Axes, sweep: Sweep, critical: analysis.CriticalLoad) -> None:
    assert critical.value is not None and critical.slope is not None
    for size, load, error in critical.half_loads:
        colour = COLOURS[sweep.sizes.index(size) % len(COLOURS)]
        axes.errorbar(size**-0.5, load, error, fmt="o", color=colour)
    x = np.linspace(0, 1.08 * min(half.size for half in critical.half_loads) ** -0.5)
    law = np.polynomial.Polynomial([critical.value, critical.slope, *critical.higher_orders])
    axes.plot(x, law(x), color="grey", zorder=1)
    label = f"N → ∞: {critical.value:.4f} ± {critical.error:.4f}"
    axes.errorbar(0, critical.value, critical.error, fmt="s", color="grey", label=label)
    if (predicted := analysis.predicted_critical_load(sweep)) is not None:
        axes.axhline(predicted, color="k", linestyle="--", label=f"theory: {predicted:.4f}")
    axes.set(title="Critical load", xlabel="1 / √N", ylabel="load at which half are retrieved")
    axes.locator_params("x", nbins=4)
    axes.legend()
