"""The benchmark's tables and its plot."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from soccero_agents.arena.tables import markdown
from soccero_agents.bench.contestants import OTHERS, OURS, STEPS
from soccero_gym.files import write_output


def _ranked(data: dict[str, Any]) -> list[tuple[str, float]]:
    return sorted(((name, rate) for name, rate in data["rates"].items() if name in STEPS), key=lambda each: -each[1])


def _rounded(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):,.0f}"


def _costs(data: dict[str, Any]) -> list[list[str]]:
    return [
        ["memory a match, beyond the arrays returned", f"{data['bytes_a_match']:,.0f} bytes"],
        ["importing Gymnasium and Numba", f"{data['start_up']['libraries']:.2f} s"],
        ["importing Soccero too, and the first step", f"{data['start_up']['first_step']:.2f} s"],
    ]


def tables(data: dict[str, Any]) -> Iterator[str]:
    if data["training"]:
        rows = [
            [
                name,
                f"{each['seconds']:.1f}" if each["seconds"] else "not reached",
                _rounded(each["decisions_per_second"]),
            ]
            for name, each in data["training"].items()
        ]
        yield markdown(["stock PPO, until", "seconds", "steps a second"], rows)
    yield markdown(["environment", "steps a second"], [[name, _rounded(rate)] for name, rate in _ranked(data)])
    others = [[name, _rounded(rate)] for name, rate in data["rates"].items() if name in OTHERS]
    yield markdown(["other work", "a second"], others)
    yield markdown(["speed of", "ratio"], [[what, f"{ratio:.2f}"] for what, ratio in data["ratios"].items()])
    yield markdown(["cost", "measured"], _costs(data))
    if not data["threads_agree"]:
        yield "Two threads gave other results than one. That is a bug: please report it."
    yield f"{data['processor']}, Python {data['python']}, Soccero Gym {data['soccero_gym']}."
    if data["skipped"]:
        yield f'Not measured: {"; ".join(data["skipped"])}. For the peers, run: pip install ".[peers]"'


def plot(data: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    names, rates = zip(*reversed(_ranked(data)), strict=True)
    figure = Figure(figsize=(8.5, 1 + 0.3 * len(names)), dpi=110, layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, rates, color=["#1a66ad" if name.startswith(OURS) else "#a9b2bb" for name in names])
    axes.bar_label(bars, [_rounded(rate) for rate in rates], padding=4, fontsize=9)
    axes.set(xscale="log", xlim=(min(rates) / 3, max(rates) * 4), xlabel="steps a second, on a logarithmic scale")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture := io.BytesIO(), format="png")
    write_output(path, picture.getvalue())
