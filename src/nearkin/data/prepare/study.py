"""The load stage: a study's files, and its settings about them, become a `Dataset`."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nearkin.common.errors import InputError, counted, listing
from nearkin.config.settings import LoadSettings
from nearkin.data.dataset import (
    FROM_DATA,
    FROM_TEST_FILE,
    FROM_VALIDATION_FILE,
    MISSING,
    Dataset,
    Features,
    linked_groups,
)
from nearkin.data.description import Description
from nearkin.data.labels import type_from_spelling
from nearkin.data.prepare.encode import (
    encode_categories,
    encode_excerpts,
    encode_ids,
    matrix_features,
    rounding_columns,
)
from nearkin.data.prepare.given import NO_FRAMES, Frames, read_given
from nearkin.data.prepare.keys import found_keys, split_keys
from nearkin.data.prepare.levels import find_levels
from nearkin.data.prepare.review import Structure, review_roles
from nearkin.data.prepare.roles import COLUMN_LISTS, Roles, assign_roles
from nearkin.data.prepare.targets import select_rows
from nearkin.data.prepare.words import count_words, stop_list
from nearkin.data.read.align import align
from nearkin.data.read.column import join_columns
from nearkin.data.read.dates import find_day_first
from nearkin.data.read.layout import Expectation
from nearkin.data.read.libsvm import widen
from nearkin.data.read.matrices import as_columns, fit_matrix, has_blanks, is_sparse
from nearkin.data.read.numbers import encode_numbers
from nearkin.data.read.sources import inheritance
from nearkin.data.read.table import Reference, Table, position_names

_FURTHER_FILES = {FROM_TEST_FILE: "test_file", FROM_VALIDATION_FILE: "validation_file"}
_NARROW = 1_000  # columns


def _references(settings: LoadSettings) -> list[Reference]:
    """Every column that the settings name, the target aside."""
    listed = [
        reference for setting in COLUMN_LISTS for reference in getattr(settings, setting) or ()
    ]
    return listed + ([settings.id] if settings.id else [])


def _read_data(settings: LoadSettings, frames: Frames) -> Table:
    mentioned = [*_references(settings), settings.target]
    names = [reference for reference in mentioned if isinstance(reference, str)]
    table = read_given(settings.data, frames, Expectation(names), settings.seed)
    if table.matrix is None:
        return table
    rows, width = table.matrix.shape
    if table.may_be_dense and is_sparse(table.matrix):
        is_full = width <= _NARROW and table.matrix.nnz >= rows * width / 2
        table = fit_matrix(table, width, sparse=not is_full)
    inner = [reference for reference in _references(settings) if reference != table.labels]
    if settings.target is not None and table.labels is None:
        inner.append(settings.target)
    if inner and is_sparse(table.matrix):
        raise InputError(
            f"{table.origin} is a sparse matrix, which is used whole: a setting cannot name its "
            f"column {inner[0]!r}. Give a target as `labels:` under `data:`."
        )
    return as_columns(table) if inner else table


def _find_target(data: Table, settings: LoadSettings) -> str | None:
    # A matrix's labels are its target, whatever the user calls them.
    if settings.target is not None and (data.labels is None or data.named):
        target = data.find(settings.target, "target")
        if "labels" in settings.data and target != data.labels:
            raise InputError(f"Both `target: {target}` and `labels:` give the target. Keep one.")
        return target
    if data.labels is None and settings.task != "cluster":
        choices = f"one of: {listing(data.names)}" if data.columns else "a column's position"
        raise InputError(
            f"{data.origin} needs a target. Set `target:` to {choices}; or give a file as "
            "`labels:` under `data:`."
        )
    return data.labels


def _matrix_roles(data: Table, target: str | None) -> Roles:
    kind = "a sparse matrix" if is_sparse(data.matrix) else f"a matrix of {data.matrix.dtype}"
    roles = Roles({counted(data.matrix.shape[1], "column"): ("number", kind)})
    if target is not None:
        roles.assigned[target] = ("target", "the labels that come with the matrix")
    return roles


def _read_further(
    settings: LoadSettings,
    frames: Frames,
    origin: int,
    data: Table,
    roles: Roles,
    target: str | None,
) -> Table:
    """A test or validation file, with the columns of `data`."""
    source = getattr(settings, _FURTHER_FILES[origin])
    if "generate" not in source:
        source = inheritance(settings.data, data) | source
    expected = Expectation(data.names if data.named else (), familiar=True)
    # With the seed of `data`, a generator would repeat the training rows.
    table = read_given(source, frames, expected, settings.seed + origin)
    if data.matrix is None:
        needed = roles.having("number", "category", "text", "target")
        return align(table, data.names, data.named, needed, target)
    if target is not None and table.labels is None:
        raise InputError(f"{table.origin} has no labels. Write it as {{path: …, labels: …}}.")
    width = data.matrix.shape[1]
    return fit_matrix(widen(table, width), width, is_sparse(data.matrix))


def _encode_matrix(tables: Sequence[Table], description: Description) -> Features:
    description.has_missing = sum(map(has_blanks, tables)) > 0
    features = matrix_features(tables)
    description.features = tables[0].matrix.shape[1]
    description.numeric = position_names(features.numbers.shape[1])
    return features


def _encode_columns(
    tables: Sequence[Table], roles: Roles, settings: LoadSettings, description: Description
) -> tuple[Features, np.ndarray | None]:
    data = tables[0]
    description.features, description.only_described = roles.having_features(), roles.only_described
    description.numeric, description.text = roles.shaping("number"), roles.having("text")
    for name in roles.having("category"):
        description.levels[name], notes = find_levels([table[name] for table in tables])
        description.notes += notes
    dates = {name: find_day_first(data, data[name]) for name in roles.dates}
    description.reading["dates"] = dates
    numbers = encode_numbers(tables, description.numeric, dates)
    categories = encode_categories(tables, description.levels)
    if blanks := int(np.isnan(numbers).sum() + (categories == MISSING).sum()):
        description.has_missing = True
        description.notes.append(f"The columns in use have {counted(blanks, 'missing value')}.")
    if not description.text:
        return Features(numbers, categories), None
    texts = [join_columns([table[name] for table in tables]) for name in description.text]
    counts, vocabulary = count_words(texts, stop_list(settings.stop_words))
    if not len(vocabulary):
        raise InputError(
            f"{data.origin} has no words in {listing(description.text)}. Check `text:` and "
            "`stop_words:`."
        )
    return Features(numbers, categories, counts), vocabulary


def _without_rounding(features: Features, description: Description) -> Features:
    """A column that varies only by rounding is made constant, since scaling would magnify it."""
    columns = rounding_columns(features.numbers[: description.rows])
    if not columns:
        return features
    numbers = np.array(features.numbers)
    numbers[: description.rows, columns] = np.nanmedian(
        numbers[: description.rows, columns], axis=0
    )
    names = listing(repr(description.numeric[column]) for column in columns)
    description.cautions.append(
        f"The values of {names} differ only by rounding, so they count as constant."
    )
    return replace(features, numbers=numbers)


def _image_shape(settings: LoadSettings, data: Table, width: int) -> list[int] | None:
    if (shape := settings.data.get("image")) is None:
        return data.image if data.image and math.prod(data.image) == width else None
    if math.prod(shape) != width:
        raise InputError(
            f"`image: {list(shape)}` needs {math.prod(shape):,} number columns, and "
            f"{data.origin} has {width:,} in use. Correct it, or `ignore:` the other columns."
        )
    return list(shape)


def load_dataset(settings: LoadSettings, frames: Frames = NO_FRAMES) -> Dataset:
    """Read `data` and any test and validation file. Roles are decided from `data` alone."""
    data = _read_data(settings, frames)
    target = _find_target(data, settings)
    is_matrix = data.matrix is not None
    roles = _matrix_roles(data, target) if is_matrix else assign_roles(data, settings, target)
    selection, structure = select_rows([data], settings, target), Structure()
    if not is_matrix and settings.task != "cluster" and selection.target is not None:
        structure = review_roles(selection.tables[0], selection.target, roles)
    further = [origin for origin, setting in _FURTHER_FILES.items() if getattr(settings, setting)]
    tables = [
        data,
        *(_read_further(settings, frames, origin, data, roles, target) for origin in further),
    ]
    selection = select_rows(tables, settings, target) if further else selection
    tables = selection.tables
    cautions = [caution for table in tables for caution in table.cautions]

    description = Description(
        task=settings.task,
        rows=len(tables[0]),
        total_rows=sum(map(len, tables)),
        features=[],
        numeric=[],
        target=target,
        classes=selection.classes,
        target_type=type_from_spelling(selection.classes),
        id=roles.id,
        **vars(structure),
        columns=roles.described(),
        notes=[note for table in tables for note in table.notes] + selection.notes,
        cautions=cautions + roles.cautions + selection.cautions,
        reading={
            "options": inheritance(settings.data, data),
            "names": data.names,
            "named": data.named,
        },
    )
    if is_matrix:
        features, vocabulary = _encode_matrix(tables, description), data.vocabulary
    else:
        features, vocabulary = _encode_columns(tables, roles, settings, description)
    if features.counts is not None:
        description.count_columns = features.counts.shape[1]
        description.stored_counts = features.counts.nnz
    width = features.numbers.shape[1] or description.count_columns
    description.image = _image_shape(settings, data, width)
    features = _without_rounding(features, description)
    keys = found_keys(tables, roles, structure) | split_keys(tables, settings)
    if structure.groups:
        groups = linked_groups([keys[name][: description.rows] for name in structure.groups])
        description.group_count = int(groups.max()) + 1
    description.key_sizes = {
        name: len(np.unique(key[: description.rows])) for name, key in keys.items()
    }
    described, excerpts = None, None
    if names := description.described_numbers:
        described = encode_numbers(tables, names, description.reading["dates"])
    if description.text:
        excerpts = np.concatenate([encode_excerpts(table, description.text) for table in tables])
    return Dataset(
        description,
        features,
        row=np.concatenate([table.row_numbers() for table in tables]),
        source=np.repeat(np.array([FROM_DATA, *further], np.int8), [len(t) for t in tables]),
        target=selection.target,
        ids=None if roles.id is None else encode_ids(tables, roles.id),
        vocabulary=vocabulary,
        described=described,
        excerpts=excerpts,
        keys=keys,
    )
