"""Save the chosen clustering as a model."""

from nearkin.cluster.scaled import open_scaler
from nearkin.cluster.sweep_tables import ChosenClusters
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.model.clusters import cluster_model


def main(job: Job) -> None:
    dataset, scaler = Dataset.open(job.inputs), open_scaler(job.inputs)
    cluster_model(dataset, scaler, ChosenClusters.open(job.inputs).centroids).save(job.outputs[0])


if __name__ == "__main__":
    run(main)
