"""The package without its checkout, and the workflow inside another."""

import json
import shutil
import subprocess
import sys
import sysconfig

import pytest
import yaml
from project import DATA, copy_checkout
from real_data import ROOT

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_package_runs_with_the_checkout_gone(tmp_path, way):
    checkout, environment, work = (
        copy_checkout(tmp_path / "checkout"),
        tmp_path / "an env",
        tmp_path / "work",
    )
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    if way == "git":
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
            call(*GIT, *step, cwd=checkout)
    # The same build as `pip install git+file://…`, but with the build tools already here.
    source = f"git+{checkout.as_uri()}" if way == "git" else checkout
    call(*pip, "wheel", "--no-deps", "--no-build-isolation", source, cwd=tmp_path)
    call(sys.executable, "-m", "venv", "--without-pip", environment, cwd=tmp_path)
    python = environment / "bin" / "python"
    call(*pip, "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"), cwd=tmp_path)
    # The dependencies are borrowed. Our own editable install is not, since .pth files do not nest.
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(checkout)
    work.mkdir()
    assert str(packages) in call(python, "-c", "import nearkin; print(nearkin.SNAKEFILE)", cwd=work)
    nearkin, penguins = environment / "bin" / "nearkin", DATA / "penguins.csv"
    if way == "git":  # it holds the same files, so planning a run is proof enough
        assert "fit_kmeans" in call(nearkin, "run", penguins, "--dry-run", cwd=work)
        return
    study = {"task": "classify", "data": str(penguins), "target": "species", "rivals": "none"}
    study |= {"scalers": "standard", "distances": "euclidean"}
    (work / "mine.yaml").write_text(yaml.safe_dump({"studies": {"penguins": study}}))
    assert "F1" in call(nearkin, "run", "--configfile", "mine.yaml", cwd=work)
    assert (work / "results" / "penguins" / "report.html").exists()
    assert "Gentoo" in call(nearkin, "predict", "results/penguins", penguins, cwd=work)


@pytest.mark.slow
def test_the_documented_module_studies_a_file_that_its_host_builds(tmp_path):
    page = (ROOT / "docs" / "snakemake.md").read_text()
    (tmp_path / "Snakefile").write_text(page.split("```snakemake\n")[1].split("```")[0])
    snakemake = [sys.executable, "-m", "snakemake", "--cores", "2"]
    lines = (DATA / "penguins.csv").read_text().splitlines(keepends=True)
    for raw in (lines, lines[:250]):
        (tmp_path / "raw.csv").write_text("".join(raw))
        call(*snakemake, cwd=tmp_path)
        summary = json.loads((tmp_path / "results" / "species" / "summary.json").read_bytes())
        assert summary["rows"] == sum("NA" not in line for line in raw[1:])
    assert "Nothing to be done" in call(*snakemake, "--dry-run", cwd=tmp_path)


def test_the_layout_that_the_workflow_catalog_asks_for():
    usage = yaml.safe_load((ROOT / ".snakemake-workflow-catalog.yml").read_bytes())["usage"]
    assert usage["report"] is True and usage["software-stack-deployment"]["conda"] is True
    assert (ROOT / "workflow" / "Snakefile").is_file() and (ROOT / "config" / "README.md").is_file()
    readme = (ROOT / "README.md").read_text().lower()
    assert "snakemake" in readme and "workflow" in readme
