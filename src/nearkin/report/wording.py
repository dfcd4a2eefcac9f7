"""Numbers and settings as the pages write them."""

from collections.abc import Mapping
from typing import Any

from nearkin.common.words import capital, interval, number, percent
from nearkin.methods.candidate import Candidate
from nearkin.methods.scalers.steps import steps_of
from nearkin.methods.scores import SCORES

VERDICTS = {
    "better": "better than",
    "unclear": "not clearly better than",
    "no_better": "no better than",
}


def scaler_in_words(scaler: str) -> str:
    return ", then ".join(step.title for step in steps_of(scaler))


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
    words += (
        f", grouped by {' and '.join(map(_column, split['group']))}" if "group" in split else ""
    )
    return words + (f", drawn {split['repeats']} times" if split.get("repeats", 1) > 1 else "")


def is_stratified(*splits: Any) -> bool:
    """Whether some of these splits are random, and all of those keep the classes' shares."""
    drawn = [s for s in splits if isinstance(s, dict) and s.keys() & {"fraction", "rows", "folds"}]
    return bool(drawn) and all(split.get("stratify") is not False for split in drawn)


def place_of(setting: Mapping[str, Any], rows: list[dict[str, str]]) -> int | None:
    """Where a setting stands in a table, if it does."""
    same = (i for i, row in enumerate(rows) if all(row[k] == str(v) for k, v in setting.items()))
    return next(same, None)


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


def score_in_words(summary: Mapping[str, Any]) -> str:
    """The study's score, with the class that it is about if there are two."""
    positive = summary.get("positive")
    value = f"{SCORES[summary['score']].title} {number(summary['scores'][summary['score']])}"
    return value if positive is None else f"{value} (positive class: {positive})"


def headline(summary: Mapping[str, Any]) -> str:
    """A study's result in one line. `summary` is as summary.json holds it."""
    if summary["task"] == "cluster":
        return str(summary["headline"]).removesuffix(".")
    score, ends = summary["score"], summary["intervals"][summary["score"]]
    spread = f"{percent(summary['confidence'])} interval {interval(ends)}"
    verdict = f", {VERDICTS[summary['verdict']]} the" if "verdict" in summary else ";"
    return (
        f"{capital(score_in_words(summary))} on the {summary['scored_on']} rows, "
        f"{'too few for an interval' if ends[0] is None else spread}{verdict} baseline of "
        f"{number(summary['baseline'][score])}; with {Candidate(**summary['best'])}"
    )
