"""Public data sets that are not ours to ship. A test skips without one, except in CI."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FOLDER = Path(os.environ.get("NEARKIN_REAL_DATA", ROOT.parent / "shared" / "data"))


def real(name):
    if not (FOLDER / name).exists():
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing(f"{name} is not in NEARKIN_REAL_DATA")
    return FOLDER / name
