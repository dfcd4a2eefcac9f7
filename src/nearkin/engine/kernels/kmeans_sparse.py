"""The spherical k-means step, on sparse rows of length 1."""

import numpy as np

from nearkin.engine.kernels.compiler import entry

Array = np.ndarray


@entry
def transfer_rows(
    starts: Array, columns: Array, values: Array, old: Array, new: Array, sums: Array
) -> None:
    """Update each cluster's sum for the rows whose label changed. An old label may be -1."""
    for row in range(len(new)):
        if old[row] != new[row]:
            for place in range(starts[row], starts[row + 1]):
                sums[new[row], columns[place]] += values[place]
                if old[row] >= 0:
                    sums[old[row], columns[place]] -= values[place]
