"""Snakemake and `nearkin.study` write the same files, and a fresh graph shows the whole method."""

import re
from contextlib import chdir

import pytest
from project import DATA, Project

import nearkin

pytestmark = pytest.mark.slow

PENGUINS = str(DATA / "penguins.csv")
GRID = {"data": PENGUINS, "scalers": ["standard", "nca"], "distances": "euclidean"}
STUDIES = {
    "classes": GRID
    | {"task": "classify", "target": "sex", "compare": [{"k": 1}, {}], "predict": PENGUINS},
    "amounts": GRID
    | {"task": "regress", "target": "body_mass_g", "vary": {"test.fraction": [0.3]}},
    "clusters": {"task": "cluster", "data": PENGUINS, "k": {"to": 5}, "predict": PENGUINS},
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("runners"))
    project.graph = project.attempt(STUDIES, "--rulegraph")
    project.dry = project.attempt(STUDIES, "--dry-run")
    project.wrote_while_planning = project.results.exists()
    project.jobs = project.run(STUDIES)
    return project


def test_a_fresh_graph_and_dry_run_show_every_job_and_write_no_result(project):
    assert set(re.findall(r'label = "(\w+)"', project.graph.stdout)) >= set(project.jobs)
    assert set(re.findall(r"(?m)^(\w+) +\d+$", project.dry.stdout)) >= set(project.jobs)
    assert "wait for the data" in project.dry.stderr and not project.wrote_while_planning
    again = project.attempt(STUDIES, "--dry-run")
    assert "Nothing to be done" in again.stdout and "wait for" not in again.stderr


@pytest.mark.filterwarnings("ignore::nearkin.common.errors.Caution")
@pytest.mark.parametrize("name", STUDIES)
def test_both_runners_write_the_same_files(project, name, tmp_path):
    with chdir(project.folder):
        result = nearkin.study(**STUDIES[name], progress=False)
        assert result.save(tmp_path).stat().st_size > 100_000
    assert result.summary == project.summary(name)
    folder = project.results / name
    patterns = ("*.csv", "summary.json", "model.npz", "predicted/*", "figures/*")
    for file in (file.relative_to(folder) for pattern in patterns for file in folder.glob(pattern)):
        assert (tmp_path / file).read_bytes() == (folder / file).read_bytes(), file


def test_the_run_ends_with_each_answer_and_every_caution(project):
    for name in STUDIES:
        assert re.search(rf"(?m)^{name}: \S+ .*\d", project.log)
        assert all(f"Caution: {c}" in project.log for c in project.summary(name)["cautions"])
    assert re.search(r"predicted/penguins.csv: In \d+ of 344 rows, the model holds", project.log)


def test_a_run_prints_little_else_and_the_same_answers_when_nothing_is_to_do(project):
    said = [line for line in project.said.splitlines() if not line.endswith("steps done")]
    again = project.attempt(STUDIES).stderr.splitlines()
    answers = again[again.index("Nothing to be done.") + 1 :]
    assert answers[0].startswith("classes: F1") and answers[1].startswith("Right for ")
    assert said[-len(answers) :] == answers and len(said) <= len(answers) + 4


def test_the_grounds_of_a_prediction_are_built_when_asked_for(project):
    assert not (project.results / "classes" / "explained").exists()
    assert project.run(STUDIES, "results/classes/explained/penguins.csv") == {"explain_rows": 1}
    written = project.table("classes", "explained/penguins")
    expected = nearkin.load_model(project.results / "classes" / "model.npz").neighbours(PENGUINS)
    assert list(written) == list(expected) and written["row"].nunique() == 344
    assert written["outcome"].tolist() == expected["outcome"].tolist()
    assert written["weight"].tolist() == pytest.approx(expected["weight"].tolist())
