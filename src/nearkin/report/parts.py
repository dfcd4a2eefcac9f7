"""What the templates may show. Every table and figure passes here, and so keeps to privacy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common.files import read_json
from nearkin.common.inputs import Inputs
from nearkin.common.tables import Columns, read_records
from nearkin.common.words import round_percent
from nearkin.data.dataset import MISSING, Dataset
from nearkin.figures.catalogue import FIGURES
from nearkin.report.examples import as_example, data_url

Row = dict[str, str]

_SUSPECTS_READ = 5000
_PIXELS_ON_A_PAGE = 2 / 3  # for each of a figure's own, so that all lettering is the same size
_PIXELS_ON_A_PHONE = 0.52


@dataclass
class Parts:
    """Files of the study's folder that are not among `inputs` are out of reach."""

    folder: Path
    inputs: Inputs
    dataset: Dataset
    config: Mapping[str, Any]
    summary: Mapping[str, Any]
    in_memory: Mapping[str, Columns] = field(default_factory=dict)  # tables without a file
    # What the page has taken so far.
    shows_rows: bool = False
    cautions: list[str] = field(default_factory=list)

    def has(self, name: str) -> bool:
        return name in self.in_memory or self.folder / name in self.inputs.paths

    def json(self, name: str) -> Any:
        return read_json(self.folder / name) if self.has(name) else None

    def table(self, name: str, most: int | None = None) -> list[Row]:
        return self._safe(self._records(name, most))

    def suspects(self, most: int, piles: list[dict[str, Any]]) -> list[Row]:
        """The most doubtful rows. Those at a cap are no mistakes, and would fill the list."""
        capped = {pile["value"] for pile in piles}
        rows = (
            row
            for row in self._records("suspects.csv", _SUSPECTS_READ if capped else most)
            if row["actual"] != row["neighbours_say"]
            and not (capped and float(row["actual"]) in capped)
        )
        shown = list(islice(rows, most))
        for row in shown if self.dataset.description.classes else ():
            row["disagreement"] = round_percent(float(row["disagreement"]))
        return self._safe(shown)

    def _records(self, name: str, most: int | None) -> list[Row]:
        if table := self.in_memory.get(name):
            rows = islice(zip(*table.values(), strict=True), most)
            return [dict(zip(table, map(str, row), strict=True)) for row in rows]
        return read_records(self.folder / name, most) if self.has(name) else []

    def _safe(self, rows: list[Row]) -> list[Row]:
        """A table of single rows loses their ids, or goes altogether if examples are unwanted."""
        if not rows or "row" not in list(rows[0])[:2]:
            return [row for row in rows if row.get("cluster") not in self._withheld_clusters]
        if not self._may_show_rows():
            return []
        description = self.dataset.description
        ids = {"neighbour_ids", description.id and description.id_column}
        rows = [{name: cell for name, cell in row.items() if name not in ids} for row in rows]
        return [as_example(row, self.dataset) for row in rows]

    @cached_property
    def _withheld_clusters(self) -> set[str]:
        """The averages of a cluster of one row are that row's values."""
        clusters = () if self.config["examples"] else self.summary.get("clusters", ())
        return {str(cluster["cluster"]) for cluster in clusters if cluster["size"] == 1}

    def safe_summary(self) -> Mapping[str, Any]:
        if not self._withheld_clusters:
            return self.summary
        withheld = {"traits": "It is a single row, so its values are left out."}
        clusters = [
            cluster | withheld if str(cluster["cluster"]) in self._withheld_clusters else cluster
            for cluster in self.summary["clusters"]
        ]
        return {**self.summary, "clusters": clusters}

    def _may_show_rows(self) -> bool:
        self.shows_rows = self.config["examples"]
        return self.shows_rows

    def figures(self, section: str) -> Iterator[dict[str, Any]]:
        for record in FIGURES.values():
            is_here = record.section == section and self.has(record.files[0])
            is_withheld = record.shows_averages and self._withheld_clusters
            is_wanted = is_here and not (is_withheld or record.is_trivial(self.config))
            if is_wanted and (not record.shows_rows or self._may_show_rows()):
                wide, _, narrow = (self.folder / file for file in record.files)
                (width, words), (phone_width, _) = _about(wide), _about(narrow)
                if "Warning" in words and words["Warning"] not in self.cautions:
                    self.cautions.append(words["Warning"])
                yield {
                    "source": data_url(wide.read_bytes()),
                    "width": round(width * _PIXELS_ON_A_PAGE),
                    "phone_source": data_url(narrow.read_bytes()),
                    "phone_width": round(phone_width * _PIXELS_ON_A_PHONE),
                    "alt": words["Description"],
                    "caption": f"{record.caption} {words.get('Comment', '')}".strip(),
                }

    @cached_property
    def blanks(self) -> dict[str, bool]:
        """Which kinds of column have any."""
        features, has_any = self.dataset.features, self.dataset.description.has_missing
        return {
            "numbers": has_any and bool(np.isnan(features.numbers).any()),
            "categories": has_any and bool((features.categories == MISSING).any()),
        }

    def names(self) -> list[str]:
        """The files beside the report that a reader may want."""
        own = (file for file in self.inputs.paths if file.is_relative_to(self.folder))
        paths = (file.relative_to(self.folder).parts for file in own)
        names = {parts[0] + "/" * (len(parts) > 1) for parts in paths}
        return sorted(names - {"dataset/", "phone/"})


def _about(picture: Path) -> tuple[int, dict[Any, Any]]:
    """A PNG's width, and the words that it was saved with."""
    from PIL import Image

    with Image.open(picture) as image:
        return image.width, image.info
