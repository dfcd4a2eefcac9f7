"""The docs' configs, commands, code and links work as they are written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from project import Project, copy_checkout
from real_data import ROOT, real

PAGES = [ROOT / "README.md", *ROOT.glob("[cdr]*/README.md"), *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language):
    fenced = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [block for page in PAGES for block in fenced.findall(page.read_text(encoding="utf-8"))]


def commands(start):
    lines = (line for block in blocks("sh") for line in block.splitlines())
    return [shlex.split(line, comments=True) for line in lines if line.startswith(start)]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("docs") / "nearkin")
    (folder / "mine.yaml").write_text(blocks("yaml")[0])
    return folder


def call(folder, program, *arguments):
    done = subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.mark.parametrize("block", blocks("yaml"), ids=lambda block: block.split()[1])
def test_configs_build(checkout, block):
    studies, project = yaml.safe_load(block)["studies"], Project(checkout)
    if "AirQualityUCI.csv" in block:
        (checkout / "AirQualityUCI.csv").symlink_to(real("everyday/AirQualityUCI.csv"))
    project.build(studies)
    assert all(project.summary(name)["rows"] > 100 for name in studies)


@pytest.mark.parametrize("command", commands("./run snakemake"), ids=" ".join)
def test_snakemake_commands_plan_their_jobs(checkout, command):
    """The demo, the experiments and Slurm are run in full by their own tests."""
    assert "load_data" in call(checkout, *command[1:], "--dry-run", "--forceall")


def test_nearkin_commands_and_then_the_python_examples_run(checkout):
    assert len(commands("nearkin run")) >= 2 and len(blocks("python")) >= 2
    for command in commands("nearkin run"):
        assert "report.html" in call(checkout, *command)
    for code in blocks("python"):
        call(checkout, "python", "-c", code)


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
