"""What is in the clusters: where they lie, what sets them apart, their words and pictures."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from nearkin.common.tables import Columns
from nearkin.data.dataset import Dataset
from nearkin.figures.style import (
    DIVERGING,
    line_length,
    new_figure,
    remark,
    series,
    shorten,
    shorten_all,
)

Summary = dict[str, Any]

_MOST_CLUSTERS = 60  # the largest are shown
_MOST_IN_LEGEND = 16
_MEASURES = {"mean": "average", "median": "median", "share": "share"}
_MOST_WORD_PANELS = 24


def _name(cluster: dict[str, Any], summary: Summary) -> str:
    rows = f"{cluster['size']:,} row{'s' * (cluster['size'] != 1)}"
    return f"{summary['choice']['kind'].capitalize()} {cluster['cluster']} ({rows})"


def _subject(summary: Summary, most: int) -> str:
    kind = summary["choice"]["kind"]
    return f"each {kind}" if len(summary["clusters"]) <= most else f"the {most} largest {kind}s"


def _number_clusters(axes: Any, points: Columns, k: int) -> None:
    """Each number at its cluster's middle, unless it would cover a larger cluster's."""
    plane = np.column_stack([points["x"], points["y"]])
    known, size = np.isfinite(plane).all(axis=1), 13 if k <= _MOST_IN_LEGEND else 9
    axes.autoscale_view()
    on_axes = axes.transData + axes.transAxes.inverted()
    look = {"size": size, "weight": "bold", "ha": "center", "va": "center"}
    halo, taken = [withStroke(linewidth=3, foreground="white")], np.empty((0, 2))
    for number in np.unique(points["cluster"][known]):
        middle = np.median(plane[known & (points["cluster"] == number)], axis=0)
        place = on_axes.transform(middle)
        if not (abs(taken - place) < size / 300).all(axis=1).any():
            axes.text(*middle, f"{number:.0f}", path_effects=halo, **look)
            taken = np.vstack([taken, place])


def _use_log_scale(axes: Any, axis: str, values: np.ndarray) -> None:
    """Zeros need an even stretch at its start."""
    even = {"linthresh": values[values > 0].min(initial=np.inf)} if (values <= 0).any() else {}
    getattr(axes, f"set_{axis}scale")("symlog" if even else "log", **even)
    getattr(axes, f"{axis}axis").set_major_formatter("{x:,.10g}")
    getattr(axes, f"{axis}axis").set_minor_formatter("")


def projection(points: Columns, summary: Summary) -> Figure:
    clusters, drawn = summary["clusters"], len(points["x"])
    sampled = f" (a sample of {drawn:,} rows)" if drawn < summary["rows"] else ""
    title = f"Where the {summary['choice']['kind']}s lie{sampled}"
    figure, (axes,) = new_figure(title, (8, 5.6))
    size = np.clip(12_000 / drawn, 5, 26)
    for number, cluster in enumerate(clusters):
        x, y = (points[axis][points["cluster"] == number] for axis in "xy")
        look = series(number) | {"label": _name(cluster, summary)}
        axes.scatter(x, y, size, alpha=0.65, linewidths=0, rasterized=drawn > 2000, **look)
    for axis, name in zip("xy", summary["projection_axes"], strict=True):
        if name in summary["log_scaled"]:
            _use_log_scale(axes, axis, points[axis])
    across, up = (shorten(name, 60) for name in summary["projection_axes"])
    axes.set(xlabel=across, ylabel=up)
    if across.startswith("Principal axis 1"):
        remark(figure, "This is a flat view of many columns, so groups that are apart may overlap.")
    _number_clusters(axes, points, len(clusters))
    if len(clusters) <= _MOST_IN_LEGEND:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), markerscale=(36 / size) ** 0.5)
    return figure


def _cells(means: np.ndarray, measure: str) -> list[str]:
    """One trait's values, with the digits that tell them apart if those fit in a cell."""
    if measure == "share":
        return [f"{share:.0%}" for share in means]
    known = means[~np.isnan(means)]
    span = (np.ptp(known) or abs(known[0]) or 1) if len(known) else 1
    decimals = max(0, 1 - int(np.floor(np.log10(span))))
    form = f".{decimals}f" if all(len(f"{v:.{decimals}f}") <= 8 for v in known) else ".3g"
    return ["" if np.isnan(mean) else f"{mean:z{form}}".replace("-", "−") for mean in means]


