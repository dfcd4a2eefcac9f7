"""The rows over the decision regions of a model with two features."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from nearkin.data.dataset import Dataset
from nearkin.figures.style import new_figure, series, shorten, shorten_all, thinned
from nearkin.methods.candidate import Candidate

_MOST_IN_LEGEND = 20


def regions(dataset: Dataset, grid: dict[str, np.ndarray], choice: dict[str, Any]) -> Figure:
    assert dataset.target is not None
    description, rows = dataset.description, thinned(len(dataset.features), 3000)
    (x, y), target, classes = (
        dataset.features.numbers[rows].T,
        dataset.target[rows],
        description.classes,
    )
    figure, [axes] = new_figure("What the model answers at each point", (7, 5.4))
    extent = (*grid["x"][[0, -1]], *grid["y"][[0, -1]])
    plane = {"extent": extent, "origin": "lower", "aspect": "auto", "interpolation": "nearest"}
    dots = {"s": 18 if len(rows) < 1000 else 8, "edgecolors": "white", "linewidths": 0.3}
    if classes:
        colours = ListedColormap([series(label)["color"] for label in range(len(classes))])
        axes.imshow(
            grid["predicted"], cmap=colours, vmin=-0.5, vmax=len(classes) - 0.5, alpha=0.22, **plane
        )
        marks = [
            axes.scatter(x[target == c], y[target == c], **series(c), **dots)
            for c in range(len(classes))
        ]
        if len(classes) <= _MOST_IN_LEGEND:
            title = shorten(description.target, 20)
            figure.legend(
                marks,
                shorten_all(classes, 20),
                title=title,
                loc="outside right center",
            )
    else:
        scale = Normalize(target.min(), target.max())
        axes.imshow(grid["predicted"], norm=scale, alpha=0.7, **plane)
        figure.colorbar(
            axes.scatter(x, y, c=target, norm=scale, **dots), label=shorten(description.target)
        )
    axes.set(
        xlabel=shorten(description.numeric[0], 50),
        ylabel=shorten(description.numeric[1], 50),
        title=str(Candidate(**choice["best"])),
    )
    axes.grid(False)
    return figure
