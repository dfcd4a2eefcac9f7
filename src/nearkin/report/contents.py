"""The files that a study's report is made of, by their place in its folder."""

from collections.abc import Iterable

from nearkin.config.study import KnnConfig, StudyConfig
from nearkin.data.description import Description
from nearkin.figures.catalogue import FIGURES
from nearkin.figures.record import FigureRecord


def figures_of(config: StudyConfig, data: Description) -> list[FigureRecord]:
    return [record for record in FIGURES.values() if record.is_for(config, data)]


def report_parts(config: StudyConfig, data: Description) -> list[str]:
    """`config` is resolved."""
    files = ["summary.json", "model.npz"]
    if isinstance(config, KnnConfig):
        files += ["tuning.csv", "predictions.csv", "suspects.csv", *variant_tables(config)]
        files += ["importance.csv"] * data.has_few_columns
        files += ["gains.csv"] * (config.task == "classify")
    else:
        files += ["clusters.csv", "elbow.csv", "centroids.csv", "profiles.csv"]
        files += ["categories.csv", "typical_rows.csv"]
    if config.vary:
        files += ["variants.csv", "variants.json"]
    files += (f"predicted/{source.stem()}.csv" for source in config.predict)
    return files + [file for record in figures_of(config, data) for file in record.files]


def variant_tables(config: StudyConfig) -> Iterable[str]:
    """The small tables, which a report also shows for each variant."""
    if isinstance(config, KnnConfig):
        yield "best_by.csv"
        if config.task == "classify":
            yield from ("classes.csv", "confusion.csv")
        if config.cross_check:
            yield "cross_check.csv"
