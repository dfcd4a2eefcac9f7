"""Shards, threads, memory and time for the heavy jobs, from the size of the data."""

import math
from dataclasses import dataclass

from nearkin.config.resolve import slice_of
from nearkin.config.settings import SearchSettings
from nearkin.config.split import Split
from nearkin.jobs.studies import PlannedStudy
from nearkin.methods.scalers.steps import steps_of

_MOST_THREADS, _MOST_SHARDS = 8, 32
_USUAL_ITERATIONS, _REFINING_RUNS = 50, 20
_MINIBATCH_PASSES = 20  # what reading, scaling and labelling every row come to


@dataclass(frozen=True)
class Needs:
    """What one shard of a job needs."""

    mem_mb: int = 1000
    runtime: int = 60  # minutes
    threads: int = 1
    shards: int = 1


def for_the_rows(study: PlannedStudy) -> Needs:
    """A job that holds the rows and a scaled copy."""
    return Needs(mem_mb=1000 + 32 * study.data.cells // 10**6)


def for_scaling(study: PlannedStudy) -> Needs:
    """Learnt maps are fitted on several splits at once."""
    is_learnt = any(steps_of(name)[-1].comes_last for name in study.resolved.scalers)
    return Needs(for_the_rows(study).mem_mb + 1000 * is_learnt, threads=5 if is_learnt else 1)


def for_tuning(study: PlannedStudy) -> Needs:
    search = for_searching(study)
    return Needs(mem_mb=search.mem_mb * search.shards)


def _held_share(split: Split, rows: int) -> float:
    """About how many times each row is a query."""
    size = split.fraction or split.last or split.rows or rows
    return (size if size < 1 else size / rows) * (split.repeats or 1)


def _search(study: PlannedStudy, queries: float) -> Needs:
    # Work is counted in pairs of cells compared; a core does some 10¹⁰ a second.
    work = queries * study.data.cells
    shards = study.config.shards or max(1, min(math.ceil(work / 4e12), _MOST_SHARDS))
    found = queries * slice_of(SearchSettings, study.resolved).depth / shards
    return Needs(
        mem_mb=for_the_rows(study).mem_mb + math.ceil(48 * found / 1e6),
        runtime=math.ceil(10 + work / shards / 2e9 / 60),
        threads=_MOST_THREADS if work > 2e10 else 1,
        shards=shards,
    )


def for_searching(study: PlannedStudy) -> Needs:
    config, rows = study.resolved, study.data.total_rows
    outer = (config.test.folds or 1) * (config.test.repeats or 1) if config.test else 1
    return _search(study, rows * _held_share(config.validation, rows) * outer * len(config.scalers))


def for_scoring(study: PlannedStudy) -> Needs:
    config, rows = study.resolved, study.data.total_rows
    return _search(study, rows * _held_share(config.test or config.validation, rows))


def for_kmeans(study: PlannedStudy) -> Needs:
    config, data = study.resolved, study.data
    is_streamed = config.algorithm == "minibatch" and not data.is_sparse
    runs = config.restarts + _REFINING_RUNS * config.refine
    passes = _MINIBATCH_PASSES if is_streamed else runs * min(config.iterations, _USUAL_ITERATIONS)
    # Work is counted in differences between a value and a centroid's.
    work = data.cells * sum(config.k) * passes
    shards = max(1, min(config.shards or min(math.ceil(work / 2e12), _MOST_SHARDS), len(config.k)))
    threads = _MOST_THREADS if work > 3e9 else 1
    # A label and two distances for each row of each run; for Lloyd's, two copies of the rows.
    held = 64 * data.rows if is_streamed else 24 * data.cells + 96 * data.rows * threads
    return Needs(
        math.ceil(1000 + held / 1e6), math.ceil(10 + work / shards / 1e11), threads, shards
    )
