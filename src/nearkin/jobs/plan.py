"""The studies of a run, and the settings file that decides when each job is stale.

A job's settings file holds its own settings and the hashes of its code and data. It is rewritten
only when it differs, so Snakemake's usual test, "is an input newer?", reruns exactly what changed.
"""

import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from nearkin.common.errors import InputError
from nearkin.common.files import json_text, read_json, writing
from nearkin.config.parse import Variant, parse_config
from nearkin.config.source import Source
from nearkin.jobs import clustering, common, knn
from nearkin.jobs.fingerprints import Fingerprints
from nearkin.jobs.study import RESULTS, Settings, Study

# The settings of each rule. A rule that is not named here has none.
_SETTINGS: dict[str, Callable[..., Settings]] = {
    "load_data": common.load_data,
    "split_rows": knn.split_rows,
    "fit_scalers": knn.fit_scalers,
    "search_neighbours": knn.search_neighbours,
    "tune_settings": knn.tune_settings,
    "search_test": knn.search_test,
    "evaluate_choice": knn.evaluate_choice,
    "cross_check": knn.cross_check,
    "fit_model": knn.fit_model,
    "find_suspects": lambda study: study.pick("seed"),
    "plot_images": lambda study: study.pick("interpolation"),
    "predict_rows": lambda study, stem: common.prediction_source(study, stem).given(),
    "compare_variants": common.compare_variants,
    "time_methods": lambda study: effective_config(study),
    "write_report": lambda study: {"name": study.name, "config": effective_config(study)},
    **clustering.SETTINGS,
}
# A variant borrows its parent's files for as long as these rules' settings are the same.
_SHAREABLE = ("load_data", "split_rows", "fit_scalers", "search_neighbours")


