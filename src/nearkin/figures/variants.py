"""The variants of a study side by side: a panel for each varied setting."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from nearkin.figures.style import ANSWER, MUTED, new_figure, remark, series, shorten_all
from nearkin.methods.scores import SCORES

Variant = dict[str, Any]


def variants(gathered: list[Variant], own: dict[str, Any]) -> Figure:
    settings = list(dict.fromkeys(variant["setting"] for variant in gathered))
    columns = min(len(settings), 3)
    rows = -(-len(settings) // columns)
    size = (max(7, 4 * columns), 4.4 * rows)
    figure, panels = new_figure("The study under each varied setting", size, rows, columns)
    for setting, axes in zip(settings, panels, strict=False):
        group = [variant for variant in gathered if variant["setting"] == setting]
        if group[0]["summary"]["task"] == "cluster":
            _costs(axes, group)
        else:
            _scores(axes, group, own)
        labels = shorten_all([variant["label"] for variant in group], 30)
        slant = (
            {"rotation": 30, "ha": "right"} if sum(map(len, labels)) > 110 / columns - 30 else {}
        )
        axes.set_xticks(range(len(group)), labels, **slant)
        axes.set(xlabel=setting, xlim=(-0.5, len(group) - 0.5))
    for axes in panels[len(settings) :]:
        axes.set_axis_off()
    if own["task"] == "cluster":
        remark(figure, "Bars give the cost: the mean squared distance from a row to its centroid.")
    else:
        remark(figure, "Lines give each distance's best validation score.")
        if any(variant["summary"]["scored_on"] == "test" for variant in gathered):
            remark(figure, "Stars give the test score, with its interval.")
    return figure


def _costs(axes: Any, group: list[Variant]) -> None:
    summaries = [variant["summary"] for variant in group]
    bars = axes.bar(range(len(group)), [summary["scores"]["cost"] for summary in summaries], 0.5)
    axes.bar_label(bars, [f"{s['scores']['cost']:.5g}\nk = {s['best']['k']}" for s in summaries])
    axes.set_ylabel("Cost (mean squared distance)")
    axes.margins(y=0.15)


def _scores(axes: Any, group: list[Variant], own: dict[str, Any]) -> None:
    """Each distance's best validation score, and the test score of each variant's choice."""
    by_distance: dict[str, list[tuple[Any, ...]]] = {}
    for x, variant in enumerate(group):
        has_spread = variant["summary"]["validation"]["std_over"] != "rows"
        for row in variant["tables"]["best_by"]:
            if row["best_for"] == "distance":
                point = x, row["score"] or "nan", row["std"] if has_spread and row["std"] else 0
                by_distance.setdefault(row["distance"], []).append(point)
    for position, (distance, points) in enumerate(by_distance.items()):
        label = f"validation, {distance}"
        axes.errorbar(*np.array(points, float).T, label=label, elinewidth=0.8, **series(position))
    summaries = [variant["summary"] for variant in group]
    if all(summary["score"] == own["score"] for summary in summaries):
        axes.axhline(own["validation"]["score"], color=MUTED, ls=":", label="this study's own")
    tested = [
        (x, s["scores"][s["score"]], *s["intervals"][s["score"]])
        for x, s in enumerate(summaries)
        if s["scored_on"] == "test"
    ]
    if tested:
        at, score, low, high = np.array(tested, float).T
        axes.vlines(at + 0.12, low, high, color=ANSWER, linewidth=1)
        axes.plot(at + 0.12, score, "*", color=ANSWER, markersize=10, label="test, chosen setting")
    name = " or ".join(dict.fromkeys(SCORES[summary["score"]].title for summary in summaries))
    axes.set_ylabel(name[0].upper() + name[1:])
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
