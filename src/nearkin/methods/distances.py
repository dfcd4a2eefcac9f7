"""The distances, a record each. Planning a run reads this module, so it loads no NumPy or Numba."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Distance:
    """A term for each column, summed in column order, and then a root of the sum.

    The last two fields allow quicker routes. Without them every pair is measured, which is right
    for any term.
    """

    name: str
    title: str  # its words in a report
    term: str  # a key of TERMS in engine/kernels/metric.py
    root: float = 1.0  # 2 takes the square root of the sum
    takes_p: bool = False  # the user's p is both the term's power and the root
    unit_rows: bool = False  # rows are brought to length 1, and the sum is halved
    negative: bool = False  # it goes below zero, so it cannot weight a vote
    ordered_as: str | None = None  # another distance whose search finds the same rows
    from_searched: Callable[[Any], None] | None = None  # turns that one's array into this, in place
    grows_with_gap: bool = False  # the term depends only on |x − y| and never falls: a tree serves
    skips_zeros: bool = False  # two zeros add nothing, and docs/engine.md's sparse bound holds

    @property
    def searched_as(self) -> str:
        """The name of the distance whose search serves this one."""
        return self.ordered_as or self.name


def _gaussian_kernel(distances: Any) -> None:
    import numpy as np

    with np.errstate(over="ignore", under="ignore"):
        np.square(distances, out=distances)
        distances *= -0.5
        np.negative(np.exp(distances, out=distances), out=distances)


_RECORDS = (
    Distance("canberra", "Canberra distance", "share", skips_zeros=True),
    Distance(
        "minkowski",
        "Minkowski distance",
        "power",
        takes_p=True,
        grows_with_gap=True,
        skips_zeros=True,
    ),
    Distance(
        "euclidean", "Euclidean distance", "square", root=2.0, grows_with_gap=True, skips_zeros=True
    ),
    # The kernel underflows to 0 for distant rows, so the Euclidean distance orders them.
    Distance(
        "gaussian",
        "Gaussian kernel",
        "square",
        negative=True,
        ordered_as="euclidean",
        from_searched=_gaussian_kernel,
    ),
    Distance("inner_product", "inner product", "product", negative=True, skips_zeros=True),
    Distance(
        "cosine", "cosine distance", "square", unit_rows=True, grows_with_gap=True, skips_zeros=True
    ),
    Distance("manhattan", "Manhattan distance", "gap", grows_with_gap=True, skips_zeros=True),
)
DISTANCES: dict[str, Distance] = {record.name: record for record in _RECORDS}
