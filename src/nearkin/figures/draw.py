"""Drawing the figures of one job from a study's files."""

import logging
import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from nearkin.common.errors import Caution
from nearkin.common.files import read_arrays, writing
from nearkin.common.inputs import Inputs
from nearkin.config.settings import FigureSettings
from nearkin.data.dataset import Dataset
from nearkin.figures import fonts, phone
from nearkin.figures.alt_text import alt_text
from nearkin.figures.catalogue import FIGURE_JOBS

_NAMES = ("feature", "word", "class", "column")  # columns that hold a user's text, even if digits

# It reports each font of another script that has no bold face.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


def draw_figures(job: str, inputs: Inputs, settings: FigureSettings, folder: Path) -> None:
    @cache
    def argument(name: str) -> Any:
        if name == "dataset":
            return Dataset.open(inputs)
        if name == "interpolation":
            return settings.interpolation
        if name.endswith(".csv"):
            return inputs.table(name, (*_NAMES, *["actual"] * (name == "confusion.csv")))
        return inputs.json(name) if name.endswith(".json") else read_arrays(inputs.file(name))

    for record in FIGURE_JOBS[job]:
        draw = getattr(import_module(record.module), record.draw.partition(".")[2])
        save(partial(draw, *map(argument, record.reads)), [folder / file for file in record.files])


def save(draw: Callable[[], Figure], paths: Sequence[Path]) -> None:
    """Write the PNG, the PDF and the phone's PNG. The first also holds the words for its page."""
    figure, lacking = draw(), set[str]()
    families = [fonts.USUAL]
    if letters := fonts.unusual_letters(figure):
        families, lacking = fonts.fonts_for(letters)
    words = {"Description": alt_text(figure), "Comment": str(figure.get_label())}
    if lacking:
        words["Warning"] = fonts.font_caution(lacking)
        warnings.warn(words["Warning"], Caution, stacklevel=2)
    with mpl.rc_context({"font.family": families}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = draw() if len(families) > 1 else figure  # a text takes its font when it is made
        picture, document, narrow = paths
        _settle(figure)
        _write(figure, picture, words)
        _write(figure, document, {"CreationDate": None})
        phone.rearrange(figure)
        _settle(figure)
        _write(figure, narrow, {})


def _settle(figure: Figure) -> None:
    """Lay the figure out once. Left to itself, each save would draw it twice."""
    FigureCanvasAgg(figure)
    if figure.axes and (engine := figure.get_layout_engine()):  # a bare message needs no layout
        engine.execute(figure)
    figure.set_layout_engine(None)


def _write(figure: Figure, path: Path, metadata: dict[str, Any]) -> None:
    with writing(path) as stream:
        figure.savefig(stream, format=path.suffix[1:], metadata=metadata)
