import pytest

from nearkin.figures.style import shorten_all

LONG = "a class with a very long name"


@pytest.mark.parametrize(
    "names",
    [
        [f"{LONG} number {n} and a long tail that all of them share" for n in range(12)],
        [f"{LONG}{n}{LONG}" for n in range(12)],
        ["short", *(f"{LONG} {n} {LONG}" for n in range(3))],
    ],
)
def test_shortened_names_stay_distinct(names):
    short = shorten_all(names, 20)
    assert len(set(short)) == len(names) and max(map(len, short)) <= 24


def test_short_names_are_left_alone():
    assert shorten_all(["iris setosa", "iris virginica"]) == ["iris setosa", "iris virginica"]
