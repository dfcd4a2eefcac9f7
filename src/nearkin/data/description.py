"""The content of dataset.json: enough to plan a study, and to read new rows the same way."""

from dataclasses import dataclass, field
from typing import Any

_RESULT_COLUMNS = (
    "row",
    "actual",
    "predicted",
    "cluster",
    "repeat",
    "fold",
    "residual",
    "caution",
    "lower",
    "upper",
)


@dataclass(frozen=True)
class TargetType:
    values: list[Any]  # each class as a Python value
    dtype: str  # as pandas names it
    categories: list[Any] | None = None  # of a categorical target, used or not
    ordered: bool = False


@dataclass
class Description:
    task: str
    rows: int  # rows of `data` in use
    total_rows: int  # with those of a test or validation file
    features: list[str] | int  # the input columns in use, in file order; a count for a matrix
    numeric: list[str]  # a name for each column of `Features.numbers`
    levels: dict[str, list[str]] = field(default_factory=dict)  # for `Features.categories`
    text: list[str] = field(default_factory=list)  # the columns behind word counts
    # The columns that profile a clustering without shaping it. Those not in `levels` are numbers.
    only_described: list[str] = field(default_factory=list)
    count_columns: int = 0  # the width of `Features.counts`
    stored_counts: int = 0  # its non-zero entries
    has_missing: bool = False  # whether any number or category is blank
    target: str | None = None
    classes: list[str] = field(default_factory=list)  # as typed, lowest first
    target_type: TargetType | None = None  # how the classes go back to Python
    id: str | None = None
    groups: list[str] = field(default_factory=list)  # the columns that mark related rows
    group_count: int = 0
    in_time: bool = False  # whether the target depends on the rows' order in time
    time: str | None = None  # the column that gives that order, if not the file's
    key_sizes: dict[str, int] = field(default_factory=dict)  # each key's distinct values in `data`
    image: list[int] | None = None  # height and width, when rows are pictures
    columns: list[dict[str, str]] = field(default_factory=list)  # name, role and reason of each
    notes: list[str] = field(default_factory=list)  # what was guessed, dropped or counted
    cautions: list[str] = field(default_factory=list)  # what may make the result mislead
    reading: dict[str, Any] = field(default_factory=dict)  # private to `load`, for new rows

    @property
    def id_column(self) -> str:
        """The id's name in a result, where it must not hide one of our own columns."""
        return f"{self.id}_id" if self.id in _RESULT_COLUMNS else str(self.id)

    @property
    def described_numbers(self) -> list[str]:
        """A name for each column of `Dataset.described`."""
        return [name for name in self.only_described if name not in self.levels]

    @property
    def is_sparse(self) -> bool:
        return bool(self.count_columns)

    @property
    def has_few_columns(self) -> bool:
        """Whether the inputs are columns that a person could weigh one by one."""
        return 0 < len(self.numeric) + len(self.levels) + len(self.text) <= 300

    @property
    def cells(self) -> int:
        """About how many numbers the scaled data has: what time and memory grow with."""
        indicators = sum(min(len(levels), 50) for levels in self.levels.values())
        return self.total_rows * (len(self.numeric) + indicators) + self.stored_counts
