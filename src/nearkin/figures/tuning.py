"""Figures of the validation scores."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from nearkin.common.tables import Columns
from nearkin.figures.style import (
    ANSWER,
    SEQUENTIAL,
    line_count,
    new_figure,
    remark,
    series,
    shorten,
    shorten_all,
)
from nearkin.methods.scores import ERROR_SCORE, SCORES

_AXES = ("scaler", "distance", "weights")
_MOST_WEIGHTS = 25


def _matching(tuning: Columns, setting: dict[str, Any]) -> np.ndarray:
    return np.flatnonzero(np.all([tuning[key] == setting[key] for key in _AXES], axis=0))


def _drawable(tuning: Columns, choice: dict[str, Any]) -> Columns:
    """Leave-one-out's deviation is that of single rows, and says nothing of a score's precision."""
    if choice["validation"]["std_over"] != "rows":
        return tuning
    return tuning | {name: 0 * column for name, column in tuning.items() if name.endswith("std")}


def _as_ranked(tuning: Columns, choice: dict[str, Any]) -> tuple[Columns, dict[str, Any]]:
    """The score that made the choice, in the place of the study's. It comes without a spread."""
    if (name := choice["chosen_by"]) == choice["score"]:
        return tuning, choice
    rows = _matching(tuning, choice["best"])
    [score] = tuning[name][rows][tuning["k"][rows] == choice["best"]["k"]]
    validation = choice["validation"] | {"score": score, "std": None}
    return (
        tuning | {"score": tuning[name], "std": 0 * tuning[name]},
        choice | {"score": name, "validation": validation},
    )


def _curve(
    axes: Any, tuning: Columns, rows: np.ndarray, value: str, spread: str, **style: Any
) -> None:
    deviations = np.nan_to_num(tuning[spread][rows])
    bars = axes.errorbar(
        tuning["k"][rows], tuning[value][rows], deviations, elinewidth=0.8, **style
    )[2]
    for bar in bars:
        bar.set_alpha(0.4)
    axes.set_xlabel("k (neighbours)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if tuning["k"].max() > max(60, 20 * tuning["k"].min()):  # or the small values would crowd
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:.0f}")
        axes.xaxis.set_minor_locator(NullLocator())


def _explain_bars(figure: Figure, choice: dict[str, Any]) -> None:
    validation = choice["validation"]
    if validation["std"] and validation["std_over"] != "rows":
        remark(
            figure,
            f"Bars reach one standard deviation over the {validation['std_over']}, so lines within "
            "each other's bars are hard to tell apart.",
        )


def _mark_choice(axes: Any, k: int, value: float) -> None:
    ring = {"markersize": 13, "markerfacecolor": "none", "markeredgewidth": 2, "zorder": 5}
    axes.plot(k, value, "o", color=ANSWER, **ring)


def score_by_k(tuning: Columns, choice: dict[str, Any]) -> Figure:
    """A panel for each part of the setting that varies, with the other parts as chosen."""
    tuning, choice = _as_ranked(tuning, choice)
    best, name = choice["best"], SCORES[choice["score"]].title
    tuning = _drawable(tuning, choice)
    varied = [key for key in _AXES if len(set(tuning[key])) > 1] or ["distance"]
    title = f"k = {best['k']} was chosen: validation {name} {choice['validation']['score']:.4g}"
    figure, panels = new_figure(
        title, (max(7, 3.6 * len(varied)), 4.8), 1, len(varied), sharey=True
    )
    for key, axes in zip(varied, panels, strict=True):
        for position, value in enumerate(dict.fromkeys(tuning[key])):
            rows = _matching(tuning, best | {key: value})
            if not len(rows):  # a distance that goes negative has uniform weights only
                rows = _matching(tuning, best | {key: value, "weights": "uniform"})
            if len(rows):
                width = 2.2 if value == best[key] else 1.1
                _curve(
                    axes,
                    tuning,
                    rows,
                    "score",
                    "std",
                    label=value,
                    linewidth=width,
                    **series(position),
                )
        _mark_choice(axes, best["k"], choice["validation"]["score"])
        others = ", ".join(best[other] for other in _AXES if other != key)
        axes.set_title(f"By {key}\n({others})")
        axes.legend(
            loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2 if len(varied) > 1 else 4
        )
    panels[0].set_ylabel(f"Validation {name}")
    remark(figure, f"{'Lower' if SCORES[choice['score']].lower_is_better else 'Higher'} is better.")
    if len(varied) > 1:
        remark(figure, "Each panel varies one part of the setting, and keeps the rest as chosen.")
    _explain_bars(figure, choice)
    return figure


