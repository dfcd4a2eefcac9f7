"""Drawing the figures of one job from a study's files."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from nearkin.common.files import read_arrays
from nearkin.common.inputs import Inputs
from nearkin.config.settings import FigureSettings
from nearkin.data.dataset import Dataset
from nearkin.figures.catalogue import FIGURE_JOBS
from nearkin.figures.style import save

_NAMES = ("feature", "word", "class", "column")  # columns that hold a user's text, even if digits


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
        save(draw(*map(argument, record.reads)), [folder / file for file in record.files])
