"""The best constant answer, and whether the model beats it."""

from functools import partial
from statistics import NormalDist

import numpy as np

from nearkin.knn.evaluate.resampling import FEWEST_UNITS, Resampling
from nearkin.knn.split.splits import TRAINS
from nearkin.knn.tune.held_out import HeldOut
from nearkin.methods.outcome import Outcome
from nearkin.methods.parts import Draws, Parts
from nearkin.methods.scores import SCORES
from nearkin.methods.votes import Prediction

_BY_CHANCE = 0.025


def constant_outcome(held_out: HeldOut, score: str) -> Outcome:
    """Always giving the answer that scores best on the training rows.

    It is chosen over a repeat's folds together. Fold by fold, leaving a row out would tip the
    majority against that very row.
    """
    answers, rates = [], []
    for folds in held_out.splits.folds:
        target = held_out.target[folds >= TRAINS if folds.max() > 0 else folds == TRAINS]
        if held_out.classes:
            rates.append(np.bincount(target, minlength=held_out.classes) / len(target))
            answers.append(_best_class(rates[-1], held_out.positive, score))
        else:
            answers.append(SCORES[score].centre(target))
    repeat = held_out.by_repeat.part
    votes = np.array(rates)[repeat] if rates else None
    return held_out.outcome(Prediction(np.array(answers)[repeat], votes))


def _best_class(rates: np.ndarray, positive: int | None, score: str) -> int:
    classes = len(rates)
    if positive is None or SCORES[score].reads_shares:
        return int(rates.argmax())
    at_their_rates = Draws(np.arange(classes), rates[None])

    def merit(answer: int) -> float:
        outcome = Outcome(
            np.arange(classes), Prediction(np.full(classes, answer)), classes, positive
        )
        value = SCORES[score].of(outcome, at_their_rates)[0]
        return SCORES[score].sign * float(np.nan_to_num(value))

    return max(np.argsort(-rates, kind="stable").tolist(), key=merit)


def _guesses(outcome: Outcome, score: str, resampling: Resampling) -> np.ndarray:
    """The scores of the model's own answers, handed to the wrong rows."""
    scores = []
    for rows, others in resampling.shuffles():
        actual, prediction = np.tile(outcome.actual[rows], len(others)), outcome.prediction
        if not SCORES[score].reads_shares:
            prediction = Prediction(prediction.predicted)
        guessed = Outcome(
            actual, prediction.take(others.ravel()), outcome.classes, outcome.positive
        )
        draws = Parts(np.arange(len(others)).repeat(len(rows)), len(others))
        scores.append(SCORES[score].of(guessed, draws))
    return np.concatenate(scores)


def verdict(
    outcome: Outcome, baseline: Outcome, score: str, resampling: Resampling, chosen_among: int
) -> str:
    """`better` if the model beats both the baseline and guessing, beyond chance.

    `chosen_among` counts the candidates that these same rows chose it from.
    """
    sign, rows = SCORES[score].sign, resampling.rows
    if not len(rows):
        return "unclear"
    repeats, part = np.unique(resampling.repeat[rows], return_inverse=True)
    ours, theirs = (partial(SCORES[score].of, side) for side in (outcome, baseline))
    merit, constant = (
        sign * side(Parts(part, len(repeats), rows)).mean() for side in (ours, theirs)
    )
    guesses = sign * _guesses(outcome, score, resampling)
    if not np.isfinite(merit):
        return "unclear"
    guesses = guesses[np.isfinite(guesses)]
    if merit <= max(constant, guesses.mean()) + 1e-12 * abs(merit):
        return "no_better"
    leads = merit - constant + resampling.deviations(lambda p: sign * (ours(p) - theirs(p)))
    beats_constant = np.quantile(leads, _BY_CHANCE) > 0
    beats_guessing = np.mean(guesses >= merit - 1e-12 * abs(merit)) <= _BY_CHANCE
    if chosen_among > 1:  # the best of many guesses looks good too
        needed = NormalDist().inv_cdf(1 - _BY_CHANCE / chosen_among)
        beats_guessing &= merit - guesses.mean() >= needed * guesses.std()
    has_rows = resampling.units >= FEWEST_UNITS
    return "better" if has_rows and beats_constant and beats_guessing else "unclear"
