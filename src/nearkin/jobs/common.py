"""The settings of the rules that every study has."""

from typing import Any

from nearkin.config.source import Source
from nearkin.config.study import KnnConfig
from nearkin.jobs.study import Settings, Study

_LOAD_KEYS = (
    *("task", "target", "id", "ignore", "features", "numeric", "categorical", "text"),
    *("classes", "stop_words"),
)


def sources(study: Study) -> dict[str, Source]:
    """The files that `load_data` reads, under the names that it takes them by."""
    config = study.config
    found = {"data": config.data}
    if isinstance(config, KnnConfig):
        for name, split in (("test_file", config.test), ("validation_file", config.validation)):
            if split and split.file:
                found[name] = split.file
    return found


def load_data(study: Study) -> Settings:
    config = study.config
    splits = config.splits() if isinstance(config, KnnConfig) else []

    def named(key: str) -> list[Any]:
        return list(dict.fromkeys(c for split in splits if (c := getattr(split, key)) is not None))

    is_random = config.sample or any(source.generate for source in sources(study).values())
    return {
        **study.pick(*_LOAD_KEYS),
        "test_file": None,
        "validation_file": None,
        **{name: source.given() for name, source in sources(study).items()},
        "sample": config.sample and config.sample.model_dump(exclude_none=True),
        "seed": config.seed if is_random else 0,
        "group_columns": named("group"),
        "fold_columns": named("column"),
        "order_columns": named("by"),
    }


def prediction_source(study: Study, stem: str) -> Source:
    return next(source for source in study.config.predict if source.stem() == stem)


def compare_variants(study: Study) -> Settings:
    return {"task": study.config.task, "varied": [variant.varied for variant in study.variants]}
