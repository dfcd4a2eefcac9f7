"""Public data sets that are not ours to ship. A test that needs one skips when it is absent."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FOLDER = Path(os.environ.get("NEARKIN_REAL_DATA", ROOT.parent / "shared" / "data"))


def real(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"{name} is not in NEARKIN_REAL_DATA")
    return FOLDER / name
