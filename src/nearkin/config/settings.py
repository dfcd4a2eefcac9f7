"""Each stage's slice of a study's settings, with every default filled in.

A field takes its value from the config's key of the same name. Jobs import this module and not the
config's model, so it stays free of pydantic.
"""

from dataclasses import dataclass, field
from typing import Any

from nearkin.engine.kmeans.method import Method

Column = str | int  # a name, or a position
Label = str | float | bool  # a class, as YAML or Python gave it
ReaderOptions = dict[str, Any]  # the keys of a source that the user set


@dataclass(frozen=True)
class Sampling:
    per_class: int | None = None
    rows: int | None = None


@dataclass(frozen=True)
class LoadSettings:
    task: str
    data: ReaderOptions
    test_file: ReaderOptions | None = None
    validation_file: ReaderOptions | None = None
    target: Column | None = None
    id: Column | bool | None = None
    ignore: list[Column] = field(default_factory=list)
    features: list[Column] | None = None
    describe: list[Column] = field(default_factory=list)
    numeric: list[Column] = field(default_factory=list)
    categorical: list[Column] = field(default_factory=list)
    text: list[Column] = field(default_factory=list)
    classes: list[Label] | None = None
    stop_words: str | list[Label] | None = None
    sample: Sampling | None = None
    seed: int = 0
    # The columns that the splits name as `group`, `column` and `by`.
    group_columns: list[Column] = field(default_factory=list)
    fold_columns: list[Column] = field(default_factory=list)
    order_columns: list[Column] = field(default_factory=list)


@dataclass(frozen=True)
class SplitRule:
    """One level's split. config/split.py explains the keys."""

    fraction: float | None = None
    rows: int | None = None
    folds: int | None = None
    allow_small: bool = False
    held_per_class: int | None = None
    train_per_class: int | dict[str, int] | None = None
    last: float | None = None
    by: Column | None = None
    loo: bool = False
    file: bool = False
    column: Column | None = None
    repeats: int = 1
    stratify: bool | None = None
    group: list[Column] | None = None


@dataclass(frozen=True)
class SplitSettings:
    test: SplitRule | None
    validation: SplitRule
    seed: int


@dataclass(frozen=True)
class ScaleSettings:
    scalers: list[str]
    min_count: int
    seed: int


@dataclass(frozen=True)
class SearchSettings:
    depth: int  # the neighbours kept of each row
    p: float
    ties: str
    seed: int


@dataclass(frozen=True)
class ThresholdRule:
    """With nothing set, the threshold is the one that scores best."""

    share: float | None = None
    recall: float | None = None
    precision: float | None = None
    costs: dict[str, float] | None = None


@dataclass(frozen=True)
class TuneSettings:
    scalers: list[str]
    distances: list[str]
    k: list[int]
    weights: list[str]
    score: str | None  # None leaves the choice to a steadier score than the task's own
    threshold: ThresholdRule | None  # None for the majority
    temperature: float
    positive: Label | None
    ties: str
    training_error: bool


@dataclass(frozen=True)
class Changes:
    """One side of `compare`: how it differs from what tuning chose."""

    scaler: str | None = None
    distance: str | None = None
    k: int | None = None
    weights: str | None = None


@dataclass(frozen=True)
class ModelSettings:
    """What a candidate needs, besides itself, to predict."""

    p: float
    min_count: int
    temperature: float
    ties: str
    seed: int


@dataclass(frozen=True)
class ScoredSettings(ModelSettings):
    compare: list[Changes] | None


@dataclass(frozen=True)
class FitSettings:
    model: ModelSettings
    confidence: float


@dataclass(frozen=True)
class RivalSettings:
    rivals: list[str]
    min_count: int
    seed: int


@dataclass(frozen=True)
class CheckSettings:
    """A check may repeat the whole study, so it has the settings of each stage."""

    scale: ScaleSettings
    search: SearchSettings
    tune: TuneSettings
    scored: ScoredSettings


@dataclass(frozen=True)
class EvaluateSettings:
    compare: list[Changes] | None
    temperature: float
    ties: str
    confidence: float
    seed: int


@dataclass(frozen=True)
class SuspectSettings:
    seed: int


@dataclass(frozen=True)
class ClusterScaleSettings:
    scaler: str
    min_count: int


@dataclass(frozen=True)
class SweepSettings:
    k: list[int]
    method: Method


@dataclass(frozen=True)
class TimingSettings:
    """The scaler and the sweep are those of a clustering."""

    scale: ClusterScaleSettings | None = None
    sweep: SweepSettings | None = None


@dataclass(frozen=True)
class FigureSettings:
    interpolation: list[str]


@dataclass(frozen=True)
class PredictSettings:
    source: ReaderOptions


@dataclass(frozen=True)
class VariantSettings:
    varied: list[list[str]]  # each variant's setting, and its value in words


@dataclass(frozen=True)
class ReportSettings:
    name: str
    config: dict[str, Any]  # the whole config, as the page prints it
    hashes: dict[str, str | None]  # of the data files
    has_index: bool = True  # whether results/index.html lists it
    frames: list[str] = field(default_factory=list)  # the stand-ins for rows that came from Python
    target_is_apart: bool = False  # the target came from Python as values, and not as a name
