"""Apply the saved model to one file."""

from nearkin.common.tables import write_table
from nearkin.config.settings import PredictSettings
from nearkin.jobs.script import Job, run
from nearkin.model.saved import load_model


def main(job: Job) -> None:
    model = load_model(job.inputs.file("model.npz"))
    write_table(job.outputs[0], model.tabulate(job.settings(PredictSettings).source))


if __name__ == "__main__":
    run(main)
