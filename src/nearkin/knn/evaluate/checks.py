"""What runs beside the tuning: the limits, so that a study fails early, and the test for leaks."""

from dataclasses import replace

from nearkin.common.errors import InputError
from nearkin.config.settings import CheckSettings
from nearkin.data.dataset import Dataset
from nearkin.knn.evaluate.candidates import scored_candidates
from nearkin.knn.evaluate.leaks import Leaks, telling_features
from nearkin.knn.evaluate.search import search_scored
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.grid import checked_positive, usable_k
from nearkin.knn.tune.held_out import HeldOut
from nearkin.knn.tune.in_memory import scale_search_and_tune
from nearkin.methods.scores import SCORES


def check_study(dataset: Dataset, design: Design, settings: CheckSettings) -> Leaks:
    _check_limits(dataset, design, settings)
    alone = telling_features(dataset, design.groups)
    if not alone:
        return Leaks(alone)
    rest = dataset.without(alone)
    left = rest.description
    if not (left.numeric or left.levels or left.is_sparse):
        return Leaks(alone)
    try:
        return Leaks(alone, _score_of(rest, design, settings))
    except InputError:  # the study's own stages meet the same limit, and report it
        return Leaks(alone)


def _check_limits(dataset: Dataset, design: Design, settings: CheckSettings) -> None:
    usable_k(settings.tune.k, int(design.validation.training_sizes.min()))
    checked_positive(dataset, design, settings.tune)
    rows = design.scored.training_sizes.min()
    for side in settings.scored.compare or []:
        if side.k and side.k > rows:
            raise InputError(f"compare: k = {side.k} is above the {rows} training rows. Lower it.")


def _score_of(dataset: Dataset, design: Design, settings: CheckSettings) -> float:
    scale, tune = settings.scale, replace(settings.tune, training_error=False)
    if dataset.description.is_sparse and not dataset.description.numeric:
        words_alone = ["none", "tfidf"]  # the others may need a number to scale
        scale, tune = replace(scale, scalers=words_alone), replace(tune, scalers=words_alone)
    chosen = scale_search_and_tune(dataset, design, scale, settings.search, tune)[1].chosen
    found = search_scored(dataset, design, chosen, replace(settings.scored, compare=None))
    held_out = HeldOut(dataset, design.scored, design.scored.held, chosen.positive)
    voter = held_out.voter(tune.ties, tune.temperature)
    candidate = scored_candidates(design, chosen, None)["chosen"]
    prediction = candidate.predict(voter, held_out.queries, found.find("chosen"))
    return float(SCORES[chosen.score].of(held_out.outcome(prediction), held_out.by_repeat).mean())
