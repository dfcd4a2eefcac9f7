"""Predict a grid over two features."""

from typing import cast

from nearkin.common.files import write_arrays
from nearkin.jobs.script import Job, run
from nearkin.model.diagnostics import map_regions
from nearkin.model.knn import KnnModel
from nearkin.model.saved import load_model


def main(job: Job) -> None:
    model = cast(KnnModel, load_model(job.inputs.file("model.npz")))
    write_arrays(job.outputs[0], map_regions(model))


if __name__ == "__main__":
    run(main)
