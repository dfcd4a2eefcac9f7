"""Figures of a classifier's held-out predictions."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from nearkin.common.tables import Columns
from nearkin.figures.style import (
    MUTED,
    SEQUENTIAL,
    line_length,
    new_figure,
    remark,
    series,
    shorten,
    shorten_all,
)

_MOST_NUMBERED, _MOST_NAMED = 20, 60


def confusion(table: Columns, summary: dict[str, Any]) -> Figure:
    names = shorten_all(table["actual"], 22)
    counts = np.column_stack([column for name, column in table.items() if name != "actual"])
    longest = line_length(names)
    side = min(10.5, 3.6 + 0.25 * len(names) + 0.06 * longest)
    title = f"{summary['scores']['accuracy']:.1%} of the {summary['scored_on']} rows are right"
    figure, [axes] = new_figure(title, (max(6.5, side + 1.2), side))
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1e-9)
    image = axes.imshow(shares, cmap=SEQUENTIAL, vmin=0, vmax=1, interpolation="nearest")
    figure.colorbar(image, label="Share of the actual class", shrink=0.8)
    if len(names) <= _MOST_NUMBERED:
        for y, x in np.argwhere(counts):
            colour = "white" if shares[y, x] > 0.6 else "black"
            text = f"{counts[y, x]:,.1f}".removesuffix(".0")
            axes.text(
                x, y, text, ha="center", va="center", color=colour, fontsize=10 - len(names) / 6
            )
    ticks = range(0, len(names), -(-len(names) // _MOST_NAMED))
    labels, small = (
        [names[tick] for tick in ticks],
        {"fontsize": 10 if len(names) <= _MOST_NUMBERED else 7.5},
    )
    slant = {
        "rotation": 45 if len(names) <= _MOST_NUMBERED else 90,
        "ha": "right",
        "va": "center",
        "rotation_mode": "anchor",
    }
    axes.set_xticks(ticks, labels, **small, **(slant if longest * len(names) > 36 else {}))
    axes.set_yticks(ticks, labels, **small)
    axes.set(xlabel="Predicted class", ylabel="Actual class")
    axes.grid(False)
    if summary["repeats"] > 1:
        remark(figure, f"Counts are the mean over the {summary['repeats']} repeats.")
    return figure


def curves(table: Columns, summary: dict[str, Any]) -> Figure:
    names = list(dict.fromkeys(table["class"]))
    title = "How well the model picks out each class"
    if summary["positive"] is not None:
        title = f"How well the model picks out '{shorten(summary['positive'], 40)}'"
    figure, (roc, precision) = new_figure(title, (8.5, 4.6), 1, 2)
    lines = []
    for position, name in enumerate(names):
        points = {column: values[table["class"] == name] for column, values in table.items()}
        colour = series(position)["color"]
        lines += roc.plot(points["false_positive_rate"], points["recall"], color=colour)
        precision.plot(points["recall"], points["precision"], color=colour, drawstyle="steps-pre")
    roc.plot([0, 1], [0, 1], ":", color=MUTED)
    scores = {
        name: f"{value:.3f}" for name, value in summary["scores"].items() if value is not None
    }
    span = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}
    found = "Share of the class found (recall)"
    roc.set(xlabel="Share of other rows falsely flagged", ylabel=found, title="ROC", **span)
    right = "Share of flags that are right (precision)"
    precision.set(xlabel=found, ylabel=right, title="Precision and recall", **span)
    if "roc_auc" in scores:
        roc.set_title(f"ROC: area {scores['roc_auc']}")
    if "average_precision" in scores:
        precision.set_title(f"Average precision {scores['average_precision']}")
    if len(names) > 1:
        figure.legend(lines, shorten_all(names, 20), loc="outside lower center", ncols=4)
        is_all = len(names) == len(summary["training_rows"])
        which = "class" if is_all else f"of the {len(names)} hardest classes"
        remark(figure, f"Each {which} is set against the rest; the titles give means over all.")
    return figure