class Plan:
    def __init__(
        self,
        config: Mapping[str, Any],
        home: Path,
        description_file: Callable[[str], str],
        is_built: Callable[[str], bool],
    ) -> None:
        """`home` holds scripts/ and workflow/. `description_file` waits for a study to be loaded,
        and `is_built` tells whether a data file is the output of some other rule."""
        self._home, self._is_built = home, is_built
        self._fingerprints = Fingerprints(Path(RESULTS, ".fingerprints.json"))
        self._written: set[str] = set()

        def describe(study: Study) -> dict[str, Any]:
            return dict(read_json(Path(description_file(self.owner(study, "load_data").name))))

        self.studies: list[Study] = []
        for name, parsed in parse_config(config).items():
            study = Study(name, parsed.config, describe)
            for variant in parsed.variants:
                folder = f"{name}/variants/{_folder_name(variant)}"
                varied = (variant.setting, variant.value)
                study.variants.append(Study(folder, variant.config, describe, study, varied))
            self.studies.append(study)
        self._by_name = {s.name: s for study in self.studies for s in (study, *study.variants)}

        for study in self._by_name.values():
            _refuse_data_among_results(study)

    def __getitem__(self, name: str) -> Study:
        return self._by_name[name]

    def data_files(self) -> set[Path]:
        """The real path of every user file that the studies read."""
        return {path for study in self._by_name.values() for path in _all_data_files(study)}

    def pattern(self, *tasks: str) -> str:
        """A regular expression for the names of the studies with these tasks."""
        names = [name for name, study in self._by_name.items() if study.config.task in tasks]
        return "|".join(map(re.escape, names)) or "(?!)"

    def owner(self, study: Study, rule: str) -> Study:
        """The study whose folder holds this rule's output."""
        if study.parent is None or rule not in _SHAREABLE:
            return study
        rules = _SHAREABLE[: _SHAREABLE.index(rule) + 1]
        same = all(_SETTINGS[name](study) == _SETTINGS[name](study.parent) for name in rules)
        return study.parent if same else study

    def built_data(self, study: Study, **details: str) -> list[str]:
        """Data files that another rule builds. Snakemake tracks these itself."""
        return [path for path in _data_files(study, **details) if self._is_built(path)]

    def settings_file(self, study: Study, rule: str, **details: str) -> str:
        """Bring a job's settings file up to date. `details` tell apart one rule's jobs."""
        path = study.file(f"settings/{'.'.join([rule, *details.values()])}.json")
        if rule != "load_data":
            _ = study.data  # a job is planned, resources and all, once its data is loaded
        if path not in self._written:
            content: Settings = {
                "settings": _SETTINGS[rule](study, **details) if rule in _SETTINGS else {}
            }
            if rule in ("load_data", "predict_rows"):
                files = set(_data_files(study, **details)) - set(self.built_data(study, **details))
                content["data"] = {f: self._fingerprints.data(Path(f)) for f in sorted(files)}
            self._write(path, rule, content)
        return path

    def index_settings_file(self) -> str:
        path = f"{RESULTS}/.index_settings.json"
        self._write(
            path, "write_index", {"settings": {"studies": sorted(s.name for s in self.studies)}}
        )
        return path

    def _write(self, path: str, rule: str, content: Settings) -> None:
        content["code"] = self._fingerprints.code(self._home / "scripts" / f"{rule}.py")
        if rule in ("write_report", "write_index"):
            content["templates"] = self._fingerprints.data(self._home / "workflow" / "report")
        text, file = json_text(content).encode(), Path(path)
        if not file.exists() or file.read_bytes() != text:
            with writing(file) as stream:
                stream.write(text)
        self._fingerprints.save()
        self._written.add(path)

    def report_inputs(self, study: Study) -> list[str]:
        files = (clustering if study.config.task == "cluster" else knn).targets(study)
        if study.variants:
            files += [
                study.file("variants.csv"),
                study.file("variants.json"),
                *study.figures("variants"),
            ]
        predicted = [f"predicted/{source.stem()}.csv" for source in study.config.predict]
        return [*files, *map(study.file, ["model.npz", *predicted])]

    def variant_details(self, study: Study) -> list[str]:
        """The variants' tables that their parent's report shows."""
        names = ["best_by.csv"] if study.config.task != "cluster" else []
        names += ["classes.csv", "confusion.csv"] if study.config.task == "classify" else []
        checked = [v for v in study.variants if getattr(v.config, "cross_check", False)]
        files = [variant.file(name) for variant in study.variants for name in names]
        return files + [variant.file("cross_check.csv") for variant in checked]

    def targets(self) -> list[str]:
        """What a run builds by default, besides the reports' inputs."""
        timings = [study.file("timings.csv") for study in self.studies if study.config.timings]
        reports = [study.file("report.html") for study in self.studies]
        return [f"{RESULTS}/index.html", *reports, *timings]


def effective_config(study: Study) -> Settings:
    """The study's config with every default filled in, fit to be run again."""
    stated = study.config.model_dump(exclude_none=True, exclude={"shards", "timings"})
    filled = stated | (clustering if study.config.task == "cluster" else knn).effective(study)
    return {key: value for key, value in filled.items() if value not in (None, [], {})}


def _data_files(study: Study, stem: str | None = None) -> list[str]:
    sources: list[Source] = (
        [common.prediction_source(study, stem)] if stem else list(common.sources(study).values())
    )
    return [path for source in sources for path in source.files()]


def _all_data_files(study: Study) -> list[Path]:
    predicted = (path for source in study.config.predict for path in source.files())
    return [Path(path).resolve() for path in (*_data_files(study), *predicted)]


def _refuse_data_among_results(study: Study) -> None:
    folder = Path((study.parent or study).file("")).resolve()
    for path in _all_data_files(study):
        if path.is_relative_to(folder):
            raise InputError(
                f"study '{study.name}': {path.name} is in the study's own results folder, "
                "where a run could overwrite it. Move it, or rename the study."
            )


def _folder_name(variant: Variant) -> str:
    value = re.sub(r"[^a-z0-9_.-]+", "_", variant.value)[:40].strip("_.")
    if value != variant.value:  # so that two values never share a folder
        value += "-" + hashlib.sha256(variant.value.encode()).hexdigest()[:6]
    return f"{variant.setting}={value}"
