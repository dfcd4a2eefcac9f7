"""Telling each column how its cells are written: the decimal mark, and what stands for a blank."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from nearkin.common.errors import InputError
from nearkin.data.read.matrices import as_columns, is_sparse
from nearkin.data.read.notation import Notation, evident_decimal
from nearkin.data.read.table import Source, Table, match_name


def mark_missing(table: Table, by_name: Mapping[str, list[object]]) -> Table:
    """Give the named columns their own markers, and all others the usual ones."""
    names = table.names
    own = {match_name(name, names): markers for name, markers in by_name.items()}
    columns = [replace(c, notation=c.notation.with_missing(own.get(c.name))) for c in table.columns]
    return replace(table, columns=columns)


def settle_missing(table: Table) -> Table:
    """Find the columns that `missing` names in a study's data. Further files go by their names."""
    by_name = {table.find(column, "missing"): own for column, own in table.missing.items()}
    return mark_missing(replace(table, settled=table.settled | {"missing": by_name}), by_name)


def apply_notation(table: Table, source: Source) -> Table:
    """Tell each column how to read its cells. A column without evidence follows the others."""
    if isinstance(source.get("missing"), Mapping) and source["missing"]:
        if is_sparse(table.matrix) and not table.may_be_dense:
            raise InputError(f"{table.origin} is a sparse matrix, so `missing:` names no column.")
        table = replace(as_columns(table), missing=dict(source["missing"]))
    notation = Notation.from_options(source)
    marks = [
        notation.decimal or column.notation.decimal or evident_decimal(column.texts or ())
        for column in table.columns
    ]
    evident, usual = set(marks) - {None}, (source | table.settled).get("usual_decimal")
    common = evident.pop() if len(evident) == 1 else None if evident else usual
    table.columns = [
        replace(column, notation=replace(notation, decimal=mark or common))
        for column, mark in zip(table.columns, marks, strict=True)
    ]
    if common:
        table.settled["usual_decimal"] = common
    if "," in marks and not notation.decimal:
        table.notes.append(f"{table.title}: Numbers have a decimal comma.")
    if table.matrix is not None and not is_sparse(table.matrix):
        table.matrix = notation.without_markers(table.matrix)
    if table.missing:
        with suppress(InputError):  # a further file may lack a column; `align` marks the others
            return settle_missing(table)
    return table
