"""The small config that `nearkin run FILE` writes, and never overwrites once it is edited."""

import hashlib
import os
import re
import sys
from itertools import chain, count
from pathlib import Path
from typing import Any

import yaml

from nearkin.common.errors import InputError
from nearkin.common.files import read_json, writing
from nearkin.jobs.locks import is_running

_OTHER_TASK = {
    "classify": "If they are amounts, add --task regress.",
    "regress": "If they are classes, add --task classify.",
    "cluster": "To predict a column, add --target COLUMN.",
}
_KNN_HINTS = """\
    # ignore: [a_column]
    # test: {fraction: 0.2}         # rows that tuning never sees; or {last: 0.2, by: date}
    # validation: {folds: 5}        # what tuning scores on; add `group: a_column` for related rows
    # scalers: [standard, nca]
    # distances: [euclidean, manhattan, cosine]
    # k: {from: 1, to: 29, step: 2}
    # predict: [new_rows.csv]
    # examples: false               # keeps single rows out of the report
"""
_CLUSTER_HINTS = """\
    # features: [a_column, another]
    # describe: [a_third]           # profiles the clusters without shaping them
    # scaler: amounts+clip+standard # or standard, none
    # k: {from: 1, to: 12}          # one number fixes it
    # predict: [new_rows.csv]
"""


def config_for(
    file: Path,
    folder: Path,
    target: str | int | None,
    labels: str | None,
    task: str | None,
    name: str | None,
    only_plans: bool = False,
) -> Path:
    if not file.exists():
        raise InputError(f"{file} does not exist. Check its name.")
    if name and Path(name).name != name:
        raise InputError(
            f"--name {name} must be a plain name, since it becomes a file and a folder."
        )
    name = name or _free_name(file, folder)
    path = folder / f"{name}.nearkin.yaml"
    data: Any = _seen_from(folder, file)
    if labels:
        data = {
            "path": data,
            "labels": _seen_from(folder, Path(labels)) if Path(labels).exists() else labels,
        }
    if path.exists() and not _is_as_written(path):
        _refuse_conflicts(path, folder, file, {"target": target, "task": task})
        print(f"Using your edited {path}.", file=sys.stderr)
        return path
    if task is None:
        source = {"path": [str(file)], **({"labels": labels} if labels else {})}
        task = _guessed_task(source, target)
    study = {"task": task, "data": data, **({} if target is None else {"target": target})}
    body = yaml.safe_dump({"studies": {name: study}}, sort_keys=False, allow_unicode=True)
    body += _CLUSTER_HINTS if task == "cluster" else _KNN_HINTS
    text = _heading(body) + body
    if path.exists() and path.read_text(encoding="utf-8") != text:
        if only_plans:  # the config must keep describing the results beside it
            path = folder / ".snakemake" / "nearkin" / path.name
        elif is_running(folder):
            raise InputError(
                f"A run is using {path}. Wait for it to end, or work in another --directory."
            )
    with writing(path, "w") as stream:
        stream.write(text)
    if path.parent == folder:
        print(f"Wrote {path}. Edit it, and run the same command again.", file=sys.stderr)
    return path


def _free_name(file: Path, folder: Path) -> str:
    """The file's own name, with its folder's or a number if a study of other data has that."""
    stem = Path(file.name.removesuffix(".gz")).stem
    wishes = (stem, f"{stem}_{file.resolve().parent.name}")
    plain = [re.sub(r"[^\w-]+", "_", wish).strip("-")[:80] or "study" for wish in wishes]
    names = chain(plain, (f"{plain[0]}_{number}" for number in count(2)))
    return next(name for name in names if _may_use(name, file, folder))


def _may_use(name: str, file: Path, folder: Path) -> bool:
    if (config := folder / f"{name}.nearkin.yaml").exists():
        studies = (study for study in read_studies(config).values() if isinstance(study, dict))
        used = [path for study in studies for path in _paths(study.get("data"))]
    elif (record := folder / "results" / name / "settings" / "load_data.json").exists():
        used = _paths(read_json(record)["settings"]["data"])
    else:
        return True
    return file.resolve() in [(folder / path).resolve() for path in used]


def _guessed_task(source: dict[str, Any], target: str | int | None) -> str:
    from nearkin.data.prepare.guess import guess_task

    try:
        task, reason = guess_task(source, target)
    except InputError:  # the run reports it, and by then there is a config to put the remedy in
        return "cluster" if target is None else "classify"
    print(f"The task is {task}, because {reason}. {_OTHER_TASK[task]}", file=sys.stderr)
    return task


def _seen_from(folder: Path, file: Path) -> str:
    return str(file) if file.is_absolute() else os.path.relpath(file.absolute(), folder.resolve())


def _heading(body: str) -> str:
    stamp = hashlib.sha256(body.encode()).hexdigest()[:12]
    return (
        f"# Written by `nearkin run` ({stamp}). Once you edit this file, it is never overwritten.\n"
    )


def _is_as_written(path: Path) -> bool:
    heading, _, body = path.read_bytes().partition(b"\n")
    return heading + b"\n" == _heading(body.decode(errors="replace")).encode()


def read_studies(path: Path) -> dict[Any, Any]:
    """A config's studies. The workflow is what checks them."""
    try:
        config = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    studies = config.get("studies") if isinstance(config, dict) else None
    if not isinstance(studies, dict):
        raise InputError(f"{path} names no study. Put each under `studies:`.")
    return studies


def _refuse_conflicts(path: Path, folder: Path, file: Path, asked: dict[str, Any]) -> None:
    """Running an edited config that answers another question would mislead."""
    studies = [study for study in read_studies(path).values() if isinstance(study, dict)]
    differing = [
        f"{key} {value}"
        for key, value in asked.items()
        if value is not None and all(str(study.get(key)) != str(value) for study in studies)
    ]
    if file.resolve() not in [
        (folder / name).resolve() for s in studies for name in _paths(s.get("data"))
    ]:
        differing.append(f"data {file}")
    if differing:
        raise InputError(
            f"{path} has your edits, and lacks the {' and '.join(differing)}. Run it with "
            f"`nearkin run --configfile {path}`, or start another study with --name."
        )


def _paths(data: Any) -> list[str]:
    paths = data.get("path") if isinstance(data, dict) else data
    return [str(path) for path in (paths if isinstance(paths, list) else [paths])]
