"""A k-NN study's answer, for a reader who is no specialist. `summary` is as in summary.json."""

from collections.abc import Mapping, Sequence
from typing import Any

from nearkin.common.errors import counted
from nearkin.common.words import amount, capital, joined, number, percent, round_percent
from nearkin.methods.scores import SCORES

Summary = Mapping[str, Any]

_VERDICTS = {"unclear": "is not clearly better than", "no_better": "is no better than"}
_MOST_NAMED = 3
_WORTH_NAMING = 0.1  # of the importance of the column that matters most
_MUCH_WORSE = 1.5  # times the mean error


def verdict(summary: Summary) -> str:
    """It is the study's own score that decides, and that may disagree with the plainer one."""
    target, found = summary["target"] or "the target", summary.get("verdict")
    if found is None:  # an earlier release wrote this summary
        return f"The model predicts {target}."
    plain = SCORES[_plain_score(summary)]
    ends, baseline = summary["intervals"][plain.name], summary["baseline"][plain.name]
    looks_better = ends[0] is not None and min(plain.sign * (end - baseline) for end in ends) > 0
    if found == "better":
        claim = f"The model predicts {target} better than guessing does"
        if looks_better or summary["score"] == plain.name or ends[0] is None:
            return f"{claim}."
        clearly = "clearly " * (plain.sign * (summary["scores"][plain.name] - baseline) > 0)
        return f"{claim} by {SCORES[summary['score']].title}, though not {clearly}by {plain.title}."
    if not looks_better:
        return f"The model {_VERDICTS[found]} guessing at {target}."
    if summary["score"] == plain.name or _has_many_twins(summary):
        but = "a stricter test does not confirm it"
    else:
        but = f"by {SCORES[summary['score']].title} it {_VERDICTS[found]} guessing"
    return f"The model seems to predict {target} better than guessing does, but {but}."


def _plain_score(summary: Summary) -> str:
    return "accuracy" if summary["task"] == "classify" else "mae"


def _has_many_twins(summary: Summary) -> bool:
    twins = summary.get("without_duplicates")
    return bool(twins and twins["duplicates"] >= summary["scored_rows"] / 10)


def about_the_test(summary: Summary) -> str:
    if summary["verdict"] == "better":
        return ""
    twins = " It gives no credit for finding a row's twin among the training rows."
    return (
        "The verdict rests on a test of whether luck could give this "
        f"{SCORES[summary['score']].title}, and that cannot be ruled out."
        f"{twins * _has_many_twins(summary)}"
    )


def _quoted(name: str) -> str:
    """A class of several words would run into the sentence around it."""
    return f"“{name}”" if " " in name else name


def _likely(summary: Summary, score: str, spell: Any) -> str:
    low, high = summary["intervals"][score]
    return "" if low is None else f" ({spell(low)} to {spell(high)})"


def how_good(summary: Summary) -> str:
    """The one sentence to remember: how often it is right or how far off, and against what."""
    scores, baseline = summary["scores"], summary["baseline"]
    rows = f"{counted(summary['scored_rows'], 'row')} that it had not seen"
    if summary["task"] == "classify":
        sizes = summary["training_rows"]
        commonest = max(sizes, key=sizes.get)
        return (
            f"Right for {round_percent(scores['accuracy'])} of {rows}"
            f"{_likely(summary, 'accuracy', round_percent)}, against "
            f"{round_percent(baseline['accuracy'])} for always answering {_quoted(commonest)}."
        )
    return (
        f"Off by {amount(scores['mae'])} on average{_likely(summary, 'mae', amount)} for {rows}, "
        f"against {amount(baseline['mae'])} for always answering the middle value."
    )


def how_sure(summary: Summary) -> str:
    if summary["intervals"][_plain_score(summary)][0] is None:
        return "The rows are too few to say how far from the truth that may be."
    return (
        f"Brackets give the {percent(summary['confidence'])} interval: the range in which the "
        "true figure probably lies."
    )


