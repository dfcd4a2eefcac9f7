"""Data sets and whole studies in memory, for tests that need no Snakemake."""

from contextlib import ExitStack, chdir
from unittest.mock import patch

import numpy as np
import pandas as pd

import nearkin
from nearkin.common.plain import from_plain
from nearkin.config.settings import SplitSettings
from nearkin.data.dataset import Dataset, Features
from nearkin.data.description import Description
from nearkin.knn.split.grammar import split_rows


def dataset_of(numbers, target, categories=None, counts=None, keys=None):
    numbers, target = np.asarray(numbers), np.asarray(target)
    rows, is_classes = len(numbers), target.dtype.kind == "i"
    categories = np.empty((rows, 0), np.int32) if categories is None else categories
    description = Description(
        task="classify" if is_classes else "regress",
        rows=rows,
        total_rows=rows,
        features=numbers.shape[1],
        numeric=[f"x{i}" for i in range(numbers.shape[1])],
        levels={f"c{i}": list(map(str, range(c.max() + 1))) for i, c in enumerate(categories.T)},
        text=[] if counts is None else ["text"],
        count_columns=0 if counts is None else counts.shape[1],
        has_missing=bool(np.isnan(numbers).any() or (categories < 0).any()),
        classes=list(map(str, range(target.max() + 1))) if is_classes else [],
    )
    features = Features(numbers, categories, counts)
    return Dataset(
        description,
        features,
        np.arange(1, rows + 1),
        np.zeros(rows, np.int8),
        target,
        keys=keys or {},
    )


def study(data, target="y", **settings):
    """`nearkin.study`, quietly, of a frame or a dict of columns."""
    return nearkin.study(data, target, progress=False, **settings)


QUICK = {"scalers": "standard", "distances": "euclidean", "rivals": "none"}


def design_of(dataset, test, validation, seed=0):
    rules = {"test": test, "validation": validation, "seed": seed}
    for rule in filter(None, (test, validation)):
        if isinstance(rule.get("group"), str):
            rules["test" if rule is test else "validation"] = rule | {"group": [rule["group"]]}
    return split_rows(dataset, from_plain(SplitSettings, rules))


class Studies:
    """Studies of files in a folder, run in memory. It has the methods of `Project` that read."""

    def __init__(self, folder):
        self.folder, self.found = folder, {}
        folder.mkdir(parents=True, exist_ok=True)

    def save(self, name, columns):
        pd.DataFrame(columns).to_csv(self.folder / name, index=False)
        return name

    def build(self, studies):
        with chdir(self.folder):
            self.found |= {n: nearkin.study(**s, progress=False) for n, s in studies.items()}

    def summary(self, name):
        return self.found[name].summary

    def written(self, name, drawn=True):
        """The study's folder, with its files. The figures and the report are the slow part."""
        folder = self.folder / "results" / name
        if not (folder / ("report.html" if drawn else "summary.json")).exists():
            with chdir(self.folder), ExitStack() as skipped:
                for slow in (
                    () if drawn else ("figures.draw.draw_figures", "report.pages.write_report")
                ):
                    skipped.enter_context(patch(f"nearkin.{slow}"))
                self.found[name].save(folder)
        return folder

    def table(self, name, table, **options):
        if not options and table in (
            "tuning",
            "predictions",
            "suspects",
            "variants",
            "timings",
            "cross_check",
        ):
            return getattr(self.found[name], table)
        return pd.read_csv(self.written(name, drawn=False) / f"{table}.csv", **options)
