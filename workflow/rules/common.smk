# The plan of the run, and the functions that connect it to the rules.

import gc
import shlex
import sys
import time
from pathlib import Path

import yaml

gc.freeze()  # or planning and the exit would sweep all of Snakemake's libraries, time and again

SOURCE = Path(workflow.snakefile).parents[2] / "src"
if SOURCE.is_dir():  # a checkout runs its own library, whichever is installed
    sys.path.insert(0, str(SOURCE))

from nearkin.common.errors import InputError
from nearkin.config import settings as stage
from nearkin.figures.catalogue import FIGURE_JOBS
from nearkin.jobs import resources as needs
from nearkin.jobs.ending import end_run
from nearkin.jobs.library import lent_library
from nearkin.jobs.locks import announce_run
from nearkin.jobs.plan import Plan
from nearkin.jobs.snakemake_state import SnakemakeState
from nearkin.jobs.terminal import Terminal
from nearkin.methods.distances import DISTANCES
from nearkin.report.contents import report_parts, variant_tables

ENVIRONMENT = "../envs/nearkin.yaml"
STARTED = time.time()
STATE = SnakemakeState(workflow, checkpoints)
if STATE.uses_storage:  # the settings files are written while planning, where no plugin sees them
    sys.exit(
        "nearkin: Storage plugins are not supported. Run without --default-storage-provider, "
        "on a file system that all the jobs share."
    )
announce_run()


def demo_config():
    """The demo, with its data found from any working directory."""
    demo = yaml.safe_load((STATE.home / "config" / "config.yaml").read_bytes())
    for settings in demo["studies"].values():
        if "path" in settings["data"] and not Path.cwd().samefile(STATE.home):
            settings["data"]["path"] = str(STATE.home / settings["data"]["path"])
    return demo


try:
    PLAN = Plan(config or demo_config(), STATE)
except InputError as mistakes:
    sys.exit("\n".join(f"nearkin: {line}" for line in str(mistakes).splitlines()))

TERMINAL = Terminal(STATE.wants_detail, lambda: end_run(PLAN, STATE.jobs(), STARTED))
STATE.filter_terminal(TERMINAL)

# The folder of any study with these tasks, as the start of an output.
KNN = PLAN.folders("classify", "regress")
CLASSIFY = PLAN.folders("classify")
CLUSTER = PLAN.folders("cluster")
ANY_STUDY = PLAN.folders("classify", "regress", "cluster")
DATASET = ["dataset/dataset.json", "dataset/numbers.npy", "dataset/rows.npz"]


onerror:
    TERMINAL.end()
    STATE.stop_waiting()


onsuccess:
    TERMINAL.end()
    STATE.stop_waiting()


def of_study(function, *arguments):
    """A function of the study, as the function of the wildcards that Snakemake wants."""
    return lambda wildcards: function(PLAN[wildcards.study], *arguments)


def settings(rule, kind=None, sharded_by=None, figures=()):
    """The job's settings file, which holds the study's values for the class `kind`."""

    def file(wildcards):
        study = PLAN[wildcards.study]
        others = {name: value for name, value in wildcards.items() if name != "study"}
        shards = sharded_by(study).shards if sharded_by else 1
        return PLAN.settings_file(study, rule, kind, shards, figures, others)

    return file


def files(*names):
    """These files of the study. A variant may get its parent's."""
    return of_study(lambda study: [PLAN.file(study, name) for name in names])


def shards(pattern, sharded_by):
    return of_study(shard_files, pattern, sharded_by)


def shard_files(study, pattern, sharded_by):
    numbers = range(1, sharded_by(study).shards + 1)
    return [PLAN.file(study, pattern.format(number)) for number in numbers]


def searches(study):
    """Every shard of every search that tuning needs."""
    config = study.resolved
    return [
        file
        for distance in dict.fromkeys(DISTANCES[name].searched_as for name in config.distances)
        for part in ["validation", "training"][: 1 + config.training_error]
        for file in shard_files(
            study, f"neighbours/{distance}/{part}_{{}}.npz", needs.for_searching
        )
    ]


def rival_answers(study):
    return [study.file("rivals.npz")] if set(study.resolved.rivals) - {"none"} else []


def parts_of_report(study):
    return list(map(study.file, report_parts(study.resolved, study.data)))


def parts_of_variants(study):
    return [
        variant.file(name)
        for variant in study.variants
        for name in ("summary.json", *variant_tables(variant.config))
    ]


def need(estimate, name):
    """Threads or a resource, from the size of the data. Snakemake may ask before that is known."""

    def value(wildcards):
        try:
            return getattr(estimate(PLAN[wildcards.study]), name)
        except STATE.waiting():
            return 1

    return value


def memory_and_time(estimate):
    return {name: need(estimate, name) for name in ("mem_mb", "runtime")}


def figure_inputs(figures):
    names = {name for figure in figures for name in figure.reads}
    return files(*sorted(name for name in names if "." in name), *DATASET * ("dataset" in names))


def figure_outputs(figures):
    folder = PLAN.folders(*figures[0].tasks)
    for figure in figures:
        picture, *others = (f"{folder}/{name}" for name in figure.files)
        labels = {"figure": figure.name.replace("_", " ")}
        yield report(picture, PLAN.caption_file(figure), category="{study}", labels=labels)
        yield from others


def script(name):
    """The command that runs scripts/<name>.py on the job's files."""
    folder = SOURCE if SOURCE.is_dir() else lent_library() if STATE.uses_conda else None
    library = ["env", f"PYTHONPATH={folder}"] if folder else []
    python = "python" if STATE.uses_conda else sys.executable
    start = shlex.join([*library, python, f"{STATE.home}/scripts/{name}.py"])
    return start.replace("{", "{{").replace("}", "}}") + " {log:q} {input:q} --output {output:q}"
