"""Default clusterings of labelled tables, beside a short scikit-learn script.

    python -m benchmarks.segments FOLDER [--seeds 10]

Each CSV file in the folder has a `target` column, which is only compared with the clusters.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale

import nearkin


def by_silhouette(table: pd.DataFrame) -> np.ndarray:
    """The usual script: standardise, one-hot encode, and take the k with the best silhouette."""
    numbers, words = table.select_dtypes("number"), table.select_dtypes(exclude="number")
    blocks = [scale(numbers.fillna(numbers.median()))] if numbers.size else []
    blocks += [pd.get_dummies(words, dummy_na=True).to_numpy(float)] if words.size else []
    rows = np.hstack(blocks)
    fits = (KMeans(k, n_init=10, random_state=0).fit_predict(rows) for k in range(2, 13))
    return np.asarray(max(fits, key=lambda labels: silhouette_score(rows, labels)))


def study(data: Path | pd.DataFrame, seed: int = 0) -> Any:
    return nearkin.study(data, "target", task="cluster", seed=seed, progress=False)


def agreeing(studies: list[Any]) -> int:
    """How many of the studies give the commonest verdict and k."""
    return max(Counter((s.summary["verdict"], s.summary["best"]["k"]) for s in studies).values())


def compare(path: Path, seeds: int) -> dict[str, object]:
    start = time.process_time()
    first = study(path)
    seconds, summary, table = time.process_time() - start, first.summary, pd.read_csv(path)
    others = range(1, seeds)
    reseeded = [study(path, seed) for seed in others]
    shuffled = [study(table.sample(frac=1, random_state=seed)) for seed in others]
    # The script is spared the identifiers, which nearkin finds by itself.
    description = first.dataset.description
    labels = by_silhouette(table[[*description.numeric, *description.levels]])
    return {
        "table": path.name.partition(".")[0],
        "classes": table["target"].nunique(),
        "verdict": summary["verdict"],
        "k": len(summary["clusters"]),
        "seeds that agree": agreeing([first, *reseeded]),
        "orders that agree": agreeing([first, *shuffled]),
        "nearkin": summary["scores"]["adjusted_rand_index"],
        "script's k": len(set(labels)),
        "script": adjusted_rand_score(table["target"], labels),
        "seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.csv*"))
    if not paths:
        parser.error(f"{arguments.folder} has no CSV files")
    study(paths[0])  # so that no table is timed with the imports
    results = pd.DataFrame([compare(path, arguments.seeds) for path in paths])
    print(results.round(2).to_string(index=False))
    print("Mean adjusted Rand index:", results[["nearkin", "script"]].mean().round(3).to_dict())


if __name__ == "__main__":
    main()
