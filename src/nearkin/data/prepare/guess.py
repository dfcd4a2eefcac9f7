"""The task that a file and its target suggest."""

import numpy as np

from nearkin.data.prepare.kinds import is_meant_as_numbers
from nearkin.data.read.layout import Expectation
from nearkin.data.read.matrices import as_columns, is_sparse
from nearkin.data.read.sources import read_source
from nearkin.data.read.table import Reference, Source

_MOST_CODES = 20  # more different whole numbers than this are amounts, not classes


def guess_task(source: Source, target: Reference | None) -> str:
    table = read_source(source, Expectation([target] if isinstance(target, str) else []), 0)
    if table.labels is not None and (target is None or not table.named):
        column = table[table.labels]
    elif target is None:
        return "cluster"
    else:
        if table.matrix is not None and not is_sparse(table.matrix):
            table = as_columns(table)
        column = table[table.find(target, "target")]
    if column.nominal or not is_meant_as_numbers(column):
        return "classify"
    values = np.unique(column.numbers())
    values = values[np.isfinite(values)]
    are_codes = len(values) <= min(_MOST_CODES, len(column) / 2) and (values % 1 == 0).all()
    return "classify" if are_codes or len(values) <= 2 else "regress"
