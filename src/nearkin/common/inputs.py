"""The files that a job, a figure or a page may read."""

from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from nearkin.common.files import read_json
from nearkin.common.tables import Columns, read_records, read_table


class Inputs:
    """Files found by the end of their path. Whatever else lies in their folder is out of reach."""

    def __init__(self, paths: Iterable[str | PathLike[str]]) -> None:
        self.paths = list(map(Path, paths))

    def all(self, pattern: str) -> list[Path]:
        return [path for path in self.paths if path.match(pattern)]

    def has(self, name: str) -> bool:
        return bool(self.all(name))

    def file(self, name: str) -> Path:
        if not (found := self.all(name)):
            raise FileNotFoundError(f"{name} is not among the inputs")
        return found[0]

    def json(self, name: str) -> Any:
        return read_json(self.file(name))

    def table(self, name: str, text: Collection[str] = ()) -> Columns:
        return read_table(self.file(name), text)

    def records(self, name: str, most: int | None = None) -> list[dict[str, str]]:
        """The first rows of a table as they were written, or none if there is no such table."""
        return read_records(self.file(name), most) if self.has(name) else []
