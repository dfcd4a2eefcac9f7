"""Generated clusters, and the check that every fit must pass."""

import numpy as np
import pytest


def generate_blobs(k, columns=2, rows=100, apart=8.0, seed=0):
    """Unit Gaussians whose centres are at least `apart`, and each near another. With labels."""
    rng = np.random.default_rng(seed)
    centres = [np.zeros(columns)]
    while len(centres) < k:
        step = rng.normal(size=columns)
        step *= apart * rng.uniform(1, 1.4) / np.linalg.norm(step)
        centre = centres[rng.integers(len(centres))] + step
        if np.linalg.norm(np.array(centres) - centre, axis=1).min() >= apart:
            centres.append(centre)
    labels = np.arange(k).repeat(rows)
    return np.array(centres)[labels] + rng.normal(size=(len(labels), columns)), labels


@pytest.fixture(scope="session")
def blobs():
    return generate_blobs


@pytest.fixture
def assert_consistent():
    """Labels and inertia follow from the centroids by float64 direct differences."""

    def check(features, fit, k):
        features = np.asarray(features, np.float64)
        distances = np.array([np.square(features - c).sum(axis=1) for c in fit.centroids])
        own = distances[fit.labels, np.arange(len(features))]
        np.testing.assert_allclose(own, distances.min(axis=0), rtol=1e-13)
        assert fit.inertia == pytest.approx(own.sum(), rel=1e-12, abs=0)
        assert fit.cost == pytest.approx(own.mean(), rel=1e-12, abs=0)
        sizes = np.bincount(fit.labels)
        assert len(fit.centroids) == len(sizes) == k
        assert sizes.min() > 0
        assert (np.diff(sizes) <= 0).all()

    return check
