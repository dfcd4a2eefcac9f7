import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest

from nearkin.common.errors import InputError
from nearkin.data.read import delimited, grid, limits

CLEAN = """\
height,weight,town,kind
1.5,1060,São Paulo,a
1.25,72,Lyon,b
-0.75,81,Lyon,a
2.5,,São Paulo,b
"""
HEADER, BODY = CLEAN.split("\n", 1)
NUMBERS = [[1.5, 1060], [1.25, 72], [-0.75, 81], [2.5, np.nan]]


def assert_clean(dataset):
    np.testing.assert_array_equal(dataset.features.numbers, NUMBERS)
    assert list(dataset.description.levels.values()) == [["Lyon", "São Paulo"]]
    assert dataset.features.categories.tolist() == [[1], [0], [0], [1]]
    assert dataset.description.classes == ["a", "b"]
    assert dataset.target.tolist() == [0, 1, 0, 1]
    assert dataset.row.tolist() == [1, 2, 3, 4]


def each_line(change, text=CLEAN):
    return "".join(f"{change(line)}\n" for line in text.splitlines())


GERMAN = CLEAN.replace(",", ";").replace(".", ",")
RESAVED = {
    "as it is": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",?,").replace("São Paulo", '"São Paulo"').replace(",", "   "),
    "space after commas": CLEAN.replace(",", ", "),
    "decimal commas": GERMAN,
    "points between thousands": GERMAN.replace("1060", "1.060"),
    "commas between thousands": CLEAN.replace("1060", '"1,060"'),
    "currency": CLEAN.replace("1060", '"$1,060.00"').replace("72", "$72"),
    "brackets for minus": CLEAN.replace("-0.75", "(0.75)"),
    "trailing minus": CLEAN.replace("-0.75", "0.75-"),
    "typographic minus": CLEAN.replace("-", "−"),
    "spreadsheet error": CLEAN.replace(",,", ",#DIV/0!,"),
    "all quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "single quotes": each_line(lambda line: "'" + line.replace(",", "','") + "'"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "mac line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": f"\ufeff{CLEAN}",
    "separate accents": CLEAN.replace("ã", "a\u0303", 1),
    "another letter case": CLEAN.replace("81,Lyon", "81,lyon"),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": f"Survey of 2024\n\n{CLEAN}",
    "long title": "# A line of notes\n" * 6 + CLEAN,
    "comment between rows": CLEAN.replace("-0.75", "# checked\n-0.75"),
    "padded title": f"Survey,,,\nExported by,Kim,,\n,,,\n{CLEAN}",
    "group names": f"size,size,place,label\n{CLEAN}",
    "units": f"{HEADER}\nm,kg,,\n{BODY}",
    "one unit": f"{HEADER}\nm,,,\n{BODY}",
    "dashes for units": f"{HEADER}\n-,-,,\n{BODY}",
    "numpy comment": f"# {CLEAN}",
    "empty rows": CLEAN.replace("a\n", "a\n\n,,,\n  \n"),
    "trailing separators": each_line(lambda line: f"{line},,"),
    "totals": f"{CLEAN}4.5,1213,Total,\n",
    "remark": f"{CLEAN}\nSource: a survey\n",
    "repeated header": CLEAN.replace("-0.75", f"{HEADER}\n-0.75"),
    "no header": BODY,
    "no header, decimal commas": GERMAN.split("\n", 1)[1],
    "no header, title": f"Survey\n{BODY}",
}


