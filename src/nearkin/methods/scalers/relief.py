"""Column weights by ReliefF (classes) and RReliefF (numbers).

A column earns weight by differing between near rows with different targets, and loses it by
differing between near rows with the same one.
"""

from typing import Any

import numpy as np

from nearkin.methods.scalers.basic import Training

_NEIGHBOURS = 10
_PROBES = 1000  # rows whose neighbours are examined
_PROBE_PAIRS = 20_000  # with many classes, fewer probes give as many pairs


def fit_relief(training: Training) -> np.ndarray:
    target = training.target
    assert target is not None
    rows = _in_unit_range(training)
    order = np.random.default_rng(training.seed).permutation(training.rows)
    rows, target = rows[order], target[order]  # so that the first rows are a sample, and ties fair
    merit = _relieff(rows, target) if target.dtype.kind in "iu" else _rrelieff(rows, target)
    if merit.max() <= 0:
        return np.ones_like(merit)
    return np.asarray(merit.clip(min=0) / merit.max())


def _in_unit_range(training: Training) -> Any:
    blocks = [block.matrix() for block in training.blocks()]
    if isinstance(blocks[0], np.ndarray):
        rows = np.vstack(blocks)
        span = np.ptp(rows, axis=0)
        return rows / np.where(span > 0, span, np.inf)
    from scipy.sparse import vstack

    rows = vstack(blocks, format="csr")
    span = (rows.max(axis=0) - rows.min(axis=0)).toarray().ravel()
    return (rows * (1 / np.where(span > 0, span, np.inf))).tocsr()


def _near(rows: Any, probes: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a probe and one of its nearest other rows in `among`."""
    from nearkin.engine.search.nearest import nearest  # here, so that other scalers skip Numba

    depth = min(_NEIGHBOURS + 1, len(among))
    found = among[nearest(rows[probes], rows[among], depth, "manhattan")[1]]
    is_other = found != probes[:, None]
    kept = is_other & (is_other.cumsum(axis=1) <= _NEIGHBOURS)
    return probes[kept.nonzero()[0]], found[kept]


def _weighted_differences(
    rows: Any, left: np.ndarray, right: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    return np.asarray((abs(rows[left] - rows[right]) * weight[:, None]).sum(axis=0))


def _relieff(rows: Any, labels: np.ndarray) -> np.ndarray:
    prior = np.bincount(labels) / len(labels)
    classes = np.flatnonzero(prior)
    probes = np.arange(min(len(labels), _PROBES, max(100, _PROBE_PAIRS // len(classes))))
    merit = np.zeros(rows.shape[1])
    for label in classes:
        probe, neighbour = _near(rows, probes, np.flatnonzero(labels == label))
        own = labels[probe]
        with np.errstate(divide="ignore"):
            weight = np.where(own == label, -1, prior[label] / (1 - prior[own]))
        merit += _weighted_differences(rows, probe, neighbour, weight / np.bincount(probe)[probe])
    return merit / len(probes)


def _rrelieff(rows: Any, target: np.ndarray) -> np.ndarray:
    everyone = np.arange(len(target))
    probe, neighbour = _near(rows, everyone[:_PROBES], everyone)
    apart = np.abs(target[probe] - target[neighbour]) / (np.ptp(target) or 1)
    weight = apart / (apart.sum() or 1) - (1 - apart) / ((1 - apart).sum() or 1)
    return _weighted_differences(rows, probe, neighbour, weight)
