"""Filling the templates. Every value is escaped, and every picture is inside the page."""

import base64
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import yaml

from nearkin import __version__
from nearkin.common import words
from nearkin.common.errors import counted
from nearkin.common.files import read_json, writing
from nearkin.common.home import TEMPLATES
from nearkin.common.inputs import Inputs
from nearkin.common.tables import read_records
from nearkin.config.settings import ReportSettings
from nearkin.figures.catalogue import FIGURES
from nearkin.methods.distances import DISTANCES
from nearkin.methods.scores import SCORES
from nearkin.methods.votes import WEIGHTS
from nearkin.report import wording
from nearkin.report.answers import finished

_LIBRARIES = ("snakemake", "numpy", "numba", "scipy", "pandas", "matplotlib")


@dataclass(frozen=True)
class ReportFiles:
    """What the templates may show. Whatever else lies in the study's folder is left out."""

    folder: Path
    inputs: Inputs

    def has(self, name: str) -> bool:
        return self.folder / name in self.inputs.paths

    def json(self, name: str) -> Any:
        return read_json(self.folder / name) if self.has(name) else None

    def table(self, name: str, most: int | None = None) -> list[dict[str, str]]:
        return read_records(self.folder / name, most) if self.has(name) else []

    def figures(self, section: str) -> Iterator[dict[str, str]]:
        for record in FIGURES.values():
            if record.section == section and self.has(record.files[0]):
                picture = (self.folder / record.files[0]).read_bytes()
                pixels = int.from_bytes(picture[16:20])  # the width in a PNG's header
                yield {
                    "name": record.name,
                    "source": "data:image/png;base64," + base64.b64encode(picture).decode(),
                    "width": str(pixels * 2 // 3),  # so that all lettering is the same size
                    "caption": record.caption,
                }

    def names(self) -> list[str]:
        own = (file for file in self.inputs.paths if file.is_relative_to(self.folder))
        names = (file.relative_to(self.folder).as_posix() for file in own)
        return sorted(name for name in names if not name.startswith("dataset/"))


def write_page(path: Path, template: str, **content: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": words.number,
        "counted": counted,
        "percent": words.percent,
        "interval": words.interval,
        "capital": words.capital,
        "score_title": lambda name: SCORES[name].title,
        "best_first": _best_first,
        "yaml": _as_yaml,
    }
    environment.globals |= {
        "wording": wording,
        "WEIGHTS": WEIGHTS,
        "version": __version__,
        "versions": _versions,
    }
    environment.globals["DISTANCES"] = DISTANCES
    with writing(path, "w") as stream:
        stream.write(environment.get_template(template).render(content))


def write_report(folder: Path, inputs: Inputs, settings: ReportSettings) -> None:
    parts = ReportFiles(folder, inputs)
    content = {"summary": parts.json("summary.json"), "data": inputs.json("dataset.json")}
    write_page(folder / "report.html", "report.html", parts=parts, **content, **vars(settings))


def write_index(results: Path) -> None:
    """Every study in the folder that has a current report, whichever config made it."""
    studies = {name: read_json(results / name / "summary.json") for name in finished(results)}
    write_page(results / "index.html", "index.html", studies=studies)


def _best_first(rows: list[dict[str, str]], score: str) -> list[dict[str, str]]:
    sign = 1 if SCORES[score].lower_is_better else -1
    # Rounded, so that tied settings keep the order that broke their tie.
    return sorted(
        (r for r in rows if r["score"]), key=lambda r: sign * float(f"{float(r['score']):.11g}")
    )


def _as_yaml(content: Any) -> str:
    return yaml.safe_dump(
        content, sort_keys=False, default_flow_style=None, allow_unicode=True, width=88
    )


def _versions() -> dict[str, str]:
    return {"nearkin": __version__, "Python": platform.python_version()} | {
        n: version(n) for n in _LIBRARIES
    }
