"""The studies of a run, and the settings file that decides when each job is stale.

A job's first input is a file with its own settings and the hashes of its code and data. The file is
named after its content and lies in .snakemake/, so no other command can change what a running job
reads. It is dated now if the job's record differs from it, and long ago if not. Snakemake's usual
test, "is an input newer?", then reruns exactly what changed.
"""

import hashlib
import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nearkin.common.files import json_text, read_json, write_json, writing
from nearkin.common.plain import from_plain
from nearkin.config import settings as kinds
from nearkin.config.parse import parse_config
from nearkin.config.resolve import as_written, slice_of
from nearkin.data.description import Description
from nearkin.figures.record import FigureRecord
from nearkin.jobs.fingerprints import Fingerprints
from nearkin.jobs.records import Request, open_record
from nearkin.jobs.snakemake_state import SnakemakeState
from nearkin.jobs.studies import RESULTS, PlannedStudy, usual_table
from nearkin.methods.distances import DISTANCES
from nearkin.report.answers import finished

SCRATCH = Path(".snakemake", "nearkin")
_LONG_AGO = 86_400, 86_400
# A variant borrows its parent's files for as long as these stages' settings are the same.
_SHAREABLE: dict[str, type] = {
    "dataset": kinds.LoadSettings,
    "splits.npz": kinds.SplitSettings,
    "scalers.npz": kinds.ScaleSettings,
    "feature_weights.csv": kinds.ScaleSettings,
    "neighbours": kinds.SearchSettings,
}


