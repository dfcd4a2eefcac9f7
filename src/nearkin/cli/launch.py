"""Running the workflow behind a progress bar, and saying what came of it."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from platformdirs import user_cache_path
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from nearkin.cli.starter import read_studies
from nearkin.common.home import SNAKEFILE
from nearkin.jobs.leftovers import set_aside_outdated
from nearkin.jobs.locks import clear_dead_locks
from nearkin.jobs.terminal import FULL_LOG, NowAndThen
from nearkin.report.answers import finished, study_lines

_STEPS = re.compile(r"(\d+) of (\d+) steps \(")
_RULE = re.compile(r"(?:local)?(?:rule|checkpoint) (\w+):")
_JOB_PROGRESS = re.compile(r".+ \(\S.*\) .+: \d+ of \d+$")
_FINISHED = re.compile(r"Nothing to be done|.* steps \(100%\) done")
_SUBMITS = re.compile(r"-e|--(executor|(workflow-)?profile)(=.*)?")
_SECONDS_TO_TIDY = 0.2


def run_workflow(configs: Sequence[Path], folder: Path, options: Sequence[str]) -> int:
    names = list(dict.fromkeys(str(name) for config in configs for name in read_studies(config)))
    if clear_dead_locks(folder):
        print("Cleared the lock of a run that was killed.", file=sys.stderr)
    command = [
        *(sys.executable, "-m", "snakemake", "--snakefile", SNAKEFILE, "--nocolor"),
        *("--configfile", *(str(config.absolute()) for config in configs)),
        *("--directory", str(folder.absolute()), *options),
    ]
    variables = os.environ | _writable_caches(folder) | {FULL_LOG: "1"}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, errors="replace", env=variables
    ) as process:
        assert process.stderr is not None
        try:
            lines = _follow(process.stderr)
        except KeyboardInterrupt:
            _stop(process, is_local=not any(map(_SUBMITS.fullmatch, options)))
            if clear_dead_locks(folder):  # so Snakemake did not get to its own ending
                _set_aside_reports(folder / "results", names)
            raise
    if process.returncode == 0 and any(map(_FINISHED.match, lines)):
        _print_results(folder, names, options)
    else:  # a failure, or an option such as --summary
        if any(map(_STEPS.match, lines)):  # the other studies may have finished
            _print_results(folder, names, options, only_finished=True)
        print("\n".join(_causes(lines) or lines), file=sys.stderr)
    return process.returncode


def _writable_caches(folder: Path) -> dict[str, str]:
    """Snakemake stops if it cannot write to the user's cache, and matplotlib starts slowly."""
    with suppress(OSError):
        (cache := user_cache_path()).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=cache):
            return {}
    own = folder.absolute() / ".snakemake" / "cache"
    return {"XDG_CACHE_HOME": str(own), "MPLCONFIGDIR": str(own / "matplotlib")}


def _stop(process: subprocess.Popen[str], is_local: bool) -> None:
    """End the run. Files appear whole or not at all, so local jobs need no time to finish."""
    family = []
    with suppress(psutil.Error):
        family = psutil.Process(process.pid).children(recursive=True)
    with suppress(subprocess.TimeoutExpired):  # Snakemake has the signal too, and tidies up
        process.communicate(timeout=_SECONDS_TO_TIDY if is_local else None)
    with suppress(psutil.Error):
        if process.poll() is None:
            (snakemake := psutil.Process(process.pid)).suspend()  # so that it starts no other job
            family += snakemake.children(recursive=True)
    process.kill()
    for job in family:
        with suppress(psutil.Error):
            job.kill()
    process.wait()


def _set_aside_reports(results: Path, names: Sequence[str]) -> None:
    listed = finished(results)
    for name in names:
        set_aside_outdated(results / name, current=(), unfinished=())
    if listed != finished(results):
        from nearkin.report.pages import write_index  # here, because few runs need Jinja

        write_index(results)


def _follow(output: Iterable[str]) -> list[str]:
    """Show Snakemake's progress as it runs, and keep its lines."""
    console, lines, now_and_then = Console(stderr=True), [], NowAndThen()
    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("planning", total=None)
        for line in map(str.rstrip, output):
            lines.append(line)
            if steps := _STEPS.match(line):
                bar.update(task, completed=int(steps[1]), total=int(steps[2]))
            elif rule := _RULE.match(line):
                bar.update(task, description=rule[1].replace("_", " "))
            if is_job := _JOB_PROGRESS.match(line):
                bar.update(task, description=line)
            if (is_job or steps) and not console.is_terminal:
                now_and_then.say(line)
    return lines


def _causes(lines: list[str]) -> list[str]:
    return list(dict.fromkeys(line for line in lines if line.startswith("nearkin: ")))


def _print_results(
    folder: Path, names: Sequence[str], options: Sequence[str], only_finished: bool = False
) -> None:
    """A run of chosen files may leave a summary that is out of date, so only theirs are shown."""
    targets = {Path(option) for option in options if option.startswith("results/")}
    for name in names:
        answers = {Path("results", name, file) for file in ("summary.json", "report.html")}
        is_finished = name in finished(folder / "results")
        is_wanted = bool(answers & targets) if targets else is_finished
        if is_wanted and (is_finished or not only_finished):
            print("\n".join(study_lines(folder / "results" / name)))
