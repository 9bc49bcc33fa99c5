"""Where retrieval fails: the critical load and the basin radius, with errors across networks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fnann.errors import InputError
from fnann.hopfield import theory
from fnann.hopfield.collapse import brackets, find_collapse
from fnann.hopfield.extrapolation import extrapolate
from fnann.hopfield.results import RETRIEVED_ABOVE, Sweep

SETTINGS = ("rule", "ensemble", "update", "temperature", "noise")


class HalfLoad(NamedTuple):
    """The load at which networks of one size retrieve half of their cues."""

    size: int
    load: float
    error: float | None


class CriticalLoad(NamedTuple):
    """The half loads, extrapolated to infinite N. If there is no value, `notes` says why."""

    value: float | None = None
    error: float | None = None  # the whole uncertainty, the fit's included
    systematic: float | None = None  # the part of `error` that is owed to the higher orders
    slope: float | None = None  # half load = value + slope / sqrt(N) + higher orders
    half_loads: tuple[HalfLoad, ...] = ()
    notes: tuple[str, ...] = ()
    higher_orders: tuple[float, ...] = ()  # the coefficients of 1 / N and 1 / N^1.5


def critical_load(sweep: Sweep) -> CriticalLoad:
    """Fit each size's curve for its half load, and extrapolate those in powers of 1 / sqrt(N)."""
    retrieved, held = sweep.retrieved.mean(-1), sweep.merely_held.mean(axis=(2, 3))
    trials, cues = sweep.steps.shape[2:]
    halves, resolved, notes = [], [], []
    for size in sorted(set(sweep.sizes)):
        i = sweep.sizes.index(size)
        counts, order = np.unique(sweep.patterns[i], return_index=True)
        loads, networks = counts / size, retrieved[i, order]
        curve = networks.mean(-1)
        if _ends_self_held(curve, held[i, order]):
            notes.append(_self_held_note(size, loads[curve < 0.5][0]))
        elif not brackets(curve):
            remedy = "lower" if curve[0] < 0.5 else "higher"
            notes.append(f"The loads do not bracket it at N = {size:,}: add {remedy} loads.")
        else:
            found = find_collapse(loads, networks, cues)
            # K is a whole number, and odd and even ones differ a little in their ties.
            error = float(np.hypot(found.error, 1 / (size * 12**0.5)))
            halves.append(HalfLoad(size, found.half, error if trials > 1 else None))
            if found.resolved:
                resolved.append((size, found.half, error))
            else:
                notes.append(
                    f"At N = {size:,} retrieval collapses between the loads, so that size is not "
                    f"extrapolated: add loads near {found.half:.3g}."
                )

    if len(resolved) < 2:
        notes.append("Extrapolating needs two or more sizes whose loads bracket it.")
    elif trials < 2:
        notes.append("Extrapolating needs two or more trials, to measure their scatter.")
    elif (limit := extrapolate(*np.transpose(resolved))).doubt:
        notes.append(f"There is no critical load to give: {limit.doubt}.")
    else:
        value, slope, *higher = limit.coefficients.tolist()
        fitted = value, limit.error, limit.systematic, slope
        return CriticalLoad(*fitted, tuple(halves), tuple(notes), tuple(higher))
    return CriticalLoad(half_loads=tuple(halves), notes=tuple(notes))


def predicted_critical_load(sweep: Sweep) -> float | None:
    """What theory expects of `critical_load(sweep)`, or None where it has nothing to say.

    In a warm network the retrieval state falls below an overlap of 0.9 before it vanishes, and
    then the two measure different things.
    """
    if not sweep.overlap_theory_applies:
        return None
    load = theory.critical_load(sweep.temperature)
    return load if theory.retrieval_overlap(load, sweep.temperature) > RETRIEVED_ABOVE else None


def basin_radii(sweeps: Sequence[Sweep]) -> list[dict[str, Any]]:
    """For each size and load, the noise at which half of the cues are retrieved.

    The sweeps share a key and differ only in noise. The radius is 0 where even noiseless cues
    fail, and None where the noises do not bracket it.
    """
    sweeps = sorted(sweeps, key=lambda sweep: sweep.noise)
    if len({sweep.noise for sweep in sweeps}) < 2 or len(groups(sweeps, "noise")) > 1:
        raise InputError("A basin radius needs two or more sweeps that differ only in noise.")
    first, records = sweeps[0], []
    trials, cues = first.steps.shape[2:]
    retrieved = np.stack([sweep.retrieved.mean(-1) for sweep in sweeps], axis=-1)
    for (i, j), count in np.ndenumerate(first.patterns):
        size, networks = first.sizes[i], retrieved[i, j]
        flips, order = np.unique([round(sweep.noise * size) for sweep in sweeps], return_index=True)
        curve, radius, error = networks.mean(0)[order], None, None
        if brackets(curve):
            radius, error, _ = find_collapse(flips / size, networks.T[order], cues)
        elif flips[0] == 0 and curve[0] < 0.5:
            radius = error = 0.0
        record = {"size": size, "load": first.loads[j], "patterns": int(count)}
        record |= {name: getattr(first, name) for name in SETTINGS if name != "noise"}
        records.append(record | {"radius": radius, "radius_error": error if trials > 1 else None})
    return records


def groups(sweeps: Sequence[Sweep], setting: str) -> list[list[Sweep]]:
    """Gather the sweeps that differ only in one setting, such as "noise"."""
    gathered: dict[tuple, list[Sweep]] = {}
    for sweep in sweeps:
        others = [getattr(sweep, name) for name in SETTINGS if name != setting]
        grid = (sweep.sizes, sweep.loads, sweep.steps.shape)
        gathered.setdefault((*others, *grid), []).append(sweep)
    return list(gathered.values())


def describe(sweep: Sweep, without: str | None = None) -> str:
    """A sweep's settings in words, perhaps without the one that varies."""
    phrases = {
        "rule": "Hebb's rule" if sweep.rule == "hebb" else f"{sweep.rule} rule",
        "ensemble": f"{'your' if sweep.ensemble == 'patterns' else sweep.ensemble} patterns",
        "update": f"{sweep.update} update",
        "temperature": f"T = {sweep.temperature:g}",
        "noise": f"{100 * sweep.noise:g}% noise",
    }
    return ", ".join(phrases[name] for name in SETTINGS if name != without)


def _ends_self_held(curve: np.ndarray, held: np.ndarray) -> bool:
    """Whether, at the first load past the crossing, most of the failures are merely held."""
    past = np.flatnonzero(curve < 0.5)[:1]
    return bool((held[past] > (1 - curve[past]) / 2).any())


def _self_held_note(size: int, load: float) -> str:
    return (
        f"N = {size:,} gets no half load: at a load of {load:.3g} its patterns are merely "
        "self-held. Many of their units would be as stable flipped, so the weights keep a state "
        "without remembering it. Zero the weights' diagonal, or try noisy cues."
    )
