"""The default study beside a forest, boosting and CatBoost, on real tables.

`python -m benchmarks.accuracy` prints the table of docs/accuracy.md. It reads tables/ in the folder
that NEARKIN_REAL_DATA names: each file has a `target` and a `fold` column. `--ours`, `--peers` and
`--times` each run one part, and other arguments name tables.
CatBoost is measured if it is installed.
"""

import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, metrics

import nearkin
from nearkin.estimators import KnnClassifier, KnnRegressor


def peers(is_class: bool) -> dict:
    found = {
        "forest": ensemble.RandomForestClassifier(random_state=0, n_jobs=-1)
        if is_class
        else ensemble.RandomForestRegressor(max_features=0.5, random_state=0, n_jobs=-1),
        "boosting": ensemble.HistGradientBoostingClassifier(random_state=0)
        if is_class
        else ensemble.HistGradientBoostingRegressor(random_state=0),
    }
    if find_spec("catboost"):
        import catboost

        kind = catboost.CatBoostClassifier if is_class else catboost.CatBoostRegressor
        found["CatBoost"] = kind(verbose=0, allow_writing_files=False)
    return found


def peer_score(model, rows: np.ndarray, y: pd.Series, fold: pd.Series, is_class: bool) -> float:
    truth = pd.get_dummies(y).to_numpy() if is_class else y.to_numpy()
    answers = np.zeros(truth.shape)
    for held in (fold.to_numpy() == number for number in fold.unique()):
        model.fit(rows[~held], y[~held])
        answers[held] = (model.predict_proba if is_class else model.predict)(rows[held])
    return (metrics.roc_auc_score if is_class else metrics.r2_score)(truth, answers)


def seconds_to_fit(model, rows, y) -> float:
    start = time.perf_counter()
    model.fit(rows, y)
    return time.perf_counter() - start


def measure(path: Path, parts: set[str]) -> dict:
    frame, task = pd.read_csv(path), path.parent.name
    is_class, row = task == "classify", {"table": path.name.split(".")[0], "task": task}
    if "--ours" in parts:
        splits = {"test": {"column": "fold"}, "validation": {"folds": 5}, "rivals": "none"}
        scores = nearkin.study(frame, "target", task=task, progress=False, **splits).summary[
            "scores"
        ]
        row |= {"nearkin": scores["roc_auc" if is_class else "r2"], "F1": scores.get("f1", np.nan)}
    y, fold = frame.pop("target"), frame.pop("fold")
    rows, models = pd.get_dummies(frame).to_numpy(float), peers(is_class)
    if "--peers" in parts:
        row |= {name: peer_score(model, rows, y, fold, is_class) for name, model in models.items()}
    if "--times" in parts:
        row["our fit, s"] = seconds_to_fit(
            KnnClassifier() if is_class else KnnRegressor(), frame, y
        )
        if "CatBoost" in models:
            row["CatBoost's fit, s"] = seconds_to_fit(models["CatBoost"], rows, y)
    print(*row.values(), file=sys.stderr)
    return row


def main(arguments: list[str]) -> None:
    names = [argument for argument in arguments if not argument.startswith("--")]
    paths = sorted(Path(os.environ["NEARKIN_REAL_DATA"]).glob("tables/*/*.csv.gz"))
    paths = [path for path in paths if not names or path.name.split(".")[0] in names]
    parts = set(arguments) - set(names) or {"--ours", "--peers", "--times"}
    table = pd.DataFrame([measure(path, parts) for path in paths])
    for _, part in table.groupby("task"):
        part = part.drop(columns="task").set_index("table").dropna(axis=1)
        part.loc["**mean**"] = part.mean()
        print(part.to_markdown(floatfmt=".3f"), end="\n\n")


if __name__ == "__main__":
    main(sys.argv[1:])
