"""Filling the templates. Every value is escaped, and every picture is inside the page."""

import base64
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import yaml

from nearkin import __version__
from nearkin.common.errors import counted
from nearkin.common.files import read_json, writing
from nearkin.common.home import TEMPLATES
from nearkin.common.tables import read_records
from nearkin.methods.scores import ERROR_SCORE, SCORES
from nearkin.report import wording

_LIBRARIES = ("snakemake", "numpy", "numba", "scipy", "pandas", "matplotlib")


@dataclass(frozen=True)
class Parts:
    """The files that a report is made of. Whatever else lies in the study's folder is not shown."""

    folder: Path
    files: Sequence[Path]

    def has(self, name: str) -> bool:
        return self.folder / name in self.files

    def json(self, name: str) -> Any:
        return read_json(self.folder / name) if self.has(name) else None

    def table(self, name: str, most: int | None = None) -> list[dict[str, str]]:
        return read_records(self.folder / name, most) if self.has(name) else []

    def figure(self, name: str) -> dict[str, str] | None:
        if not self.has(file := f"figures/{name}.png"):
            return None
        picture = (self.folder / file).read_bytes()
        pixels = int.from_bytes(picture[16:20])  # the width in a PNG's header
        return {
            "source": "data:image/png;base64," + base64.b64encode(picture).decode(),
            "width": str(pixels * 2 // 3),  # so that lettering is the same size in every figure
            "caption": " ".join((TEMPLATES / f"{name}.rst").read_text(encoding="utf-8").split()),
        }

    def names(self) -> list[str]:
        return sorted(
            file.relative_to(self.folder).as_posix()
            for file in self.files
            if file.is_relative_to(self.folder)
        )


def write_page(path: Path, template: str, **content: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": wording.number,
        "counted": counted,
        "percent": wording.percent,
        "interval": wording.interval,
        "capital": wording.capital,
        "score_title": SCORE_TITLES.get,
        "best_first": _best_first,
        "yaml": _as_yaml,
    }
    environment.globals |= {"wording": wording, "version": __version__, "versions": _versions}
    environment.globals["DISTANCES"] = DISTANCES
    with writing(path, "w") as stream:
        stream.write(environment.get_template(template).render(content))


def write_index(path: Path, summaries: Sequence[Path]) -> None:
    studies = {summary.parent.name: read_json(summary) for summary in sorted(summaries)}
    write_page(path, "index.html", studies=studies)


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
