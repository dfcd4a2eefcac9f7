"""After a run: removing what earlier settings left, and setting aside what is out of date."""

import glob
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from nearkin.jobs.records import mark, open_record

OUTDATED = "outdated"
_PREDICTIONS = ("predicted", "explained")
# Where any of these is newer, a prediction or a report no longer belongs to the study.
_BEHIND_A_PREDICTION = (
    *("dataset/dataset.json", "splits.npz", "scalers.npz", "scaler.npz", "choice.json"),
    *("kmeans/choice.json", "model.npz"),
)
_BEHIND_A_REPORT = (*_BEHIND_A_PREDICTION, "summary.json", "variants.json")


def remove_leftovers(folder: Path, logs_in_use: Collection[Path], keep: Collection[Path]) -> None:
    """Remove the files of jobs that the study no longer has, if they are as those jobs wrote them.

    Predictions stay, since the file that they were made for may be gone. `keep` has real paths.
    """
    for file in [*folder.glob("settings/*.json"), *folder.glob("variants/*/settings/*.json")]:
        record, home = open_record(file), file.parents[1]
        if record is None or record.record != file:
            continue
        outputs = {home / name: written for name, written in record.wrote.items()}
        for path in (file, *outputs):  # what a killed job was writing
            _remove(folder, *path.parent.glob(f".{glob.escape(path.name)}.*.partial"))
        log = home / "logs" / f"{record.job}.log"
        if log in logs_in_use or any(p.parent.name in _PREDICTIONS and p.exists() for p in outputs):
            continue
        ours = (path for path, written in outputs.items() if written and written == mark(path))
        _remove(folder, *(path for path in (*ours, log, file) if path.resolve() not in keep))


def set_aside_outdated(
    folder: Path, current: Collection[Path], unfinished: Collection[Path]
) -> None:
    """Move a stale report or prediction to outdated/, until a current one takes its place."""
    for record in map(open_record, folder.glob("settings/*.json")):
        for name, written in record.wrote.items() if record else ():
            path, aside = folder / name, folder / OUTDATED / name
            if name != "report.html" and path.parent.name not in _PREDICTIONS:
                continue
            behind = _BEHIND_A_REPORT if name == "report.html" else _BEHIND_A_PREDICTION
            if path in current:
                _remove(folder, aside)
            elif written and written == mark(path):
                sources = [source for other in behind if (source := folder / other).exists()]
                made = path.stat().st_mtime_ns
                if path in unfinished or any(s.stat().st_mtime_ns > made for s in sources):
                    aside.parent.mkdir(parents=True, exist_ok=True)
                    path.replace(aside)
                    _remove_if_empty(folder, path)


def _remove(folder: Path, *paths: Path) -> None:
    for path in filter(Path.is_file, paths):
        path.unlink()
        _remove_if_empty(folder, path)


def _remove_if_empty(folder: Path, gone: Path) -> None:
    """Each folder above a file that is gone, as far as that has emptied them."""
    with suppress(OSError):
        for parent in gone.relative_to(folder).parents[:-1]:
            (folder / parent).rmdir()
