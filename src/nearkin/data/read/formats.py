"""Tables that are not delimited text: workbooks, Parquet, ARFF, and folders of documents."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from nearkin.common.errors import InputError, counted, listing
from nearkin.common.memory import require_memory
from nearkin.data.read.arrays import cell_text
from nearkin.data.read.column import Column
from nearkin.data.read.grid import build_table, trim
from nearkin.data.read.layout import HEAD_ROWS, Expectation, extent, find_layout
from nearkin.data.read.notation import Notation
from nearkin.data.read.streams import find_encoding, open_lines, require_small_archive
from nearkin.data.read.table import LABELS, Source, Table, distinct_names, match_name

_OTHER_TYPES = re.compile(
    r"""^(\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+)((?P<date>date)|integer)\b.*""", re.IGNORECASE
)


def _choose_sheet(path: Path, workbook: Any, wanted: str | int | None) -> Any:
    from python_calamine import SheetVisibleEnum

    names = workbook.sheet_names
    if wanted is None:
        shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    elif isinstance(wanted, int) and 0 < abs(wanted) <= len(names):
        shown = [names[wanted - 1 if wanted > 0 else wanted]]
    elif (name := match_name(str(wanted), names)) is not None:
        shown = [name]
    else:
        raise InputError(f"{path} has no sheet '{wanted}'. Its sheets are: {listing(names)}.")
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=True) for name in shown or names]
    # A cover sheet or a page of notes is far smaller than the data.
    largest = max(sheet.height * sheet.width for sheet in sheets)
    return next(sheet for sheet in sheets if sheet.height * sheet.width >= largest / 10)


def _sheet_rows(sheet: Any, decimal: str, skipped: int) -> list[list[str]]:
    """The cells as text, from the first column in use. A cell merged over rows is in each."""
    from python_calamine import MergedCellsNotSupported

    rows = [
        [cell_text(c).replace(".", decimal) if isinstance(c, float) else cell_text(c) for c in row]
        for row in sheet.to_python()
    ]
    top, left = sheet.start or (0, 0)
    with suppress(MergedCellsNotSupported):
        for (first, column), (last, last_column) in sheet.merged_cell_ranges:
            if first >= top and left <= column == last_column < left + sheet.width:
                for row in rows[first - top + 1 : last - top + 1]:
                    row[column - left] = rows[first - top][column - left]
    return rows[max(0, skipped - top) :]


def read_excel(path: Path, source: Source, expected: Expectation) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    require_small_archive(path)
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _choose_sheet(path, workbook, source.get("sheet"))
            sheets = len(workbook.sheet_names)
    except CalamineError as error:
        raise InputError(
            f"{path} cannot be read as a workbook: {error}. Save it again without a password, "
            "or set `format:` under `data:`."
        ) from error
    decimal = Notation.from_options(source).decimal or "."
    rows = _sheet_rows(sheet, decimal, source.get("skip_rows", 0))
    if not any(map(extent, rows[:HEAD_ROWS])):
        raise InputError(f"{path}: the sheet '{sheet.name}' is empty.")
    layout = find_layout(rows[:HEAD_ROWS], source.get("header"), expected)
    table = trim(build_table(str(path), layout, rows[layout.start :]), source, expected)
    table.settled["usual_decimal"] = decimal
    if sheets > 1:
        table.notes.insert(0, f"Read the sheet '{sheet.name}', one of {sheets}.")
    return table


def read_parquet(path: Path, source: Source, expected: Expectation) -> Table:
    from nearkin.data.read import columnar

    return columnar.read_parquet(path)


def read_arff(path: Path, source: Source, expected: Expectation) -> Table:
    import arff

    with open_lines(path, source.get("encoding") or find_encoding(path)) as lines:
        # The library knows no date attribute, and would cut the fractions off an integer one.
        retyped = (
            _OTHER_TYPES.sub(lambda m: m[1] + ("string" if m["date"] else "numeric"), line)
            for line in lines
        )
        try:
            content = arff.load(retyped)
        except arff.ArffException as error:
            raise InputError(f"{path} cannot be read as ARFF: {error}") from error
    names = distinct_names(name for name, _ in content["attributes"])
    columns = [
        replace(Column.from_texts(name, map(cell_text, cells)), nominal=isinstance(kind, list))
        for name, (_, kind), cells in zip(
            names, content["attributes"], zip(*content["data"], strict=True), strict=False
        )
    ]
    return Table(str(path), columns, settled={"usual_decimal": "."})


def read_folder(path: Path, source: Source, expected: Expectation) -> Table:
    """Each file is a row, and the sub-folder that it lies in is its class."""
    inside = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
    files = [file for file in inside if not any(part.startswith(".") for part in file.parts)]
    files = [file for file in files if file.name.lower() not in ("thumbs.db", "desktop.ini")]
    classed = [file for file in files if len(file.parts) > 1]
    loose = len(files) - len(classed)
    files = classed or files
    if not files or files[0].suffix.lower() in (".csv", ".tsv", ".xlsx", ".png", ".jpg", ".jpeg"):
        raise InputError(
            f"{path} is a folder without text documents. Name the data file itself, or list "
            "several under `path:`."
        )
    require_memory(6.0 * sum((path / file).stat().st_size for file in files), str(path))
    documents = []
    for file in files:
        with open_lines(path / file, source.get("encoding") or find_encoding(path / file)) as lines:
            documents.append("".join(lines))
    columns = [
        Column.from_texts("file", (file.as_posix() for file in files)),
        Column.from_texts("text", documents),
    ]
    table = Table(str(path), columns, documents=True)
    if classed:
        table.columns.append(Column.from_texts(LABELS, (file.parts[0] for file in files)))
        table.labels = LABELS
        table.notes += [f"Skipped {counted(loose, 'file')} outside the class folders."] * (
            loose > 0
        )
    return table
