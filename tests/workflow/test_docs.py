"""The docs' tutorials, configs, commands, code and links work as they are written."""

import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from project import DATA, copy_checkout
from real_data import ROOT, real

import nearkin
from nearkin.api.cluster import ClusterResult
from nearkin.api.knn import KnnResult
from nearkin.cli.main import main
from nearkin.config.parse import parse_config
from nearkin.estimators import KMeans, KnnClassifier, KnnRegressor
from nearkin.model.knn import KnnModel

PAGES = [ROOT / "README.md", *ROOT.glob("[cdr]*/README.md"), *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIALS = sorted((ROOT / "docs").glob("tutorial-*.md"))


def fenced(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def blocks(language, pages=PAGES):
    return [block for page in pages for kind, block in fenced(page) if kind == language]


def commands(start, pages=PAGES):
    lines = (line for block in blocks("sh", pages) for line in block.splitlines())
    found = (tuple(shlex.split(line, comments=True)) for line in lines if line.startswith(start))
    return list(dict.fromkeys(found))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where a reader stands: beside the shipped data."""
    (tmp_path / "data").symlink_to(DATA)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


def shell(script, folder):
    done = subprocess.run(["bash", "-ec", script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stderr + done.stdout


def as_pattern(line):
    """An ellipsis stands for any text, and digits may differ between processors."""
    return re.sub(r"\d+", r"\\d+", ".*".join(map(re.escape, line.split("…"))))


@pytest.mark.slow
@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorials_commands_print_what_it_shows(page, folder):
    said, checked = "", 0
    for kind, block in fenced(page):
        if kind == "sh":
            said = shell(block, folder)
        for line in block.splitlines() if kind == "text" else ():
            assert re.search(f"(?m)^{as_pattern(line)}$", said), said
            checked += 1
    assert checked > 5 and list(folder.glob("results/*/report.html"))


@pytest.mark.slow
def test_the_readmes_commands_work(folder):
    """The tutorials run `nearkin run` in full, so here it only plans."""
    model = nearkin.study("data/penguins.csv", "species", scalers="standard", k=5).model
    model.save("results/penguins/model.npz")
    found = commands("nearkin ", [ROOT / "README.md"])
    assert len(found) == 3
    for command in found:
        if command[1] == "run":
            assert "write_report" in shell(shlex.join([*command, "--dry-run"]), folder)
        else:
            assert shell(shlex.join(command), folder).count("Gentoo") > 100


@pytest.mark.slow
def test_snakemake_commands_plan_their_jobs(folder):
    """The demo, the experiments and Slurm are run in full by their own tests."""
    checkout = copy_checkout(folder / "nearkin")
    (checkout / "mine.yaml").write_text(blocks("yaml")[0])
    found = commands("./run snakemake")
    assert len(found) > 5
    for command in found:
        if command[-1].startswith("config/experiments/"):
            assert parse_config(yaml.safe_load((checkout / command[-1]).read_bytes()))
            continue
        assert "load_data" in shell(shlex.join([*command[1:], "--dry-run"]), checkout)


@pytest.mark.slow
@pytest.mark.parametrize("block", blocks("yaml"), ids=lambda block: block.split()[1])
def test_configs_run(folder, block):
    if "AirQualityUCI.csv" in block:
        (folder / "AirQualityUCI.csv").symlink_to(real("everyday/AirQualityUCI.csv"))
    if "genes.csv" in block:  # any table with its samples in columns
        pd.read_csv(DATA / "wine.csv").T.add_prefix("sample_").to_csv("genes.csv")
    for settings in yaml.safe_load(block)["studies"].values():
        assert nearkin.study(**settings, progress=False).summary["rows"] > 100


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::nearkin.Caution")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks("python", [page])], ids=lambda page: page.stem
)
def test_a_pages_python_runs_from_top_to_bottom(page, folder):
    names = {}
    for code in blocks("python", [page]):
        exec(code, names)
    assert len(names) > 1


def test_the_python_page_names_every_public_parameter_and_table():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    named = set(re.findall(r"\w+", " ".join(re.findall(r"(?<!`)`([^`\n]+)`", page))))
    methods = ("predict", "predict_proba", "explain", "neighbours", "save")
    callables = [
        *(nearkin.study, nearkin.load_model, nearkin.nearest, nearkin.pairwise, nearkin.kmeans),
        *(nearkin.Index, nearkin.Index.nearest, KnnClassifier, KnnRegressor, KMeans),
        *(KnnClassifier.kneighbors, KnnResult.save, *(getattr(KnnModel, m) for m in methods)),
    ]
    wanted = {name for call in callables for name in inspect.signature(call).parameters}
    wanted |= {name for kind in (KnnResult, ClusterResult) for name in dir(kind) if name[0] != "_"}
    assert wanted - {"self", "add_variant"} <= named


@pytest.mark.parametrize("command", ["run", "predict"])
def test_the_commands_page_names_every_option(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help"}
    page = (ROOT / "docs" / "command.md").read_text(encoding="utf-8")
    assert options and options <= set(re.findall(r"--[a-z-]+", page))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                path,
                anchor,
            )
