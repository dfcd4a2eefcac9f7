"""A user's folder, and the real workflow run in it."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter

import pandas as pd
import yaml
from real_data import ROOT

DATA = ROOT / "data"


class Project:
    def __init__(self, folder, checkout=ROOT):
        self.folder, self.checkout, self.results = folder, checkout, folder / "results"
        folder.mkdir(parents=True, exist_ok=True)

    def save(self, name, columns):
        pd.DataFrame(columns).to_csv(self.folder / name, index=False)
        return name

    def command(self, studies, *options):
        config = self.folder / "studies.yaml"
        config.write_text(yaml.safe_dump({"studies": studies}, sort_keys=False), encoding="utf-8")
        return [
            *(sys.executable, "-m", "snakemake", "--snakefile", self.checkout / "Snakefile"),
            *("--configfile", config, "--directory", self.folder, "--cores", "2", *options),
        ]

    def attempt(self, studies, *options):
        return subprocess.run(self.command(studies, *options), capture_output=True, text=True)

    def run(self, studies, *options):
        """How many jobs of each rule ran."""
        earlier = set(self.folder.glob(".snakemake/log/*"))
        done = self.attempt(studies, *options)
        assert done.returncode == 0, done.stderr[-4000:]
        logs = set(self.folder.glob(".snakemake/log/*")) - earlier
        self.said = done.stderr
        self.log = "".join(file.read_text() for file in logs) + self.said
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (?!all\))(\w+)\)", self.log))

    def build(self, studies, file="summary.json"):
        """One file of each study, without its figures and its report."""
        return self.run(studies, *(f"results/{name}/{file}" for name in studies))

    def summary(self, study):
        return json.loads((self.results / study / "summary.json").read_bytes())

    def table(self, study, name, **options):
        return pd.read_csv(self.results / study / f"{name}.csv", **options)

    def files(self, *leaving_out):
        """The bytes of every result. Logs tell of a run, not of a study."""
        paths = (
            path.relative_to(self.results) for path in self.results.rglob("*") if path.is_file()
        )
        skipped = {"logs", ".logs", *leaving_out}
        return {
            str(p): (self.results / p).read_bytes() for p in paths if skipped.isdisjoint(p.parts)
        }


def differing(files, others):
    return sorted(
        name for name in files.keys() | others.keys() if files.get(name) != others.get(name)
    )


def copy_checkout(destination):
    destination.mkdir(parents=True)
    for name in ("src", "scripts", "workflow", "profiles", "config", "data"):
        shutil.copytree(ROOT / name, destination / name)
    for name in ("Snakefile", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, destination)
    return destination
