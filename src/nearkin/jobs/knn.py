"""A k-NN study's defaults, the slice of its settings that each rule gets, and its targets."""

import math

from nearkin.config.study import KnnConfig
from nearkin.config.splitting import splits
from nearkin.jobs.study import Settings, Study
from nearkin.methods.scores import ERROR_SCORE, SCORES
from nearkin.methods.distances import SEARCHED_AS
from nearkin.methods.scalers.names import learns_weights

KnnStudy = Study[KnnConfig]

_WIDE_COLUMNS = 200
_LEAST_DEPTH = 32
# Work is counted in pairs of cells compared; a core does some 10¹⁰ a second.
_WORK_FOR_THREADS = 2e10
_WORK_PER_SHARD = 4e12
_MOST_THREADS = 8
_MOST_SHARDS = 32


def _default_grid(study: KnnStudy) -> tuple[list[str], list[str]]:
    if study.is_sparse:
        scalers = ["standard", "standard+tfidf"] if study.data["numeric"] else ["none", "tfidf"]
        return scalers, ["cosine", "euclidean"]
    if len(study.data["numeric"]) >= _WIDE_COLUMNS:
        return ["none", "standard"], ["euclidean", "cosine"]
    return (
        ["none", "min_max", "standard", "normalize", "standard+correlation"],
        ["canberra", "minkowski", "euclidean", "cosine", "manhattan"],
    )


def scalers(study: KnnStudy) -> list[str]:
    return study.config.scalers or _default_grid(study)[0]


def distances(study: KnnStudy) -> list[str]:
    return study.config.distances or _default_grid(study)[1]


def searched_distances(study: KnnStudy) -> list[str]:
    return list(dict.fromkeys(DISTANCES[name].searched_as for name in distances(study)))


def k_values(study: KnnStudy) -> list[int]:
    return study.config.k or list(range(1, 30, 2))


def _depth(study: KnnStudy) -> int:
    return max(_LEAST_DEPTH, 1 << (k_values(study)[-1] - 1).bit_length())


def split_rows(study: KnnStudy) -> Settings:
    test, validation = (s and s | ({"file": True} if "file" in s else {}) for s in splits(study))
    return {"test": test, "validation": validation, **study.pick("seed")}


def fit_scalers(study: KnnStudy) -> Settings:
    return {"scalers": scalers(study), **study.pick("min_count", "seed")}


def search_neighbours(study: KnnStudy, distance: str = "minkowski") -> Settings:
    power = study.pick("p") if distance == "minkowski" else {}
    return {"depth": _depth(study), "shards": shards(study), **power, **study.pick("ties", "seed")}


def tune_settings(study: KnnStudy) -> Settings:
    return {
        "scalers": scalers(study),
        "distances": distances(study),
        "k": k_values(study),
        "score": study.config.score or SCORES[study.config.task][0],
        **study.pick("weights", "temperature", "positive", "ties", "training_error"),
    }


def search_test(study: KnnStudy) -> Settings:
    keys = ("compare", "p", "min_count", "ties", "seed")
    return {"shards": shards(study, "test"), **study.pick(*keys)}


def evaluate_choice(study: KnnStudy) -> Settings:
    scored = splits(study)[0] or splits(study)[1]
    keys = ("compare", "temperature", "ties", "confidence", "seed")
    return {"group": scored.get("group"), **study.pick(*keys)}


def fit_model(study: KnnStudy) -> Settings:
    return study.pick("p", "min_count", "temperature", "ties", "seed")


def cross_check(study: KnnStudy) -> Settings:
    return fit_model(study) | study.pick("compare")


def effective(study: KnnStudy) -> Settings:
    """What the defaults that depend on the data came to."""
    test, validation = splits(study)
    return {"test": test or "none", "validation": validation, **tune_settings(study)}


def _held_share(split: Settings, rows: int) -> float:
    """About how many times each row is a query."""
    size = split.get("fraction") or split.get("last") or split.get("rows") or rows
    return float((size if size < 1 else size / rows) * split.get("repeats", 1))


def queries(study: KnnStudy, part: str) -> float:
    test, validation = splits(study)
    rows = study.data["total_rows"]
    if part == "test":
        return rows * _held_share(test or validation, rows)
    outer_splits = test.get("folds", 1) * test.get("repeats", 1) if test else 1
    return float(rows * _held_share(validation, rows) * outer_splits * len(scalers(study)))


def _work(study: KnnStudy, part: str) -> float:
    return queries(study, part) * study.cells


def shards(study: KnnStudy, part: str = "validation") -> int:
    needed = min(math.ceil(_work(study, part) / _WORK_PER_SHARD), _MOST_SHARDS)
    return study.config.shards or max(1, needed)


def threads(study: KnnStudy, part: str = "validation") -> int:
    return _MOST_THREADS if _work(study, part) > _WORK_FOR_THREADS else 1


def memory_mb(study: KnnStudy, part: str = "validation", sharded: bool = True) -> int:
    """The rows, their scaled copy and the engine's, and the neighbours found."""
    found = queries(study, part) * _depth(study) / (shards(study, part) if sharded else 1)
    return math.ceil(1000 + (32 * study.cells + 48 * found) / 1e6)


def minutes(study: KnnStudy, part: str = "validation") -> int:
    return math.ceil(10 + _work(study, part) / shards(study, part) / 2e9 / 60)


def targets(study: KnnStudy) -> list[str]:
    """The tables and figures of the report."""
    config, data = study.config, study.data
    tables = ["summary.json", "tuning.csv", "best_by.csv", "predictions.csv", "suspects.csv"]
    figures = ["score_by_k", "scaler_by_distance"]
    if config.task == "classify":
        tables += ["classes.csv", "confusion.csv"]
        figures += ["confusion", "curves"]
    else:
        figures += ["predicted_against_actual", "residuals"]
    if config.cross_check:
        tables.append("cross_check.csv")
    if config.training_error:
        figures.append("error_by_k")
    if any(map(learns_weights, scalers(study))):
        figures.append("feature_weights")
    if len(data["numeric"]) == 2 and not data["levels"] and not study.is_sparse:
        figures.append("regions")
    if data["image"] and config.task == "classify":
        figures += ["samples", "mistakes"]
    return [*map(study.file, tables), *study.figures(*figures)]
