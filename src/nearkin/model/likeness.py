"""The columns in which a neighbour is like the row that it votes on."""

import numpy as np

from nearkin.data.dataset import Features
from nearkin.data.description import Description

_NAMED, _ROWS_COMPARED = 3, 2000
_RARE = 0.5  # a likeness that most rows would have says nothing


def alike_in(
    rows: Features, known: Features, neighbours: np.ndarray, data: Description
) -> list[str]:
    """For each pair, the columns in which fewest other rows would be as near."""
    if not data.has_few_columns:
        return [""] * len(rows)
    usual, others = (
        known.take(slice(None, None, 1 + len(known) // _ROWS_COMPARED)),
        known.take(neighbours),
    )
    shares = []
    for own, other, column in zip(rows.numbers.T, others.numbers.T, usual.numbers.T, strict=True):
        values, gap = np.sort(column), np.abs(own.astype(float) - other) * (1 + 1e-9)
        as_near = np.searchsorted(values, own + gap, "right") - np.searchsorted(values, own - gap)
        shares.append(np.where(np.isnan(gap), 1, as_near / len(values)))
    for own, other, column in zip(
        rows.categories.T, others.categories.T, usual.categories.T, strict=True
    ):
        counts = np.bincount(column + 2, minlength=own.max() + 3)
        shares.append(np.where(own == other, counts[own + 2] / len(column), 1))
    names, table = [*data.numeric, *data.levels], np.reshape(shares, (len(shares), len(rows))).T
    return [
        "; ".join(
            names[place]
            for place in np.argsort(line, kind="stable")[:_NAMED]
            if line[place] < _RARE
        )
        for line in table
    ]