@pytest.mark.parametrize("form", RESAVED)
def test_resaved_file_gives_the_clean_result(load, write, form):
    dataset = load(write(RESAVED[form]), -1)
    assert_clean(dataset)
    if "no header" not in form:
        assert dataset.description.features == ["height", "weight", "town"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encoding_is_found(load, write, encoding):
    assert_clean(load(write(CLEAN, encoding=encoding), "kind"))


@pytest.mark.parametrize("town", ["Århus", "Genève", "Coruña", "Tromsø", "Köln"])
def test_small_western_file(load, write, town):
    text = f"town,size,coast\n{town},3.5,yes\nOdense,2.1,no\nVejle,1.2,yes\nHerning,0.9,no\n"
    assert load(write(text, encoding="cp1252"), "coast", id="town").ids[0] == town


@pytest.mark.parametrize("note", ["'tis so", "'so' she said", "the girls'"])
def test_apostrophes_are_no_quotes(load, write, note):
    dataset = load(write(f"note,x,y\n'well',1,a\n{note},2,b\n'no',3,a\n"), "y", id="note")
    assert note in dataset.ids.tolist()


def test_curled_apostrophe_is_the_same_value(load, write):
    dataset = load(write("town,y\nO'Fallon,a\nO'Fallon,b\nO’Fallon,a\nLyon,b\n"), "y")
    assert dataset.description.levels == {"town": ["Lyon", "O'Fallon"]}


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("table.csv", content)
    return buffer.getvalue()


COMPRESSORS = {"gz": gzip.compress, "BZ2": bz2.compress, "xz": lzma.compress, "zip": zipped}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_file(load, write, suffix):
    assert_clean(load(write(COMPRESSORS[suffix](CLEAN.encode()), f"table.csv.{suffix}"), "kind"))


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_decompressed_size_is_limited(load, write, monkeypatch, suffix):
    monkeypatch.setattr(limits, "MOST_DECOMPRESSED_BYTES", 50)
    with pytest.raises(InputError, match="decompresses to more than the limit"):
        load(write(COMPRESSORS[suffix](CLEAN.encode()), f"table.csv.{suffix}"), "kind")


def test_every_guess_can_be_overridden(load, write):
    text = "9:9:9:9\n" + BODY.replace(",,", ",-1,").replace(",", ":").replace(".", ",")
    source = {
        "path": write(text.replace("1060", "1_060"), "table.json", "cp850"),
        "format": "delimited",
        "delimiter": ":",
        "decimal": ",",
        "thousands": "_",
        "header": False,
        "skip_rows": 1,
        "encoding": "cp850",
        "missing": [-1],
    }
    assert_clean(load(source, -1))


def test_several_files_are_one_table(load, write):
    first = write("".join(GERMAN.splitlines(keepends=True)[:3]), "first.csv")
    second = write("KIND,town,Weight,height\na,Lyon,81,-0.75\nb,São Paulo,,2.5\n", "second.csv")
    assert_clean(load({"path": [first, second]}, "kind"))


def test_numbers_are_correctly_rounded(load, write):
    texts = ["0.1", "2.2250738585072011e-308", "9007199254740993.1", "5.754973992967609142e-01"]
    dataset = load(write("x\n" + "\n".join(texts)), task="cluster")
    assert dataset.features.numbers[:, 0].tolist() == [float(text) for text in texts]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("2019,2020,2021,kind\n1,5,2,a\n4,3,9,b\n", ["2019", "2020", "2021"]),
        ("0,1,2,3,4,kind\n1,5,2,7,7,a\n4,3,9,1,1,b\n", ["0", "1", "2", "3", "4"]),
        ("x,x,,kind\n1,5,2,a\n4,3,9,b\n", ["x", "x_2", "column_3"]),
        ('"x" "kind"\n"1" 1.5 "a"\n"2" 2.5 "b"\n', ["x"]),
        (",x,kind\n0,1.5,a\n7,2.5,b\n", ["x"]),
        ("4,5,7,8,9,kind\n" + "1,5,2,7,7,a\n4,3,9,1,1,b\n" * 2, ["4", "5", "7", "8", "9"]),
        ("colour,kind\nred,a\nblue,b\nred,b\n", ["colour"]),
        ("red,a\nblue,b\nred,b\n", ["column_1"]),
        ("1,2,3,a\n4,5,6,b\n", ["column_1", "column_2", "column_3"]),
    ],
)
def test_header(load, write, text, names):
    assert load(write(text), -1).description.features == names


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("x\n1,5\n2,25\n", [[1.5], [2.25]]),
        ("1,5 2\n3,5 4,5\n", [[1.5, 2], [3.5, 4.5]]),
        ("1,5\n2,25\n", [[1, 5], [2, 25]]),
        ("1, 5\n2, 25\n", [[1, 5], [2, 25]]),
        ("1.5,2,a|b\n3.5,4,a|c\n", [[1.5, 2], [3.5, 4]]),
        ("1,5;2;a, b\n3,5;4;c\n", [[1.5, 2], [3.5, 4]]),
        ("1 2\t3\n4 5\t6\n", [[1, 2, 3], [4, 5, 6]]),
    ],
)
def test_commas_and_spaces_among_bare_numbers(load, write, text, numbers):
    assert load(write(text), task="cluster").features.numbers.tolist() == numbers


