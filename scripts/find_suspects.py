"""List the rows with doubtful labels."""

from typing import cast

from nearkin.common.tables import write_table
from nearkin.config.settings import SuspectSettings
from nearkin.jobs.script import Job, run
from nearkin.model.diagnostics import find_suspects
from nearkin.model.knn import KnnModel
from nearkin.model.saved import load_model


def main(job: Job) -> None:
    model = cast(KnnModel, load_model(job.inputs.file("model.npz")))
    write_table(job.outputs[0], find_suspects(model, job.settings(SuspectSettings)))


if __name__ == "__main__":
    run(main)
