"""A model's answers for a whole file, written piece by piece so that memory stays bounded."""

from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from nearkin.common.tables import write_rows
from nearkin.data.dataset import Dataset
from nearkin.data.prepare.new_rows import new_rows_in_pieces
from nearkin.data.read.table import Source
from nearkin.model.base import Model
from nearkin.model.unfamiliar import Doubts, find_doubts, mostly_blank

_ROWS_AT_ONCE = 20_000  # each has its neighbours, as numbers and as text


def write_predictions(model: Model, source: Source, stream: IO[str]) -> list[str]:
    """Write the columns of predicted/*.csv, and return the cautions."""
    known, everything, cautions = model.description, Doubts(0), []
    with new_rows_in_pieces(source, known, model.vocabulary) as pieces:
        blank = mostly_blank((new.features for new in pieces()), known, model.ranges)
        for new in pieces():
            cautions = new.description.cautions  # a later piece's cover the earlier ones too
            for some in _slices(new):
                doubts = find_doubts(some.features, known, model.ranges, blank)
                columns = model.columns(some, doubts, with_grounds=True)
                write_rows(stream, columns, header=not everything.rows)
                everything.count(doubts)
    return cautions + everything.summary()


def _slices(new: Dataset) -> Iterator[Dataset]:
    for start in range(0, len(new.features), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        yield replace(
            new,
            features=new.features.take(rows),
            row=new.row[rows],
            source=new.source[rows],
            ids=None if new.ids is None else new.ids[rows],
        )
