"""Learning curves, with 95% intervals over seeds."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from soccero_agents.training.folder import Point
from soccero_gym.compiling import Array
from soccero_gym.files.atomic import write_atomically

_PANELS = {
    "margin_over_random": "Goals a match more than random",
    "points_against_medium": "Share of the points against medium",
}


def mean_curve(curves: Sequence[Sequence[Point]], field: str) -> tuple[Array, Array, Array]:
    """The steps that all seeds checked, the mean there, and half of Student's 95% interval (0 for one seed)."""
    from scipy import stats

    by_steps = [{point.steps: getattr(point, field) for point in curve} for curve in curves]
    steps = sorted(set.intersection(*map(set, by_steps)))
    values = np.array([[each[step] for step in steps] for each in by_steps]).reshape(len(curves), len(steps))
    if len(curves) == 1:
        return np.array(steps), values[0], np.zeros(len(steps))
    error = values.std(axis=0, ddof=1) / np.sqrt(len(curves))
    return np.array(steps), values.mean(axis=0), stats.t.ppf(0.975, len(curves) - 1) * error


def plot_curves(curves: Mapping[str, Sequence[Sequence[Point]]], path: Path) -> None:
    """`curves` has, for each name, a curve for each seed."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.6), dpi=110, layout="constrained")
    for axes, (field, title) in zip(figure.subplots(1, 2), _PANELS.items(), strict=True):
        lines = []
        for seeds in curves.values():
            steps, mean, half = mean_curve(seeds, field)
            lines += axes.plot(steps / 1e6, mean, marker=".", markersize=4)
            axes.fill_between(
                steps / 1e6, mean - half, mean + half, alpha=0.2, color=lines[-1].get_color(), linewidth=0
            )
        axes.set(title=title, xlabel="million decisions")
        axes.axhline(0, color="grey", linewidth=0.8)  # so a level curve looks level
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_ylim(-0.02, 1.02)
    labels = [name.replace("$", r"\$") + f" ({len(seeds)} seeds)" * (len(seeds) > 1) for name, seeds in curves.items()]
    axes.legend(lines, labels, loc="lower right", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    write_atomically(path, picture.getvalue())
