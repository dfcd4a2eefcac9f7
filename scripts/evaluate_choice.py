"""Score the chosen candidate."""

from nearkin.config.settings import EvaluateSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.evaluate.leaks import Leaks
from nearkin.knn.evaluate.rivals import RivalAnswers
from nearkin.knn.evaluate.summary import evaluate
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.tuning import Chosen, Misses
from nearkin.methods.neighbours import Searches


def main(job: Job) -> None:
    dataset, design = Dataset.open(job.inputs), Design.open(job.inputs)
    chosen, found = Chosen.open(job.inputs), Searches.open(job.inputs.all("test/*.npz"))
    leaks, settings = Leaks.open(job.inputs), job.settings(EvaluateSettings)
    misses, rivals = Misses.open(job.inputs), RivalAnswers.open(job.inputs)
    evaluate(dataset, design, chosen, found, misses, leaks, rivals, settings).save(job.folder)


if __name__ == "__main__":
    run(main)
