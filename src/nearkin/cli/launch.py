"""Running the workflow behind a progress bar, and saying what came of it."""

import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from nearkin.cli.starter import read_studies
from nearkin.common.home import SNAKEFILE
from nearkin.jobs.locks import clear_dead_locks
from nearkin.report.answers import finished, study_lines

_STEPS = re.compile(r"(\d+) of (\d+) steps \(")
_RULE = re.compile(r"(?:local)?(?:rule|checkpoint) (\w+):")
_JOB_PROGRESS = re.compile(r".+ \(\S.*\) .+: \d+ of \d+$")
_FINISHED = re.compile(r"Nothing to be done|.* steps \(100%\) done")


def run_workflow(configs: Sequence[Path], folder: Path, options: Sequence[str]) -> int:
    names = list(dict.fromkeys(str(name) for config in configs for name in read_studies(config)))
    if clear_dead_locks(folder):
        print("Cleared the lock of a run that was killed.", file=sys.stderr)
    command = [
        *(sys.executable, "-m", "snakemake", "--snakefile", SNAKEFILE, "--nocolor"),
        *("--configfile", *(str(config.absolute()) for config in configs)),
        *("--directory", str(folder.absolute()), *options),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as process:
        assert process.stderr is not None
        try:
            lines = _follow(process.stderr)
        except KeyboardInterrupt:  # Snakemake has the signal too; let it tidy up
            process.communicate()
            raise
    if process.returncode == 0 and any(map(_FINISHED.match, lines)):
        _print_results(folder, names, options)
    else:  # a failure, or an option such as --summary
        print("\n".join(_causes(lines) or lines), file=sys.stderr)
    return process.returncode


def _follow(output: Iterable[str]) -> list[str]:
    """Show Snakemake's progress as it runs, and keep its lines."""
    console, lines = Console(stderr=True), []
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
            if (is_job := _JOB_PROGRESS.match(line)) and console.is_terminal:
                bar.update(task, description=line)
            elif (is_job or steps) and not console.is_terminal:
                print(line, file=sys.stderr)
    return lines


def _causes(lines: list[str]) -> list[str]:
    return list(dict.fromkeys(line for line in lines if line.startswith("nearkin: ")))


def _print_results(folder: Path, names: Sequence[str], options: Sequence[str]) -> None:
    """A run of chosen files may leave a summary that is out of date, so only theirs are shown."""
    targets = {Path(option) for option in options if option.startswith("results/")}
    for name in names:
        answers = {Path("results", name, file) for file in ("summary.json", "report.html")}
        is_wanted = bool(answers & targets) if targets else name in finished(folder / "results")
        if is_wanted:
            print("\n".join(study_lines(folder / "results" / name)))
