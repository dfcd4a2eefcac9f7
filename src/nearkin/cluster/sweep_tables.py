"""A sweep as tables: one row for each k, and the details of the k that is shown."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nearkin.cluster import explanation
from nearkin.cluster.choice import Choice, distinct_trials
from nearkin.cluster.trial import CLEAR, Trial
from nearkin.common.tables import by_column

_MEASURES = ("k", "cost", "inertia", "calinski_harabasz", "silhouette", "gap", "gap_error")


def elbow_table(trials: Sequence[Trial]) -> dict[str, Any]:
    return by_column(
        [
            {name: getattr(trial, name) for name in _MEASURES}
            | {
                "shallowest_valley": min(trial.valleys.depths.tolist(), default=None),
                "median_valley": np.median(depths) if len(depths := trial.valleys.depths) else None,
                "separate_groups": trial.valleys.groups,
                "smallest_cluster": int(trial.sizes.min()),
            }
            for trial in distinct_trials(trials)
        ]
    )


def restart_table(trials: Sequence[Trial]) -> dict[str, Any]:
    return by_column(
        [
            {"k": trial.k, "restart": number, "cost": cost}
            for trial in distinct_trials(trials)
            for number, cost in enumerate(trial.restart_costs.tolist(), 1)
        ]
    )


def convergence_table(trial: Trial) -> dict[str, Any]:
    steps = np.arange(len(trial.history))
    stage = np.where(steps > trial.iterations, "refinement", "iteration")
    return {"step": steps, "stage": stage, "cost": trial.history}


def silhouette_table(trial: Trial) -> dict[str, Any]:
    order = np.lexsort((-trial.silhouettes, trial.silhouette_clusters))
    return {"cluster": trial.silhouette_clusters[order], "silhouette": trial.silhouettes[order]}


def choice_record(choice: Choice, trials: Sequence[Trial]) -> dict[str, Any]:
    """The content of choice.json. `scores` are those of the clusters that are written out."""
    shown = choice.shown
    scores = ("cost", "inertia", "silhouette", "calinski_harabasz", "gap")
    return {
        "k": choice.k,
        "basis": choice.basis,
        "clusters": shown.k,
        "kind": "segment" if shown.k != choice.k else "cluster",
        "criteria": choice.criteria,
        "clear_valley": CLEAR,
        "scores": {name: getattr(shown, name) for name in scores}
        | {"explained": 1 - shown.inertia / shown.total if shown.total else 0.0},
        "reason": explanation.reason(choice, trials),
        "agreement": explanation.agreement(choice),
        "cautions": explanation.cautions(choice, trials),
    }
