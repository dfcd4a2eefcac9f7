# The plan of the run, and the functions that connect it to the rules.

import sys
import time
from contextlib import suppress
from pathlib import Path

import yaml
from snakemake.exceptions import IncompleteCheckpointException

HOME = Path(str(workflow.current_basedir)).parents[1]
SOURCE = HOME / "src"
if SOURCE.is_dir():  # a checkout runs its own library, whichever is installed
    sys.path.insert(0, str(SOURCE))

from nearkin.common.errors import InputError
from nearkin.jobs.script import failures
from nearkin.jobs import clustering, knn
from nearkin.jobs.leftovers import remove_leftovers
from nearkin.jobs.plan import Plan
from nearkin.jobs.locks import announce_run

ENVIRONMENT = "../envs/nearkin.yaml"
STARTED = time.time()
announce_run()


def demo_config():
    """The demo, with its data found from any working directory."""
    demo = yaml.safe_load((HOME / "config" / "config.yaml").read_bytes())
    for settings in demo["studies"].values():
        if "path" in settings["data"] and not Path.cwd().samefile(HOME):
            settings["data"]["path"] = str(HOME / settings["data"]["path"])
    return demo


try:
    PLAN = Plan(
        config or demo_config(),
        HOME,
        description_file=lambda name: checkpoints.load_data.get(study=name).output.dataset[0],
        is_built=lambda path: any(rule.is_producer(path) for rule in workflow.rules),
    )
except InputError as mistakes:
    sys.exit("\n".join(f"nearkin: {line}" for line in str(mistakes).splitlines()))

KNN = PLAN.pattern("classify", "regress")
CLASSIFY = PLAN.pattern("classify")
REGRESS = PLAN.pattern("regress")
CLUSTER = PLAN.pattern("cluster")
ANY_STUDY = PLAN.pattern("classify", "regress", "cluster")
DATASET_FILES = ["dataset/dataset.json", "dataset/numbers.npy", "dataset/rows.npz"]


onerror:
    explain_failures()


onsuccess:
    tidy_finished_studies()


def explain_failures():
    """Repeat the causes last, where they are seen, and index the studies that did finish."""
    from nearkin.report.pages import write_index

    for cause in failures(Path("results"), since=STARTED):
        logger.error(f"nearkin: {cause}")
    if any("results/index.html" in job.output for job in workflow.dag.jobs):
        done = [
            job
            for job in workflow.dag.jobs
            if workflow.dag.finished(job) or not workflow.dag.needrun(job)
        ]
        pages = [Path(job.output.page) for job in done if job.rule.name == "write_report"]
        summaries = [page.with_name("summary.json") for page in pages]
        with suppress(OSError):  # the failure may be a full disk
            write_index(Path("results/index.html"), summaries)


def tidy_finished_studies():
    """A run that needs a study's report knows every file that the study should have."""
    files = (file for job in workflow.dag.jobs for file in (*job.input, *job.output, *job.log))
    in_use = {Path(file).resolve() for file in files} | PLAN.data_files()
    outputs = [str(file) for rule in workflow.rules for file in rule.output]
    patterns = [file.partition("}/")[2] for file in outputs if file.startswith("results/{")]
    for study in PLAN.studies:
        folder = Path(study.file("")).resolve()
        if folder / "report.html" in in_use:
            remove_leftovers(folder, in_use, patterns)


def of_study(function, *arguments):
    """A function of the study, as the function of the wildcards that Snakemake wants."""
    return lambda wildcards: function(PLAN[wildcards.study], *arguments)


def estimate(function, *arguments):
    """Threads or a resource, from the size of the data. A dry run asks before that is known."""

    def value(wildcards):
        try:
            return function(PLAN[wildcards.study], *arguments)
        except IncompleteCheckpointException:
            return 1

    return value


def settings(rule, *details):
    """The job's settings file. `details` are the wildcards that its settings depend on."""
    return lambda wildcards: just_written(
        PLAN.settings_file(
            PLAN[wildcards.study], rule, **{name: wildcards[name] for name in details}
        )
    )


def just_written(path):
    """Snakemake lists a folder once, so it must be told of a file that appears after that."""
    workflow.iocache.exists_local[path] = True
    return path


def made_by(rule, name):
    """A file that a variant may share with its parent study."""
    return of_study(lambda study: PLAN.owner(study, rule).file(name))


def dataset(wildcards):
    return [made_by("load_data", name)(wildcards) for name in DATASET_FILES]


def searches(study, part):
    """Every shard of every distance's search."""
    owner = PLAN.owner(study, "search_neighbours")
    return [
        owner.file(f"neighbours/{distance}/{part}_{shard + 1}.npz")
        for distance in knn.searched_distances(study)
        for shard in range(knn.shards(study))
    ]


def test_searches(study):
    return [study.file(f"test/neighbours_{s + 1}.npz") for s in range(knn.shards(study, "test"))]


def of_variants(name):
    return of_study(lambda study: [variant.file(name) for variant in study.variants])


def memory_for_data(study):
    return 1000 + 32 * study.cells // 10**6


def figure(name):
    """The outputs of a figure. Its caption is report/<name>.rst."""
    picture = report(
        f"results/{{study}}/figures/{name}.png",
        caption=f"../report/{name}.rst",
        category="{study}",
        labels={"figure": name.replace("_", " ")},
    )
    return [picture, f"results/{{study}}/figures/{name}.pdf"]


def command(script):
    """The script's command line: the job's wildcards, inputs and outputs, each under its name."""
    uses_conda = any(m.name == "CONDA" for m in workflow.deployment_settings.deployment_method)
    library = ["env", f"PYTHONPATH={SOURCE}"] if SOURCE.is_dir() else []
    start = [*library, "python" if uses_conda else sys.executable, f"{HOME}/scripts/{script}.py"]

    def words(wildcards, input, output):
        line = list(start)
        for name, value in (*wildcards.items(), *input.items(), *output.items()):
            line += [f"--{name}", *([value] if isinstance(value, str) else value)]
        return [str(word) for word in line]

    return words
