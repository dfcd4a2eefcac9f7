"""A k-NN study's test and validation splits, with the defaults filled in.

Rows that belong together must stay together at both levels, or one of the two scores leaks. So each
level follows the groups, or the order in time, that the other names.
"""

from nearkin.config.split import DEFAULT_SPLITS
from nearkin.config.study import KnnConfig
from nearkin.jobs.study import Settings, Study

_LARGE_ROWS = 50_000
_SAMPLED_QUERIES = 10_000
_FEWEST_GROUPS = 3  # so that two are left when the other level has taken one


def splits(study: Study[KnnConfig]) -> tuple[Settings | None, Settings]:
    config = study.config
    test, validation = (
        split.model_dump(exclude_none=True) if split else {}
        for split in (config.test, config.validation)
    )
    filled_validation = _following(
        study, "validation", validation or _default_validation(study, test), test
    )
    if not test and "test" in config.model_fields_set:
        return None, filled_validation
    default_test = {"last": 0.2} if "last" in validation else DEFAULT_SPLITS["test"]
    return _following(study, "test", test or default_test, validation), filled_validation


def _default_validation(study: Study[KnnConfig], test: Settings) -> Settings:
    share = min(0.2, float(f"{_SAMPLED_QUERIES / study.data['rows']:.2g}"))
    if "last" in test:
        return {"last": share}
    if study.data["rows"] > _LARGE_ROWS and "train_per_class" not in test:
        return {"fraction": share}
    return DEFAULT_SPLITS["validation"]


def _following(study: Study[KnnConfig], level: str, split: Settings, other: Settings) -> Settings:
    if "last" in split and "by" in other:
        return {**split, "by": split.get("by", other["by"])}
    if "group" in split or not split.keys() & {"fraction", "rows", "folds"}:
        return split
    group = other.get("group")
    if group is None and _is_left_to_us(study, level):
        column = other.get("column")
        has_enough = study.data["key_sizes"].get(str(column), 0) >= _FEWEST_GROUPS
        group = column if has_enough else study.data["repeating_id"]
    return split if group is None else {**split, "group": group}


def _is_left_to_us(study: Study[KnnConfig], level: str) -> bool:
    """Varying one key of a default split leaves the rest of it a default."""
    if study.varied and study.varied[0] == level:
        return False
    return level not in (study.parent or study).config.model_fields_set