def profiles(table: Columns, summary: Summary) -> Figure:
    k, clusters = len(summary["clusters"]), summary["clusters"][:_MOST_CLUSTERS]
    shown, typical = (table[n].reshape(k, -1)[: len(clusters)] for n in ("difference", "typical"))
    names, measures = shorten_all(table["feature"][: shown.shape[1]]), table["measure"]
    slanted = line_length(names) * len(names) > 50
    row_height = 0.45 if k <= 12 else 0.22
    size = max(7, 3.4 + 0.6 * len(names)), max(3, 1.6 + row_height * len(clusters)) + 1.2 * slanted
    figure, (axes,) = new_figure(f"What sets {_subject(summary, _MOST_CLUSTERS)} apart", size)
    reach = np.clip(np.abs(np.nan_to_num(shown)).max(), 1, 3)
    image = axes.imshow(shown, cmap=DIVERGING, vmin=-reach, vmax=reach, aspect="auto")
    cells = [_cells(values, measure) for values, measure in zip(typical.T, measures, strict=False)]
    for (column, row), cell in np.ndenumerate(cells):
        colour = "white" if abs(shown[row, column]) > 0.6 * reach else "black"
        axes.text(
            column,
            row,
            cell,
            ha="center",
            va="center",
            size=8,
            color=colour,
            in_layout=False,
        )
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks(range(len(names)), names, **slant)
    axes.set_yticks(range(len(clusters)), [_name(cluster, summary) for cluster in clusters], size=9)
    held = " or ".join(words for measure, words in _MEASURES.items() if measure in measures)
    axes.set(title=f"Each cell holds the {held}")
    remark(figure, "Red is above all rows, blue is below, and white is middling.")
    axes.grid(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    figure.colorbar(
        image, label="Standard deviations from all rows", shrink=min(1, 5 / size[1]), extend="both"
    )
    return figure


def _grid(
    title: str, count: int, across: int, panel: tuple[float, float]
) -> tuple[Figure, list[Any]]:
    rows = -(-count // across)
    columns = -(-count // rows)
    size = max(6, panel[0] * columns), 0.7 + panel[1] * rows
    figure, panels = new_figure(title, size, rows, columns)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def top_words(table: Columns, summary: Summary) -> Figure:
    clusters = summary["clusters"][:_MOST_WORD_PANELS]
    count = 10 if len(clusters) <= 12 else 6
    title = f"The words that set {_subject(summary, _MOST_WORD_PANELS)} apart"
    figure, panels = _grid(title, len(clusters), 4, (2.7, 0.6 + 0.19 * count))
    for number, (axes, cluster) in enumerate(zip(panels, clusters, strict=True)):
        rows = np.flatnonzero(table["cluster"] == number)[:count]
        axes.barh(range(len(rows)), table["score"][rows], color=series(number)["color"])
        axes.set_yticks(range(len(rows)), shorten_all(table["word"][rows], 16))
        axes.set(title=_name(cluster, summary), ylim=(count - 0.4, -0.6))
        axes.tick_params(labelsize=8.5, length=0)
        axes.grid(False, axis="y")
    figure.supxlabel(
        "Weight in the centroid beyond that in the others, times the word’s rarity", size=10
    )
    return figure


def what_sets_apart(columns: Columns, words: Columns, summary: Summary) -> Figure:
    return top_words(words, summary) if summary["spherical"] else profiles(columns, summary)


def centroids(
    table: Columns, summary: Summary, dataset: Dataset, interpolations: list[str]
) -> Figure:
    shape, interpolation = dataset.description.image or [], interpolations[0]
    pictures, clusters = table["mean"].reshape(-1, *shape), summary["clusters"][:_MOST_CLUSTERS]
    title = f"The mean picture of {_subject(summary, _MOST_CLUSTERS)}"
    figure, panels = _grid(title, len(clusters), 6 if len(clusters) <= 18 else 10, (1.25, 1.55))
    limits = {"vmin": np.nanmin(pictures), "vmax": np.nanmax(pictures)}
    for axes, cluster, picture in zip(panels, clusters, pictures, strict=False):
        axes.imshow(picture, cmap="gray_r", interpolation=interpolation, **limits)
        axes.set_title(_name(cluster, summary).replace(" (", "\n("), size=9)
        axes.set_axis_off()
    return figure
