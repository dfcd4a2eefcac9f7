"""The demo, as its pages look in a browser."""

import subprocess
import sys

import pytest
import yaml
from browser import chromium, visit
from project import DATA, Project
from real_data import ROOT

import nearkin
from nearkin.common.words import number

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
    for options in (["--cores", "all"], ["--report", "snakemake.html"]):
        done = subprocess.run(
            [*command, "--directory", project.folder, *options], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-3000:]
    return project


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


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


def test_the_index_tells_each_answer_and_every_report_leads_back(demo, browser):
    index = visit(browser, demo.results / "index.html")
    links = index.locator("a").all_inner_texts()
    assert len(links) == len(list(demo.results.glob("*/report.html")))
    for name, entry in zip(links, index.locator(".study").all_inner_texts(), strict=True):
        page, summary = visit(browser, demo.results / name / "report.html"), demo.summary(name)
        drawn = len(list((demo.results / name / "figures").glob("*.png")))
        assert page.locator("figure figcaption").count() == drawn
        assert page.locator(".answer strong").first.inner_text() in entry
        assert all(caution in entry for caution in summary["cautions"])
        if summary["task"] != "cluster":
            assert f"is {number(summary['scores'][summary['score']])} (" in page.inner_text(
                ".answer"
            )
            assert summary["target"] in entry and "that it had not seen" in entry
        assert str(ROOT) not in page.content() and str(demo.folder) not in page.content()
        page.get_by_text("All studies").click()
        assert page.url == index.url


def test_the_reports_config_reproduces_its_study(demo, browser, monkeypatch):
    monkeypatch.chdir(DATA)
    for name in ("wine_alcohol", "wine_clusters"):
        config = visit(browser, demo.results / name / "report.html").locator("pre").inner_text()
        again = nearkin.study(**yaml.safe_load(config)["studies"][name], progress=False)
        assert again.summary == demo.summary(name)


def test_snakemakes_own_report_has_captions_and_categories(demo):
    page = (demo.folder / "snakemake.html").read_text(encoding="utf-8")
    assert "The ring marks the choice" in page and "wine_clusters" in page and "elbow.png" in page


def test_a_model_predicts_from_python_and_refuses_other_files(demo):
    model = nearkin.load_model(demo.results / "topics" / "model.npz")
    with pytest.warns(nearkin.Caution, match="knows no word"):
        assert set(model.explain(["nothing known here"])) >= {"row", "predicted", "neighbours"}
    for other in (DATA / "wine.csv", demo.results / "topics" / "splits.npz"):
        with pytest.raises(ValueError, match="not a nearkin model"):
            nearkin.load_model(other)
