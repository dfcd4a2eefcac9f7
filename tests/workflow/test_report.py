"""The demo and a study of awkward names, as their pages look in a browser."""

import csv
import shutil
import subprocess
import sys

import numpy as np
import pytest
import yaml
from playwright.sync_api import sync_playwright
from project import DATA, Project
from real_data import ROOT

import nearkin

LABELS = ["<script>alert(1)</script>", "=1+1", "$a_{b$", "-1", "{{ 7 * 7 }}", "_hidden"]
COLUMNS = ["<img src=x>", r"cost $\frac$ {0}", "=SUM(A1)"]
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "--snakefile",
        ROOT / "Snakefile",
        "--directory",
        project.folder,
    ]
    for options in (["--cores", "all"], ["--report", "snakemake.html"]):
        done = subprocess.run([*command, *options], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
    return project


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    project, rng = Project(tmp_path_factory.mktemp("awkward")), np.random.default_rng(0)
    label = np.arange(180) % 6
    columns = {name: 20 * label + rng.normal(size=180) for name in COLUMNS[:2]}
    file = project.save("<b>$(data).csv", columns | {COLUMNS[2]: np.array(LABELS)[label]})
    study = {"data": file, "target": COLUMNS[2], "predict": [file]}
    knn = {"task": "classify", "scalers": "standard+correlation", "distances": "euclidean"}
    project.run({"naïve knn": study | knn, "groups": study | {"task": "cluster", "k": {"to": 8}}})
    return project


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def visit(browser, path):
    """The page at phone width, once it is known to be whole and to ask for nothing."""
    page, asked = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: asked.append(message.text))  # where a blocked request shows
    page.goto(path.as_uri())
    assert [url for url in asked if not url.startswith("data:")] == [page.url]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    return page


def test_the_demo_covers_every_task_and_does_well(demo):
    studies = yaml.safe_load((ROOT / "config" / "config.yaml").read_bytes())["studies"]
    summaries = {name: demo.summary(name) for name in studies}
    assert {summary["task"] for summary in summaries.values()} == {"classify", "regress", "cluster"}
    for name in ("penguins", "breast_cancer", "digits", "topics"):
        assert summaries[name]["scores"]["accuracy"] > 0.9
    assert summaries["wine_alcohol"]["scores"]["r2"] > 0.4
    assert summaries["wine_clusters"]["best"]["k"] == 3
    pictures = list(demo.results.glob("*/figures/*.png"))
    assert pictures and all(picture.with_suffix(".pdf").exists() for picture in pictures)


def test_every_linked_report_is_whole_and_opens_with_its_answer(demo, browser):
    links = visit(browser, demo.results / "index.html").locator("a").all_inner_texts()
    assert len(links) == len(list(demo.results.glob("*/report.html")))
    for name in links:
        page, summary = visit(browser, demo.results / name / "report.html"), demo.summary(name)
        drawn = len(list((demo.results / name / "figures").glob("*.png")))
        assert page.locator("figure figcaption").count() == drawn
        answer = (
            "fall into 3 "
            if summary["task"] == "cluster"
            else f"{summary['scores'][summary['score']]:.3f}"
        )
        assert answer in page.locator(".answer").inner_text()


def test_the_reports_config_reproduces_its_study(demo, browser, tmp_path):
    for name in ("wine_alcohol", "wine_clusters"):
        config = visit(browser, demo.results / name / "report.html").locator("pre").inner_text()
        again = Project(tmp_path / name)
        again.build(yaml.safe_load(config)["studies"])
        assert again.summary(name) == demo.summary(name)


def test_snakemakes_own_report_has_captions_and_categories(demo):
    page = (demo.folder / "snakemake.html").read_text(encoding="utf-8")
    assert "The ring marks the choice" in page and "wine_clusters" in page and "elbow.png" in page


def test_users_text_stays_text_in_pages(awkward, browser):
    assert visit(browser, awkward.results / "index.html").locator("a").count() == 2
    for name in ("naïve knn", "groups"):
        page = visit(browser, awkward.results / name / "report.html")
        assert page.locator("script, b, img:not(figure img)").count() == 0
        text = page.locator("body").text_content()
        assert all(typed in text for typed in LABELS + COLUMNS)


def test_users_text_stays_text_in_tables(awkward):
    cells = {
        cell
        for path in awkward.results.rglob("*.csv")
        for row in csv.reader(path.open(encoding="utf-8"))
        for cell in row
    }
    assert not [cell for cell in cells if cell.startswith("=")]
    assert {"'=1+1", "-1", "$a_{b$"} <= cells


def test_a_cluster_model_repeats_the_clusters(awkward):
    clusters = awkward.table("groups", "clusters")["cluster"].tolist()
    assert awkward.table("groups", "predicted/(b)$(data)")["predicted"].tolist() == clusters


def test_a_model_predicts_from_python_and_refuses_other_files(demo):
    model = nearkin.load_model(demo.results / "topics" / "model.npz")
    assert set(model.explain(["nothing known here"])) >= {"row", "predicted", "neighbours"}
    for other in (DATA / "wine.csv", demo.results / "topics" / "splits.npz"):
        with pytest.raises(ValueError, match="not a nearkin model"):
            nearkin.load_model(other)
