"""The one look of every figure, and saving it."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from nearkin.common.files import writing

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#8C8C8C")
MARKERS = "os^DvPX<>"
ANSWER = "#D55E00"  # marks the answer to a figure's question
MUTED = "#6B6B6B"
SEQUENTIAL, DIVERGING = "Blues", "RdBu_r"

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
    figure.suptitle(title, wrap=True)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())


def series(position: int) -> dict[str, Any]:
    """A colour and a marker. Together they tell 72 series apart."""
    return {"color": COLOURS[position % len(COLOURS)], "marker": MARKERS[position % len(MARKERS)]}


def shorten(text: object, most: int = 28) -> str:
    """A user's name on one line, with its middle left out if it is long."""
    line = " ".join(str(text).split())
    return line if len(line) <= most else f"{line[: most - most // 3 - 1]}…{line[-(most // 3) :]}"


def shorten_all(texts: Iterable[object], most: int = 28) -> list[str]:
    """Names that stay distinct: if `shorten` would merge some, their shared first words go."""
    lines = [" ".join(str(text).split()) for text in texts]
    short = [shorten(line, most) for line in lines]
    if len(set(short)) < len(set(lines)):
        words = [line.split() for line in lines]
        shared = len(
            list(takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False)))
        )
        short = [shorten("…" * (shared > 0) + " ".join(line[shared:]), most) for line in words]
    if len(set(short)) < len(set(lines)):
        short = [f"{position}: {name}" for position, name in enumerate(short, 1)]
    return short


def thinned(count: int, most: int = 5000) -> np.ndarray:
    """Which of many points to draw: a fixed sample."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


def save(figure: Figure, paths: Sequence[Path]) -> None:
    for path in paths:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else None
        with writing(path) as stream:
            figure.savefig(stream, format=path.suffix[1:], metadata=undated)
        figure.set_layout_engine("none")  # the layout is settled, and costs as much as the drawing
