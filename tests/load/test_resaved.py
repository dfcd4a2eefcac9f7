"""The penguins, saved again by each format's usual writer, give the result of their CSV."""

import csv
import pickle
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import xlwt
from matplotlib.image import imsave
from real_data import ROOT
from scipy import io

from nearkin.common.errors import InputError

CLEAN = ROOT / "data" / "penguins.csv"
FRAME = pd.read_csv(CLEAN)


def to_xls(path):
    sheet = (book := xlwt.Workbook()).add_sheet("penguins")
    for row, cells in enumerate(
        [list(FRAME), *FRAME.astype(object).where(FRAME.notna(), "").to_numpy()]
    ):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def zipped_on_a_mac(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/.DS_Store", b"\0\0\0\1Bud1")
        archive.writestr("__MACOSX/export/._penguins.csv", b"\0\5\x16\7")
        archive.write(CLEAN, "export/penguins.csv")


def compressed(save, compression):
    def write(path):
        save(plain := path.with_suffix(""))
        with pd.io.common.get_handle(path, "wb", compression=compression, is_text=False) as packed:
            packed.handle.write(plain.read_bytes())

    return write


WRITERS = {
    "p.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "p.ods": lambda path: FRAME.to_excel(path, index=False),
    "p.xls": to_xls,
    "p.parquet": FRAME.to_parquet,
    "p.parquet.gz": compressed(FRAME.to_parquet, "gzip"),
    "p.feather": FRAME.to_feather,
    "p.arrow.xz": compressed(FRAME.to_feather, "xz"),
    "p.dta": lambda path: FRAME.to_stata(path, write_index=False),
    "p118.dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "p.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "p.ndjson.bz2": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "p.zip": zipped_on_a_mac,
    "single.csv": lambda path: FRAME.to_csv(
        path, index=False, quotechar="'", quoting=csv.QUOTE_ALL
    ),
    "single.txt": lambda path: FRAME.to_csv(
        path, sep=" ", index=False, quotechar="'", quoting=csv.QUOTE_NONNUMERIC
    ),
}


def assert_same(dataset, clean):
    assert dataset.description.features == clean.description.features
    assert dataset.description.levels == clean.description.levels
    assert dataset.description.classes == clean.description.classes
    np.testing.assert_array_equal(dataset.features.numbers, clean.features.numbers)
    np.testing.assert_array_equal(dataset.features.categories, clean.features.categories)
    np.testing.assert_array_equal(dataset.target, clean.target)


@pytest.mark.parametrize("name", WRITERS)
def test_resaved(load, tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    assert_same(load(path, "species"), load(CLEAN, "species"))


TURNED = FRAME.set_axis([f"bird_{row}" for row in FRAME.index]).T
TRANSPOSED = {
    "t.csv": TURNED.to_csv,
    "bare.csv": lambda path: TURNED.to_csv(path, header=False),
    "from_r.tsv": lambda path: TURNED.to_csv(path, sep="\t", index_label=False),
    "titled.csv": lambda path: path.write_text(f"Penguins\n\n{TURNED.to_csv()}# the end\n"),
    "t.xlsx": TURNED.to_excel,
    "t.parquet": lambda path: TURNED.fillna("").astype(str).to_parquet(path),
}


@pytest.mark.parametrize("name", TRANSPOSED)
def test_transposed(load, tmp_path, name):
    TRANSPOSED[name](path := tmp_path / name)
    dataset = load({"path": path, "transpose": True}, "species")
    assert_same(dataset, load(CLEAN, "species"))
    assert name == "bare.csv" or dataset.ids.tolist() == list(TURNED)


def to_database(path):
    with closing(sqlite3.connect(path)) as connection:
        FRAME.to_sql("penguins", connection)


REFUSED = {
    "p.db": (to_database, "a binary file .*sqlite3"),
    "p.png": (lambda path: imsave(path, np.eye(8)), "a binary file .*image/png"),
    "p.bin": (lambda path: FRAME.body_mass_g.to_numpy().tofile(path), "a binary file"),
    "p.csv": (lambda path: path.write_bytes(pickle.dumps(FRAME)), "a binary file"),
    "p.pkl.gz": (FRAME.to_pickle, "a Python pickle"),
    "p.mat": (lambda path: io.savemat(path, {"x": np.eye(8)}), "a MATLAB file"),
    "p.json": (FRAME.to_json, "JSON, and .json files are not read"),
    "p.xls": (FRAME.to_html, "a web page"),
    "p.tar.gz": (FRAME.to_csv, "an archive"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_other_file_is_refused_as_what_it_is(load, tmp_path, name):
    save, message = REFUSED[name]
    save(path := tmp_path / name)
    with pytest.raises(InputError, match=f"{name} (is|holds) {message}") as raised:
        load(path, "species")
    assert "encoding" not in str(raised.value).replace(str(tmp_path), "")


@pytest.mark.parametrize("url", ["https://example.invalid/p.csv", "s3://bucket/p.parquet"])
def test_url_is_refused(load, url):
    with pytest.raises(InputError, match=f"{url} is a URL. Download"):
        load(url, "species")
