"""Rows drawn as the pictures that they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from nearkin.data.dataset import Dataset
from nearkin.figures.style import ANSWER, new_figure, remark, shorten

_MOST_SAMPLES = 12


def _draw_row(axes: Any, dataset: Dataset, position: int, interpolation: str = "nearest") -> str:
    """Draw a row of the data set, and return its class."""
    assert dataset.target is not None and dataset.description.image
    row = dataset.features.take(slice(position, position + 1))
    pixels = row.numbers if row.counts is None else row.counts.toarray()
    axes.imshow(
        pixels.reshape(dataset.description.image), cmap="gray_r", interpolation=interpolation
    )
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="#BBBBBB")
    return shorten(dataset.description.classes[dataset.target[position]], 11)


def samples(dataset: Dataset, interpolations: Sequence[str]) -> Figure:
    assert dataset.target is not None
    firsts = np.unique(dataset.target, return_index=True)[1][:_MOST_SAMPLES]
    side = min(2.2, 10 / len(firsts))
    size = (max(5, 0.4 + side * len(firsts)), 0.9 + side * len(interpolations))
    figure, panels = new_figure(
        "The first picture of each class", size, len(interpolations), len(firsts)
    )
    for index, axes in enumerate(panels):
        row, column = divmod(index, len(firsts))
        name = _draw_row(axes, dataset, firsts[column], interpolations[row])
        axes.set_title(name if row == 0 else "")
        if column == 0 and len(interpolations) > 1:
            axes.set_ylabel(interpolations[row])
    if list(interpolations) != ["nearest"]:
        remark(figure, "Smoothing changes only the drawing: distances use the pixels as they are.")
    return figure


def mistakes(dataset: Dataset, summary: dict[str, Any]) -> Figure:
    wrong = summary["mistakes"]
    if not wrong:
        figure, [axes] = new_figure("No held-out picture was misread", (6, 0.6))
        axes.set_axis_off()
        return figure
    across = 1 + len(wrong[0]["neighbours"])
    size = (6.5, 0.6 + 1.15 * len(wrong))
    figure, panels = new_figure(
        "Misread pictures, beside their nearest neighbours", size, len(wrong), across
    )
    figure.set_gid("rows")
    for row, mistake in enumerate(wrong):
        first, *beside = panels[row * across : (row + 1) * across]
        actual = _draw_row(first, dataset, mistake["position"])
        read_as = shorten(dataset.description.classes[mistake["predicted"]], 11)
        first.set_title(f"{actual}, read\nas {read_as}", color=ANSWER, fontsize=9, pad=2)
        first.spines[:].set(color=ANSWER, linewidth=1.5)
        for axes, neighbour in zip(beside, mistake["neighbours"], strict=True):
            axes.set_title(_draw_row(axes, dataset, neighbour), fontsize=9, pad=2)
    return figure
