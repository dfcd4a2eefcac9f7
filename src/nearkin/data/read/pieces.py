"""Reading a large file a piece at a time, with each cell meaning what it would in the whole file.

A first pass gathers what only the whole file can tell: its columns, and their decimal marks.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from nearkin.common.errors import InputError
from nearkin.data.read.column import Column
from nearkin.data.read.delimited import delimited_pieces
from nearkin.data.read.formats import find_format
from nearkin.data.read.layout import Expectation
from nearkin.data.read.markers import apply_notation
from nearkin.data.read.sources import read_source, reading
from nearkin.data.read.streams import DataFile, unpacked
from nearkin.data.read.table import Source, Table

Pieces = Callable[[], Iterator[Table]]  # each call reads the file from its start

PIECE_BYTES = 4 * 2**20
_MARKED_CELLS = 200  # as many as decide a column's decimal mark


@contextmanager
def in_pieces(source: Source, expected: Expectation) -> Iterator[Pieces]:
    """A small file is one piece, and so is one whose format must be read whole."""
    paths = source.get("path", ())
    is_one_table = len(paths) == 1 and not (source.get("labels") or source.get("transpose"))
    if is_one_table and (path := Path(paths[0]).expanduser()).exists():
        with ExitStack() as stack:
            with reading(path):
                file = stack.enter_context(unpacked(path))
                raw = _raw_pieces(file, source, expected)
                columns = _survey(raw, source, file) if raw else {}
            if raw:
                yield partial(_settled, raw, columns, source)
                return
    table = read_source(source, expected)
    yield lambda: iter([table])


def _raw_pieces(file: DataFile, source: Source, expected: Expectation) -> Pieces | None:
    kind = source.get("format") or find_format(file)
    if kind == "delimited" and file.size > PIECE_BYTES:
        return delimited_pieces(file, source, expected, PIECE_BYTES)
    if kind == "parquet" or (kind == "json_lines" and file.size > PIECE_BYTES):
        from nearkin.data.read import columnar  # here, so that other formats skip pandas

        return partial(columnar.PIECES[kind], file, source, PIECE_BYTES)
    return None


def _survey(raw: Pieces, source: Source, file: DataFile) -> dict[str, Column]:
    """Each column of the file with its notation, and no cells but those that are evidence of it."""
    first: dict[str, Column] = {}
    marked: dict[str, dict[str, None]] = {}
    table = None
    for table in filter(len, raw()):
        for column in table.columns:
            first.setdefault(column.name, replace(column, cells=np.empty(0), texts=None))
            found = marked.setdefault(column.name, {})
            texts = (t for t in column.texts or () if ("," in t or "." in t) and t not in found)
            found |= dict.fromkeys(islice(texts, _MARKED_CELLS - len(found)))
    if table is None:
        raise InputError(f"{file} has no rows of data.")
    evidence = [replace(column, texts=list(marked[name])) for name, column in first.items()]
    settled = apply_notation(replace(table, columns=evidence), source)
    return {column.name: column for column in settled.columns}


def _settled(raw: Pieces, whole: dict[str, Column], source: Source) -> Iterator[Table]:
    start = 0
    for table in filter(len, raw()):
        table, rows = apply_notation(table, source), len(table)
        own = {column.name: column for column in table.columns}
        table.columns = [
            replace(own[name], notation=column.notation, literal=column.literal)
            if name in own
            else Column(name, np.full(rows, np.nan))
            for name, column in whole.items()
        ]
        yield replace(table, kept=np.arange(start, start + rows))
        start += rows
