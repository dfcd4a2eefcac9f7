import pytest

from nearkin.figures.style import line_count, line_length, shorten, shorten_all

LONG = "a class with a very long name"


@pytest.mark.parametrize(
    "names",
    [
        [f"{LONG} number {n} and a long tail that all of them share" for n in range(12)],
        [f"{LONG * 3}{n}{LONG}" for n in range(12)],
        ["short", *(f"{LONG} {n} {LONG}" for n in range(3))],
    ],
)
def test_shortened_names_stay_distinct_and_fit(names):
    short = shorten_all(names, 20)
    assert len(set(short)) == len(names) and line_count(short) <= 2 and line_length(short) <= 64


@pytest.mark.parametrize(
    "name",
    [
        "checking_status = no checking",
        "property_magnitude = no known property",
        "patients who did not respond to the first treatment",
    ],
)
def test_no_word_of_a_long_name_is_lost(name):
    assert shorten(name, 20).split() == name.split()


def test_short_names_are_left_alone():
    assert shorten_all(["iris setosa", "iris virginica"]) == ["iris setosa", "iris virginica"]
