"""How a text file separates and quotes its cells, judged from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from nearkin.common.errors import InputError
from nearkin.data.read.layout import HEAD_ROWS, Expectation
from nearkin.data.read.notation import is_number
from nearkin.data.read.streams import DataFile, find_encoding, open_text
from nearkin.data.read.table import Source, name_key

SPACES = " "
DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", SPACES: "spaces"}
_ALIASES = {"\\t": "\t", "whitespace": SPACES, "\\s+": SPACES} | {
    word: mark for mark, name in DELIMITERS.items() for word in (name, name[:-1])
}
_SPACED_CELL = {q: re.compile(rf"{q}((?:[^{q}]|{q}{q})*){q}(?!\S)|(\S+)") for q in "\"'"}
_QUOTED_CELL = {
    q: re.compile(rf"(^|[,;|\t]) *{q}([^{q}]|{q}{q})*{q} *($|[,;|\t])|\d +{q}[^{q}]*{q}( +\d|$)")
    for q in "\"'"
}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_LINES_JUDGED = 100


@dataclass(frozen=True)
class Dialect:
    encoding: str
    delimiter: str
    quote: str | None
    skipped: int  # lines at the top that are not even parsed


def split_at_spaces(line: str, quote: str | None) -> list[str]:
    if line.startswith("# "):
        return [line.strip()]  # a comment stays whole, however many words it has
    if not quote or quote not in line:
        return line.split()
    cells = _SPACED_CELL[quote].findall(line)
    return [quoted.replace(quote * 2, quote) or bare for quoted, bare in cells]


def _guess_quote(lines: list[str]) -> str:
    """Single quotes count only where they are the rule, since prose has them too."""
    single, double = (sum(bool(_QUOTED_CELL[q].search(line)) for line in lines) for q in "'\"")
    is_usual = single > len(lines) / 4 or _QUOTED_CELL["'"].search(lines[0])
    return "'" if is_usual and single > double else '"'


def _is_spaced(lines: list[str], quote: str) -> bool:
    """Whether spaces cut the lines into equally many cells, as they would not cut prose."""
    rows = [split_at_spaces(line, quote) for line in lines]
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


def _fit(mark: str, lines: list[str]) -> tuple[int, int]:
    """How many lines the mark cuts into the usual number of cells, and how many are numbers."""
    rows = [line.split(mark) for line in lines]
    even = Counter(len(row) for row in rows if len(row) > 1).most_common(1)[0][1]
    return even, sum(is_number(cell.strip()) for row in rows[-10:] for cell in row)


def _guess_delimiter(lines: list[str], quote: str) -> str:
    lines = [line for line in lines if not line.startswith("# ")] or lines
    # A quoted cell may span lines, and what it holds says nothing of the delimiter.
    unquoted = re.sub(f"{quote}[^{quote}]*{quote}", "q", "".join(lines))
    bare = [line for line in unquoted.split("\n") if line.strip()]
    frequent = _frequent_marks(bare) or _frequent_marks(bare[len(bare) * 2 // 3 - 1 :])
    if not frequent or (len(frequent) == 1 and _separates_nothing(frequent[0], bare)):
        return SPACES if _is_spaced(lines, quote) else "\t"  # a single column
    if len(frequent) > 1 and not re.search(r"\D,|,\D", "\n".join(bare[len(bare) // 2 :])):
        frequent = [mark for mark in frequent if mark != ","]  # commas only within numbers
    return max(frequent, key=lambda mark: _fit(mark, bare)) if frequent[1:] else frequent[0]


def _holds_bare_texts(file: DataFile, first_line: str, expected: Expectation) -> bool:
    """Whether each line is one text, whose commas and spaces separate nothing."""
    known = set(map(name_key, expected.names))
    cells = {name_key(cell) for cell in re.split(r"[,;|\t\"'\n]", first_line) if cell}
    return len(cells) == 1 if cells & known else file.suffix != ".csv"


def find_dialect(file: DataFile, source: Source, expected: Expectation) -> Dialect:
    encoding = find_encoding(file, source)
    skipped = source.get("skip_rows", 0)
    with open_text(file, encoding) as text:
        head = list(islice(text, skipped, skipped + HEAD_ROWS))
    delimiter: str = source.get("delimiter", "")
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        delimiter, skipped, head = delimiter or hint[1], skipped + 1, head[1:]
    if not "".join(head).strip().strip(' \t\n,;|"'):
        raise InputError(f"{file} is empty{' below `skip_rows:`' if skipped else ''}.")
    if expected.prose and not delimiter and _holds_bare_texts(file, head[0], expected):
        delimiter = source.get("usual_delimiter", "\t")
    lines = [line for line in head if line.strip()][:_LINES_JUDGED]
    quote = _guess_quote(lines) if any("'" in line for line in lines) else '"'
    delimiter = _ALIASES.get(delimiter, delimiter) if delimiter else _guess_delimiter(lines, quote)
    if len(delimiter) != 1:
        raise InputError(f"`delimiter: {delimiter}` must be one character, `tab` or `spaces`.")
    return Dialect(encoding, delimiter, quote, skipped)
