import numpy as np
import pytest

from fnann.errors import InputError
from fnann.plots.capacity import capacity, histogram
from fnann.plots.phases import basins, phase_diagram
from tests.hopfield.invented import falling, sweep_of

LOADS = [0.1, 0.12, 0.14, 0.16, 0.18, 0.2]
SWEEP = sweep_of([400, 1600], LOADS, falling([0.18, 0.16], LOADS, 0.02))


def dashed(figure):
    return [line for axes in figure.axes for line in axes.lines if line.get_linestyle() == "--"]


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ({}, ["P_error", "theory, N → ∞", "theory: 0.1379"]),
        ({"noise": 0.1}, ["P_error"]),
        ({"temperature": 1.5}, ["P_error"]),
        ({"rule": "storkey"}, []),
    ],
)
def test_theory_is_drawn_only_where_it_applies(settings, labels):
    assert [line.get_label() for line in dashed(capacity(SWEEP._replace(**settings)))] == labels


def test_histograms_show_the_loads_around_the_collapse():
    titles = [axes.get_title() for axes in histogram(SWEEP).axes]
    assert {"load 0.14", "load 0.16", "load 0.18"} < set(titles)


def test_basins_leave_a_gap_where_the_radius_is_unknown():
    noisy = sweep_of([400, 1600], LOADS, falling([0.13, 0.13], LOADS, 0.002), noise=0.2)
    radii = basins([SWEEP, noisy]).axes[1].lines[0].get_ydata().astype(float)
    assert np.isnan(radii[:2]).all()
    assert radii[2] == pytest.approx(0.1, abs=0.04)


def test_the_phase_diagram_has_a_boundary_only_for_hebb():
    sweeps = [SWEEP, SWEEP._replace(temperature=0.5)]
    (boundary,) = dashed(phase_diagram(sweeps))
    assert boundary.get_xydata()[15] == pytest.approx([0.05882, 0.5], abs=1e-5)
    assert dashed(phase_diagram([sweep._replace(rule="storkey") for sweep in sweeps])) == []
    with pytest.raises(InputError, match="differ only in temperature"):
        phase_diagram([SWEEP, SWEEP._replace(noise=0.1)])
