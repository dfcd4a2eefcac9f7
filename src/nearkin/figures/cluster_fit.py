"""How well the clusters fit, and how surely k-means found them."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from nearkin.common.tables import Columns
from nearkin.figures.elbow import mark_choice
from nearkin.figures.style import ANSWER, COLOURS, new_figure, series

_MOST_NAMED = 60  # clusters whose numbers fit on an axis


def silhouettes(table: Columns, choice: dict[str, Any]) -> Figure:
    k, kind, mean = choice["clusters"], choice["kind"], choice["scores"]["silhouette"]
    height = min(max(4, 1.6 + 0.17 * k), 12)
    figure, (axes,) = new_figure(f"How well the rows fit their {kind}", (7, height))
    for cluster in range(k if k > 1 else 0):
        values = table["silhouette"][table["cluster"] == cluster]
        edges = np.linspace(cluster - 0.44, cluster + 0.44, len(values) + 1)
        colour = series(cluster)["color"]
        axes.fill_betweenx(edges, np.append(values, values[-1]), step="post", color=colour, lw=0)
    if mean is None:
        axes.text(0.5, 0.5, "One cluster has no silhouette", ha="center", transform=axes.transAxes)
    else:
        axes.axvline(mean, color="black", ls="--", lw=1.2, label=f"Mean of all rows: {mean:.2f}")
        figure.legend(loc="outside lower center")
    axes.set(
        xlabel="Silhouette (1: well inside, 0: on a boundary, below 0: nearer another)",
        ylabel=kind.capitalize(),
        xlim=(table["silhouette"].min(initial=0) - 0.03, 1),
        ylim=(k - 0.4, -0.6),
        yticks=range(0, k, -(-k // _MOST_NAMED)),
    )
    axes.tick_params("y", labelsize=10 if k <= 20 else 8)
    axes.grid(False, axis="y")
    return figure


def restarts(runs: Columns, elbow: Columns, convergence: Columns, choice: dict[str, Any]) -> Figure:
    figure, (spread, descent) = new_figure("Restarts and convergence", (9.5, 4.2), columns=2)
    kept = elbow["cost"][elbow["k"].searchsorted(runs["k"])]
    excess = (runs["cost"] - kept) / np.where(kept > 0, kept, np.inf)
    spread.plot(
        runs["k"], excess, "o", alpha=0.45, markeredgewidth=0, markersize=5, label="A restart"
    )
    mark_choice(spread, elbow["k"], choice)
    spread.set(title="How much the start matters", ylabel="Cost above that of the clustering kept")
    spread.set_ylim(top=max(spread.get_ylim()[1], 0.01))
    spread.yaxis.set_major_formatter(PercentFormatter(1))

    steps, costs = convergence["step"], convergence["cost"]
    refined = convergence["stage"] == "refinement"
    descent.plot(steps, costs, color=COLOURS[0], marker="o" if len(steps) < 60 else "")
    if refined.any():
        descent.plot(steps[refined], costs[refined], "D", color=ANSWER, label="A refinement")
    descent.set(title=f"The best restart at k = {choice['clusters']}", xlabel="Step", ylabel="Cost")
    descent.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside lower center", ncols=3)
    return figure
