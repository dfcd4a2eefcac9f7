"""Weka's ARFF, split into words as Weka does it. Python's libraries refuse its own files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from nearkin.common.errors import InputError, listing
from nearkin.common.memory import require_memory
from nearkin.data.read.column import Column
from nearkin.data.read.dates import respell_dates
from nearkin.data.read.layout import Expectation
from nearkin.data.read.streams import DataFile, find_encoding, open_text
from nearkin.data.read.table import Source, Table, distinct_names

# A quoted word, a comment, a bare word, a brace, a stray quote, or nothing between two commas.
_WORD = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[^\s,%'"{}]+|[{}'"]|(?<=,)(?=\s*,)"""
)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_FIELD = re.compile(r"'[^']*'|([a-zA-Z])\1*|%")
_STRPTIME = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "%": "%%"} | {
    java: f"%{code}" for java, code in zip("yMdDEHhmsSaZXz", "YmdjaHIMSfpzzZ", strict=True)
}

Lines = Iterator[tuple[int, list[str]]]


@dataclass
class _Attribute:
    name: str
    kind: str  # numeric, nominal, string or date
    levels: list[str] = field(default_factory=list)
    date_format: str = ""

    @property
    def zero(self) -> str:
        """What a sparse row means by leaving the attribute out."""
        return self.levels[0] if self.levels else "0" if self.kind == "numeric" else "?"


def _unquoted(word: str) -> str:
    if not word.startswith(("'", '"')):
        return word
    return re.sub(r"\\(.)", lambda escape: _ESCAPED.get(escape[1], escape[1]), word[1:-1])


def _lines(file: DataFile, text: Iterable[str]) -> Lines:
    """The number and the words, still quoted, of each line that has any."""
    for number, line in enumerate(text, 1):
        words = _WORD.findall(line)
        if words and words[-1].startswith("%"):
            words.pop()
        if "'" in words or '"' in words:
            raise InputError(f"{file}, line {number}: a quote is not closed. Close it.")
        if words:
            yield number, words


def _strptime_field(java: re.Match[str]) -> str:
    text = java[0]
    return text[1:-1] if text[0] == "'" else _STRPTIME.get(text) or _STRPTIME.get(text[0], text)


def _attribute(place: str, name: str, kind: str, details: list[str]) -> _Attribute:
    if kind == "{" and "}" in details:
        return _Attribute(name, "nominal", details[: details.index("}")])
    if kind in ("numeric", "real", "integer"):  # a range may follow, which Weka ignores too
        return _Attribute(name, "numeric")
    if kind == "string":
        return _Attribute(name, kind)
    if kind == "date":
        java = _unquoted(details[0]) if details else "yyyy-MM-dd'T'HH:mm:ss"
        return _Attribute(name, kind, date_format=_JAVA_FIELD.sub(_strptime_field, java))
    if kind == "relational":
        raise InputError(
            f"{place}: '{name}' is a relational attribute, a table within each row, which is not "
            "read. Flatten it first, as Weka's MultiInstanceToPropositional filter does."
        )
    raise InputError(f"{place}: '{name}' needs a type: numeric, string, date or {{its, levels}}.")


def _header(file: DataFile, lines: Lines) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, (keyword, *words) in lines:
        if keyword.lower() == "@data" and attributes:
            return attributes
        if keyword.lower() == "@attribute" and len(words) > 1:
            place = f"{file}, line {number}"
            attributes.append(_attribute(place, _unquoted(words[0]), words[1].lower(), words[2:]))
        elif keyword.lower() != "@relation":
            raise InputError(
                f"{file} cannot be read as ARFF: line {number} should be @attribute with a name "
                "and a type, or @data. Correct it, or set `format:` under `data:`."
            )
    raise InputError(f"{file} cannot be read as ARFF: it ends before @data.")


def _row(place: str, words: list[str], zeros: list[str]) -> list[str]:
    if len(words) > 3 and words[-3] == "{":
        if not re.fullmatch(r"1(\.0*)?", words[-2]):
            raise InputError(
                f"{place}: the row has the weight {words[-2]}, and a study counts every row "
                "alike. Remove the weights, or repeat the rows."
            )
        words = words[:-3]
    if words[0] != "{":
        if len(words) != len(zeros):
            raise InputError(f"{place}: {len(words)} values for {len(zeros)} attributes.")
        return words
    row, indices = zeros.copy(), words[1:-1:2]
    is_valid = all(index.isdecimal() and int(index) < len(row) for index in indices)
    if not is_valid or words[-1] != "}" or len(words) % 2:
        raise InputError(f"{place}: expected {{index value, …}}, with indices below {len(row)}.")
    for index, value in zip(indices, words[2::2], strict=True):
        row[int(index)] = value
    return row


def _column(table: Table, name: str, attribute: _Attribute, words: Iterable[str]) -> Column:
    raw = Column.from_texts(name, words)
    texts = ("" if word == "?" else _unquoted(word) for word in raw.typed[0])
    column = Column.from_texts(name, texts, raw.cells)
    if attribute.kind == "nominal":
        levels = Column.from_texts(name, map(_unquoted, attribute.levels)).typed[0]
        known = {"", *levels}
        if (stray := np.array([text not in known for text in column.typed[0]])).any():
            problem = f"is not among the declared levels: {listing(levels)}. Correct it, or add it."
            raise table.fault(column, stray[column.cells], problem)
        return replace(column, nominal=True)
    if attribute.kind == "date":
        return respell_dates(table, column, attribute.date_format)
    return replace(column, literal=attribute.kind == "string").as_exported()


def read_arff(file: DataFile, source: Source, expected: Expectation) -> Table:
    rows: list[list[str]] = []
    with open_text(file, find_encoding(file, source)) as text:
        lines = _lines(file, text)
        attributes = _header(file, lines)
        zeros = [attribute.zero for attribute in attributes]
        for number, words in lines:
            rows.append(_row(f"{file}, line {number}", words, zeros))
            if len(rows) % 1000 == 0:  # sparse rows can make a small file a huge table
                require_memory(24.0 * len(rows) * len(zeros), str(file))
    # The first column, of row numbers, lets a fault name its row while the others are made.
    table = Table(str(file), [Column("", np.arange(len(rows)))], settled={"usual_decimal": "."})
    names = distinct_names(attribute.name for attribute in attributes)
    parts = zip(names, attributes, zip(*rows, strict=True), strict=False)
    return replace(table, columns=[_column(table, *part) for part in parts])
