"""Every default that depends on the data, and each stage's slice of the result."""

import math
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_type_hints

from nearkin.common.plain import from_plain
from nearkin.config.settings import (
    ClusterScaleSettings,
    LoadSettings,
    RivalSettings,
    SearchSettings,
    SplitSettings,
    SweepSettings,
    TimingSettings,
    TuneSettings,
)
from nearkin.config.source import Source
from nearkin.config.split import Split
from nearkin.config.splitting import default_splits
from nearkin.config.study import ClusterConfig, KnnConfig, StudyConfig
from nearkin.data.description import Description
from nearkin.methods.votes import WEIGHTS

Config = TypeVar("Config", bound=StudyConfig)
Slice = TypeVar("Slice")

_WIDE_COLUMNS = 200
_MANY_ROWS = 50_000
_MOST_BOOSTED_LEVELS = 500
_KS = (1, 3, 5, 7, 9, 11, 15, 21, 29, 45, 75, 128)
_MOST_LEARNT_MAPS, _MOST_RIVAL_FITS, _MOST_BOOSTED_CLASSES = 100, 25, 10


def resolve(config: Config, data: Description) -> Config:
    """The config with nothing left to decide. Run again, it gives the same study."""
    if isinstance(config, ClusterConfig):
        defaults: dict[str, Any] = {"scaler": _cluster_scaler(data)}
        return config.model_copy(update=_where_unset(config, defaults))
    assert isinstance(config, KnnConfig)
    defaults = _default_grid(data)
    test, validation = default_splits(config, data)
    if _refits(test) * _refits(validation) > _MOST_LEARNT_MAPS:
        defaults["scalers"] = [name for name in defaults["scalers"] if name != "nca"]
    if "nca" in (config.scalers or defaults["scalers"]):
        defaults["weights"] = [*defaults["weights"], "softmax"]  # the vote that it trains for
    if len(data.classes) == 2:
        defaults["threshold"] = "majority" if config.weights else "tuned"
    defaults["rivals"] = _default_rivals(data, _refits(test or validation))
    splits = {"test": test, "validation": validation}
    resolved = config.model_copy(update=_where_unset(config, defaults) | splits)
    resolved._least_depth = _least_depth(data.rows)
    return resolved


def _where_unset(config: StudyConfig, defaults: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in defaults.items() if getattr(config, key) is None}


def _cluster_scaler(data: Description) -> str:
    if data.is_sparse:
        return "tfidf"
    # Pixels share one unit, and scaling would magnify those that are nearly always dark.
    return "none" if data.image or not data.numeric else "amounts+clip+standard"


def _default_grid(data: Description) -> dict[str, Any]:
    if data.is_sparse:
        beside_numbers = ["standard", "standard+tfidf", "standard+tfidf+correlation"]
        scalers = beside_numbers if data.numeric else ["none", "tfidf"]
        distances = ["cosine", "euclidean"]
    elif len(data.numeric) >= _WIDE_COLUMNS:
        scalers, distances = ["none", "standard", "nca"], ["euclidean", "cosine"]
    else:
        scalers = ["standard", "standard+correlation", "none", "nca"]
        distances = ["euclidean", "manhattan"]
    ks = [k for k in _KS if k <= min(_least_depth(data.rows), max(1, 0.4 * data.rows))]
    return {"scalers": scalers, "distances": distances, "k": ks, "weights": list(WEIGHTS)[:3]}


def _least_depth(rows: int) -> int:
    """The neighbours kept of each row, so that another k seldom needs another search."""
    return 128 if rows <= _MANY_ROWS else 32


def _refits(split: Split | None) -> float:
    """About how many splits there are."""
    if split is None:
        return 1
    return (
        math.inf
        if split.loo
        else (split.folds or (5 if split.column else 1)) * (split.repeats or 1)
    )


def _default_rivals(data: Description, splits: float) -> list[str]:
    if (
        data.is_sparse
        or data.image
        or len(data.numeric) >= _WIDE_COLUMNS
        or splits > _MOST_RIVAL_FITS
    ):
        return ["none"]
    levels = sum(map(len, data.levels.values()))
    is_slow = len(data.classes) > _MOST_BOOSTED_CLASSES or levels > _MOST_BOOSTED_LEVELS
    return ["linear"] if is_slow else ["linear", "boosting"]


def as_written(config: StudyConfig) -> dict[str, Any]:
    """A resolved config as a user would write it."""
    stated = config.model_dump(exclude_none=True, exclude={"shards", "timings"})
    if isinstance(config, KnnConfig) and config.test is None:
        stated["test"] = "none"
    # An empty `stop_words` is kept, because a clustering's default is not empty.
    return {k: value for k, value in stated.items() if value not in ([], {}) or k == "stop_words"}


def sources(config: StudyConfig) -> dict[str, Source]:
    """The files that a study loads, under the names that `LoadSettings` gives them."""
    found = {"data": config.data}
    if isinstance(config, KnnConfig):
        for name, split in (("test_file", config.test), ("validation_file", config.validation)):
            if split and split.file:
                found[name] = split.file
    return found


def slice_of(kind: type[Slice], config: StudyConfig) -> Slice:
    """A stage's settings. All but `LoadSettings` need a resolved config."""
    assert is_dataclass(kind)
    names = {field.name for field in fields(kind)}
    values = dict.fromkeys(names & type(config).model_fields.keys())
    values |= config.model_dump(include=names, exclude_none=True) | _derived(kind, config)
    for name, inner in get_type_hints(kind).items():
        if name not in values and isinstance(inner, type) and is_dataclass(inner):
            values[name] = slice_of(inner, config)
    return from_plain(kind, values)


def _derived(kind: type, config: Any) -> dict[str, Any]:
    """The few fields that are not simply a key of the config."""
    if kind is LoadSettings:
        return _for_loading(config)
    if kind is SplitSettings:  # a file's name is the business of loading
        levels = {"test": config.test, "validation": config.validation}
        return {
            name: split and split.model_dump(exclude_none=True) | {"file": bool(split.file)}
            for name, split in levels.items()
        }
    if kind is SearchSettings:
        return {"depth": max(config._least_depth, 1 << (config.k[-1] - 1).bit_length())}
    if kind is TuneSettings:
        rule = config.model_dump()["threshold"]
        forms: dict[str, Any] = {"tuned": {}, "majority": None, "None": None}
        return {
            "threshold": forms.get(str(rule), rule if isinstance(rule, dict) else {"share": rule})
        }
    if kind is RivalSettings:
        return {"rivals": [name for name in config.rivals if name != "none"]}
    if kind is TimingSettings and config.task == "cluster":
        return {
            "scale": slice_of(ClusterScaleSettings, config),
            "sweep": slice_of(SweepSettings, config),
        }
    return {}


def _for_loading(config: StudyConfig) -> dict[str, Any]:
    splits = config.splits() if isinstance(config, KnnConfig) else []
    is_random = config.sample or any(source.generate for source in sources(config).values())
    return {
        **{name: source.given() for name, source in sources(config).items()},
        "seed": config.seed if is_random else 0,
        "group_columns": list(dict.fromkeys(c for split in splits for c in split.group or ())),
        "fold_columns": list(dict.fromkeys(split.column for split in splits if split.column)),
        "order_columns": list(dict.fromkeys(split.by for split in splits if split.by)),
    }
