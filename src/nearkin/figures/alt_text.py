"""A figure in words, for a reader who cannot see it. It is read off what was drawn."""

from typing import Any

from matplotlib.container import BarContainer
from matplotlib.figure import Figure

from nearkin.common.errors import listing
from nearkin.common.words import capital, number
from nearkin.figures.style import is_picture, tick_names

_MOST_PANELS, _MOST_NAMED, _MOST_CELLS = 4, 6, 16


def alt_text(figure: Figure) -> str:
    panels = [a for a in figure.axes if a.has_data() and a.get_label() != "<colorbar>"]
    if panels and all(map(is_picture, panels)):
        titles = [axes.get_title() for axes in panels if axes.get_title()]
        parts = [f"{len(panels)} small pictures, titled {listing(titles, 2 * _MOST_NAMED)}"]
    else:
        parts = [_panel(axes, panels[0]) for axes in panels[:_MOST_PANELS]]
        parts += [f"{len(panels) - _MOST_PANELS} more panels follow"] * (len(panels) > _MOST_PANELS)
    parts += [f"The legend lists {_entries(legend)}" for legend in figure.legends]
    sentences = (" ".join(part.split()) for part in (figure.get_suptitle(), *parts) if part)
    return " ".join(text + "." * (text[-1] not in ".?") for text in sentences)


def _entries(legend: Any) -> str:
    return listing((text.get_text() for text in legend.get_texts()), _MOST_NAMED)


def _panel(axes: Any, first: Any) -> str:
    x, y = axes.get_xlabel(), axes.get_ylabel() or first.get_ylabel()
    bars: Any = next((own for own in axes.containers if isinstance(own, BarContainer)), None)
    if bars:
        is_flat = bars.orientation == "horizontal"
        names, words = tick_names(axes.yaxis if is_flat else axes.xaxis), "bars"
        if len(names) == len(bars):
            lengths = (f"{n} {number(v)}" for n, v in zip(names, bars.datavalues, strict=True))
            words += f" of {(x if is_flat else y) or 'values'}: {listing(lengths, _MOST_NAMED)}"
        else:
            words += f" of {x} by {y}" if is_flat else f" of {y} by {x}"
    elif axes.images and (rows := tick_names(axes.yaxis)):
        words, columns = f"a grid of {y or 'rows'} by {x or 'columns'}", tick_names(axes.xaxis)
        if 0 < len(axes.texts) <= _MOST_CELLS:
            places = ((*map(round, text.get_position()), text.get_text()) for text in axes.texts)
            cells = (f"{rows[row]} and {columns[column]}, {cell}" for column, row, cell in places)
            words += f": {'; '.join(cells)}"
        else:
            words += f", with the columns {listing(columns, _MOST_NAMED)}"
    else:
        has_points = any(len(marks.get_offsets()) > 1 for marks in axes.collections)
        words = f"{'points' if has_points else 'a plot'} of {y or 'values'} against {x or 'rows'}"
    if axes.get_legend():
        words += f", showing {_entries(axes.get_legend())}"
    return f"{axes.get_title()}: {words}" if axes.get_title() else capital(words)
