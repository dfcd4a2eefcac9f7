"""The LIBSVM format: on each line a label, then index:value for the values that are not zero."""

from array import array
from dataclasses import replace

import numpy as np

from nearkin.common.errors import InputError, counted
from nearkin.data.read.column import Column
from nearkin.data.read.layout import Expectation
from nearkin.data.read.matrices import tidy_sparse
from nearkin.data.read.streams import DataFile, open_text
from nearkin.data.read.table import LABELS, Source, Table


def read_libsvm(file: DataFile, source: Source, expected: Expectation) -> Table:
    from scipy.sparse import csr_array

    labels, indices, values, ends = [], array("i"), array("d"), [0]
    with open_text(file, source.get("encoding", "utf-8")) as lines:
        for number, line in enumerate(lines, 1):
            if not (cells := line.partition("#")[0].split()):
                continue
            labels.append("" if ":" in cells[0] else cells.pop(0))
            if "," in labels[-1]:
                raise InputError(
                    f"{file}, line {number}: '{labels[-1]}' is several labels, and a study "
                    "predicts one for each row. Keep one label a line."
                )
            try:
                for index, value in (c.split(":") for c in cells if not c.startswith("qid:")):
                    indices.append(int(index))
                    values.append(float(value))
                if min(indices[ends[-1] :], default=0) < 0:
                    raise ValueError
            except (ValueError, OverflowError):
                raise InputError(
                    f"{file}, line {number}: expected a label and then index:value pairs. "
                    "Correct it, or set `format:` under `data:` if the file is not LIBSVM."
                ) from None
            if source.get("first_index") == 1 and 0 in indices[ends[-1] :]:
                raise InputError(
                    f"{file}, line {number}: there is an index 0, and the study's data counts its "
                    "columns from 1. Write both files with the same first index."
                )
            ends.append(len(values))
    columns = np.frombuffer(indices, np.int32)
    first = source.get("first_index", 1 if columns.all() else 0)
    shape = (len(labels), int(columns.max(initial=1)) + 1)
    matrix = tidy_sparse(csr_array((np.frombuffer(values), columns, ends), shape)[:, first:])
    label = [Column.from_texts(LABELS, labels)]
    table = Table(str(file), label, matrix, named=False, labels=LABELS, notes=["Read as LIBSVM."])
    table.settled["first_index"] = first
    table.may_be_dense = True
    return table


def widen(table: Table, width: int) -> Table:
    """A LIBSVM file does not state its width, so it takes that of the files it goes with."""
    if "first_index" not in table.settled or table.matrix.shape[1] == width:
        return table
    matrix = table.matrix.copy()
    matrix.resize((len(table), width))
    notes = list(table.notes)
    if lost := table.matrix.nnz - matrix.nnz:
        notes.append(f"{table.title}: Dropped {counted(lost, 'value')} past the data's last index.")
    return replace(table, matrix=matrix, notes=notes)
