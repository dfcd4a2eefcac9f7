"""Scaling, searching and tuning in one process, for those who need only the result."""

from dataclasses import replace
from functools import partial

from nearkin.config.settings import ScaleSettings, SearchSettings, TuneSettings
from nearkin.data.dataset import Dataset
from nearkin.knn.neighbours import search_validation
from nearkin.knn.scale import FittedScalers, fit_scalers
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.grid import tune
from nearkin.knn.tune.tuning import Tuning
from nearkin.methods.bounds import NEIGHBOURS


def scale_search_and_tune(
    dataset: Dataset,
    design: Design,
    scale: ScaleSettings,
    search: SearchSettings,
    settings: TuneSettings,
) -> tuple[FittedScalers, Tuning]:
    scalers = fit_scalers(dataset, design, scale)
    search = replace(search, depth=max(settings.k[-1], NEIGHBOURS))  # no other k will be asked for
    searches = partial(search_validation, dataset, design, scalers, search)
    return scalers, tune(dataset, design, searches, settings)
