"""Choose the number of clusters, and tabulate the evidence."""

from nearkin.cluster.sweep_tables import choose_k
from nearkin.cluster.trial import open_trials
from nearkin.jobs.script import Job, log, run


def main(job: Job) -> None:
    chosen = choose_k(open_trials(job.inputs.all("trials_*.npz")))
    chosen.save(job.folder)
    log.info("%s %s", chosen.record["reason"], chosen.record["agreement"])


if __name__ == "__main__":
    run(main)
