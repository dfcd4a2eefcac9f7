"""Where a study's rows come from."""

from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, TypeAdapter, model_validator

from nearkin.common.errors import listing
from nearkin.config.fields import (
    Choices,
    Column,
    Count,
    Label,
    Many,
    Section,
    one_of,
    setting,
    short_form,
)

GENERATORS = {
    "two_gaussians": {"rows", "separation", "seed"},
    "blobs": {"rows", "columns", "clusters", "spread", "seed"},
    "regression": {"rows", "columns", "informative", "noise", "seed"},
    "topics": {"rows", "topics", "words", "length", "seed"},
}
_GENERATOR_KEYS = {"generate"}.union(*GENERATORS.values())
_FORMATS = (
    *("delimited", "excel", "parquet", "feather", "stata", "json_lines", "arff", "libsvm"),
    *("numpy", "matrix_market", "folder"),
)


def _markers(value: Any) -> Any:
    """One list for all columns, or a list for each of some. Their keys are text once saved."""
    if isinstance(value, dict):
        by_column = TypeAdapter(dict[Column, Many[Label]]).validate_python(value)
        return {str(column): markers for column, markers in by_column.items()}
    return TypeAdapter(Many[Label]).validate_python(value)


Markers = Annotated[Any, PlainValidator(_markers, json_schema_input_type=Any)]


class Source(Section):
    """A file with its reader options, or a generator with its options."""

    path: Choices[str] | None = setting(None, "A file or folder, or a list read as one table.")
    format: Annotated[str, one_of(*_FORMATS)] | None = setting(None, "The file's format.")
    delimiter: str | None = setting(None, "What separates the cells.")
    decimal: str | None = setting(None, "The decimal mark.")
    thousands: str | None = setting(None, "The mark between thousands.")
    header: bool | None = setting(None, "Whether the first row names the columns.")
    skip_rows: int | None = setting(None, "Lines above the table.", ge=0)
    encoding: str | None = setting(None, "The text encoding.")
    sheet: Column | None = setting(None, "The Excel sheet, by name or position.")
    transpose: bool | None = setting(None, "Whether the samples are in columns instead of rows.")
    missing: Markers | None = setting(
        None, "Values that mean missing: a list, or one for each column, as in `{level: [0]}`."
    )
    date_format: str | None = setting(None, "How dates are written, such as `%d/%m/%Y`.")
    labels: str | None = setting(None, "A matrix's labels: a file, or a key in the .npz.")
    key: str | None = setting(None, "The features' key in an .npz.")
    allow_pickle: bool | None = setting(None, "Read a pickled .npy, which can run any code.")
    image: Annotated[list[Count], Field(min_length=2, max_length=2)] | None = setting(
        None, "Height and width, when each row is a picture."
    )

    generate: Annotated[str, one_of(*GENERATORS)] | None = setting(None, "A seeded generator.")
    rows: Count | None = setting(None, "Rows to generate.")
    columns: Count | None = setting(None, "Columns of `blobs` and `regression`.")
    separation: float | None = setting(None, "Each coordinate of the second Gaussian's centre.")
    clusters: Count | None = setting(None, "The number of `blobs`.")
    spread: float | None = setting(None, "Each blob's deviation.", gt=0)
    informative: Count | None = setting(None, "Columns that `regression`'s target depends on.")
    noise: float | None = setting(None, "The noise in `regression`'s target.", ge=0)
    topics: Count | None = setting(None, "Classes of `topics`.")
    words: Count | None = setting(None, "The vocabulary size of `topics`.")
    length: Count | None = setting(None, "Typical words in a document of `topics`.")
    seed: int | None = setting(None, "The generator's seed, if not the study's.", ge=0)

    @classmethod
    def spelled_out(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str | list) else value

    @model_validator(mode="after")
    def _file_or_generator(self) -> Self:
        given = self.given().keys()
        if (self.path is None) == (self.generate is None):
            raise ValueError("Give either `path` or `generate`.")
        if self.generate and (stray := given - GENERATORS[self.generate] - {"generate"}):
            takes = listing(sorted(GENERATORS[self.generate]))
            raise ValueError(f"{self.generate} has no {listing(sorted(stray))}. It takes {takes}.")
        if self.path and (stray := given & _GENERATOR_KEYS):
            raise ValueError(f"Only a generator takes {listing(sorted(stray))}. Remove it.")
        return self

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def files(self) -> list[str]:
        """Every path that reading may touch."""
        return [*(self.path or []), *([self.labels] if self.labels else [])]

    def stem(self) -> str:
        """The name of this file's predictions. Snakemake would expand {x} and <x> in it."""
        name = PurePath(self.path[0]).name if self.path else str(self.generate)
        return PurePath(name.removesuffix(".gz")).stem.translate(str.maketrans("{}<>", "()()"))


AnySource = Annotated[Source, short_form(lambda value: value, str | list[str] | Source)]


class Sample(Section):
    """A seeded sample of the rows of `data`."""

    per_class: Count | None = setting(None, "Rows to keep of each class.")
    rows: Count | None = setting(None, "Rows to keep.")

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if (self.per_class is None) == (self.rows is None):
            raise ValueError("Give either `per_class` or `rows`.")
        return self
