"""Text with a row on each line: commas, semicolons, tabs, pipes or runs of spaces between cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from nearkin.common.errors import InputError
from nearkin.common.memory import require_memory
from nearkin.data.read.grid import build_table, measured_columns, trim
from nearkin.data.read.layout import HEAD_ROWS, Expectation, Row, find_layout
from nearkin.data.read.notation import Notation, is_number
from nearkin.data.read.streams import (
    SAMPLE_BYTES,
    find_encoding,
    first_bytes,
    inner_suffix,
    open_lines,
)
from nearkin.data.read.table import Source, Table, name_key

SPACES = " "
_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", SPACES: "spaces"}
_ALIASES = {"\\t": "\t", "whitespace": SPACES, "\\s+": SPACES} | {
    word: mark for mark, name in _DELIMITERS.items() for word in (name, name[:-1])
}
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_LINES_JUDGED = 100

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


@dataclass(frozen=True)
class Dialect:
    encoding: str
    delimiter: str
    skipped: int  # lines at the top that are not even parsed
    quoted: bool = True


class _StrayQuote(InputError):
    pass


def _split_at_spaces(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [quoted.replace('""', '"') or bare for quoted, bare in _SPACED_CELL.findall(line)]


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces cut the lines into equally many cells, as they would not cut prose."""
    rows = [_split_at_spaces(line) for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    numbers = sum(is_number(cell) for row in rows[-10:] for cell in row)
    has_numbers = numbers >= max(1, len(rows[-10:]) - 1)
    return width > 1 and (count > 0.6 * len(rows) if has_numbers else count == len(rows) > 20)


def _separates_nothing(mark: str, lines: list[str]) -> bool:
    """Whether the one mark on the lines is only padding, or a decimal comma."""
    if mark == "\t":  # columns lined up with both spaces and tabs
        cells = [cell.strip() for cell in lines[-1].split("\t")]
        return any(c and not is_number(c) and all(map(is_number, c.split())) for c in cells)
    words = [word for line in lines[-10:] for word in line.split() if mark in word]
    if mark != "," or not all(re.fullmatch(r"-?\d+,\d+", word) for word in words):
        return False
    has_one_name = re.fullmatch(r"[^\W\d]\w*", lines[0].strip())
    return bool(has_one_name) or len(lines[-1].split()) > 1


def _frequent_marks(lines: list[str]) -> list[str]:
    return [mark for mark in "\t;|," if sum(mark in line for line in lines) > 0.6 * len(lines)]


def _guess_delimiter(head: list[str]) -> str:
    lines = [line for line in head if line.strip()][:_LINES_JUDGED]
    # A quoted cell may span lines, and what it holds says nothing of the delimiter.
    bare = [line for line in _QUOTED.sub("q", "".join(lines)).split("\n") if line.strip()]
    frequent = _frequent_marks(bare) or _frequent_marks(bare[len(bare) * 2 // 3 - 1 :])
    if len(frequent) == 1 and _separates_nothing(frequent[0], bare):
        frequent = []
    if not frequent:
        return SPACES if _is_spaced(lines) else "\t"  # a single column
    if len(frequent) > 1 and not re.search(r"\D,|,\D", "\n".join(bare[len(bare) // 2 :])):
        frequent = [mark for mark in frequent if mark != ","]  # commas only within numbers
    if len(frequent) == 1:
        return frequent[0]
    from clevercsv import Detector

    dialect = Detector().detect("".join(lines[-30:]), delimiters=frequent)
    return (dialect and dialect.delimiter) or frequent[0]


def _holds_bare_texts(path: Path, first_line: str, expected: Expectation) -> bool:
    """Whether each line is one text, whose commas and spaces separate nothing."""
    known = set(map(name_key, expected.names))
    cells = {name_key(cell) for cell in re.split(r'[,;|\t"\n]', first_line) if cell}
    return len(cells) == 1 if cells & known else inner_suffix(path) != ".csv"


def _find_dialect(path: Path, source: Source, expected: Expectation) -> Dialect:
    encoding = source.get("encoding") or find_encoding(path)
    skipped = source.get("skip_rows", 0)
    with open_lines(path, encoding) as lines:
        head = list(islice(lines, skipped, skipped + HEAD_ROWS))
    delimiter: str = source.get("delimiter", "")
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        delimiter, skipped, head = delimiter or hint[1], skipped + 1, head[1:]
    if not "".join(head).strip(' \t\n,;|"'):
        raise InputError(f"{path} is empty{' below `skip_rows:`' if skipped else ''}.")
    if expected.prose and not delimiter and _holds_bare_texts(path, head[0], expected):
        delimiter = source.get("usual_delimiter", "\t")
    delimiter = _ALIASES.get(delimiter, delimiter) if delimiter else _guess_delimiter(head)
    if len(delimiter) != 1:
        raise InputError(f"`delimiter: {delimiter}` must be one character, `tab` or `spaces`.")
    return Dialect(encoding, delimiter, skipped)


def _rows(lines: Iterable[str], dialect: Dialect, path: Path) -> Iterator[Row]:
    lines = islice(lines, dialect.skipped, None)
    if dialect.delimiter == SPACES:
        yield from map(_split_at_spaces, lines)
        return
    reader = csv.reader(
        (line.rstrip(" \n") + "\n" if line.endswith(" \n") else line for line in lines),
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,  # or one unclosed quote would swallow the rows after it
    )
    line = 0
    try:
        for row in reader:
            yield row
            line = reader.line_num
    except csv.Error:
        raise _StrayQuote(
            f"{path}, line {dialect.skipped + line + 1}: a quoted cell does not end at a "
            'separator. Close the quote, and write a quote inside a cell as "".'
        ) from None


def _read(path: Path, dialect: Dialect, source: Source, expected: Expectation) -> Table:
    require_memory(path.stat().st_size, str(path))
    with open_lines(path, dialect.encoding) as lines:
        rows = _rows(lines, dialect, path)
        head = list(islice(rows, HEAD_ROWS))
        layout = find_layout(head, source.get("header"), expected)
        body, spaced = head[layout.start :], dialect.delimiter == SPACES
        is_large = len(first_bytes(path, SAMPLE_BYTES)) == SAMPLE_BYTES
        decimal = Notation.from_options(source).decimal
        measured = measured_columns(body, len(layout.names), decimal) if is_large else {}
        if is_large and not spaced:
            from nearkin.data.read.arrow import read_regular_text

            if (table := read_regular_text(path, dialect, head, layout, measured)) is not None:
                return table
        return build_table(str(path), layout, chain(body, rows), measured, strict=spaced)


def read_delimited(path: Path, source: Source, expected: Expectation) -> Table:
    dialect = _find_dialect(path, source, expected)
    try:
        table = _read(path, dialect, source, expected)
    except _StrayQuote:
        if dialect.delimiter != "\t":
            raise
        # Tab-separated text is often written without quoting, so its quotes are punctuation.
        table = _read(path, replace(dialect, quoted=False), source, expected)
    between = _DELIMITERS.get(dialect.delimiter, repr(dialect.delimiter))
    shape = f"separated by {between}" if len(table.columns) > 1 else "in one column"
    table.notes.insert(0, f"Read as {dialect.encoding} text, {shape}.")
    if not table.named:
        table.settled["usual_delimiter"] = dialect.delimiter
    return trim(table, source, expected)
