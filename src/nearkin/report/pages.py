"""Filling the templates. Every value is escaped, and every picture is inside the page."""

import platform
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from nearkin import __version__
from nearkin.common import words
from nearkin.common.errors import counted
from nearkin.common.files import read_json, writing
from nearkin.common.home import TEMPLATES
from nearkin.common.inputs import Inputs
from nearkin.common.tables import Columns
from nearkin.config.settings import ReportSettings
from nearkin.data.dataset import Dataset
from nearkin.methods.distances import DISTANCES
from nearkin.methods.scores import SCORES
from nearkin.methods.votes import WEIGHTS
from nearkin.report import layout, reproduce, sentences, winners, wording
from nearkin.report.answers import finished
from nearkin.report.parts import Parts
from nearkin.report.privacy import paths_of, with_paths

_LIBRARIES = ("snakemake", "numpy", "numba", "scipy", "pandas", "matplotlib")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": words.number,
        "amount": words.amount,
        "counted": counted,
        "percent": words.percent,
        "round_percent": words.round_percent,
        "interval": words.interval,
        "capital": words.capital,
        "score_title": lambda name: SCORES[name].title,
        "best_first": _best_first,
    }
    environment.globals |= {
        "layout": layout,
        "reproduce": reproduce,
        "sentences": sentences,
        "winners": winners,
        "wording": wording,
        "DISTANCES": DISTANCES,
        "WEIGHTS": WEIGHTS,
        "version": __version__,
        "versions": _versions,
    }
    return environment


def write_page(path: Path, template: str, **content: Any) -> None:
    page = _environment().get_template(template).render(content)
    with writing(path, "w") as stream:
        stream.write(page)


def write_report(folder: Path, inputs: Inputs, settings: ReportSettings) -> None:
    summary = read_json(folder / "summary.json")
    parts = Parts(folder, inputs, Dataset.open(inputs), settings.config, summary)
    paths = paths_of(settings.config)
    shareable = {
        "config": with_paths(settings.config, paths),
        "hashes": {paths[file]: digest for file, digest in settings.hashes.items() if digest},
        "lost_folders": any(path != short for path, short in paths.items()),
    }
    content = {"summary": parts.safe_summary(), "data": parts.dataset.description}
    write_page(
        folder / "report.html", "report.html", parts=parts, **content | vars(settings) | shareable
    )


def first_screen(
    summary: Mapping[str, Any],
    dataset: Dataset,
    config: Mapping[str, Any],
    tables: Mapping[str, Columns],
) -> str:
    """The answer and the cautions with which a report opens, for a notebook."""
    parts = Parts(Path(), Inputs([]), dataset, config, summary, tables)
    content = {"summary": parts.safe_summary(), "data": dataset.description, "config": config}
    return _environment().get_template("answer.html").render(content, parts=parts)


def write_index(results: Path) -> None:
    """Every study in the folder that has a current report, whichever config made it."""
    studies = {name: read_json(results / name / "summary.json") for name in finished(results)}
    write_page(results / "index.html", "index.html", studies=studies)


def _best_first(rows: list[dict[str, str]], score: str) -> list[dict[str, str]]:
    column = score if score in rows[0] else "score"
    # Rounded, so that tied settings keep the order that broke their tie.
    return sorted(
        (row for row in rows if row[column]),
        key=lambda row: -SCORES[score].sign * float(f"{float(row[column]):.11g}"),
    )


def _versions() -> dict[str, str]:
    return {"nearkin": __version__, "Python": platform.python_version()} | {
        n: version(n) for n in _LIBRARIES
    }
