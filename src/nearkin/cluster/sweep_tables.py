"""A sweep as tables: one row for each k, and the details of the k that is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

import numpy as np

from nearkin.cluster import explanation
from nearkin.cluster.choice import Choice, choose, distinct_trials, merit
from nearkin.cluster.trial import CLEAR, Trial
from nearkin.common.files import read_arrays, write_arrays, write_json
from nearkin.common.inputs import Inputs
from nearkin.common.tables import Columns, by_column, write_tables

_MEASURES = ("k", "cost", "inertia", "calinski_harabasz", "silhouette", "gap", "gap_error")


class ChoiceRecord(TypedDict):
    """The content of choice.json. `scores` are those of the clusters that are written out."""

    k: int
    verdict: str
    basis: str
    runner_up: dict[str, int | str] | None
    headline: str
    clusters: int
    kind: str
    criteria: dict[str, int | None]
    clear_valley: float
    scores: dict[str, float]
    reason: str
    agreement: str
    cautions: list[str]


@dataclass(frozen=True)
class ChosenClusters:
    record: ChoiceRecord
    centroids: np.ndarray
    tables: dict[str, Columns] = field(default_factory=dict)  # the evidence, by file stem

    def save(self, folder: Path) -> None:
        write_tables(folder, self.tables)
        write_arrays(folder / "kmeans/centroids.npz", {"centroids": self.centroids})
        write_json(folder / "kmeans/choice.json", self.record)

    @classmethod
    def open(cls, inputs: Inputs) -> "ChosenClusters":
        return cls(
            inputs.json("choice.json"), read_arrays(inputs.file("centroids.npz"))["centroids"]
        )


def choose_k(trials: Sequence[Trial]) -> ChosenClusters:
    choice = choose(trials)
    tables = {
        "elbow": elbow_table(trials),
        "restarts": restart_table(trials),
        "convergence": convergence_table(choice.shown),
        "silhouettes": silhouette_table(choice.shown),
    }
    return ChosenClusters(choice_record(choice, trials), choice.shown.centroids, tables)


def elbow_table(trials: Sequence[Trial]) -> Columns:
    return by_column(
        [
            {name: getattr(trial, name) for name in _MEASURES}
            | {
                "shallowest_valley": min(trial.valleys.depths.tolist(), default=None),
                "median_valley": np.median(depths) if len(depths := trial.valleys.depths) else None,
                "separate_groups": trial.valleys.groups,
                "smallest_cluster": int(trial.sizes.min()),
                "gain": trial.gain if np.isfinite(trial.gain) else np.nan,
                "gain_error": trial.gain_error,
                "merit": merit(trial) if np.isfinite(trial.gain) else np.nan,
            }
            for trial in distinct_trials(trials)
        ]
    )


def restart_table(trials: Sequence[Trial]) -> Columns:
    return by_column(
        [
            {"k": trial.k, "restart": number, "cost": cost}
            for trial in distinct_trials(trials)
            for number, cost in enumerate(trial.restart_costs.tolist(), 1)
        ]
    )


def convergence_table(trial: Trial) -> Columns:
    steps = np.arange(len(trial.history))
    stage = np.where(steps > trial.iterations, "refinement", "iteration")
    return {"step": steps, "stage": stage, "cost": trial.history}


def silhouette_table(trial: Trial) -> Columns:
    order = np.lexsort((-trial.silhouettes, trial.silhouette_clusters))
    return {"cluster": trial.silhouette_clusters[order], "silhouette": trial.silhouettes[order]}


def choice_record(choice: Choice, trials: Sequence[Trial]) -> ChoiceRecord:
    shown = choice.shown
    scores = ("cost", "inertia", "silhouette", "calinski_harabasz", "gap")
    return {
        "k": choice.k,
        "verdict": choice.verdict,
        "basis": choice.basis,
        "runner_up": choice.runner_up._asdict() if choice.runner_up else None,
        "headline": explanation.headline(choice),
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
