"""The choice of k in words."""

from collections.abc import Sequence
from statistics import median_low

from nearkin.cluster.choice import SHARP, Choice, bends, distinct_trials, is_clear
from nearkin.cluster.trial import CLEAR, FEWEST_ROWS, Trial
from nearkin.engine.kmeans.points import too_few_rows

_CRITERIA = {
    "knee": "the elbow’s knee",
    "calinski_harabasz": "Calinski-Harabasz",
    "silhouette": "the silhouette",
    "gap": "the gap statistic",
}


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def reason(choice: Choice, trials: Sequence[Trial]) -> str:
    shown, tried = choice.shown, distinct_trials(trials)
    depths = shown.valleys.depths
    clear = (
        f"{(depths >= CLEAR).sum()} of the {len(depths)} boundaries between neighbouring clusters"
    )
    if choice.basis == "fixed":
        fixed = f"k was set to {trials[0].asked}, not chosen."
        if is_clear(shown):
            return f"{fixed} The rows thin out clearly between all neighbouring clusters."
        return f"{fixed} The rows thin out clearly at {clear}." if len(depths) > 1 else fixed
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
        bend = bends(tried).get(choice.k, 1)
        bent = (
            f" The cost falls {bend:.1f} times as steeply before it as after."
            if bend >= SHARP
            else ""
        )
        return (
            f"At k = {choice.k} the rows thin out between the clusters taken together, and no "
            f"boundary cuts through a crowd.{bent} The clusters overlap, or have few rows: the "
            f"valley is clear at {clear}."
        )
    none = f"At no k up to {tried[-1].k} do the rows thin out between the clusters beyond chance."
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
    if choice.basis in ("valleys", "overlapping"):
        if choice.k == last.asked:
            found.append(
                f"k = {choice.k} is at the edge of the range tried. Try larger values of `k`."
            )
        elif choice.k == first.k > 2:
            found.append(
                f"k = {choice.k} is at the edge of the range tried. Try smaller values of `k`."
            )
    if last.finer_groups > last.k:
        found.append(
            f"A quick look past k = {last.k} found at least {last.finer_groups} separate groups. "
            f"Try `k: {{from: 1, to: {2 * last.finer_groups}}}`."
        )
    # One k may show a valley by chance, but not most of them.
    groups = median_low(trial.valleys.groups for trial in trials)
    if choice.basis != "fixed" and groups > choice.k:
        found.append(
            f"At most values of k, clear valleys set apart {groups} groups or more, but k-means "
            "also cuts through them. They may not be round, or may differ much in size."
        )
    strays = [str(cluster) for cluster, size in enumerate(shown.sizes) if size < FEWEST_ROWS]
    if strays and shown.rows >= 10 * shown.k:
        subject = (
            f"Cluster {strays[0]} has" if len(strays) == 1 else f"Clusters {joined(strays)} have"
        )
        found.append(f"{subject} fewer than {FEWEST_ROWS} rows, which may be outliers or mistakes.")
    return found
