"""Search one shard of the validation splits by one distance, under every scaler."""

from nearkin.config.settings import SearchSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.neighbours import search_validation
from nearkin.knn.scale import FittedScalers
from nearkin.knn.split.splits import Design


def main(job: Job) -> None:
    dataset, design = Dataset.open(job.inputs), Design.open(job.inputs)
    scalers, settings = FittedScalers.open(job.inputs), job.settings(SearchSettings)
    distance, part = job.request.wildcards["distance"], job.request.wildcards["part"]
    found = search_validation(dataset, design, scalers, settings, distance, part, job.shard)
    found.save(job.outputs[0])


if __name__ == "__main__":
    run(main)
