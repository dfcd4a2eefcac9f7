"""Give each row its cluster, and describe the clusters."""

from nearkin.cluster.clustering import profile_clusters
from nearkin.cluster.scaled import open_scaler
from nearkin.cluster.sweep_tables import ChosenClusters
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run


def main(job: Job) -> None:
    dataset, scaler = Dataset.open(job.inputs), open_scaler(job.inputs)
    profile_clusters(dataset, scaler, ChosenClusters.open(job.inputs)).save(job.folder)


if __name__ == "__main__":
    run(main)