def test_first_row_with_many_blanks_is_no_title(load, write):
    dataset = load(write("1,,,,a\n2,3,4,5,b\n6,7,8,9,a\n"), -1)
    assert dataset.features.numbers[:, 0].tolist() == [1, 2, 6]


def test_stray_quotes_in_tab_separated_text_lose_no_row(load, write):
    lines = ['a\t"so it begins', "b\tand goes on and on", 'a\t"yes" she said', "b\tthe end"]
    assert load(write("\n".join(lines)), 1, text=[2]).description.rows == 4


def test_short_rows_are_padded_with_a_caution(load, write):
    dataset = load(write("kind,x,y\na,1,2\nb,3\na,5,6\n"), "kind")
    np.testing.assert_array_equal(dataset.features.numbers, [[1, 2], [3, np.nan], [5, 6]])
    assert "1 short row, first row 2" in dataset.description.cautions[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "table.csv is empty"),
        ("\n,,\n \n", "table.csv is empty"),
        (f"{HEADER}\n", "a header but no rows"),
        (CLEAN.replace("72", "heavy"), "row 2, column 'weight': 'heavy' is not a number"),
        (CLEAN.replace("1060", "heavy"), "row 1, column 'weight': 'heavy' is not a number"),
        (CLEAN.replace("81", "-inf"), "row 3, column 'weight': '-inf' is infinite"),
        (CLEAN.replace("81", "8_1"), "'8_1' is not a number"),
        (CLEAN.replace("72,Lyon", "72,Lyon, France"), "row 2: 5 cells, where the table has 4"),
        (CLEAN.replace("72,Lyon", '72,"Lyon'), "line 3: a quoted cell does not end"),
        ("x;kind\n1,234;a\n2,345;b\n", "row 1.*'1,234' may have a decimal comma or a thousands"),
        ("x y kind\n1 2 a\n3 b\n4 5 a\n6 7 b\n", "row 2: 2 cells"),
    ],
)
def test_fault_is_named(load, write, text, message):
    with pytest.raises(InputError, match=message):
        load(write(text), "kind")


def test_unreadable_files(load, write, tmp_path):
    with pytest.raises(InputError, match=r"tabel\.csv does not exist\. Did you mean 'table\.csv'"):
        load(write(CLEAN).with_name("tabel.csv"), "kind")
    with pytest.raises(InputError, match="cannot be read"):
        load(write(gzip.compress(CLEAN.encode())[:-20], "cut.csv.gz"), "kind")
    with pytest.raises(InputError, match="not ascii text"):
        load({"path": write(CLEAN), "encoding": "ascii"}, "kind")
    with pytest.raises(InputError, match=r"\.json files are not read"):
        load(write("[]", "rows.json"), "kind")


def long_table():
    random = np.random.default_rng(0)
    lines = [
        f"{row:05},{random.normal():.17g},{random.integers(10**6)},{'xy'[row % 2]},0{row % 3}"
        for row in range(1500)
    ]
    return ["id,size,count,group,kind", *lines]


