"""The one look of every figure."""

import textwrap
from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FixedLocator

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#8C8C8C")
MARKERS = "os^DvPX<>"
ANSWER = "#D55E00"  # marks the answer to a figure's question
MUTED = "#6B6B6B"
SEQUENTIAL, DIVERGING = "Blues", "RdBu_r"
_TITLE_LETTERS_AN_INCH = 9

mpl.rcParams.update(
    {
        "text.parse_math": False,  # a $ in a user's column name is a dollar sign
        "font.size": 10,
        "figure.titlesize": 12,
        "figure.titleweight": "bold",
        "axes.titlesize": 10.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.grid": True,
        "axes.formatter.useoffset": False,
        "axes.prop_cycle": cycler(color=COLOURS),
        "grid.color": "#E8E8E8",
        "legend.frameon": False,
        "legend.fontsize": 9,
        "lines.markersize": 4,
        "savefig.dpi": 150,
        "pdf.fonttype": 42,  # journals ask for TrueType, and the text stays searchable
    }
)


def new_figure(
    title: str, size: tuple[float, float] = (7, 4.4), rows: int = 1, columns: int = 1, **shared: Any
) -> tuple[Figure, list[Any]]:
    """A titled figure, and its axes row by row."""
    figure = Figure(figsize=size, layout="constrained")
    # matplotlib's own wrapping reads what lies between two dollar signs as a formula.
    figure.suptitle(textwrap.fill(title, int(_TITLE_LETTERS_AN_INCH * size[0])))
    return figure, list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())


def series(position: int) -> dict[str, Any]:
    """A colour and a marker. Together they tell 72 series apart."""
    return {"color": COLOURS[position % len(COLOURS)], "marker": MARKERS[position % len(MARKERS)]}


def remark(figure: Figure, sentence: str) -> None:
    """Add to the figure's caption what is true only of this study."""
    figure.set_label(f"{figure.get_label()} {sentence}".strip())


def shorten(text: object, most: int = 28) -> str:
    """A user's name on one line of `most` letters, or on two if it needs them.

    Leaving a word out can reverse the meaning, so the lines may grow to twice that length first,
    and only then is the end cut off.
    """
    line = " ".join(str(text).split())
    if len(line) <= most:
        return line
    if len(line) > 4 * most:
        line = f"{line[: 4 * most - 1]}…"
    middle = len(line) // 2
    spaces = [i for i, c in enumerate(line) if c in " _" and abs(i - middle) <= len(line) / 4]
    if not spaces and len(line) <= 1.5 * most:
        return line
    cut = min(spaces, key=lambda i: abs(i - middle), default=middle) + 1
    return f"{line[:cut].rstrip()}\n{line[cut:]}"


def shorten_all(texts: Iterable[object], most: int = 28) -> list[str]:
    """Names that stay distinct: if some differ only where they were cut, all get a number."""
    names = list(map(str, texts))
    short = [shorten(name, most) for name in names]
    if len(set(short)) < len(set(names)):
        short = [f"{position}: {name}" for position, name in enumerate(short, 1)]
    return short


def line_count(names: Iterable[str]) -> int:
    """The lines that the tallest of these shortened names takes."""
    return max((1 + name.count("\n") for name in names), default=1)


def line_length(names: Iterable[str]) -> int:
    return max((len(line) for name in names for line in name.split("\n")), default=0)


def tick_names(axis: Any) -> list[str]:
    """The labels of an axis of names. An axis of numbers has none."""
    is_named = isinstance(axis.get_major_locator(), FixedLocator)
    return [label.get_text() for label in axis.get_ticklabels()] if is_named else []


def is_picture(axes: Any) -> bool:
    return bool(axes.images) and not (axes.axison and len(axes.get_xticks()))


def thinned(count: int, most: int = 5000) -> np.ndarray:
    """Which of many points to draw: a fixed sample."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)