def about_the_score(summary: Summary) -> str:
    """The score that tuning chose by, and what it means, unless `how_good` has given it."""
    name, answer = summary["score"], summary["baseline_answer"]
    if name in ("accuracy", "mae") or summary["scores"][name] is None:
        return ""
    title, positive = SCORES[name].title, summary.get("positive")
    about = (
        f" for the class {_quoted(positive)}" if positive is not None and name != "error" else ""
    )
    always = _quoted(answer) if isinstance(answer, str) else amount(answer)
    baseline = summary["baseline"][name]
    if name == "r2" and abs(baseline or 0) < 0.005:
        baseline = 0  # a constant's R² is 0 but for chance
    return (
        f"Its {title}{about} is {number(summary['scores'][name])}{_likely(summary, name, number)}, "
        f"against {number(baseline)} for always answering {always}. "
        f"{capital(title)} is {meaning(name, summary)}."
    )


def meaning(score: str, summary: Summary) -> str:
    is_mean = summary["task"] == "classify" and summary["positive"] is None
    words = SCORES[score].meaning
    return words.replace("{each}", ", averaged over the classes" * is_mean)


def about_the_classes(summary: Summary, classes: Sequence[Mapping[str, str]]) -> str:
    """How the positive class fares, or else the class that is found least often."""
    known = [row for row in classes if row["recall"] not in ("", "nan")]
    if (positive := summary["positive"]) is not None:
        known = [row for row in known if row["class"] == positive]
    if not known:
        return ""
    row = min(known, key=lambda row: float(row["recall"]))
    found = round_percent(float(row["recall"]))
    if positive is None:
        name = _quoted(row["class"])
        weakest = f"It is weakest on the class {name}, of whose rows it finds {found}."
        return weakest if float(row["recall"]) < 1 else ""
    positive = _quoted(positive)
    if row["precision"] in ("", "nan"):
        return f"It never answers {positive}."
    return (
        f"It finds {found} of the rows whose {summary['target'] or 'class'} is {positive}. When it "
        f"answers {positive}, it is right {round_percent(float(row['precision']))} of the time."
    )


def band_in_words(band: Mapping[str, Any]) -> str:
    if band["low"] is None:
        return f"under {number(band['high'])}"
    if band["high"] is None:
        return f"{number(band['low'])} or more"
    return f"{number(band['low'])} to under {number(band['high'])}"


def about_the_misses(summary: Summary) -> str:
    misses = summary["misses"]
    words = (
        f"Half of its predictions are within {amount(misses['median'])} of the truth, and nine in "
        f"ten within {amount(misses['nine_in_ten'])}."
    )
    if not misses["bands"] or not summary["scores"]["mae"]:
        return words
    worst = max(misses["bands"], key=lambda band: band["miss"])
    how_much = "much " * (worst["miss"] > _MUCH_WORSE * summary["scores"]["mae"])
    lean = f", usually too {'high' if worst['bias'] > 0 else 'low'}"
    return (
        f"{words} It does {how_much}worse where {summary['target'] or 'the target'} is "
        f"{band_in_words(worst)}: there it is off by {amount(worst['miss'])} on average"
        f"{lean * (abs(worst['bias']) > worst['miss'] / 2)}."
    )


def about_a_pile(pile: Mapping[str, Any]) -> str:
    is_top = pile["end"] == "highest"
    guess = "a cap, with larger values" if is_top else "a floor, perhaps with smaller values"
    words = (
        f"In {percent(pile['share'])} of the rows the value is exactly {number(pile['value'])}, "
        f"the {pile['end']} there is. That looks like {guess} recorded as this one, and the "
        f"model never predicts {'more' if is_top else 'less'}."
    )
    if pile["miss"] is None or pile["miss_elsewhere"] is None:
        return words
    return (
        f"{words} It is off by {amount(pile['miss'])} on those rows, and by "
        f"{amount(pile['miss_elsewhere'])} on the others."
    )


def what_matters(importance: Sequence[Mapping[str, str]]) -> str:
    known = (row for row in importance if row["importance"] not in ("", "nan"))
    ranked = sorted(known, key=lambda row: -float(row["importance"]))
    if len(ranked) < 2:
        return ""
    if (most := float(ranked[0]["importance"])) <= 0:
        return "No single column matters to it."
    first, *rest = (
        row["column"]
        for row in ranked[:_MOST_NAMED]
        if float(row["importance"]) > _WORTH_NAMING * most
    )
    return f"What matters most is {first}{f', then {joined(rest)}' if rest else ''}."