def with_cell(lines, position, text):
    cells = lines[1200].split(",")
    cells[position] = text
    return [*lines[:1200], ",".join(cells), *lines[1201:]]


def in_german(lines):
    return [line.replace(",", ";").replace(".", ",").replace("~", ".") for line in lines]


LATE_CHANGES = {
    "none": lambda lines: lines,
    "title": lambda lines: ["A title", "", *lines],
    "blank": lambda lines: with_cell(lines, 1, "NA"),
    "dash": lambda lines: with_cell(lines, 1, "-"),
    "two lines in a cell": lambda lines: with_cell(lines, 3, '"x\ny"'),
    "short row": lambda lines: [*lines, "01500,1.5"],
    "quotes": lambda lines: [line.replace(",x,", ',"x",') for line in lines],
    "quotes after spaces": lambda lines: [line.replace(",x,", ', "x",') for line in lines],
    "empty lines": lambda lines: [*lines[:900], "", "# checked", *lines[900:], ""],
    "totals": lambda lines: [*lines, ",Total,12,,"],
    "decimal commas": in_german,
    "thousands mark": lambda lines: in_german(with_cell(lines, 1, "1~234.5")),
    "whole thousands": lambda lines: in_german(with_cell(lines, 2, "1~234")),
    "spaces": lambda lines: [line.replace(",", " ") for line in lines],
}


@pytest.fixture
def treat_as_large(monkeypatch):
    def treat():
        monkeypatch.setattr(delimited, "LARGE_BYTES", 1000)
        monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 8000)

    return treat


@pytest.mark.parametrize("change", LATE_CHANGES)
def test_large_file_reads_as_a_small_one_does(load, write, treat_as_large, change):
    path = write("\n".join(LATE_CHANGES[change](long_table())))
    small = load(path, "kind")
    treat_as_large()
    large = load(path, "kind")
    assert large.description.columns == small.description.columns
    assert large.description.notes == small.description.notes
    assert large.description.classes == ["00", "01", "02"]
    assert large.features.numbers.shape == (1500, 2)
    np.testing.assert_array_equal(large.features.numbers, small.features.numbers)
    np.testing.assert_array_equal(large.ids, small.ids)


@pytest.mark.parametrize("change", ["title", "blank", "decimal commas", "short row", "quotes"])
def test_even_blocks_are_split_in_bulk(load, write, treat_as_large, monkeypatch, change):
    treat_as_large()
    in_bulk, add = [], grid.TableBuilder.add_columns

    def count(builder, columns, release):
        in_bulk.append(len(columns[0]))
        add(builder, columns, release)

    monkeypatch.setattr(grid.TableBuilder, "add_columns", count)
    assert load(write("\n".join(LATE_CHANGES[change](long_table()))), -1).description.rows == 1500
    assert sum(in_bulk) > 800  # the first 500 lines give the layout


def test_cells_of_several_lines_may_cross_the_end_of_a_block(load, write, treat_as_large):
    treat_as_large()
    lines = [f'{row % 2},"{row} one\n0,two\n1,three"' for row in range(3000)]
    dataset = load(write("\n".join(["kind,note", *lines])), "kind", text=["note"])
    assert dataset.target.tolist() == [0, 1] * 1500


@pytest.mark.parametrize(
    ("cell", "message"), [('"x', "line 1201: a quoted cell"), ("x,x", "row 1200: 6 cells")]
)
def test_fault_late_in_a_large_file_has_its_place(load, write, treat_as_large, cell, message):
    treat_as_large()
    with pytest.raises(InputError, match=message):
        load(write("\n".join(with_cell(long_table(), 3, cell))), "kind")


@pytest.mark.parametrize("respell", [list, in_german])
def test_stray_word_late_in_a_large_file(load, write, treat_as_large, respell):
    treat_as_large()
    with pytest.raises(InputError, match="row 1200, column 'size': 'big'"):
        load(write("\n".join(respell(with_cell(long_table(), 1, "big")))), "kind")
