"""What a summary says of a regression's errors, and of rows that only look alike."""

import numpy as np
import pytest
from in_memory import QUICK, study

from nearkin.knn.evaluate.misses import describe_misses

RNG = np.random.default_rng(0)


def test_bands_hold_every_row_and_find_the_bias():
    actual = RNG.uniform(1000, 2000, 500)
    misses = describe_misses(actual, actual, np.minimum(actual, 1800))
    *lower, top = misses["bands"]
    assert sum(band["share"] for band in misses["bands"]) == pytest.approx(1)
    assert top["high"] is None and top["low"] % 10 == 0
    assert top["bias"] == pytest.approx(-np.maximum(actual - 1800, 0)[actual >= top["low"]].mean())
    assert misses["median"] == lower[0]["miss"] == 0


@pytest.mark.parametrize(
    ("target", "piles"),
    [
        (np.minimum(RNG.normal(size=2000), 1.5), [("highest", 1.5)]),
        (np.maximum(RNG.normal(size=2000), 0), [("lowest", 0)]),
        (RNG.normal(size=2000), []),
        (RNG.integers(1, 6, 2000) * 1.0, []),
        (RNG.geometric(0.1, 2000) * 1.0, []),
    ],
)
def test_only_a_real_pile_at_an_end_is_named(target, piles):
    found = describe_misses(target, target[:400], np.zeros(400))["piles"]
    assert [(pile["end"], pile["value"]) for pile in found] == piles


def test_equal_rows_with_different_outcomes_are_not_called_copies():
    rng = np.random.default_rng(0)
    picks = rng.integers(130, size=600)
    target = rng.integers(2, size=130)[picks] ^ (rng.random(600) < 0.1)
    said = str(study(rng.normal(size=(130, 4))[picks], target, **QUICK).summary["cautions"])
    assert "have the same inputs as" in said and "copies" not in said
