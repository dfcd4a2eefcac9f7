"""Figures of a regression's held-out predictions."""

from typing import Any

from matplotlib.figure import Figure

from nearkin.common.tables import Columns
from nearkin.common.words import amount, number
from nearkin.figures.style import ANSWER, MUTED, new_figure, remark, shorten, thinned


def _scatter(axes: Any, predictions: Columns, x: str, y: str) -> None:
    rows = thinned(len(predictions[x]))
    crowded = len(rows) > 500
    style = {"s": 8 if crowded else 20, "alpha": 0.35 if crowded else 0.7, "linewidths": 0}
    axes.scatter(predictions[x][rows], predictions[y][rows], rasterized=crowded, **style)
    if len(rows) < len(predictions[x]):
        axes.set_title(f"a sample of {len(rows):,} of {len(predictions[x]):,} predictions")


def _group_thousands(axes: Any) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        if 10_000 <= high - low < 1e10:
            axis.set_major_formatter("{x:,.0f}")
            axis.get_major_locator().set_params(nbins=6)


def predicted_against_actual(predictions: Columns, summary: dict[str, Any]) -> Figure:
    r2, target = summary["scores"]["r2"], shorten(summary["target"], 40)
    title = "Predicted against actual" + ("" if r2 is None else f": R² = {r2:.3f}")
    figure, [axes] = new_figure(title, (6, 5.4))
    _scatter(axes, predictions, "actual", "predicted")
    ends = [predictions["actual"].min(), predictions["actual"].max()]
    axes.plot(ends, ends, color=ANSWER, label="a perfect prediction")
    axes.set(xlabel=f"Actual {target}", ylabel=f"Predicted {target}")
    for pile in summary["misses"]["piles"]:
        value = number(pile["value"])
        axes.axvline(pile["value"], color=MUTED, ls=":", label=f"the {pile['end']} value, {value}")
        remark(figure, f"The upright stripe is the many rows recorded as exactly {value}.")
    axes.legend(loc="upper left")
    _group_thousands(axes)
    return figure


def residuals(predictions: Columns, summary: dict[str, Any]) -> Figure:
    title = f"Predictions miss by {amount(summary['scores']['mae'])} on average"
    figure, (spread, counts) = new_figure(title, (8, 4.2), 1, 2, sharey=True, width_ratios=[3, 1])
    _scatter(spread, predictions, "predicted", "residual")
    counts.hist(predictions["residual"], bins=40, orientation="horizontal")
    for axes in (spread, counts):
        axes.axhline(0, color=ANSWER)
    spread.set(xlabel=f"Predicted {shorten(summary['target'], 40)}", ylabel="Actual − predicted")
    counts.set(xlabel="Rows")
    _group_thousands(spread)
    for pile in summary["misses"]["piles"]:
        value = number(pile["value"])
        remark(figure, f"The slanting stripe is the many rows recorded as exactly {value}.")
    return figure
