"""A sweep that is dealt out to several jobs."""

import json

import numpy as np
import pytest
from project import Project
from sklearn.datasets import make_blobs


def contents(study):
    files = [*study.glob("*.csv"), study / "summary.json", study / "kmeans/centroids.npz"]
    return {file.name: file.read_bytes() for file in files}


@pytest.mark.slow
def test_cores_shards_and_the_range_change_nothing(tmp_path):
    np.save(
        tmp_path / "rows.npy", make_blobs(2000, 10, centers=4, cluster_std=2, random_state=0)[0]
    )
    study = {"task": "cluster", "data": "rows.npy", "k": {"from": 1, "to": 8}}
    project, one = Project(tmp_path), tmp_path / "results/one"
    project.run({"one": study}, "results/one/summary.json", "--cores", "1")
    others = {"two": study, "sharded": study | {"shards": 3}}
    others["one"] = study | {"k": {"from": 1, "to": 10}}
    before, old_rows = contents(one), (one / "elbow.csv").read_text().splitlines()
    project.build(others)
    assert json.loads(before["summary.json"])["best"]["k"] == 4
    assert contents(one.with_name("two")) == contents(one.with_name("sharded")) == before
    assert len(list(one.with_name("sharded").glob("kmeans/trials_*.npz"))) == 3
    assert (one / "elbow.csv").read_text().splitlines()[:-2] == old_rows
    assert (one / "clusters.csv").read_bytes() == before["clusters.csv"]
