"""Gathering and ranking the variants of a study."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nearkin.common.files import read_json, write_json
from nearkin.common.inputs import Inputs
from nearkin.common.tables import by_column, read_records, write_table
from nearkin.config.settings import VariantSettings
from nearkin.methods.scores import SCORES
from nearkin.report.privacy import variant_labels

Record = dict[str, Any]


def gather(
    varied: Sequence[Sequence[str]], summaries: Sequence[Path], tables: Sequence[Path]
) -> list[Record]:
    """Each variant's setting, value, summary and small tables."""
    labels = variant_labels(varied)
    return [
        {
            "setting": setting,
            "value": value,
            "label": label,
            "folder": summary.parent.name,
            "summary": read_json(summary),
            "tables": {
                path.stem: read_records(path) for path in tables if path.parent == summary.parent
            },
        }
        for (setting, value), label, summary in zip(varied, labels, summaries, strict=True)
    ]


def ranking(variants: Sequence[Record]) -> list[Record]:
    """A row for each variant, ranked among those of its setting. Test scores have no say."""
    rows = []
    comparable: dict[tuple[str, str | None], list[Record]] = {}
    for variant in variants:  # different scores cannot be ranked against each other
        comparable.setdefault((variant["setting"], variant["summary"].get("score")), []).append(
            variant
        )
    for (setting, _), group in comparable.items():
        group.sort(key=lambda variant: -merit(variant["summary"]))
        rows += [
            {
                "setting": setting,
                "value": variant["value"],
                "rank": rank,
                **_results(variant["summary"]),
            }
            for rank, variant in enumerate(group, 1)
        ]
    return rows


def merit(summary: Record) -> float:
    if (
        summary["task"] == "cluster"
    ):  # unlike the cost, the silhouette can be compared across scalers and k
        return float(summary["scores"].get("silhouette") or -1)
    return float(
        summary["validation"]["score"] * (-1 if SCORES[summary["score"]].lower_is_better else 1)
    )


def _results(summary: Record) -> Record:
    row = {"rows": summary["rows"], **summary["best"]}
    if summary["task"] == "cluster":
        return {**row, **summary["scores"]}
    score, validation = summary["score"], summary["validation"]
    row |= {"score": score, "validation": validation["score"], "validation_std": validation["std"]}
    if summary["scored_on"] == "test":
        low, high = summary["intervals"][score]
        row |= {"test": summary["scores"][score], "test_low": low, "test_high": high}
    return row


def compare_variants(folder: Path, inputs: Inputs, settings: VariantSettings) -> None:
    results = gather(settings.varied, inputs.all("summary.json"), inputs.all("*.csv"))
    write_json(folder / "variants.json", results)
    write_table(folder / "variants.csv", by_column(ranking(results)))
