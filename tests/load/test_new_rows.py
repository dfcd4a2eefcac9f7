import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from nearkin.common.errors import InputError
from nearkin.data.dataset import MISSING, UNSEEN
from nearkin.data.prepare.new_rows import load_new_rows

TRAINING = "id;y;size;town\n01;a;1,5;Lyon\n02;b;-9;Oslo\n03;a;2,5;Oslo\n"


def read(rows, study):
    return load_new_rows(rows, study.description, study.vocabulary)


@pytest.fixture
def study(load, write):
    return load({"path": write(TRAINING, "training.csv"), "missing": [-9]}, "y")


@pytest.mark.parametrize(
    "text",
    [
        "id;y;size;town\n07;;1,250;Oslo\n08;z;-9;Rome\n09;a;3;\n",
        "Town,extra,SIZE,id\noslo,0,1.25,07\nRome,0,,08\n,0,3,09\n",
        "07;1,250;Oslo\n08;-9;Rome\n09;3;\n",
        "07;a;1,250;Oslo;\n08;a;-9;Rome;\n09;a;3;;\n",
    ],
)
def test_file_is_read_as_the_training_file_was(study, write, text):
    new = read(write(text), study)
    np.testing.assert_array_equal(new.features.numbers[:, 0], [1.25, np.nan, 3])
    assert new.features.categories[:, 0].tolist() == [1, UNSEEN, MISSING]
    assert new.identify()["id"].tolist() == ["07", "08", "09"]
    assert new.row.tolist() == [1, 2, 3]
    assert new.target is None


@pytest.mark.parametrize(
    "rows",
    [
        pd.DataFrame({"town": ["Oslo", None], "size": [1.25, None]}),
        pd.DataFrame({"town": pd.Categorical(["Oslo", None]), "size": pd.array([1.25, None])}),
        pd.DataFrame([[1.25, "Oslo"], [-9, np.nan]]),
        [[1.25, "Oslo"], [None, None]],
        np.array([["1.25", "Oslo"], ["", ""]]),
    ],
)
def test_rows_in_memory_are_all_kept(study, rows):
    new = read(rows, study)
    np.testing.assert_array_equal(new.features.numbers[:, 0], [1.25, np.nan])
    assert new.features.categories[:, 0].tolist() == [1, MISSING]
    assert new.ids is None
    assert new.description.has_missing


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (pd.DataFrame({"size": [1]}), "lacks 'town'"),
        (pd.DataFrame({"size": ["big"], "town": "Oslo"}), "row 1, column 'size': 'big'"),
        (np.ones((1, 5)), "has 5 columns.*4 or 3 or 2"),
        ([1.5, "Oslo"], "flat list"),
        ([[1.5, "Oslo"], [2]], "equally long"),
        ([], "No rows"),
    ],
)
def test_mistake_is_named(study, rows, message):
    with pytest.raises(InputError, match=message):
        read(rows, study)


def test_blank_last_cell_does_not_shift_the_columns(load, write):
    study = load(write("0,1.5,2.5\n1,3.5,4.5\n", "training.csv"), 1)
    np.testing.assert_array_equal(read(write("0,7,\n"), study).features.numbers, [[7, np.nan]])


def test_clustering_needs_no_column_that_only_describes(load, write):
    study = load(write(TRAINING), task="cluster", describe=["y", "town"])
    new = read(np.array([[4.0], [5.0]]), study)
    assert new.features.numbers.tolist() == [[4], [5]]
    assert new.features.categories.tolist() == [[MISSING, MISSING]] * 2


def test_texts(load, write):
    study = load(write("y,text\na,red fox\nb,blue fox\n"), "y", text=["text"])
    texts = ["Fox, fox and hound", "Well, nothing", "red, blue"]
    lines = "\n".join(texts)
    files = [write(lines, "new.txt"), write(f"text\n{lines}", "new.csv")]
    for rows in (texts, pd.Series(texts), *files):
        new = read(rows, study)
        assert new.features.counts.toarray().tolist() == [[0, 2, 0], [0, 0, 0], [1, 0, 1]]
        assert new.features.counts.sum(axis=1).tolist().count(0) == 1
    assert len(read(["", "fox"], study).features) == 2
    assert (
        "Skipped 1 empty row" in read(write("red\n\nfox\n", "gap.txt"), study).description.notes[-1]
    )


@pytest.mark.parametrize("is_sparse", [False, True])
def test_matrix_takes_the_kind_of_the_training_matrix(load, write, tmp_path, is_sparse):
    path = tmp_path / ("x.npz" if is_sparse else "x.npy")
    sparse.save_npz(path, sparse.eye_array(3)) if is_sparse else np.save(path, np.eye(3))
    study = load(path, task="cluster")
    row = [[0, 2, 1]]
    for rows in (row, np.array(row), sparse.csc_matrix(row), pd.DataFrame(row), write("0,2,1")):
        features = read(rows, study).features
        assert (features.counts.toarray() if is_sparse else features.numbers).tolist() == row
    with pytest.raises(InputError, match="has 2 columns, and the study's data has 3"):
        read(np.ones((1, 2)), study)
