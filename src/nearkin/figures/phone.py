"""A drawn figure, rearranged for a phone: narrow, its panels stacked, its lettering unchanged."""

import math
import textwrap
from itertools import pairwise
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nearkin.figures.style import is_picture, tick_names

WIDTH = 4.2  # inches; on the narrowest phones, 10-point letters are then 11 pixels tall
_LINE = 42  # letters that fit across it
_LETTER, _CELL = 0.075, 0.48  # inches for a letter of a label, and for a cell with a number
_LEAST_PLOT, _TALLEST_PLOT = 1.6, 3.2


def rearrange(figure: Figure) -> None:
    for spare in [axes for axes in figure.axes if not (axes.axison or axes.has_data())]:
        spare.remove()
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    if panels and all(map(is_picture, panels)):
        size = _reflow_pictures(figure, panels)
    else:
        size = _stack(figure, panels) if panels else (WIDTH, figure.get_figheight())
    for heading in figure.texts:
        heading.set(
            text=textwrap.fill(heading.get_text(), 38), size=min(11, heading.get_fontsize())
        )
        heading.set_x(WIDTH / 2 / size[0])  # a wider figure scrolls, and starts at its left
    legend_lines = _move_legends(figure, panels)
    figure.set_size_inches(size[0], size[1] + 0.22 * legend_lines)
    figure.set_layout_engine("constrained", h_pad=0.08)


def _wrapped(text: str, width: int) -> str:
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


def _place(figure: Figure, panels: list[Any], across: int) -> int:
    grid = figure.add_gridspec(math.ceil(len(panels) / across), across)
    for place, axes in enumerate(panels):
        axes.set_subplotspec(grid[place])
    return grid.nrows


def _reflow_pictures(figure: Figure, panels: list[Any]) -> tuple[float, float]:
    across = panels[0].get_gridspec().ncols
    longest = max(len(line) for axes in panels for line in axes.get_title().split("\n"))
    fitting = max(2, int(WIDTH / max(0.65, _LETTER * longest)))
    if figure.get_gid() == "rows":  # each row of pictures belongs together
        return WIDTH * max(1, across / fitting), figure.get_figheight() * 0.85
    across = min(across, fitting)
    return WIDTH, 0.7 + _place(figure, panels, across) * (WIDTH / across + 0.35)


def _stack(figure: Figure, panels: list[Any]) -> tuple[float, float]:
    height, width = (figure.get_figheight() - 0.5) / panels[0].get_gridspec().nrows, WIDTH
    if not any(tick_names(axes.yaxis) for axes in panels):
        height = min(height, _TALLEST_PLOT + 1.0 * any(tick_names(axes.xaxis) for axes in panels))
    for axes in panels:
        letters = max(
            (len(line) for n in tick_names(axes.yaxis) for line in n.split("\n")), default=5
        )
        plot = _LEAST_PLOT
        if axes.images and axes.texts:  # the cells hold their numbers, so the colours need no key
            plot = _CELL * axes.images[0].get_array().shape[1]
            if axes.images[0].colorbar:
                axes.images[0].colorbar.remove()
                axes.set_anchor("C")
            if axes.get_aspect() == 1:
                plot, height = 0.6 * plot, min(height, max(0.6 * plot, 2.6) + 1.3)
        elif axes.images:
            plot = max(plot, 0.11 * len(tick_names(axes.xaxis)) + 0.8)
        width = max(width, 0.4 + _LETTER * letters + plot)
        line = _LINE - max(0, letters - 8) * (width == WIDTH)
        axes.title.set_text(_wrapped(axes.get_title(), max(line, 24) if width == WIDTH else 28))
        if width > WIDTH:
            axes.title.set(x=0, ha="left")
        axes.set_xlabel(_wrapped(axes.get_xlabel(), max(line, 24)))
        shares = axes.get_shared_y_axes().joined(axes, panels[0])
        label = axes.get_ylabel() or panels[0].get_ylabel() * shares
        axes.set_ylabel(_wrapped(label, int(11 * height)))
        axes.tick_params(labelleft=True, labelbottom=True)
        _fit_ticks(axes.xaxis, width - 0.4 - _LETTER * letters)
    _place(figure, panels, 1)
    return width, 0.6 + height * len(panels)


def _fit_ticks(axis: Any, inches: float) -> None:
    labels = axis.get_ticklabels()
    widths = [_LETTER * (1 + max(map(len, label.get_text().split("\n")))) for label in labels]
    if all((one + other) / 2 * len(labels) <= inches for one, other in pairwise(widths)):
        return
    if tick_names(axis):
        for label in labels:
            label.set(rotation=45 if len(labels) < 12 else 90, ha="right", rotation_mode="anchor")
    elif axis.get_scale() == "linear" and isinstance(axis.get_major_locator(), MaxNLocator):
        axis.get_major_locator().set_params(nbins=max(2, int(inches / max(widths)) - 1))


def _move_legends(figure: Figure, panels: list[Any]) -> int:
    """Put each legend below what it explains, and return the lines that they take."""
    drawn = {
        label: handle
        for axes in reversed(panels)
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    legends: list[tuple[Any, Any]] = [(figure, legend) for legend in figure.legends]
    legends += [(axes, axes.get_legend()) for axes in panels if axes.get_legend()]
    is_alone, lines = len(legends) == 1 and len(panels) == 1, 0
    for owner, legend in legends:
        labels = [text.get_text() for text in legend.get_texts()]
        own = {} if owner is figure else _handles(owner)
        handles: list[Any] = [
            own.get(label) or drawn.get(label) or shown
            for label, shown in zip(labels, legend.legend_handles, strict=True)
        ]
        across = max(1, min(4, 52 // (7 + max(map(len, labels), default=0))))
        look: dict[str, Any] = {"ncols": across, "title": legend.get_title().get_text() or None}
        legend.remove()
        if owner is figure or is_alone:
            figure.legend(handles, labels, loc="outside lower center", **look)
        else:
            below = (
                7.5 if tick_names(owner.xaxis) else 4.2
            )  # in letters, to clear the axis's labels
            place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": below}
            owner.legend(handles, labels, **place, **look)
        lines += math.ceil(len(labels) / across)
    return lines


def _handles(axes: Any) -> dict[str, Any]:
    handles, labels = axes.get_legend_handles_labels()
    return dict(zip(labels, handles, strict=True))
