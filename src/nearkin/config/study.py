"""A study's settings. None means that the default depends on the data."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, PrivateAttr, model_validator

from nearkin.common import limits
from nearkin.common.errors import listing, suggestion
from nearkin.config.fields import (
    Choices,
    Column,
    Count,
    KValues,
    Label,
    Many,
    Section,
    Share,
    one_of,
    setting,
)
from nearkin.config.source import AnySource, Sample
from nearkin.config.split import Split, SplitOrNone
from nearkin.config.threshold import Threshold
from nearkin.engine.kmeans.method import ALGORITHMS, INITS, Method
from nearkin.methods.distances import DISTANCES
from nearkin.methods.scalers.steps import STEPS, steps_of
from nearkin.methods.scores import SCORES, scores_for
from nearkin.methods.votes import WEIGHTS

TASKS = ("classify", "regress", "cluster")


def _scaler(value: Any) -> str:
    steps = [step.strip() for step in str(value).lower().split("+")]
    for step in steps:
        if step not in STEPS:
            raise ValueError(f"'{step}' is not a scaler step. {suggestion(step, STEPS)}")
    for step in steps[:-1]:
        if STEPS[step].comes_last:
            raise ValueError(f"`{step}` replaces the columns, so it must be the last step.")
    return "+".join(steps)


ScalerName = Annotated[str, PlainValidator(_scaler, json_schema_input_type=str)]
DistanceName = Annotated[str, one_of(*DISTANCES)]
WeightsName = Annotated[str, one_of(*WEIGHTS)]
Interpolation = Annotated[str, one_of("nearest", "bilinear", "bicubic")]


class StudyConfig(Section):
    """Settings of every study."""

    task: Annotated[str, one_of(*TASKS)] = setting(..., "What to do.")
    data: AnySource = setting(..., "A file, a list of files, or a source with options.")
    target: Column | None = setting(
        None,
        "The column to predict: a name, or a position (1 is the first, -1 the last). "
        "A clustering only compares it with the clusters.",
    )
    id: Literal[False] | Column | None = setting(
        None, "The column copied into every per-row result. Found by default; `false` for none."
    )
    ignore: Many[Column] = setting([], "Columns to leave out.")
    features: Choices[Column] | None = setting(None, "The only columns to use.")
    numeric: Many[Column] = setting([], "Columns to read as numbers.")
    categorical: Many[Column] = setting([], "Columns to read as categories.")
    text: Many[Column] = setting([], "Columns to read as words.")
    stop_words: Literal["english"] | list[Label] | None = setting(
        None, "Words to leave out: `english`, or a list."
    )
    min_count: Count = setting(1, "Leave out words that the training rows use less often.")
    classes: Choices[Label] | None = setting(None, "Keep only the rows of these classes.")
    sample: Sample | None = setting(None, "Study a seeded sample: `{rows: n}` or `{per_class: n}`.")
    seed: int = setting(0, "Seeds everything that is random.", ge=0, lt=2**32)
    predict: Many[AnySource] = setting([], "Files to apply the saved model to.")
    vary: dict[str, Choices[Any]] = setting(
        {}, "Repeat the study for each value of a setting: `{validation.folds: [2, 5, 10]}`."
    )
    interpolation: Choices[Interpolation] = setting(
        ["nearest"], "How sample pictures are drawn: a row for each of nearest, bilinear, bicubic."
    )
    examples: bool = setting(
        True, "Show a few single rows in the report. `false` keeps every row's values out of it."
    )
    timings: bool = setting(False, "Also build timings.csv, which differs from run to run.")
    shards: Count | None = setting(
        None,
        "Jobs to split a search or a k-means sweep into. By default, by its size.",
        le=limits.SHARDS,
    )

    # Varying one key of a default split leaves the rest of it a default.
    _partly_varied: set[str] = PrivateAttr(default_factory=set)

    @classmethod
    def hint(cls, key: str) -> str:
        near = super().hint(key)
        elsewhere = key in KnnConfig.model_fields or key in ClusterConfig.model_fields
        if not elsewhere:
            return near
        return "It belongs to another task." + (f" {near}" if near.startswith("Did") else "")

    @model_validator(mode="after")
    def _distinct_prediction_files(self) -> Self:
        stems = [source.stem().casefold() for source in self.predict]
        if clashes := {stem for stem in stems if stems.count(stem) > 1}:
            raise ValueError(
                f"predict: two files are named {listing(sorted(clashes))}. Rename one."
            )
        return self


class Compared(Section):
    """One side of `compare`. What it leaves out is taken from the chosen setting."""

    scaler: ScalerName | None = setting(None, "A scaler.")
    distance: DistanceName | None = setting(None, "A distance.")
    k: Count | None = setting(None, "A number of neighbours.", le=limits.LARGEST_K)
    weights: WeightsName | None = setting(None, "A weighting.")


class KnnConfig(StudyConfig):
    """Settings of `classify` and `regress`."""

    _least_depth: int = PrivateAttr(0)  # set by `resolve`

    test: SplitOrNone = setting(
        None, "Rows that tuning never sees: a split, or `none`. By default a fifth."
    )
    validation: SplitOrNone = setting(
        None, "What tuning scores on: a split of the remaining rows. By default 5 folds."
    )
    scalers: Choices[ScalerName] | None = setting(
        None, f"Scalers to try: {listing(STEPS)}, or several joined by `+`."
    )
    distances: Choices[DistanceName] | None = setting(
        None, f"Distances to try: {listing(DISTANCES)}."
    )
    p: float = setting(3.0, "The power of the Minkowski distance.", ge=1)
    k: KValues | None = setting(
        None, "A number, a list or `{from: 1, to: 29, step: 2}`. By default 1 to 128."
    )
    weights: Choices[WeightsName] | None = setting(None, f"Votes to try: {listing(WEIGHTS)}.")
    temperature: float = setting(1.0, "The scale of `softmax` weights.", gt=0)
    score: Annotated[str, one_of(*SCORES)] | None = setting(
        None, "What tuning optimises. By default brier, with f1 as the headline; or r2."
    )
    positive: Label | None = setting(
        None,
        "The positive one of two classes. By default 1, yes, true or positive; else the rarer.",
    )
    threshold: Threshold | None = setting(
        None,
        "For two classes, the vote share that calls a row positive: `tuned`, `majority`, `0.3`, "
        "`{recall: 0.8}`, `{precision: 0.9}` or `{costs: {missed: 5, false_alarm: 1}}`. "
        "By default tuned, or majority if `weights` is set.",
    )
    rivals: Many[Annotated[str, one_of("linear", "boosting", "none")]] | None = setting(
        None, "Other models to score on the same rows, or `none`. By default both, for tables."
    )
    ties: Annotated[str, one_of("fair", "first")] = setting("fair", "How ties are broken.")
    training_error: bool = setting(False, "Also give the error on the training rows, by k.")
    compare: Annotated[list[Compared], Field(min_length=2, max_length=2)] | None = setting(
        None, "Two settings to test against each other: `[{k: 1}, {k: 29}]`."
    )
    confidence: Share = setting(0.95, "The level of every interval.")
    cross_check: bool = setting(False, "Run scikit-learn's classifier on the same splits.")

    @model_validator(mode="after")
    def _fits_the_task(self) -> Self:
        if self.score and self.score not in scores_for(self.task):
            raise ValueError(
                f"score: {self.score} is not for `{self.task}`. "
                f"Choose from: {listing(scores_for(self.task))}."
            )
        if "validation" in self.model_fields_set and self.validation is None:
            raise ValueError("validation: tuning needs a split. Leave the key out for 5 folds.")
        if self.task == "regress" and (
            keys := [k for k, used in self._class_keys().items() if used]
        ):
            raise ValueError(f"{listing(keys)}: this needs classes, and the task is `regress`.")
        sizes = (
            self.scalers or range(7),
            self.distances or DISTANCES,
            self.k or range(15),
            self.weights or range(3),
        )
        grid = len(sizes[0]) * len(sizes[1]) * len(sizes[2]) * len(sizes[3])
        if grid > limits.SETTINGS_IN_GRID:
            raise ValueError(
                f"The grid has {grid:,} settings, and the limit is {limits.SETTINGS_IN_GRID:,}. "
                "Give `k` a larger step."
            )
        return self

    def _class_keys(self) -> dict[str, Any]:
        weights = [*(self.weights or []), *(side.weights for side in self.compare or [])]
        return {
            "classes": self.classes,
            "positive": self.positive is not None,
            "threshold": self.threshold is not None,
            "cross_check": self.cross_check,
            "weights: balanced": "balanced" in weights,
            "sample.per_class": self.sample and self.sample.per_class,
            "a split by class": any(s.counts_classes or s.stratify for s in self.splits()),
        }

    def leaves_to_us(self, level: str) -> bool:
        """Whether `test` or `validation` is a default, which the data may change."""
        return level not in self.model_fields_set or level in self._partly_varied

    def splits(self) -> list[Split]:
        return [split for split in (self.test, self.validation) if split]


class ClusterConfig(StudyConfig):
    """Settings of `cluster`."""

    stop_words: Literal["english"] | list[Label] = setting(
        "english", "Words to leave out: `english`, or a list. `[]` keeps them all."
    )
    describe: Many[Column] = setting([], "Columns that profile the clusters without shaping them.")
    scaler: ScalerName | None = setting(
        None, "The scaler. By default amounts+clip+standard; tfidf for text, and none for pictures."
    )
    k: KValues = setting(list(range(1, 13)), "The numbers of clusters to try. One number fixes it.")
    algorithm: Annotated[str, one_of(*ALGORITHMS)] = setting(Method.algorithm, "The algorithm.")
    init: Annotated[str, one_of(*INITS)] = setting(Method.init, "How a run starts.")
    restarts: Count = setting(Method.restarts, "Runs for each k; the best is kept.", le=10_000)
    iterations: Count = setting(Method.iterations, "The most iterations of a run.", le=1_000_000)
    refine: bool = setting(Method.refine, "Escape the local optimum after the restarts.")
    batch_size: Count = setting(Method.batch_size, "Rows in a step of `minibatch`.")

    @model_validator(mode="after")
    def _fits_the_task(self) -> Self:
        if self.scaler and any(step.needs_target for step in steps_of(self.scaler)):
            raise ValueError(
                f"scaler: {self.scaler} learns from a target, which clustering ignores."
            )
        if self.k[-1] > limits.LARGEST_CLUSTER_K:
            raise ValueError(f"k: at most {limits.LARGEST_CLUSTER_K:,} clusters can be sought.")
        return self
