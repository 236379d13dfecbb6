"""The benchmark's tables and its plot."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from soccero_agents.arena.tables import markdown
from soccero_agents.bench.measuring import STEPS


def _ranked(data: dict[str, Any]) -> list[tuple[str, float]]:
    return sorted(((name, rate) for name, rate in data["rates"].items() if name in STEPS), key=lambda each: -each[1])


def _rounded(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):,.0f}"


def tables(data: dict[str, Any]) -> Iterator[str]:
    yield markdown(["environment", "steps a second"], [[name, _rounded(rate)] for name, rate in _ranked(data)])
    if data["training"]:
        rows = [
            [name, f"{each['seconds']:.1f}", _rounded(each["decisions_per_second"])]
            for name, each in data["training"].items()
        ]
        yield markdown(["training config", "seconds to a 5-goal margin", "decisions a second"], rows)
    rows = [
        [each["what"], f"{each['ratio']:.2f}", each["target"], "yes" if each["met"] else "NO"]
        for each in data["targets"]
    ]
    yield markdown(["ratio", "measured", "target", "met"], rows)
    yield f"{data['processor']}, Python {data['python']}, Soccero Gym {data['soccero_gym']}."
    if data["skipped"]:
        yield f'Not measured: {"; ".join(data["skipped"])}. For the peers, run: pip install ".[peers]"'


def plot(data: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    names, rates = zip(*reversed(_ranked(data)), strict=True)
    figure = Figure(figsize=(8.5, 1 + 0.3 * len(names)), dpi=110, layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, rates, color=["#1a66ad" if name.startswith("Soccero") else "#a9b2bb" for name in names])
    axes.bar_label(bars, [_rounded(rate) for rate in rates], padding=4, fontsize=9)
    axes.set(xscale="log", xlim=(min(rates) / 3, max(rates) * 4), xlabel="steps a second, on a logarithmic scale")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, format="png")
