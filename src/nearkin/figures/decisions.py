"""Figures for acting on a model: what it goes by, and how far its vote shares can be trusted."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from nearkin.common.tables import Columns
from nearkin.figures.style import MUTED, line_count, new_figure, shorten, shorten_all
from nearkin.methods.scores import SCORES

_MOST_COLUMNS = 15


def importance(table: Columns, summary: dict[str, Any]) -> Figure:
    names, losses = (
        table["column"][:_MOST_COLUMNS],
        np.nan_to_num(table["importance"][:_MOST_COLUMNS]),
    )
    title = f"'{shorten(names[0], 50)}' matters most" if losses[0] > 0 else "No one column matters"
    labels = shorten_all(names)
    figure, [axes] = new_figure(title, (7, 1.5 + (0.15 + 0.12 * line_count(labels)) * len(names)))
    axes.barh(range(len(names)), losses)
    axes.set_yticks(range(len(names)), labels)
    score = SCORES[summary["score"]].title
    axes.set(
        xlabel=f"How much worse {score} gets when the column is shuffled",
        ylim=(len(names) - 0.4, -0.6),
    )
    axes.grid(False, axis="y")
    return figure


def calibration(table: Columns, summary: dict[str, Any]) -> Figure:
    brier, positive = summary["scores"].get("brier"), summary["positive"]
    figure, [axes] = new_figure("Can a vote share be read as a chance?", (5.6, 5.2))
    axes.set_title("" if brier is None else f"Brier score {brier:.3f}")
    axes.plot([0, 1], [0, 1], ":", color=MUTED, label="a share that is exactly the chance")
    axes.plot(table["share"], table["observed"], marker="")
    axes.scatter(table["share"], table["observed"], 15 + 250 * table["rows"] / table["rows"].sum())
    claim = "the answer" if positive is None else f"'{shorten(positive)}'"
    outcome = "answered rightly" if positive is None else f"that were {claim}"
    axes.set(xlabel=f"Share of the vote for {claim}", ylabel=f"Rows {outcome}")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left")
    return figure
