"""Score the grid on the validation rows."""

from nearkin.config.settings import TuneSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, log, run
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.grid import tune
from nearkin.methods.neighbours import Searches


def main(job: Job) -> None:
    def searches(distance: str, part: str) -> Searches:
        return Searches.open(job.inputs.all(f"{distance}/{part}_*.npz"))

    settings = job.settings(TuneSettings)
    tuning = tune(Dataset.open(job.inputs), Design.open(job.inputs), searches, settings)
    tuning.save(job.folder)
    for line in (settings, f"Chosen: {tuning.chosen.best}", *tuning.chosen.notes):
        log.info("%s", line)


if __name__ == "__main__":
    run(main)
