"""Figures as SVG to put inside a page. Importing this needs matplotlib, the extra `plots`."""

import io
import re
from collections.abc import Mapping, Sequence
from functools import partial
from html import escape

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recommender.evaluation import metrics
from recommender.evaluation.protocols import EXPLORING, METHODS, Simulations
from recommender.evaluation.trials import MEASURES, Comparison

_PALETTE = (
    "#111111 #8c8c8c #0072b2 #56b4e9 #009e73 #e69f00 #d55e00 #cc79a7 "
    "#6a3d9a #8c564b #a6b51f #17becf #e31a5c #1b4d3e #b39ddb"
)
_WIDTH = 4.4


def colours(methods: Sequence[str]) -> dict[str, str]:
    """The same in every figure of a report."""
    palette, ordered = _PALETTE.split(), [name for name in (*METHODS, *EXPLORING) if name in methods]
    first = int("default" not in methods)
    return {name: palette[number % len(palette)] for number, name in enumerate(ordered, first)}


def violins(comparison: Comparison, owner: str) -> str:
    methods = comparison.methods[::-1]
    figure, axes = canvas(max(3.2, 0.8 + 0.27 * len(methods)))
    values = [comparison.by_owner(method) for method in methods]
    bodies = axes.violinplot(values, orientation="horizontal", widths=0.85, showextrema=False, points=60)
    for body, method in zip(bodies["bodies"], methods, strict=True):  # type: ignore[call-overload]
        body.set(color=colours(methods)[method], alpha=0.55, linewidth=0.6)
    places = range(1, len(methods) + 1)
    means = [comparison.estimate(method, MEASURES[comparison.tested]).mean for method in methods]
    axes.plot(means, places, "o", color="white", markeredgecolor="#111111", markersize=4.5)
    axes.set_yticks(places, methods)
    axes.set_xlabel(label := f"{comparison.tested} per {owner}; the dot is the mean")
    return as_svg(figure, label)


def precision_curves(comparison: Comparison) -> str:
    measures = [partial(metrics.normalised_precision, k=k) for k in range(1, metrics.TOP + 1)]
    curves = {
        method: [comparison.estimate(method, measure).mean for measure in measures]
        for method in comparison.methods
    }
    return _curves(curves, "k", "MNP@k", max(3.2, 0.8 + 0.27 * len(curves)))


def round_curves(simulations: Simulations, measure: str, title: str) -> str:
    curves = {method: [point.mean for point in run.curve(measure)] for method, run in simulations.items()}
    return _curves(curves, "Round", title, 3.2)


def _curves(curves: Mapping[str, Sequence[float]], across: str, up: str, height: float) -> str:
    figure, axes = canvas(height)
    for method, values in curves.items():
        places, weight = range(1, len(values) + 1), 2.4 if method == "default" else 1.3
        colour = colours(list(curves))[method]
        axes.plot(places, values, "o-", color=colour, linewidth=weight, markersize=3, zorder=2 + weight)
        axes.set_xticks(places)
    axes.set(xlabel=across, ylabel=up)
    axes.grid(axis="y", color="#e6e6e6")
    return as_svg(figure, f"{up} by {across.lower()}")


def canvas(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def as_svg(figure: Figure, label: str) -> str:
    file = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "crokodil", "savefig.dpi": 150}):
        figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    # Every figure numbers its groups from 1, and ids must be unique in a page.
    svg = re.sub(r'<g id="[^"]*"', "<g", file.getvalue().partition("<svg")[2])
    return f'<svg role="img" aria-label="{escape(label)}"{svg}'
