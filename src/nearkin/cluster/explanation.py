"""The choice of k in words."""

from collections.abc import Sequence
from math import expm1
from statistics import median_low

from nearkin.cluster.choice import (
    Answer,
    Choice,
    distinct_trials,
    is_clear,
    is_tight,
    largest_clear,
)
from nearkin.cluster.trial import CLEAR, FEWEST_ROWS, Trial
from nearkin.common.words import joined
from nearkin.engine.kmeans.points import too_few_rows

_WORSE = 1.02  # times the cost; a fit so much worse holds other clusters
_SLICES = 4  # clusters to a group, from which they are likely slices of its shape
_CRITERIA = {
    "knee": "the elbow’s knee",
    "calinski_harabasz": "Calinski-Harabasz",
    "silhouette": "the silhouette",
    "gap": "the gap statistic",
}


def _in_words(answer: Answer) -> str:
    return "no clear clusters" if answer.k == 1 else f"{answer.k} {answer.verdict} clusters"


def headline(choice: Choice) -> str:
    rows, k = f"The {choice.shown.rows:,} rows", choice.shown.k
    if choice.basis == "fixed":
        grade = {"distinct": "They are distinct.", "overlapping": "They overlap."}.get(
            choice.verdict, "The data itself shows no such groups."
        )
        asked = f"{rows} were divided into {k} cluster{'s' * (k > 1)}, as asked."
        return f"{asked} {grade}" if k > 1 else asked
    if choice.verdict == "none":
        segments = f" They were divided into {k} segments instead."
        return f"{rows} have no clear clusters.{segments * (k > 1)}"
    return f"{rows} fall into {k} {choice.verdict} clusters."


def _evidence(trial: Trial) -> str:
    """What speaks for clusters that are not distinct."""
    depths = trial.valleys.depths
    clear = (depths >= CLEAR).sum()
    if len(depths) == 1:
        valleys = "The rows do not thin out clearly between the two."
    else:
        valleys = (
            f"The rows thin out clearly at {clear or 'none'} of the {len(depths)} boundaries "
            "between neighbours."
        )
    if not is_tight(trial):
        return valleys
    return (
        f"The clusters are {-expm1(-trial.gain):.0%} tighter than those of look-alike tables "
        f"without groups. {valleys}"
    )


def reason(choice: Choice, trials: Sequence[Trial]) -> str:
    shown, tried = choice.shown, distinct_trials(trials)
    depths = shown.valleys.depths
    if choice.basis == "fixed":
        fixed = f"k was set to {trials[0].asked}, not chosen."
        if is_clear(shown):
            return f"{fixed} The rows thin out clearly between all neighbouring clusters."
        return f"{fixed} {_evidence(shown)}" if choice.verdict == "overlapping" else fixed
    if choice.basis == "copies":
        return (
            f"Every row is a copy of one of {choice.k} points, so {choice.k} clusters fit exactly."
        )
    if choice.basis == "valleys":
        has_larger = any(trial.k > choice.k and is_clear(trial) for trial in tried)
        strays = " (a larger k that passes only sets stray rows apart)" * has_larger
        return (
            f"{choice.k} is the largest k at which the rows thin out, beyond chance, between every "
            f"two neighbouring clusters{strays}. The shallowest of these valleys is "
            f"{depths.min():.1f} standard deviations deep."
        )
    if choice.basis == "overlapping":
        why = "Further clusters gain too little for their number."
        if not is_tight(shown):
            why = "Taken together, the valleys are clear, and deepest at this k."
        clear = largest_clear(tried)
        coarser = f" For fewer clusters that are distinct, set `k: {clear.k}`." if clear else ""
        return f"k is {choice.k}. {_evidence(shown)} {why}{coarser}"
    none = f"No k up to {tried[-1].k} parts all its clusters by valleys, where the rows thin out."
    if any(map(is_tight, tried)):
        none += (
            " Some are tighter than those of look-alike tables without groups, but the best for "
            "their number gain too little, or cut through crowds of rows."
        )
    elif any(trial.gain_error >= 0 for trial in tried):
        none += (
            " Nor are the clusters clearly tighter than those of look-alike tables without groups."
        )
    if shown.k == 1:
        return none
    return (
        f"{none} The {shown.k} segments given instead are the best segmentation by silhouette: a "
        "way to divide the rows, and not groups that the data holds."
    )


def agreement(choice: Choice) -> str:
    """Which of the classic criteria agree with the choice, and what the others prefer."""
    picks = {_CRITERIA[name]: k for name, k in choice.criteria.items() if k}
    same = [name for name, k in picks.items() if k == choice.k]
    others = [f"{name} prefers {k}" for name, k in picks.items() if k != choice.k]
    sentences = []
    if same:
        sentences.append(f"{joined(same)} {'agrees' if len(same) == 1 else 'agree'}.")
    if others:
        sentences.append(f"{'but ' if same else ''}{joined(others)}.")
    if others and choice.k == 1:
        sentences.append("Such criteria name a k even for noise.")
    return " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)


def cautions(choice: Choice, trials: Sequence[Trial]) -> list[str]:
    first, last, shown = trials[0], trials[-1], choice.shown
    found = []
    if last.k < last.asked:
        found.append(too_few_rows(last.asked, last.k))
    if other := choice.runner_up:
        remedy = f" Set `k: {other.k}` to see them." * (other.k not in (1, shown.k))
        found.append(f"This is a borderline case: the runner-up is {_in_words(other)}.{remedy}")
    if choice.basis not in ("fixed", "copies"):
        edge = f"k = {shown.k} is at the edge of the range tried."
        if shown.k == last.asked:
            found.append(f"{edge} Try larger values of `k`.")
        elif shown.k == first.k > 2:
            found.append(f"{edge} Try smaller values of `k`.")
    if shown.inertia > _WORSE * shown.tested_inertia > 0:
        found.append(
            f"This seed's clusters cost {shown.inertia / shown.tested_inertia - 1:.0%} more than "
            "those of seed 0, on which the verdict rests. Raise `restarts`, or use that seed."
        )
    if last.finer_groups > last.k:
        found.append(
            f"A quick look past k = {last.k} found at least {last.finer_groups} separate groups. "
            f"Try `k: {{from: 1, to: {2 * last.finer_groups}}}`."
        )
    # One k may show a valley by chance, but not most of them.
    groups = median_low(trial.valleys.groups for trial in trials)
    is_sliced = choice.k >= _SLICES * groups > _SLICES and not largest_clear(trials)
    if choice.basis != "fixed" and (is_sliced or groups > choice.k):
        found.append(
            f"The rows may form {groups} groups or more that k-means cannot follow, because they "
            "are not round or differ much in size: some of its boundaries lie in valleys, and "
            "others cut through the groups."
        )
    strays = [str(cluster) for cluster, size in enumerate(shown.sizes) if size < FEWEST_ROWS]
    if strays and shown.rows >= 10 * shown.k:
        subject = (
            f"Cluster {strays[0]} has" if len(strays) == 1 else f"Clusters {joined(strays)} have"
        )
        found.append(f"{subject} fewer than {FEWEST_ROWS} rows, which may be outliers or mistakes.")
    return found
