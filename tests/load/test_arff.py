import numpy as np
import pytest
from real_data import real

from nearkin.common.errors import InputError

ARFF = """\
% A comment
@RELATION toy
@attribute 'due date' date "yyyy-MM-dd"
@attribute size integer
@attribute grade {1, 2}
@attribute class {'no way', yes}
@data
2024-01-01,1.5,1,'no way'
2024-01-02,?,2,yes
"""


def test_arff(load, write):
    dataset = load(write(ARFF, "toy"), "class")
    np.testing.assert_array_equal(dataset.features.numbers, [[1.5], [np.nan]])
    assert dataset.description.levels == {"grade": ["1", "2"]}
    assert dataset.description.classes == ["no way", "yes"]


AS_WEKA_ALLOWS = """\
@relation 'as Weka allows'
@attribute\tx\treal [-5,5] % a range, and a comment
@attribute country {NA, 'Côte d\\'Ivoire', "?"}
@attribute seen date "dd/MM/yyyy 'at' HH:mm"
@attribute note string
@attribute y{u,v}
@data
-1.5\tNA\t'02/01/1970 at 12:00'\t'50% off, today'\tu % tabs
2 'Côte d\\'Ivoire' "01/02/1970 at 00:00" ? v, {1}

{1 '?', 2 '03/01/1970 at 00:00', 3 sparse}
"""


def test_what_weka_reads(load, write):
    path = write(AS_WEKA_ALLOWS, "all.arff")
    dataset = load(path, "y", features=["x", "country", "seen"], id="note")
    assert dataset.features.numbers.tolist() == [[-1.5, 1.5], [2, 31], [0, 2]]
    assert dataset.description.levels == {"country": ["?", "Côte d'Ivoire", "NA"]}
    assert dataset.ids.tolist() == ["50% off, today", "", "sparse"]
    assert dataset.target.tolist() == [0, 1, 0]


def test_wekas_own_supermarket(load):
    dataset = load(real("formats/supermarket.arff.gz"), "total")
    assert dataset.description.classes == ["high", "low"]
    assert np.bincount(dataset.target).tolist() == [1679, 2948]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2,yes", "2,yes,{0.5}", "line 9: the row has the weight 0.5"),
        ("size integer", "size relational", "line 4: 'size' is a relational attribute"),
        ("size integer", "size float", "line 4: 'size' needs a type"),
        ("2,yes", "3,yes", "row 2, column 'grade': '3' is not among the declared levels: 1, 2"),
        ("2,yes", "2", "line 9: 3 values for 4 attributes"),
        ("2,yes", "2,'yes", "line 9: a quote is not closed"),
        ("2024-01-02,?,2,yes", "{1 2, 7 yes}", "line 9: expected .* indices below 4"),
        ("2024-01-02", "Monday", "row 2, column 'due date': 'Monday' does not fit"),
    ],
)
def test_fault_is_named(load, write, old, new, message):
    with pytest.raises(InputError, match=message):
        load(write(ARFF.replace(old, new), "toy.arff"), "class")
