import numpy as np
import pytest
from in_memory import dataset_of, design_of

from nearkin.common.errors import InputError

FOLDS = {"folds": 3}


def data(seed=0, sizes=(50, 30, 20)):
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    keys = {"site": rng.integers(12, size=len(labels)), "day": rng.permutation(len(labels))}
    return dataset_of(rng.normal(size=(len(labels), 2)), labels, keys=keys)


def pairs(splits):
    held = splits.held
    return [
        (np.flatnonzero(splits.trains(s)), held.rows[held.split == s]) for s in range(len(splits))
    ]


def validation(dataset, spec, seed=0):
    return pairs(design_of(dataset, None, spec, seed).validation)


SPECS = [
    {"fraction": 0.3, "repeats": 3},
    {"rows": 17},
    {"folds": 4, "repeats": 2},
    {"folds": 3, "group": "site"},
    {"fraction": 0.3, "group": "site"},
    {"last": 0.2, "by": "day"},
    {"column": "site"},
    {"loo": True},
    {"train_per_class": 8},
    {"held_per_class": 4, "train_per_class": {"0": 6}},
]


@pytest.mark.parametrize("test", SPECS)
@pytest.mark.parametrize("inner", [FOLDS, {"loo": True}, {"fraction": 0.25, "repeats": 2}])
def test_tuning_stays_inside_each_test_split(test, inner):
    design = design_of(data(), test, inner, 0)
    outer, splits = pairs(design.test), design.validation
    for split, (train, held) in enumerate(pairs(splits)):
        allowed, hidden = outer[splits.outer[splits.partition[split]]]
        assert len(held) and not set(train) & set(held)
        assert set(train) | set(held) == set(allowed)
        assert not set(allowed) & set(hidden)
        assert splits.training_sizes[split] == len(train)


@pytest.mark.parametrize("seed", range(5))
def test_folds_hold_every_row_once_and_keep_the_shares(seed):
    dataset = data(seed, (53, 31, 7))
    held = [rows for _, rows in validation(dataset, {"folds": 5}, seed)]
    assert sorted(np.concatenate(held)) == list(range(91))
    counts = np.array([np.bincount(dataset.target[rows]) for rows in held])
    assert np.ptp(counts, axis=0).max() <= 1 and np.ptp(counts.sum(axis=1)) <= 1


def test_a_fraction_is_stratified_and_spares_a_lone_row():
    [(_, held)] = validation(data(), {"fraction": 0.3})
    assert np.bincount(data().target[held]).tolist() == [15, 9, 6]
    [(train, _)] = validation(data(sizes=(10, 10, 1)), {"fraction": 0.6})
    assert 20 in train


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("spec", [{"folds": 4}, {"fraction": 0.3}, {"rows": 1}, {"rows": 99}])
def test_groups_stay_whole(spec, seed):
    site = data(seed).keys["site"]
    for train, held in validation(data(seed), spec | {"group": "site"}, seed):
        assert len(train) and len(held) and not set(site[train]) & set(site[held])


def test_last_holds_the_latest_rows():
    assert validation(data(), {"last": 3})[0][1].tolist() == [97, 98, 99]
    [(_, held)] = validation(data(), {"last": 0.1, "by": "day"})
    assert sorted(data().keys["day"][held]) == list(range(90, 100))


def test_counts_per_class_and_the_same_held_rows_when_training_is_thinned():
    target = data().target
    [(train, held)] = validation(data(), {"train_per_class": 8})
    assert np.bincount(target[train]).tolist() == [8, 8, 8] and len(held) == 76
    [(_, held)] = validation(data(), {"held_per_class": 10})
    [(train, same)] = validation(data(), {"held_per_class": 10, "train_per_class": {"1": 5}})
    assert np.bincount(target[train]).tolist() == [40, 5, 10]
    assert same.tolist() == held.tolist()


@pytest.mark.parametrize("spec", SPECS[:-1])
def test_class_names_do_not_move_a_split(spec):
    renamed = data()
    renamed.target = 2 - renamed.target
    first, second = (design_of(d, None, spec, 3).validation.folds for d in (data(), renamed))
    assert (first == second).all()


def test_repeats_and_seeds_differ():
    first, second = (
        design_of(data(), None, {"folds": 3, "repeats": 2}, s).validation.folds for s in (0, 1)
    )
    assert (first[0] != first[1]).any() and (first != second).any()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"folds": 25}, r"'2' \(20\).*allow_small"),
        ({"folds": 101}, "101 folds need more than the 100 rows"),
        ({"folds": 13, "group": "site"}, "12 groups"),
        ({"rows": 100}, "leaves none to train on"),
        ({"train_per_class": 25}, "class '2' has 20 rows"),
        ({"held_per_class": 5, "train_per_class": {"7": 1}}, "no class '7'"),
    ],
)
def test_impossible_splits_name_the_cause(spec, message):
    with pytest.raises(InputError, match=message):
        validation(data(), spec)


def test_allow_small_goes_on_with_a_caution():
    design = design_of(data(), None, {"folds": 25, "allow_small": True}, 0)
    assert len(design.validation) == 25 and "'2' (20)" in design.cautions[0]


def test_last_never_cuts_through_a_date():
    dataset = data()
    dataset.keys["day"] = np.repeat([2, 0, 1], [30, 35, 35])
    assert validation(dataset, {"last": 0.2, "by": "day"})[0][1].tolist() == list(range(30))
