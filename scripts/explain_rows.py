"""List the neighbours behind the predictions for one file."""

from typing import cast

from nearkin.common.tables import write_table
from nearkin.config.settings import PredictSettings
from nearkin.jobs.script import Job, run
from nearkin.model.knn import KnnModel
from nearkin.model.saved import load_model


def main(job: Job) -> None:
    model = cast(KnnModel, load_model(job.inputs.file("model.npz")))
    write_table(job.outputs[0], model.tabulate_neighbours(job.settings(PredictSettings).source))


if __name__ == "__main__":
    run(main)
