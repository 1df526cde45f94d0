"""The paper's two pictures, as SVG. Importing this needs matplotlib, the extra `plots`.

A subject has a number, a colour and a shape, so that none is told by colour alone.
"""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from sklearn.manifold import TSNE

from recommender.evaluation.plots import as_svg, canvas
from recommender.evaluation.texts.studies import Study

_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#444444")  # Okabe and Ito's
_SHAPES = (("o", "●", 1.2), ("^", "▲", 1.7), ("s", "■", 0.9))
"""A matplotlib marker, its character, and the scale at which it weighs as much as the others."""
_SHADES = colormaps["Blues"].resampled(16)  # Few, so that the image compresses.
_CELLS = 200
"""Along a side of the heat map. With more texts, a cell is a mean."""
_LEAST_LABELLED = 0.025
"""The share of the texts below which a subject's name has no room."""
_LONGEST_NAME = 18
_PERPLEXITY = 30


def symbol(label: int) -> tuple[str, str, str, float]:
    """A subject's colour and shape."""
    return _COLOURS[label % len(_COLOURS)], *_SHAPES[label % len(_SHAPES)]


def heat_map(study: Study, cosines: np.ndarray, name: str) -> str:
    """Ordered by subject, course and chapter. Each map has its own scale, which ignores the extremes."""
    order = np.lexsort((study.groups("chapter"), study.groups("course"), study.labels))
    cells, size = _coarse(cosines[order][:, order]), len(order)
    low, high = np.percentile(cells, [2, 99])
    figure, axes = canvas(3.6)
    image = axes.imshow(cells, _SHADES, aspect="auto", extent=(0, size, size, 0), interpolation="none")
    image.set_clim(low, high)
    bar = figure.colorbar(image, location="bottom", shrink=0.7, aspect=25, pad=0.03)
    bar.set_label("Cosine", size=9)
    bar.ax.tick_params(labelsize=8)
    bar.ax.locator_params(nbins=4)
    _mark_subjects(axes, study)
    return as_svg(figure, f"{name}: the cosine of every pair of texts, ordered by subject")


def tsne_map(study: Study, cosines: np.ndarray, name: str, seed: int) -> str:
    """t-SNE (van der Maaten and Hinton 2008) on Euclidean distances, without the texts that lack a vector."""
    shown = np.flatnonzero(cosines.diagonal() > 0)
    if len(shown) < 2:
        return ""
    distances, labels = np.sqrt(np.maximum(2 - 2 * cosines[shown][:, shown], 0)), study.labels[shown]
    tsne = TSNE(
        perplexity=min(_PERPLEXITY, len(shown) / 3),
        max_iter=500,
        metric="precomputed",
        init="random",
        random_state=seed % 2**32,
    )
    points = tsne.fit_transform(distances)
    figure, axes = canvas(3.6)
    figure.set_layout_engine("none")
    axes.set_position((0, 0, 1, 1))
    for label in np.unique(labels):
        _scatter(axes, points[labels == label], int(label), size=min(30, max(6, 6000 / len(shown))))
    axes.set_axis_off()
    return as_svg(figure, f"{name}: a t-SNE map of the texts, marked by subject")


def _coarse(matrix: np.ndarray) -> np.ndarray:
    edges = np.linspace(0, len(matrix), min(len(matrix), _CELLS) + 1).astype(int)
    sums = np.add.reduceat(np.add.reduceat(matrix, edges[:-1], axis=0), edges[:-1], axis=1)
    return sums / np.outer(np.diff(edges), np.diff(edges))


def _mark_subjects(axes: Axes, study: Study) -> None:
    sizes, subjects = np.bincount(study.labels), study.subjects
    ends, named = sizes.cumsum(), np.flatnonzero(sizes >= _LEAST_LABELLED * sizes.sum())
    middles = (ends - sizes / 2)[named]
    names = [f"{_short(subjects[label])} {label + 1}" for label in named]
    axes.set_yticks(middles, names, size=8, parse_math=False)
    axes.set_xticks(middles, [str(label + 1) for label in named], size=7)
    axes.tick_params(length=0)
    axes.spines[:].set(visible=True, color="#8c8c8c", linewidth=0.4)
    for lines in (axes.hlines, axes.vlines):
        lines(ends[:-1], 0, ends[-1], color="#8c8c8c", linewidth=0.3)


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1].rstrip()}…"


def _scatter(axes: Axes, points: np.ndarray, label: int, size: float) -> None:
    """The subject's number goes on its most central text, since a mean may lie among other subjects."""
    colour, marker, _, scale = symbol(label)
    across, up = points.T
    axes.scatter(across, up, size * scale, color=colour, marker=marker, linewidths=0, rasterized=True)
    x, y = points[np.linalg.norm(points[:, None] - points, axis=2).sum(axis=1).argmin()]
    badge = {"boxstyle": "circle,pad=0.25", "facecolor": "white", "edgecolor": colour, "alpha": 0.9}
    axes.text(x, y, str(label + 1), size=8, weight="bold", ha="center", va="center", bbox=badge)
