"""Random partitions. Each takes a stratum for every row, and returns a fold for every row."""

import numpy as np

from nearkin.knn.split.splits import TRAINS, UNUSED


def _shuffled(strata: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Each stratum's rows in random order. What the strata are called has no effect."""
    order = rng.permutation(len(strata))
    _, first, stratum = np.unique(strata[order], return_index=True, return_inverse=True)
    by_appearance = first[stratum]
    together = np.argsort(by_appearance, kind="stable")
    return np.split(order[together], np.flatnonzero(np.diff(by_appearance[together])) + 1)


def deal_folds(strata: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    fold = np.empty(len(strata), int)
    fold[np.concatenate(_shuffled(strata, rng))] = np.arange(len(strata)) % folds
    return fold


def hold_some(strata: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    members = _shuffled(strata, rng)
    sizes = np.array(list(map(len, members)))
    taken, remainder = np.divmod(sizes * count, len(strata))
    # The largest remainders round up, but a stratum gives its last training row last.
    taken[np.lexsort((-remainder, taken + 1 == sizes))[: count - taken.sum()]] += 1
    fold = np.full(len(strata), TRAINS)
    for rows, held in zip(members, taken, strict=True):
        fold[rows[:held]] = 0
    return fold


def count_per_class(
    labels: np.ndarray, held: int | None, train: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """`train` has a count for each class. Without `held`, all other rows are held out."""
    fold = np.full(len(labels), UNUSED)
    for rows in _shuffled(labels, rng):
        training = train[labels[rows[0]]]
        cut = len(rows) - training if held is None else held
        fold[rows[:cut]] = 0
        fold[rows[cut : cut + training]] = TRAINS
    return fold


def _groups(strata: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's group, and each group's size and stratum, which is that of its first row."""
    _, first, group, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    return group, sizes, strata[first]


def deal_groups(
    strata: np.ndarray, groups: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each group goes to the fold with the fewest rows of its stratum, then the fewest of all."""
    group, sizes, strata = _groups(strata, groups)
    fold, overall = np.empty(len(sizes), int), [0] * folds
    for members in _shuffled(strata, rng):
        within = [0] * folds
        for member, size in zip(members.tolist(), sizes[members].tolist(), strict=True):
            fold[member] = lightest = min(zip(within, overall, range(folds), strict=True))[2]
            within[lightest] += size
            overall[lightest] += size
    return np.asarray(fold[group])


def hold_groups(
    strata: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Whole groups, whose rows come as near to `count` as the order drawn allows."""
    group, sizes, strata = _groups(strata, groups)
    fold, owed = np.full(len(sizes), TRAINS), 0.0
    shuffled = _shuffled(strata, rng)
    for members in shuffled:
        owed += sizes[members].sum() * count / len(groups)
        running = np.cumsum(sizes[members]) - sizes[members]  # so that one group always trains
        taken = np.abs(running - owed).argmin()
        fold[members[:taken]] = 0
        owed -= running[taken]
    if fold.max() == TRAINS:
        fold[max(shuffled, key=len)[0]] = 0
    return np.asarray(fold[group])
