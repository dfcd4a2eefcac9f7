"""Conda environments, Slurm's cores and storage plugins."""

import os
import re
import subprocess
import sys

from project import DATA, Project
from real_data import ROOT

from nearkin.jobs.library import lent_library

STUDY = {"wine": {"task": "cluster", "data": str(DATA / "wine.csv"), "timings": True}}
# As little of a plugin as Snakemake needs to start with it.
PLUGIN = """
from snakemake_interface_storage_plugins import storage_object, storage_provider

class StorageProvider(storage_provider.StorageProviderBase):
    @classmethod
    def is_valid_query(cls, query):
        return storage_provider.StorageQueryValidationResult(query, True)

class StorageObject(storage_object.StorageObjectRead, storage_object.StorageObjectWrite):
    pass

StorageProvider.example_queries = classmethod(lambda cls: [])
StorageProvider.__abstractmethods__ = frozenset()
"""


def test_another_python_gets_nearkin_and_none_of_the_libraries_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert lent_library() == lent_library()
    program = (
        "import importlib.util as u; print(*(bool(u.find_spec(n)) for n in ['nearkin', 'yaml']))"
    )
    variables = os.environ | {"PYTHONPATH": str(lent_library())}
    said = subprocess.check_output([sys.executable, "-S", "-c", program], env=variables, text=True)
    assert said.split() == ["True", "False"]


def test_timings_ask_slurm_for_a_few_cores(tmp_path):
    project, profile = Project(tmp_path), ROOT / "workflow" / "profiles" / "slurm"
    project.build(STUDY, "dataset/dataset.json")
    options = ["--profile", profile, "--cores", "100", "--dry-run"]
    done = project.attempt(STUDY, *options, "results/wine/timings.csv")
    job = re.search(r"rule time_methods:.*?threads: (\d+)", done.stdout + done.stderr, re.DOTALL)
    assert job[1] == "4"


def test_storage_plugins_are_refused_at_once(tmp_path, monkeypatch):
    (package := tmp_path / "plugins" / "snakemake_storage_plugin_mock").mkdir(parents=True)
    (package / "__init__.py").write_text(PLUGIN)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    options = ["--default-storage-provider", "mock", "--default-storage-prefix", "store"]
    done = Project(tmp_path / "work").attempt(STUDY, *options)
    assert done.returncode and "Storage plugins are not supported" in done.stderr
