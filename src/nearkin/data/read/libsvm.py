"""The LIBSVM format: on each line a label, then index:value for the values that are not zero."""

from array import array
from dataclasses import replace
from pathlib import Path

import numpy as np

from nearkin.common.errors import InputError
from nearkin.data.read.column import Column
from nearkin.data.read.layout import Expectation
from nearkin.data.read.matrices import tidy_sparse
from nearkin.data.read.streams import open_lines
from nearkin.data.read.table import LABELS, Source, Table


def read_libsvm(path: Path, source: Source, expected: Expectation) -> Table:
    from scipy.sparse import csr_array

    labels, indices, values, ends = [], array("i"), array("d"), [0]
    with open_lines(path, source.get("encoding", "utf-8")) as lines:
        for number, line in enumerate(lines, 1):
            if not (cells := line.partition("#")[0].split()):
                continue
            labels.append("" if ":" in cells[0] else cells.pop(0))
            try:
                for index, value in (c.split(":") for c in cells if not c.startswith("qid:")):
                    indices.append(int(index))
                    values.append(float(value))
                if min(indices[ends[-1] :], default=0) < 0:
                    raise ValueError
            except (ValueError, OverflowError):
                raise InputError(
                    f"{path}, line {number}: expected a label and then index:value pairs. "
                    "Correct it, or set `format:` under `data:` if the file is not LIBSVM."
                ) from None
            ends.append(len(values))
    columns = np.frombuffer(indices, np.int32)
    first = source.get("first_index", 1 if columns.all() else 0)
    shape = (len(labels), int(columns.max(initial=1)) + 1)
    matrix = tidy_sparse(csr_array((np.frombuffer(values), columns, ends), shape)[:, first:])
    label = [Column.from_texts(LABELS, labels)]
    table = Table(str(path), label, matrix, named=False, labels=LABELS, notes=["Read as LIBSVM."])
    table.settled["first_index"] = first
    table.may_be_dense = True
    return table


def widen(table: Table, width: int) -> Table:
    """A LIBSVM file does not state its width, so it takes that of the files it goes with."""
    if "first_index" not in table.settled or table.matrix.shape[1] == width:
        return table
    matrix = table.matrix.copy()
    matrix.resize((len(table), width))
    return replace(table, matrix=matrix)
