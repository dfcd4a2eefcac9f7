"""A k-NN study's test and validation splits, with the defaults filled in.

Rows that belong together must stay together at both levels, or one of the two scores leaks. So each
level follows the groups, or the order in time, that the other names or that the data shows.
"""

from nearkin.config.split import DEFAULT_SPLITS, Split
from nearkin.config.study import KnnConfig
from nearkin.data.description import Description

_LARGE_ROWS = 50_000
_SAMPLED_QUERIES = 10_000
_FEW_GROUPS = 50
_FEWEST_GROUPS = 3  # so that two are left when the other level has taken one


def default_splits(config: KnnConfig, data: Description) -> tuple[Split | None, Split]:
    test, validation = config.test, config.validation
    if test or config.leaves_to_us("test"):
        test = test or _default_test(data, validation)
        test = _following(test, validation, data, config.leaves_to_us("test"))
    validation = validation or _default_validation(data, test)
    return test, _following(validation, test, data, config.leaves_to_us("validation"))


def _default_test(data: Description, validation: Split | None) -> Split:
    if validation and validation.last:
        return Split(last=0.2)
    if data.in_time and not (validation and (validation.group or validation.column)):
        return Split(last=0.2, by=data.time)
    # A fifth of a few groups is too few to score on, so every group takes its turn.
    has_few_groups = 0 < data.group_count < _FEW_GROUPS and data.rows <= _LARGE_ROWS
    return Split(**DEFAULT_SPLITS["validation" if has_few_groups else "test"])


def _default_validation(data: Description, test: Split | None) -> Split:
    share = min(0.2, float(f"{_SAMPLED_QUERIES / data.rows:.2g}"))
    if test and test.last:
        return Split(last=share)
    if data.in_time and (test is None or test.file):
        return Split(last=share, by=data.time)
    if data.rows > _LARGE_ROWS and not (test and test.train_per_class):
        return Split(fraction=share)
    return Split(**DEFAULT_SPLITS["validation"])


def _following(split: Split, other: Split | None, data: Description, is_ours: bool) -> Split:
    if split.last and other and other.by:
        split = split.model_copy(update={"by": split.by or other.by})
    takes_groups = split.fraction or split.rows or split.folds or (split.last and is_ours)
    if split.group or not takes_groups:
        return split
    group = other.group if other else None
    if group is None and is_ours:
        column = other.column if other else None
        has_enough = column and data.key_sizes.get(str(column), 0) >= _FEWEST_GROUPS
        group = [column] if column and has_enough else [*data.groups]
    return split.model_copy(update={"group": group or None})
