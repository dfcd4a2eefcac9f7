"""`./run` picks a Python that the pinned libraries support, or says what is needed."""

import shlex
import shutil
import subprocess
import sys

import pytest
from real_data import ROOT

# Answers the version check as the Python that it poses as, and reports any other use.
POSER = """#!/bin/sh
[ "$1" = -c ] || {{ echo "chose 3.{minor}" >&2; exit 9; }}
exec {python} -c "import sys, ensurepip; sys.version_info = (3, {minor}); $2"
"""


@pytest.fixture
def launch(tmp_path):
    def launch(pythons, scripts=None, **variables):
        (tools := tmp_path / "tools").mkdir()
        for name in ("run", "requirements.txt", "pyproject.toml"):
            shutil.copy(ROOT / name, tmp_path)
        for name in ("bash", "cat", "dirname"):
            (tools / name).symlink_to(shutil.which(name))
        python = shlex.quote(sys.executable)
        texts = {name: POSER.format(python=python, minor=n) for name, n in pythons.items()}
        texts |= {name: f"#!/bin/sh\n{line}\n" for name, line in (scripts or {}).items()}
        for name, text in texts.items():
            (tools / name).write_text(text)
            (tools / name).chmod(0o755)
        variables["PATH"] = str(tools)
        command = [tmp_path / "run", "pytest"]
        return subprocess.run(command, env=variables, capture_output=True, text=True).stderr

    return launch


@pytest.mark.parametrize(
    ("pythons", "scripts", "said"),
    [
        ({"python3": 12, "python3.13": 13}, {}, "chose 3.12"),
        ({"python3": 15, "python3.11": 11}, {}, "chose 3.11"),
        ({"python3": 15, "fetched": 13}, {"uv": "echo fetched"}, "chose 3.13"),
        ({"python3": 14}, {"cc": "true"}, "chose 3.14"),
        ({"python3": 14}, {}, "or 3.14 and a C compiler"),
        ({"python3": 15}, {"cc": "true", "uv": "false"}, "needs Python 3.11 to 3.13"),
        ({"python3": 10}, {}, "Install uv"),
    ],
)
def test_python_is_chosen(launch, pythons, scripts, said):
    assert said in launch(pythons, scripts)


def test_named_python_is_the_only_one_tried(launch):
    assert "needs Python 3.11" in launch({"python3": 12, "old": 9}, PYTHON="old")
