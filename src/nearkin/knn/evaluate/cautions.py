"""Reasons not to take a k-NN study's headline score at its word."""

import math

import numpy as np

from nearkin.common.errors import counted, listing
from nearkin.common.words import number
from nearkin.knn.evaluate.evaluation import Summary
from nearkin.knn.evaluate.leaks import CERTAIN, Leaks
from nearkin.knn.tune.held_out import HeldOut
from nearkin.methods.scores import SCORES

_FEW_ROWS, _FEW_OF_A_CLASS = 10, 5
_NOTICEABLE = 0.01  # of the lead over the baseline
_EVERY_ROW = "On small data, score every row with `test: {folds: 5}`."


def leak_cautions(summary: Summary, leaks: Leaks) -> list[str]:
    name = summary["score"]
    score, baseline = summary["scores"][name], summary["baseline"][name]
    without = baseline if leaks.score_without is None else leaks.score_without
    # A strong measurement can come near to the target too, but the others then make up for it.
    rests_on_them = SCORES[name].sign * (without - (score + baseline) / 2) < 0
    if not leaks.alone or not (max(leaks.alone.values()) >= CERTAIN or rests_on_them):
        return []
    names, is_one = list(leaks.alone), len(leaks.alone) == 1
    subject = (
        f"'{names[0]}' alone gives" if is_one else f"Each of {listing(map(repr, names))} gives"
    )
    it = "it" if is_one else "them"
    return [
        f"{subject} the target{'' if min(leaks.alone.values()) == 1 else ', or nearly'}. Without "
        f"{it}, {SCORES[name].title} is {number(without)}, not {number(score)}. A column that is "
        f"only known after the outcome belongs under `ignore: [{listing(names)}]`."
    ]


def verdict_cautions(summary: Summary) -> list[str]:
    if summary["verdict"] == "better":
        return []
    name, answer = summary["score"], summary["baseline_answer"]
    always = f"always answering {answer if isinstance(answer, str) else number(answer)}"
    claim = "is no better than" if summary["verdict"] == "no_better" else "may be no better than"
    return [
        f"The model {claim} chance: guessing, or {always}, which gives {SCORES[name].title} "
        f"{number(summary['baseline'][name])}."
    ]


def duplicate_cautions(summary: Summary, is_no_chance: bool, are_copies: bool) -> list[str]:
    """Rows are only called copies if their targets are equal too."""
    name, fresh, rows = summary["score"], summary["without_duplicates"], summary["scored_rows"]
    if fresh is None:
        return []
    score, without = summary["scores"][name], fresh["scores"].get(name, math.nan)
    gain = SCORES[name].sign * (score - without)
    is_flattered = gain > _NOTICEABLE * abs(score - summary["baseline"][name])
    if not is_flattered and not (is_no_chance and fresh["duplicates"] >= rows / 10):
        return []
    relation = "are copies of" if are_copies else "have the same inputs as"
    rest = f" Without them, {SCORES[name].title} is {number(without)}." * math.isfinite(without)
    return [
        f"{fresh['duplicates']:,} of the {rows:,} {summary['scored_on']} rows {relation} a "
        f"training row.{rest}"
    ]


def size_cautions(summary: Summary, held_out: HeldOut) -> list[str]:
    name, rows, groups = summary["score"], summary["scored_rows"], summary["scored_groups"]
    title, classes = SCORES[name].title, held_out.dataset.description.classes
    size = counted(rows, "held-out row") + (f" in {counted(groups, 'group')}" if groups else "")
    cautions = []
    if math.isnan(summary["intervals"][name][0]):
        cautions.append(
            f"{size} cannot give a reliable {title}: that is too few for an interval. {_EVERY_ROW}"
        )
    elif rows < _FEW_ROWS:
        cautions.append(f"{size} cannot give a reliable {title}. {_EVERY_ROW}")
    elif held_out.positive is not None:
        sizes = np.bincount(held_out.actual, minlength=2) / summary["repeats"]
        if sizes.min() < _FEW_OF_A_CLASS:
            cautions.append(
                f"The held-out rows hold only {sizes.min():.0f} of the class "
                f"'{classes[sizes.argmin()]}', which is too few to tell how well it is found. "
                + _EVERY_ROW
                * (summary["splits"] == 1)
            )
    if held_out.class_sizes is not None:
        actual = held_out.actual
        untaught = actual[held_out.class_sizes[held_out.queries.split, actual] == 0]
        if len(untaught):
            names = [classes[label] for label in np.unique(untaught)]
            cautions.append(
                f"For {len(untaught) / len(actual):.1%} of the held-out rows, no training "
                f"row has their class ({listing(names, 5)}), so they cannot be right."
            )
    return [caution.strip() for caution in cautions]
