"""What each job was last run with, and what it wrote: `settings/<job>.json`.

Only the job itself writes its record, so planning a run changes nothing under results/.
"""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nearkin.common.files import read_json, write_json
from nearkin.common.plain import from_plain

_BYTES_MARKED = 2**20


@dataclass(frozen=True)
class Request:
    """All that decides a job's outputs, besides those of earlier jobs."""

    study: str  # its path below results/, or nothing for the index
    job: str  # the rule, and the wildcards that tell its jobs apart
    wildcards: dict[str, str]
    shards: int
    settings: Any
    code: str
    files: dict[str, str | None]  # the hashes of the user's files, or of the templates

    @property
    def folder(self) -> Path:
        return Path("results", self.study)

    @property
    def record(self) -> Path:
        return self.folder / ("settings" if self.study else ".settings") / f"{self.job}.json"


@dataclass(frozen=True)
class Record(Request):
    # A mark of each output, by its path in the study's folder. It is None until the job is done.
    wrote: dict[str, str | None] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)

    def save(self) -> None:
        write_json(self.record, self)

    def fulfils(self, request: Request) -> bool:
        is_done = bool(self.wrote) and all(self.wrote.values())
        return is_done and all(getattr(self, key) == value for key, value in vars(request).items())


def open_record(path: Path) -> Record | None:
    """None for a file that is absent, or is not a record."""
    try:
        content = read_json(path)
        return from_plain(Record, content) if "wrote" in content else None
    except (OSError, ValueError, TypeError):
        return None


def mark(path: Path) -> str | None:
    """Enough of a file to tell it from one that a user has put in its place."""
    try:
        with path.open("rb") as stream:
            start = hashlib.sha256(stream.read(_BYTES_MARKED)).hexdigest()[:16]
        return f"{path.stat().st_size} {start}"
    except OSError:
        return None
