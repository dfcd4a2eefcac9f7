import gzip

import numpy as np
import pytest
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file

from nearkin.common.errors import InputError

MATRIX = np.array([[1, 0, 2], [0, 3, 0], [4, 0, 0], [0, 0, 5]], np.float32)
LABELS = np.array([1, 0, 1, 0])


def test_narrow_full_libsvm_is_dense(load, write):
    test = write("-1 1:7\n", "test")
    dataset = load(write("# toy\n+1 1:0.5 2:1 \n-1 qid:3 2:2 # note\n", "train"), test_file=test)
    assert dataset.features.numbers.tolist() == [[0.5, 1], [0, 2], [7, 0]]
    assert dataset.features.counts is None
    assert dataset.description.classes == ["-1", "+1"]


def test_sparse_libsvm_keeps_its_first_index_for_the_test_file(load, write):
    test = write("a 3:7 5000:1\n", "test")
    dataset = load(write("a 0:1 900:2\nb 3:4\n", "train"), 1, test_file=test)
    assert dataset.description.features == dataset.description.count_columns == 901
    assert dataset.features.counts[:, [0, 3, 900]].toarray().tolist() == [
        [1, 0, 2],
        [0, 4, 0],
        [0, 7, 0],
    ]


def test_libsvm_from_its_usual_writer(load, tmp_path):
    matrix = sparse.random(60, 2000, 0.01, "csr", random_state=0)
    data, test, several = (str(tmp_path / name) for name in ("data", "test", "several"))
    dump_svmlight_file(matrix, np.arange(60) % 3, data, zero_based=False, comment="generated")
    np.testing.assert_allclose(load(data).features.counts.data, matrix.data)
    dump_svmlight_file(np.eye(3), [0, 1, 2], test, zero_based=True)
    with pytest.raises(InputError, match="test, line 1: there is an index 0"):
        load(data, test_file=test)
    dump_svmlight_file(np.eye(2), [[0, 1, 1], [1, 0, 0]], several, multilabel=True)
    with pytest.raises(InputError, match="line 1: '1,2' is several labels"):
        load(several)


def test_dates_and_times_between_spaces_are_no_libsvm(load, write):
    dataset = load(write("a 12:30 1.5\nb 13:30 2.5\n", "log"), 1)
    assert dataset.features.numbers.tolist() == [[1.5], [2.5]]


@pytest.fixture
def save(tmp_path):
    def save(name, array):
        np.save(tmp_path / name, array)
        return str(tmp_path / name)

    return save


def test_npy_stays_memory_mapped(load, save):
    dataset = load({"path": save("x.npy", MATRIX), "labels": save("y.npy", LABELS * 1.0)})
    assert isinstance(dataset.features.numbers, np.memmap)
    assert dataset.features.numbers.dtype == np.float32
    assert dataset.description.features == len(dataset.description.numeric) == 3
    assert dataset.description.classes == ["0", "1"]
    assert dataset.target.tolist() == LABELS.tolist()


@pytest.mark.parametrize(
    "labels", ["b c\na\nb c\na\n", "kind\nb c\na\nb c\na\n", ",kind\n0,b\n1,a\n2,b\n3,a\n"]
)
def test_labels_in_a_text_file(load, save, write, labels):
    dataset = load({"path": save("x.npy", MATRIX), "labels": str(write(labels))})
    assert dataset.target.tolist() == LABELS.tolist()


def test_target_inside_a_matrix(load, save):
    dataset = load(save("x.npy", np.column_stack([MATRIX, LABELS])), -1, ignore=[1])
    np.testing.assert_array_equal(dataset.features.numbers, MATRIX[:, 1:])
    assert dataset.target.tolist() == LABELS.tolist()


def test_stack_of_pictures(load, save):
    dataset = load(save("x.npy", np.arange(24, dtype=">u2").reshape(4, 2, 3)), task="cluster")
    assert dataset.description.image == [2, 3]
    assert dataset.features.numbers[1].tolist() == [6, 7, 8, 9, 10, 11]
    assert dataset.features.numbers.dtype.isnative


def test_missing_marker_in_a_matrix(load, save):
    source = {"path": save("x.npy", np.float32([[1, -99.9], [2, 3]])), "missing": [-99.9]}
    dataset = load(source, task="cluster")
    np.testing.assert_array_equal(dataset.features.numbers, [[1, np.nan], [2, 3]])
    assert dataset.description.has_missing


def test_npz(load, tmp_path):
    np.savez(usual := tmp_path / "usual.npz", X=MATRIX, y=LABELS)
    np.savez(odd := tmp_path / "odd.npz", p=MATRIX, q=LABELS)
    for source in (usual, {"path": odd, "labels": "q"}, {"path": odd, "key": "p", "labels": "q"}):
        dataset = load(source)
        np.testing.assert_array_equal(dataset.features.numbers, MATRIX)
        assert dataset.target.tolist() == LABELS.tolist()
    with pytest.raises(InputError, match=r"holds the arrays p, q.*`key:`"):
        load(odd)


