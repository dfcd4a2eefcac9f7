"""A clustering study's defaults, the slice of its settings that each rule gets, and its targets."""

import math
from collections.abc import Callable

from nearkin.config.study import ClusterConfig
from nearkin.jobs.study import Settings, Study

ClusterStudy = Study[ClusterConfig]

# Work is counted in differences between a value and a centroid's.
_WORK_FOR_THREADS = 3e9
_WORK_PER_SHARD = 2e12
_WORK_PER_MINUTE = 1e11  # on a slow core
_MOST_THREADS, _MOST_SHARDS = 8, 32
_USUAL_ITERATIONS, _REFINING_RUNS = 50, 20
_MINIBATCH_PASSES = 20  # what reading, scaling and labelling every row come to


def scaler(study: ClusterStudy) -> str:
    return study.config.scaler or ("tfidf" if study.is_sparse else "standard")


def fit_scaler(study: ClusterStudy) -> Settings:
    return {"scaler": scaler(study), **study.pick("min_count")}


def fit_kmeans(study: ClusterStudy, shard: str) -> Settings:
    """The range is dealt out in turn, so that each shard gets small and large values of k."""
    ks = study.config.k
    batches = ["batch_size"] if study.config.algorithm == "minibatch" else []
    method = study.pick("algorithm", "init", "restarts", "iterations", "refine", "seed", *batches)
    last_k = ks[-1] if len(ks) > 1 else None
    return {"k": ks[int(shard) - 1 :: shards(study)], "last_k": last_k, "method": method}


# The settings of each rule in cluster.smk. A rule that is not named here has none.
SETTINGS: dict[str, Callable[..., Settings]] = {
    "fit_scaler": fit_scaler,
    "fit_kmeans": fit_kmeans,
    "choose_k": lambda study: study.pick("k"),
    "plot_centroids": lambda study: {"interpolation": study.config.interpolation[0]},
}


def effective(study: ClusterStudy) -> Settings:
    """What the defaults that depend on the data came to."""
    return {"scaler": scaler(study)}


def _work(study: ClusterStudy) -> float:
    config = study.config
    runs = config.restarts + _REFINING_RUNS * config.refine
    passes = runs * min(config.iterations, _USUAL_ITERATIONS)
    return study.cells * sum(config.k) * (_MINIBATCH_PASSES if _is_streamed(study) else passes)


def _is_streamed(study: ClusterStudy) -> bool:
    return study.config.algorithm == "minibatch" and not study.is_sparse


def shards(study: ClusterStudy) -> int:
    needed = min(math.ceil(_work(study) / _WORK_PER_SHARD), _MOST_SHARDS)
    return max(1, min(study.config.shards or needed, len(study.config.k)))


def trial_files(study: ClusterStudy) -> list[str]:
    return [study.file(f"kmeans/trials_{shard + 1}.npz") for shard in range(shards(study))]


def threads(study: ClusterStudy) -> int:
    return _MOST_THREADS if _work(study) > _WORK_FOR_THREADS else 1


def memory_mb(study: ClusterStudy) -> int:
    """A label and two distances for each row of each run; for Lloyd's, two copies of the rows."""
    rows = study.data["total_rows"]
    if _is_streamed(study):
        return math.ceil(1000 + 64 * rows / 1e6)
    return math.ceil(1000 + (24 * study.cells + 96 * rows * threads(study)) / 1e6)


def minutes(study: ClusterStudy) -> int:
    return math.ceil(10 + _work(study) / shards(study) / _WORK_PER_MINUTE)


def targets(study: ClusterStudy) -> list[str]:
    """The tables and figures of the report."""
    tables = ["summary.json", "clusters.csv", "elbow.csv", "centroids.csv", "profiles.csv"]
    tables += ["categories.csv", "typical_rows.csv"]
    figures = ["projection", "profiles", "elbow"]
    if len(study.config.k) > 1:
        figures.append("criteria")
    if study.data["image"]:
        figures.append("centroids")
    return [*map(study.file, tables), *study.figures(*figures, "silhouettes", "restarts")]