def scaler_by_distance(tuning: Columns, choice: dict[str, Any]) -> Figure:
    tuning, choice = _as_ranked(tuning, choice)
    scalers, distances = (list(dict.fromkeys(tuning[key])) for key in ("scaler", "distance"))
    best, name = choice["best"], SCORES[choice["score"]].title
    sign = -1 if SCORES[choice["score"]].lower_is_better else 1
    merit = np.nan_to_num(sign * tuning["score"], nan=-np.inf)
    cells = [
        [(tuning["scaler"] == s) & (tuning["distance"] == d) for d in distances] for s in scalers
    ]
    top = np.array([[np.flatnonzero(cell)[merit[cell].argmax()] for cell in row] for row in cells])
    size = (max(7, 2.5 + 1.05 * len(distances)), 1.7 + 0.55 * len(scalers))
    figure, [axes] = new_figure(f"Chosen pair: {best['scaler']} with {best['distance']}", size)
    colours = SEQUENTIAL if sign > 0 else f"{SEQUENTIAL}_r"
    image = axes.imshow(tuning["score"][top], cmap=colours, aspect="auto")
    figure.colorbar(image, label=f"Best validation {name}")
    for (y, x), row in np.ndenumerate(top):
        is_dark = sum(image.to_rgba(tuning["score"][row])[:3]) < 1.6
        text = f"{tuning['score'][row]:.4g}\nk = {tuning['k'][row]:.0f}"
        axes.text(
            x, y, text, ha="center", va="center", fontsize=9, color="white" if is_dark else "black"
        )
    corner = (distances.index(best["distance"]) - 0.5, scalers.index(best["scaler"]) - 0.5)
    axes.add_patch(
        Rectangle(corner, 1, 1, fill=False, edgecolor=ANSWER, linewidth=3, clip_on=False, zorder=5)
    )
    axes.set_xticks(range(len(distances)), distances)
    axes.set_yticks(range(len(scalers)), scalers)
    axes.set(xlabel="Distance", ylabel="Scaler")
    axes.grid(False)
    return figure


def error_by_k(tuning: Columns, choice: dict[str, Any]) -> Figure:
    best, name = choice["best"], SCORES[ERROR_SCORE[choice["task"]]].title
    tuning, rows = _drawable(tuning, choice), _matching(tuning, best)
    figure, [axes] = new_figure(f"Training and held-out {name} (k = {best['k']} was chosen)")
    _curve(axes, tuning, rows, "error", "error_std", label="held-out rows", **series(0))
    _curve(
        axes,
        tuning,
        rows,
        "training_error",
        "training_error_std",
        label="training rows",
        **series(1),
    )
    _mark_choice(axes, best["k"], tuning["error"][rows][tuning["k"][rows] == best["k"]][0])
    axes.set(ylabel=name[0].upper() + name[1:], title=", ".join(best[key] for key in _AXES))
    figure.legend(loc="outside lower center", ncols=2)
    _explain_bars(figure, choice)
    return figure


def feature_weights(weights: Columns) -> Figure:
    scalers = list(dict.fromkeys(weights["scaler"]))
    shown = [np.flatnonzero(weights["scaler"] == scaler)[:_MOST_WEIGHTS] for scaler in scalers]
    names = [shorten_all(weights["feature"][rows], 32) for rows in shown]
    bar = 0.08 + 0.14 * max(map(line_count, names))
    size = (max(7, 4.5 * len(scalers)), 1.6 + bar * max(map(len, shown)))
    title = f"'{shorten(weights['feature'][0], 50)}' weighs most"
    figure, panels = new_figure(title, size, 1, len(scalers))
    for scaler, rows, labels, axes in zip(scalers, shown, names, panels, strict=True):
        axes.barh(
            range(len(rows)), weights["weight"][rows], xerr=np.nan_to_num(weights["std"][rows])
        )
        axes.set_yticks(range(len(rows)), labels, fontsize=9)
        axes.set(
            xlabel="Learnt weight", ylabel="Column", title=scaler, ylim=(len(rows) - 0.4, -0.6)
        )
        axes.grid(False, axis="y")
    return figure
