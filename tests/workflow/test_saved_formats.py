"""What users stored with a released version keeps opening. Never regenerate the stored files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import nearkin
from nearkin.config.parse import parse_config
from nearkin.model.base import FORMAT

FOLDER = Path(__file__).with_name("saved")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_configs_and_models_of_every_format_open(number):
    folder = FOLDER / f"format_{number}"
    for study in parse_config(yaml.safe_load((folder / "config.yaml").read_bytes())):
        stored = pd.read_csv(
            folder / f"{study}.csv", dtype={"neighbours": str}, keep_default_na=False
        )
        answer = nearkin.load_model(folder / f"{study}.npz").explain(folder / f"{study}_rows.csv")
        assert list(answer) == list(stored)
        for name, column in stored.items():
            # A learnt distance is mapped in float32, whose last bits vary with the CPU.
            slack = 1e-6 if number > 1 and name == "nearest_distance" else None
            assert answer[name].tolist() == pytest.approx(column.tolist(), abs=slack)


def test_a_model_from_a_later_version_asks_for_an_upgrade(tmp_path):
    arrays = dict(np.load(FOLDER / "format_1" / "table.npz"))
    header = arrays["header"].tobytes().replace(b'"format": 1', b'"format": 99', 1)
    np.savez(tmp_path / "later.npz", **arrays | {"header": np.frombuffer(header, np.uint8)})
    with pytest.raises(ValueError, match="Upgrade nearkin"):
        nearkin.load_model(tmp_path / "later.npz")