class Plan:
    def __init__(self, config: Mapping[str, Any], snakemake: SnakemakeState) -> None:
        self._snakemake = snakemake
        self._fingerprints = Fingerprints(SCRATCH / "fingerprints.json")
        self._files: dict[tuple[str, str], str] = {}
        self.studies: list[PlannedStudy] = []
        for name, parsed in parse_config(config).items():
            study = PlannedStudy(name, parsed.config, self._describe)
            for variant in parsed.variants:
                folder, varied = f"{name}/{variant.folder}", [variant.setting, variant.value]
                study.variants.append(
                    PlannedStudy(folder, variant.config, self._describe, study, varied)
                )
            self.studies.append(study)
        self._by_name = {s.name: s for study in self.studies for s in (study, *study.variants)}
        for study in self._by_name.values():
            study.refuse_data_among_results()

    def __getitem__(self, name: str) -> PlannedStudy:
        return self._by_name[name]

    def data_files(self) -> set[Path]:
        """The real path of every user file that the studies read."""
        return {path for study in self._by_name.values() for path in study.all_data_files()}

    def folders(self, *tasks: str) -> str:
        """The output pattern for the folders of the studies with these tasks."""
        names = [name for name, study in self._by_name.items() if study.config.task in tasks]
        return f"{RESULTS}/{{study,{'|'.join(map(re.escape, names)) or '(?!)'}}}"

    def file(self, study: PlannedStudy, name: str) -> str:
        """A file of the study, or the parent's if a variant would only make the same again."""
        stage, parent = name.partition("/")[0], study.parent
        if parent is None or stage not in _SHAREABLE:
            return study.file(name)
        earlier = list(_SHAREABLE.values())[: list(_SHAREABLE).index(stage) + 1]
        same = all(self._settings(study, kind) == self._settings(parent, kind) for kind in earlier)
        same &= stage != "neighbours" or study.config.shards == parent.config.shards
        return (parent if same else study).file(name)

    def built_data(self, study: PlannedStudy, stem: str | None = None) -> list[str]:
        """Data files that another rule builds. Snakemake tracks these itself."""
        return [path for path in study.data_files(stem) if self._snakemake.is_built(path)]

    def _describe(self, study: PlannedStudy) -> Description:
        file = Path(self.file(study, "dataset/dataset.json"))
        owner = self[file.parents[1].relative_to(RESULTS).as_posix()]
        if not self._snakemake.only_plans:
            self._snakemake.wait_for_data(owner.name)
        elif not (
            file.exists() and _is_done(self._request(owner, "load_data", kinds.LoadSettings))
        ):
            if study is owner:
                print(
                    f"nearkin: '{study.name}' is not loaded yet, so its jobs are shown as for a "
                    "usual table. The default grid, the shards and some figures wait for the data.",
                    file=sys.stderr,
                )
            return usual_table(study.config.task)
        return from_plain(Description, read_json(file))

    def _hashes(self, study: PlannedStudy, stem: str | None = None) -> dict[str, str | None]:
        files = set(study.data_files(stem)) - set(self.built_data(study, stem))
        return {file: self._fingerprints.data(Path(file).expanduser()) for file in sorted(files)}

    def _settings(self, study: PlannedStudy, kind: type | None, **wildcards: str) -> Any:
        if kind is kinds.LoadSettings:
            return slice_of(kind, study.config)
        config = study.resolved  # a job is planned, resources and all, once its data is loaded
        if kind is kinds.PredictSettings:
            [source] = (source for source in config.predict if source.stem() == wildcards["stem"])
            return kinds.PredictSettings(source.given())
        if kind is kinds.VariantSettings:
            return kinds.VariantSettings([variant.varied for variant in study.variants])
        if kind is kinds.ReportSettings:
            return kinds.ReportSettings(study.name, as_written(config), self._hashes(study))
        settings: Any = kind and slice_of(kind, config)
        if "distance" in wildcards and not DISTANCES[wildcards["distance"]].takes_p:
            return replace(settings, p=0.0)  # so that another p repeats no other search
        return settings

    def _request(
        self,
        study: PlannedStudy,
        rule: str,
        kind: type | None,
        shards: int = 1,
        figures: Sequence[FigureRecord] = (),
        wildcards: dict[str, str] | None = None,
    ) -> Request:
        wildcards = wildcards or {}
        settings = json.loads(json_text(self._settings(study, kind, **wildcards)))
        files: dict[str, str | None] = {}
        if kind in (kinds.LoadSettings, kinds.PredictSettings):
            files = self._hashes(study, wildcards.get("stem"))
        elif kind is kinds.ReportSettings:
            files = self._templates()
        code = self._code("plot_figures" if figures else rule, *(f.module for f in figures))
        job = ".".join([rule, "_".join(wildcards.values())]) if wildcards else rule
        return Request(study.name, job, wildcards, shards, settings, code, files)

    def settings_file(
        self,
        study: PlannedStudy,
        rule: str,
        kind: type | None,
        shards: int,
        figures: Sequence[FigureRecord],
        wildcards: dict[str, str],
    ) -> str:
        """The first input of a job. `kind` is the class of its settings."""
        key = study.name, f"{rule}{wildcards}"
        if key not in self._files:
            self._files[key] = self._write(
                self._request(study, rule, kind, shards, figures, wildcards)
            )
        return self._files[key]

    def index_settings_file(self) -> str:
        if (key := ("", "write_index")) not in self._files:
            names = sorted({*finished(RESULTS), *(study.name for study in self.studies)})
            request = Request(*key, {}, 1, names, self._code("write_index"), self._templates())
            self._files[key] = self._write(request)
        return self._files[key]

    def caption_file(self, figure: FigureRecord) -> str:
        """Snakemake's own report reads a caption from a file."""
        path = (SCRATCH / f"caption-{_digest(figure.caption)}.rst").absolute()
        if not path.exists():
            with writing(path, "w") as stream:
                stream.write(figure.caption)
        return str(path)

    def _code(self, script: str, *modules: str) -> str:
        return self._fingerprints.code(self._snakemake.home / "scripts" / f"{script}.py", *modules)

    def _templates(self) -> dict[str, str | None]:
        return {"templates": self._fingerprints.data(self._snakemake.home / "workflow" / "report")}

    def _write(self, request: Request) -> str:
        path = SCRATCH / f"{request.job[:100]}-{_digest(json_text(request))}.json"
        if not path.exists():
            write_json(path, request)
        os.utime(path, _LONG_AGO if _is_done(request) else None)
        self._fingerprints.save()
        self._snakemake.notice(path)
        return str(path)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _is_done(request: Request) -> bool:
    record = open_record(request.record)
    return record is not None and record.fulfils(request)
