"""Numbers and settings as the pages write them."""

import math
from typing import Any

from nearkin.knn.tune.names import SCORE_TITLES
from nearkin.knn.tune.setting import Setting
from nearkin.methods.scalers.names import steps_of

_STEPS = {
    "none": "left as they are",
    "min_max": "scaled to [0, 1]",
    "standard": "standardised",
    "normalize": "scaled to rows of unit length",
    "tfidf": "weighted by inverse document frequency",
    "correlation": "weighted by their correlation with the target",
    "relief": "weighted by ReliefF",
}
WEIGHTS = {
    "uniform": "with equal weight",
    "inverse": "weighted by 1/distance",
    "inverse_square": "weighted by 1/distance²",
    "balanced": "weighted by 1/class size",
    "softmax": "weighted by a softmax of distance",
}


def number(value: Any, places: int = 3) -> str:
    """Enough digits to read, and a dash for what is undefined. Other text is kept."""
    if value is None or value == "":
        return "–"
    try:
        value = float(value)
    except ValueError:
        return str(value)
    if not math.isfinite(value):
        return "–"
    if value == round(value) or abs(value) >= 1000:
        return f"{value:,.0f}" if abs(value) < 1e12 else f"{value:.4g}"
    if abs(value) < 0.01:
        return f"{value:.2g}"
    return f"{value:.{places if abs(value) < 10 else 1}f}"


def percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def interval(ends: list[float]) -> str:
    return f"{number(ends[0])} to {number(ends[1])}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def scaler_in_words(scaler: str) -> str:
    return ", then ".join(_STEPS[step] for step in steps_of(scaler))


def values_in_words(values: list[Any]) -> str:
    """A list, with a long even run of numbers cut to its start and end."""
    if len(values) > 5 and isinstance(values[0], int):
        step = values[1] - values[0]
        if values == list(range(values[0], values[-1] + 1, step)):
            values = [values[0], values[1], "…", values[-1]]
    return ", ".join(map(str, values))


def split_in_words(split: dict[str, Any]) -> str:
    """What a split does, as a noun phrase."""
    if "file" in split:
        return "the rows of a separate file"
    if "loo" in split:
        return "leave-one-out cross-validation"
    if "column" in split:
        return f"cross-validation over the values of {_column(split['column'])}"
    if "last" in split:
        size = percent(split["last"]) + " of the" if split["last"] < 1 else f"{split['last']:,}"
        return f"the last {size} rows" + (f" by {_column(split['by'])}" if "by" in split else "")
    if "folds" in split:
        words = f"{split['folds']}-fold cross-validation"
    elif "fraction" in split:
        words = f"a random {percent(split['fraction'])} of the rows"
    elif "rows" in split:
        words = f"{split['rows']:,} random rows"
    else:
        words = _counts_in_words(split.get("held_per_class"), split.get("train_per_class"))
    words += f", grouped by {' and '.join(map(_column, split['group']))}" if "group" in split else ""
    return words + (f", drawn {split['repeats']} times" if split.get("repeats", 1) > 1 else "")


def _column(reference: str | int) -> str:
    return f"column {reference}" if isinstance(reference, int) else reference


def _counts_in_words(held: int | None, train: int | dict[str, int] | None) -> str:
    if isinstance(train, dict):
        training = " and ".join(f"{count} rows of {name}" for name, count in train.items())
    else:
        training = f"{train} rows of each class"
    if held is None:
        return f"all but a random {training}"
    return f"{held} random rows of each class" + (
        f", with training cut to {training}" if train else ""
    )


def headline(summary: dict[str, Any]) -> str:
    """A study's result in one line."""
    best = summary["best"]
    if summary["task"] == "cluster":
        return str(summary["headline"]).removesuffix(".")
    score = summary["score"]
    return (
        f"{capital(SCORE_TITLES[score])} {number(summary['scores'][score])} on the "
        f"{summary['scored_on']} rows ({percent(summary['confidence'])} interval "
        f"{interval(summary['intervals'][score])}; baseline {number(summary['baseline'][score])}) "
        f"with {Setting(**best)}"
    )
