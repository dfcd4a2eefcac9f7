"""Apply the saved model to one file."""

import warnings

from nearkin.common.errors import Caution
from nearkin.common.files import writing
from nearkin.config.settings import PredictSettings
from nearkin.jobs.script import Job, run
from nearkin.model.saved import load_model
from nearkin.model.whole_file import write_predictions


def main(job: Job) -> None:
    model = load_model(job.inputs.file("model.npz"))
    with writing(job.outputs[0], "w") as stream:
        cautions = write_predictions(model, job.settings(PredictSettings).source, stream)
    for caution in cautions:
        warnings.warn(caution, Caution, stacklevel=1)


if __name__ == "__main__":
    run(main)
