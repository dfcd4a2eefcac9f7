"""The sentence that ends a comparison: which side won, or that none did."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from nearkin.common.words import interval, joined, number
from nearkin.config.parse import in_words
from nearkin.methods.candidate import Candidate
from nearkin.methods.scores import SCORES
from nearkin.report.variants import Record, merit, ranking

_PARTS = ("scaler", "distance", "k", "weights")
RIVALS = {"linear": "a linear model", "boosting": "gradient boosting"}
_STANDINGS = {"ahead": "is ahead of", "level": "is level with", "behind": "is behind"}
_CLEAR_SILHOUETTE = 0.02


def of_two_settings(summary: Mapping[str, Any]) -> str:
    comparison, score = summary["comparison"], SCORES[summary["score"]]
    sides, (low, high) = comparison["settings"], comparison["difference_interval"]
    differing = [part for part in _PARTS if sides[0][part] != sides[1][part]]
    if not differing:
        return "There is no winner: the two settings are the same."
    first, second = (
        ", ".join(f"k = {side[part]}" if part == "k" else side[part] for part in differing)
        for side in sides
    )
    if low is None:
        return f"There is no winner between {first} and {second}: the rows are too few to tell."
    if low <= 0 <= high:
        return (
            f"There is no clear winner: chance could explain the gap between {first} and {second}."
        )
    winner, loser = (first, second) if score.sign * low > 0 else (second, first)
    return (
        f"The winner is {winner}: its {score.title} is better than that of {loser}, beyond chance."
    )


def of_rivals(summary: Mapping[str, Any], subject: str) -> str:
    standings: dict[str, list[str]] = {}
    for name, against in summary["against_rivals"].items():
        standings.setdefault(_STANDINGS[against["standing"]], []).append(RIVALS[name])
    clauses = (f"{standing} {joined(names)}" for standing, names in standings.items())
    return f"{subject} {', and '.join(clauses)}." if standings else ""


def of_cross_check(rows: Sequence[Mapping[str, str]]) -> str:
    counted = [row for row in rows if row.get("differences")]
    if not counted:
        return "There is no winner: scikit-learn cannot run this setting."
    differences, by_vote, by_distance = (
        sum(float(row[name]) for row in counted)
        for name in ("differences", "tied_vote", "tied_distance")
    )
    if not differences:
        return "There is no winner: the two give the same answer for every row."
    if unexplained := differences - by_vote - by_distance:
        return f"There is no winner, but {number(unexplained)} answers differ without a tie."
    return "There is no winner: the two differ only where a tie had to be broken."


def with_own_setting(
    variants: Sequence[Record], summary: Record, config: Mapping[str, Any]
) -> dict[str, list[Record]]:
    """For each varied setting, its variants and the study itself, best first."""
    by_setting: dict[str, list[Record]] = {}
    for variant in variants:
        by_setting.setdefault(variant["setting"], []).append(variant | {"value": variant["label"]})
    for setting, group in by_setting.items():
        value = _own_value(config, setting)
        same = (
            variant
            for variant in group
            if all(variant["summary"].get(key) == summary.get(key) for key in ("best", "scores"))
            and variant["summary"].get("validation") == summary.get("validation")
            and (_is_spelled(value, variant["value"]) or isinstance(value, Mapping))
        )
        if (own := next(same, None)) is None:
            words = "not set" if value is None else in_words(value)
            group.insert(0, own := {"setting": setting, "value": words, "summary": summary})
        own["value"] += " (this study)"
        group.sort(key=lambda variant: variant is not own)  # so that it keeps its place in a tie
        group.sort(key=lambda v: (v["summary"].get("score", ""), -merit(v["summary"])))
    return by_setting


def _own_value(config: Mapping[str, Any], setting: str) -> Any:
    value: Any = config
    for key in setting.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    if isinstance(value, Mapping) and list(value) == ["path"]:
        value = value["path"]
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _is_spelled(value: Any, words: str) -> bool:
    return words.strip("[]").removesuffix(".0") == in_words(value).strip("[]").removesuffix(".0")


def variant_rows(group: Sequence[Record]) -> list[Record]:
    rows = ranking(group)
    for row in rows:
        if "test" in row:
            row["interval"] = interval([row["test_low"], row["test_high"]])
        if "distance" in row:
            row["chosen"] = str(Candidate(*(row[part] for part in _PARTS)))
    return rows


def _noise(summary: Record) -> float:
    """How far a validation score moves by chance. Without folds, the held-out rows must tell."""
    if summary["task"] == "cluster":
        return _CLEAR_SILHOUETTE
    validation = summary["validation"]
    if validation["std"] is not None and validation["std_over"] != "rows":
        return float(validation["std"])
    low, high = summary["intervals"][summary["score"]]
    return math.inf if low is None else (high - low) / 2


def of_variants(setting: str, group: Sequence[Record]) -> str:
    """`group` is best first."""
    summaries = [variant["summary"] for variant in group]
    if len({summary.get("score") for summary in summaries}) > 1:
        return "There is no winner: different scores cannot be ranked against each other."
    if len(group) == 1:
        return "There is no winner: only the study's own value was tried."
    best, *rest = summaries
    is_cluster = best["task"] == "cluster"
    title = "silhouette" if is_cluster else f"validation {SCORES[best['score']].title}"
    close = [
        variant["value"]
        for variant, other in zip(group[1:], rest, strict=True)
        if merit(best) - merit(other) <= max(_noise(best), _noise(other))
    ]
    leader = f"{setting} = {group[0]['value']}"
    if close:
        return (
            f"There is no clear winner: {leader} comes first, but {joined(close)} "
            f"{'is' if len(close) == 1 else 'are'} too close in {title} to tell from it."
        )
    lead = number(merit(best) - merit(rest[0]))
    return f"The winner is {leader}: its {title} is better than the next one's by {lead}."
