"""How many clusters: the cost and the criteria against k."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from nearkin.common.tables import Columns
from nearkin.figures.style import ANSWER, COLOURS, new_figure

_RING = {"marker": "o", "markersize": 12, "markerfacecolor": "none", "color": "black", "ls": ""}
_CRITERIA = {
    "merit": ("Gain on look-alike tables, for the number", "Merit"),
    "calinski_harabasz": ("Calinski-Harabasz", "Variance between / within"),
    "silhouette": ("Silhouette", "Mean silhouette"),
    "gap": ("Gap statistic", "Log cost below even noise"),
}


def _verdict(choice: dict[str, Any]) -> str:
    if choice["basis"] == "none":
        return "no clear clusters"
    return f"k = {choice['k']} was {'set' if choice['basis'] == 'fixed' else 'chosen'}"


def mark_choice(axes: Any, ks: np.ndarray, choice: dict[str, Any]) -> None:
    """The axis of k, with a line at the clusters that are written out."""
    name = {"none": "Best segmentation", "fixed": "Set"}.get(choice["basis"], "Chosen")
    shown = choice["clusters"]
    axes.axvline(shown, color=ANSWER, ls="--", lw=1.2, label=f"{name}: k = {shown}", zorder=1)
    axes.set(xlabel="Number of clusters, k", xlim=(ks[0] - 0.6, ks[-1] + 0.6))
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 2, 5], min_n_ticks=1))


def _ring(axes: Any, ks: np.ndarray, values: np.ndarray, k: int | None, label: str) -> None:
    if k:
        axes.plot(k, values[ks == k][0], **_RING, label=label, clip_on=False)


def elbow(table: Columns, choice: dict[str, Any]) -> Figure:
    ks, costs, knee = table["k"], table["cost"], choice["criteria"].get("knee")
    with_log = len(ks) > 2 and costs.min() > 0
    figure, panels = new_figure(
        f"The elbow plot: {_verdict(choice)}", (9.5 if with_log else 7, 4.2), columns=1 + with_log
    )
    for axes in panels:
        axes.plot(ks, costs, marker="o", markersize=4 if len(ks) <= 30 else 2.5)
        mark_choice(axes, ks, choice)
        _ring(axes, ks, costs, knee, f"Knee: k = {knee}")
    panels[0].set(ylabel="Cost (mean squared distance to the centroid)", ylim=(0, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    if with_log:
        panels[0].set_title("More clusters cost less")
        panels[1].set(xscale="log", yscale="log", ylabel="Cost", xlim=(ks[0] / 1.1, ks[-1] * 1.1))
        panels[1].set_title("The same on log axes")
        _label_log_axis(panels[1].xaxis, ks[-1] / ks[0], whole=True)
        _label_log_axis(panels[1].yaxis, costs.max() / costs.min(), whole=False)
    return figure


def _label_log_axis(axis: Any, ratio: float, whole: bool) -> None:
    """Plain numbers, and enough of them when the axis spans little."""
    spaced = LogLocator(subs=(1, 2, 5) if ratio < 1000 else (1,))
    axis.set_major_locator(spaced if ratio > 12 else MaxNLocator(7, integer=whole))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.4g}"))
    axis.set_minor_formatter(NullFormatter())


def criteria(table: Columns, choice: dict[str, Any]) -> Figure:
    defined = {name: words for name, words in _CRITERIA.items() if np.isfinite(table[name]).any()}
    rows, title = 1 + len(defined) // 2, f"The evidence for each k: {_verdict(choice)}"
    figure, panels = new_figure(title, (9.5, 0.8 + 2.8 * rows), rows, 2)
    if len(panels) > 1 + len(defined):
        panels.pop().remove()
    ks, depths, clear = table["k"], table["shallowest_valley"], choice["clear_valley"]
    colours = np.where(depths >= clear, COLOURS[0], "#B8B8B8")
    panels[0].bar(ks, depths, color=colours)
    panels[0].plot(ks, table["median_valley"], "_", color="black", mew=1.5, label="Median valley")
    panels[0].axhline(clear, color="black", lw=1, ls=":", label="A clear valley")
    panels[0].set(title="The shallowest valley between clusters", ylabel="Depth (deviations)")
    panels[0].update_datalim([(ks[0], 0)])
    for axes, (name, (title, label)) in zip(panels[1:], defined.items(), strict=True):
        preferred = choice["criteria"].get(name)
        errors = table.get(f"{name}_error")
        axes.errorbar(ks, table[name], errors, marker="o", markersize=3, elinewidth=0.8)
        _ring(axes, ks, table[name], preferred, "What a criterion prefers")
        axes.set(title=f"{title} prefers {preferred}" if preferred else title, ylabel=label)
    entries: dict[str, Any] = {}
    for axes in panels:
        mark_choice(axes, ks, choice)
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=4)
    return figure
