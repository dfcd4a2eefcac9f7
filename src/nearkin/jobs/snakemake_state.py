"""Every use of Snakemake's internals, in one place."""

import logging
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class PlannedJob:
    outputs: list[Path]
    log: Path | None
    ran: bool
    is_current: bool  # it ran, or had no need to


class SnakemakeState:
    def __init__(self, workflow: Any, checkpoints: Any) -> None:
        self._workflow, self._checkpoints = workflow, checkpoints
        self.home = Path(str(workflow.current_basedir)).parents[1]

    @property
    def only_plans(self) -> bool:
        """Whether this is a dry run, a graph or another command that runs no job."""
        return self._workflow.executor_plugin is None or bool(self._workflow.dryrun)

    @property
    def uses_conda(self) -> bool:
        return any(m.name == "CONDA" for m in self._workflow.deployment_settings.deployment_method)

    @property
    def uses_storage(self) -> bool:
        return bool(self._workflow.storage_settings.default_storage_provider)

    def filter_terminal(self, terminal: logging.Filter) -> None:
        """Pass what a real run prints through a filter, unless it is a host workflow's run."""
        from snakemake.logging import logger

        is_ours = Path(str(self._workflow.main_snakefile)).resolve().parent in (
            self.home.resolve(),
            self.home.resolve() / "workflow",
        )

        def is_shown(record: logging.LogRecord) -> bool:
            # Snakemake settles the kind of run only after it has printed its banner.
            is_banner = vars(record).get("event") == "workflow_started"
            is_run = not self.only_plans and self._workflow.exec_mode.name == "DEFAULT"
            return not (is_run or is_banner) or bool(terminal.filter(record))

        for handler in logger.handlers:
            if is_ours and handler.name == "DefaultStreamHandler":
                handler.addFilter(is_shown)

    @property
    def wants_detail(self) -> bool:
        output = self._workflow.output_settings
        return bool(
            output.verbose or output.debug_dag or output.show_failed_logs or output.printshellcmds
        )

    def is_built(self, path: str) -> bool:
        """Whether some rule, perhaps of a host workflow, has this output."""
        return any(rule.is_producer(path) for rule in self._workflow.rules)

    def wait_for_data(self, study: str) -> None:
        """Put off the caller's job until the study is loaded."""
        self._checkpoints.load_data.get(study=study)

    @staticmethod
    def waiting() -> type[Exception]:
        """What `wait_for_data` raises meanwhile."""
        from snakemake.exceptions import IncompleteCheckpointException

        return IncompleteCheckpointException

    def notice(self, path: Path) -> None:
        """Snakemake lists a folder once, so it must be told of a file that appears after that."""
        self._workflow.iocache.exists_local[str(path)] = True

    @staticmethod
    def stop_waiting() -> None:
        """The scheduler's timer for more jobs would keep a finished run alive for a second."""
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                owner = getattr(thread.function, "__module__", None)
                if owner == "snakemake.scheduling.job_scheduler":
                    thread.cancel()

    def jobs(self) -> list[PlannedJob]:
        dag = self._workflow.dag
        return [
            PlannedJob(
                outputs=list(map(Path, job.output)),
                log=Path(job.log[0]) if job.log else None,
                ran=dag.finished(job),
                is_current=dag.finished(job) or not dag.needrun(job),
            )
            for job in dag.jobs
        ]
