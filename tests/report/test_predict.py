"""`nearkin predict`, and files read in pieces."""

import gzip
import io
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from in_memory import QUICK, study

from nearkin.cli.main import main
from nearkin.common.errors import InputError
from nearkin.common.tables import write_rows
from nearkin.data.read import delimited, pieces
from nearkin.model import whole_file
from nearkin.model.whole_file import write_predictions

ROWS = 3000


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(360, size=rows), "D")
    return pd.DataFrame(
        {
            "customer_id": [f"c{n:06}" for n in range(rows)],
            "spend": rng.uniform(0, 9, rows).round(3),
            "visits": np.where(rng.random(rows) < 0.2, np.nan, rng.integers(9, size=rows)),
            "joined": days.strftime("%d/%m/%Y"),
            "plan": rng.choice(["basic", "plus"], rows),
        }
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    frame, folder = customers(300, 0), tmp_path_factory.mktemp("model")
    frame.assign(left=np.where(frame["spend"] > 4, "yes", "no")).to_csv(
        folder / "t.csv", index=False
    )
    features = ["spend", "visits", "joined", "plan"]
    model = study(folder / "t.csv", "left", features=features, k=5, **QUICK).model
    model.save(folder / "model.npz")
    model.path = folder / "model.npz"
    return model


@pytest.fixture
def new():
    """Rows whose first pieces would mislead, if each were read on its own."""
    frame = customers(ROWS, 1)
    frame["joined"] = ["03/04/2024"] * (ROWS - 5) + ["03/25/2024"] * 5  # the month comes first
    frame.loc[: ROWS // 2, "spend"] = 1.234  # as 1,234 it could be a thousand
    frame.loc[ROWS - 99 :, "spend"] = 99.5
    frame.loc[:1200, "visits"] = np.nan  # a long run of blanks, but not most of the file
    frame.loc[2000, "plan"] = 'a "new"\nplan'
    return frame


def read_whole(model, file):
    with warnings.catch_warnings(record=True, action="always") as warned:
        write_rows(stream := io.StringIO(), model.tabulate(file), header=True)
    return stream.getvalue().splitlines(), [str(warning.message) for warning in warned]


def read_in_pieces(model, file):
    cautions = write_predictions(model, {"path": [str(file)]}, stream := io.StringIO())
    return stream.getvalue().splitlines(), cautions


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 10_000)
    monkeypatch.setattr(whole_file, "_ROWS_AT_ONCE", 150)


WRITERS = {
    "plain.csv": lambda frame, file: frame.to_csv(file, index=False),
    "commas.csv": lambda frame, file: frame.to_csv(file, index=False, sep=";", decimal=","),
    "tabs.tsv": lambda frame, file: frame.to_csv(file, index=False, sep="\t"),
    "bare.csv": lambda frame, file: frame.to_csv(file, index=False, header=False),
    "total.csv": lambda frame, file: file.write_text(frame.to_csv(index=False) + "Total,9,9,,\n"),
    "packed.csv.gz": lambda frame, file: file.write_bytes(
        gzip.compress(frame.to_csv(index=False).encode())
    ),
    "blank.csv": lambda frame, file: frame.assign(visits=np.nan).to_csv(file, index=False),
    "rows.parquet": lambda frame, file: frame.to_parquet(file, row_group_size=700),
    "ranged.parquet": lambda frame, file: (
        frame.drop(columns="customer_id").rename_axis("customer_id").to_parquet(file)
    ),
    "rows.jsonl": lambda frame, file: frame.to_json(file, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_pieces_give_the_answers_and_cautions_of_the_whole(
    model, new, name, tmp_path, small_pieces
):
    WRITERS[name](new, file := tmp_path / name)
    lines, cautions = read_in_pieces(model, file)
    assert (lines, cautions) == read_whole(model, file)
    assert len(lines) == ROWS + 1 and "In 99 of 3,000 rows, 'spend' is far" in " ".join(cautions)


def test_the_fast_reader_of_large_files_agrees_too(model, new, tmp_path, small_pieces, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_BYTES", 1000)
    WRITERS["commas.csv"](new.sample(frac=1, random_state=0), file := tmp_path / "large.csv")
    assert read_in_pieces(model, file) == read_whole(model, file)


def test_a_fault_in_a_late_piece_names_its_row_in_the_file(model, new, tmp_path, small_pieces):
    new.astype(object).assign(spend=[1] * 2899 + ["lots"] * 101).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"row 2900 .*column 'spend': 'lots' is not a number"):
        read_in_pieces(model, tmp_path / "a.csv")


def test_memory_does_not_grow_with_the_file(model, tmp_path, small_pieces):
    peaks = []
    for rows in (1000, 1000, 6000):  # the first run loads the compiled code
        customers(rows, 2).to_csv(file := tmp_path / "rows.csv", index=False)
        with (tmp_path / "out.csv").open("w") as stream:
            tracemalloc.start()
            write_predictions(model, {"path": [str(file)], "encoding": "utf-8"}, stream)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_the_command_needs_no_snakemake_and_keeps_cautions_out_of_the_table(model, new, tmp_path):
    new.drop(columns="joined").assign(joined="25/03/2024").to_csv(tmp_path / "a.csv", index=False)
    script = (
        "import sys; from nearkin.cli.main import main; code = main(); "
        "assert not {'snakemake', 'pydantic', 'matplotlib', 'sklearn'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "predict", model.path, tmp_path / "a.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    lines, cautions = read_whole(model, tmp_path / "a.csv")
    assert done.stdout.splitlines() == lines
    assert done.stderr.splitlines() == [f"Caution: {caution}" for caution in cautions] != []
    arguments = [model.path.parent, tmp_path / "a.csv", "--output", tmp_path / "new/out.csv"]
    assert main(["predict", *map(str, arguments)]) == 0
    assert (tmp_path / "new/out.csv").read_text().splitlines() == lines


def test_mistakes_are_a_line_and_change_no_file(model, new, tmp_path, capsys):
    new.to_csv(file := tmp_path / "a.csv", index=False)
    new.drop(columns="spend").to_csv(short := tmp_path / "short.csv", index=False)
    (link := tmp_path / "link.csv").symlink_to(file)
    before = {path: path.read_bytes() for path in (file, short, model.path)}
    for arguments, cause in (
        ([model.path, file, "-o", link], "would overwrite the file to predict"),
        ([model.path, file, "-o", model.path], "would overwrite the model"),
        ([model.path, file, "-o", tmp_path], "is a folder"),
        ([model.path, short, "-o", file], "lacks 'spend'"),
        ([file, model.path], "is not a nearkin model"),
        ([tmp_path / "absent.npz", file], "absent.npz does not exist"),
        ([model.path, tmp_path / "b.csv", "-o", file], "b.csv does not exist"),
    ):
        assert main(["predict", *map(str, arguments)]) == 1
        [line] = capsys.readouterr().err.splitlines()
        assert cause in line
    assert all(path.read_bytes() == content for path, content in before.items())
