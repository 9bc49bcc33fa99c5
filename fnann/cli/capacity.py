"""`fnann capacity`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from fnann.cli import terminal
from fnann.cli.options import AsJson, Seed, comma_list
from fnann.cli.startup import compile_quickly
from fnann.errors import InputError

if TYPE_CHECKING:
    from fnann.hopfield import Sweep

# Sizes far apart extrapolate best, and the loads crowd where Hebb's rule collapses at those sizes.
SIZES = "250,1000,3000"
LOADS = "0.05,0.1,0.12,0.13,0.14,0.145,0.15,0.155,0.16,0.17,0.18,0.2,0.22"
SHORT_SWEEP = 10**9  # weights, over all its networks: a few seconds' work
RULE = (
    "hebb, hebb-diagonal, covariance, storkey, pseudo-inverse, perceptron, dense (or dense:4), "
    "or your own FILE.py:FUNCTION from patterns to weights."
)
ENSEMBLE = (
    "random, orthogonal, correlated:0.1, biased:0.3, sparse:0.1, a FILE.npy of ±1 rows, "
    "or your own FILE.py:FUNCTION of (key, K, N)."
)


def capacity(
    context: Context,
    sizes: Annotated[
        str | None, Option(metavar="N,...", help=f"Units in a network: by default {SIZES}.")
    ] = None,
    loads: Annotated[str, Option(metavar="F,...", help="Patterns per unit.")] = LOADS,
    trials: Annotated[int, Option(metavar="N", help="Fresh networks at each point.")] = 16,
    cues: Annotated[int, Option(metavar="N", help="Cues in each network.")] = 32,
    noise: Annotated[str, Option(metavar="F,...", help="Fraction of a cue's bits flipped.")] = "0",
    temperature: Annotated[str, Option(metavar="T,...", help="For Glauber's dynamics.")] = "0",
    rule: Annotated[str, Option(metavar="R,...", help=RULE)] = "hebb",
    ensemble: Annotated[str, Option(metavar="E", help=ENSEMBLE)] = "random",
    update: Annotated[
        str, Option(metavar="U", help="sequential, random, probabilistic or synchronous.")
    ] = "sequential",
    max_steps: Annotated[
        int | None, Option(min=0, metavar="N", help="Passes over the units: 1000, or 50 if warm.")
    ] = None,
    seed: Seed = 0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Save here, with CSV and plots. Rerun to resume.")
    ] = None,
    saved: Annotated[
        Path | None,
        Option("--from", metavar="DIR", help="Report a saved sweep, and plot it in --out."),
    ] = None,
    as_json: AsJson = False,
    coordinator: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Several hosts: where process 0 listens.")
    ] = None,
    processes: Annotated[int | None, Option(metavar="N", help="Several hosts: how many.")] = None,
    process_id: Annotated[
        int | None, Option(metavar="N", help="Several hosts: which this is, from 0.")
    ] = None,
    detect_cluster: Annotated[
        bool, Option("--detect-cluster", help="Several hosts: ask Slurm, Open MPI or Cloud TPU.")
    ] = False,
) -> None:
    """Measure how many patterns a Hopfield network recalls, beside theory."""
    chosen_sizes = comma_list("--sizes", SIZES if sizes is None else sizes, int, "1000,2000")
    settings: dict[str, Any] = {
        "loads": comma_list("--loads", loads, float, "0.1,0.14"),
        "noises": comma_list("--noise", noise, float, "0,0.2"),
        "temperatures": comma_list("--temperature", temperature, float, "0,0.5"),
    }
    settings |= {"trials": trials, "cues": cues, "update": update, "max_steps": max_steps}
    if saved:
        _refuse_settings(context)
        out = out or (saved if os.access(saved.expanduser(), os.W_OK) else None)
    if trials * len(settings["loads"]) * sum(size**2 for size in chosen_sizes) <= SHORT_SWEEP:
        compile_quickly()

    with _stopping_at_ctrl_c(out):
        import jax
        import numpy as np

        from fnann.cli.capacity_choices import chosen_ensemble, chosen_rules
        from fnann.hopfield import sharding

        with prints_to_stderr():
            sharding.join_hosts(coordinator, processes, process_id, detect=detect_cluster)
            with sharding.failing_together():
                settings["rules"] = chosen_rules(comma_list("--rule", rule, str, "hebb,storkey"))
                settings["ensemble"] = patterns = chosen_ensemble(ensemble)
            if sizes is None and isinstance(patterns, np.ndarray):
                chosen_sizes = [patterns.shape[1]]
            settings |= {"sizes": chosen_sizes, "key": jax.random.key(seed)}
            sweeps = _reloaded(saved, out) if saved else _measured(settings, out)
        if sharding.is_leader():
            _print(sweeps, out, as_json)


def _refuse_settings(context: Context) -> None:
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.name not in ("saved", "out", "as_json") and source and source.name != "DEFAULT":
            raise InputError(f"--from shows a sweep as it was saved, so takes no {option.opts[0]}.")


def _reloaded(folder: Path, out: Path | None) -> "list[Sweep]":
    from fnann.cli.capacity_reports import write_report
    from fnann.files.sweep_folders import MANIFEST
    from fnann.files.sweeps import load_sweeps

    sweeps = load_sweeps(folder)
    if out is None:
        print(terminal.printable(f"{folder} is read-only. For the plots, add --out DIR."))
        return sweeps
    out = out.expanduser()
    if (out / MANIFEST).exists() and not out.samefile(folder.expanduser()):
        raise InputError(f"{out} holds another sweep and its plots. Give another folder.")
    out.mkdir(parents=True, exist_ok=True)
    write_report(out, sweeps)
    return sweeps


def _measured(settings: dict[str, Any], out: Path | None) -> "list[Sweep]":
    from fnann.cli.capacity_reports import write_report
    from fnann.hopfield import sharding

    leading = sharding.is_leader()
    with terminal.progress_bar("Recalling") if leading else nullcontext(lambda _: None) as progress:
        if out is None:
            return _unsaved_sweeps(progress, **settings)
        from fnann.files.sweeps import saved_sweeps

        finish = partial(write_report, out.expanduser())
        return saved_sweeps(out, **settings, progress=progress, finish=finish)


def _unsaved_sweeps(
    progress: Callable[[float], None],
    rules: list[Any],
    noises: list[float],
    temperatures: list[float],
    sizes: list[int],
    loads: list[float],
    trials: int,
    **shared: Any,
) -> "list[Sweep]":
    from fnann.hopfield import capacity_sweep, experiment, sharding

    runs = [
        shared | {"rule": rule, "noise": noise, "temperature": temperature}
        for rule, noise, temperature in product(rules, noises, temperatures)
    ]
    with sharding.failing_together():  # the last run's mistake should not wait for the first run
        plans = [experiment.checked_experiment(**run) for run in runs]
        experiment.check_fits(experiment.checked_grid(sizes, loads, trials), plans)

    def report(finished: int, fraction: float) -> None:
        progress((finished + fraction) / len(runs))

    return [
        capacity_sweep(sizes=sizes, loads=loads, trials=trials, progress=partial(report, i), **run)
        for i, run in enumerate(runs)
    ]


def _print(sweeps: "list[Sweep]", folder: Path | None, as_json: bool) -> None:
    from fnann.cli.capacity_reports import print_report, summary

    if as_json:
        terminal.print_json(summary(sweeps))
        return
    print_report(sweeps)
    if folder:
        terminal.say(f"\nThe tables and plots are in {folder}.")


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Keep what a user's function prints out of the result, even from compiled code."""
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(output, 1)
        os.close(output)


@contextmanager
def _stopping_at_ctrl_c(out: Path | None) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        advice = (
            f"Finished trials are saved in {out}: run the same command to resume."
            if out
            else "Nothing was saved. With --out DIR, a sweep saves as it goes and can resume."
        )
        print(terminal.printable(f"\nStopped. {advice}"), file=sys.stderr, flush=True)
        os._exit(130)  # a normal exit would wait for the trials that other threads are running