@pytest.mark.parametrize(("name", "store"), [("x.npz", sparse.save_npz), ("x.mtx", io.mmwrite)])
def test_sparse_matrix(load, save, tmp_path, name, store):
    store(tmp_path / name, sparse.coo_array(MATRIX))
    dataset = load({"path": tmp_path / name, "labels": save("y.npy", LABELS)})
    np.testing.assert_array_equal(dataset.features.counts.toarray(), MATRIX)
    assert dataset.features.numbers.shape == (4, 0)
    assert dataset.description.stored_counts == 5


@pytest.mark.parametrize("name", ["counts.mtx", "counts", "counts.mtx.gz"])
def test_matrix_market_of_a_real_size(load, write, tmp_path, name):
    matrix = sparse.random(400, 300, 0.1, random_state=0)
    io.mmwrite(plain := tmp_path / "plain.mtx", matrix, precision=17)
    content = gzip.compress(plain.read_bytes()) if name.endswith("gz") else plain.read_bytes()
    counts = load(write(content, name), task="cluster").features.counts
    np.testing.assert_array_equal(counts.toarray(), matrix.toarray())


def test_transposed_matrices(load, save, tmp_path):
    np.savez(archive := tmp_path / "x.npz", X=MATRIX.T, y=LABELS)
    io.mmwrite(market := tmp_path / "x.mtx", sparse.coo_array(MATRIX.T))
    labels = {"labels": save("y.npy", LABELS), "transpose": True}
    for source in (
        {"path": archive, "transpose": True},
        {"path": save("x.npy", MATRIX.T)} | labels,
    ):
        np.testing.assert_array_equal(load(source).features.numbers, MATRIX)
    counts = load({"path": market} | labels).features.counts
    np.testing.assert_array_equal(counts.toarray(), MATRIX)


def test_pickle_needs_permission(load, save):
    bundle = np.empty(4, object)
    bundle[:] = [sparse.csr_matrix(MATRIX), LABELS, np.array(["oil", "gas"]), ["x", "y", "z"]]
    path = save("news.npy", bundle)
    with pytest.raises(InputError, match=r"can run any code.*allow_pickle: true"):
        load(path)
    dataset = load({"path": path, "allow_pickle": True})
    assert [dataset.description.classes[code] for code in dataset.target] == ["gas", "oil"] * 2
    assert dataset.vocabulary.tolist() == ["x", "y", "z"]
    np.testing.assert_array_equal(dataset.features.counts.toarray(), MATRIX)


def test_matrix_faults(load, save, write):
    matrix, labels = save("x.npy", MATRIX), save("y.npy", LABELS)
    with pytest.raises(InputError, match=r"needs a target.*`labels:`"):
        load(matrix)
    with pytest.raises(InputError, match="has 3 labels for 4 rows"):
        load({"path": matrix, "labels": save("few.npy", LABELS[:3])})
    with pytest.raises(InputError, match="row 2, column 2: the value is infinite"):
        load(save("inf.npy", np.where(MATRIX == 3, np.inf, MATRIX)), task="cluster")
    narrow = {"path": save("narrow.npy", MATRIX[:, :2]), "labels": labels}
    with pytest.raises(InputError, match="has 2 columns, and the study's data has 3"):
        load({"path": matrix, "labels": labels}, test_file=narrow)
    with pytest.raises(InputError, match="line 2: expected a label"):
        load(write("1 1:2\n0 1:x\n", "bad"))
    huge = "%%MatrixMarket matrix coordinate real general\n9999999999999 2 1\n1 1 1\n"
    with pytest.raises(InputError, match=r"needs about .* GB of memory"):
        load(write(huge, "huge.mtx"), task="cluster")


@pytest.mark.parametrize(
    "name",
    ["x.xlsx", "x.npz", "x.arff", "x.npy", "x.parquet", "x.mtx", "x.feather", "x.dta", "x.jsonl"],
)
def test_damaged_file_is_an_input_error(load, write, name):
    start = {"x.npy": b"\x93NUMPY", "x.parquet": b"PAR1", "x.mtx": b"%%MatrixMarket"}
    with pytest.raises(InputError, match="cannot be read"):
        load(write(start.get(name, b"") + b" and then it stops", name), task="cluster")


def test_folder_of_documents(load, write, tmp_path):
    write("Oil, oil!", "news/crude/1.txt")
    write("Rates", "news/money/1.txt", "utf-16")
    write("", "news/money/2.txt")
    write(b"\0\1", "news/money/.DS_Store")
    write("About", "news/README")
    dataset = load(tmp_path / "news")
    assert dataset.description.classes == ["crude", "money"]
    assert dataset.ids.tolist() == ["crude/1.txt", "money/1.txt", "money/2.txt"]
    assert dataset.vocabulary.tolist() == ["oil", "rates"]
    assert dataset.features.counts.toarray().tolist() == [[2, 0], [0, 1], [0, 0]]
