"""Excel and OpenDocument workbooks."""

from typing import Any

from nearkin.common.errors import InputError, listing
from nearkin.data.read.column import cell_text
from nearkin.data.read.grid import grid_table
from nearkin.data.read.headings import extent
from nearkin.data.read.layout import HEAD_ROWS, Expectation
from nearkin.data.read.notation import Notation
from nearkin.data.read.streams import DataFile, require_small_archive
from nearkin.data.read.table import Source, Table, match_name


def _open_sheet(workbook: Any, name: str) -> tuple[Any, list[Any]]:
    """A sheet and its merged cells, which the library cannot list for OpenDocument."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _choose_sheet(file: DataFile, workbook: Any, wanted: str | int | None) -> tuple[Any, list[Any]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names = workbook.sheet_names
    grids = {s.name: s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet}
    if wanted is None:
        shown = [n for n, s in grids.items() if s.visible == SheetVisibleEnum.Visible] or [*grids]
    elif isinstance(wanted, int) and 0 < abs(wanted) <= len(names):
        shown = [names[wanted - 1 if wanted > 0 else wanted]]
    elif (name := match_name(str(wanted), names)) is not None:
        shown = [name]
    else:
        raise InputError(f"{file} has no sheet '{wanted}'. Its sheets are: {listing(names)}.")
    if not (sheets := [_open_sheet(workbook, name) for name in shown if name in grids]):
        raise InputError(
            f"{file}: the sheet '{listing(shown or names)}' holds a chart or macros, and no cells. "
            "Name another with `sheet:` under `data:`."
        )
    # A cover sheet or a page of notes is far smaller than the data.
    sizes = [sheet.height * sheet.width for sheet, _ in sheets]
    return next(s for s, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 10)


def _sheet_rows(sheet: Any, merged: list[Any], decimal: str, skipped: int) -> list[list[str]]:
    """The cells as text, from the first column in use. A cell merged over rows is in each."""
    rows = [
        [cell_text(c).replace(".", decimal) if isinstance(c, float) else cell_text(c) for c in row]
        for row in sheet.to_python()
    ]
    top, left = sheet.start or (0, 0)
    for (first, column), (last, last_column) in merged:
        if first >= top and left <= column == last_column < left + sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows[max(0, skipped - top) :]


def read_excel(file: DataFile, source: Source, expected: Expectation) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    require_small_archive(file)
    try:
        with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet, merged = _choose_sheet(file, workbook, source.get("sheet"))
            sheets = len(workbook.sheet_names)
    except PasswordError as error:
        raise InputError(f"{file} has a password. Save it again without one.") from error
    except CalamineError as error:
        raise InputError(
            f"{file} cannot be read as a workbook: {error}. Check that it is whole and has no "
            "password, or set `format:` under `data:`."
        ) from error
    decimal = Notation.from_options(source).decimal or "."
    rows = _sheet_rows(sheet, merged, decimal, source.get("skip_rows", 0))
    if not any(map(extent, rows[:HEAD_ROWS])):
        raise InputError(f"{file}: the sheet '{sheet.name}' is empty.")
    table = grid_table(str(file), rows, source, expected)
    table.settled["usual_decimal"] = decimal
    if sheets > 1:
        table.notes.insert(0, f"Read the sheet '{sheet.name}', one of {sheets}.")
    return table
