"""Fitting content to a page: a contents list from its headings, and wide tables in pieces."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from nearkin.common.words import number

_HEADING = re.compile(r"<h2>(.*?)</h2>", re.DOTALL)  # a user's text is escaped, so it cannot match
_LETTERS_ACROSS = 100  # of a printed page
_PADDING, _WRAPPED = 2.5, 24


def outline(body: str) -> tuple[Markup, list[tuple[str, str]]]:
    """The body with an anchor at each section, and each section's anchor and title."""
    sections: dict[str, str] = {}

    def anchored(heading: re.Match[str]) -> str:
        title = Markup(heading[1]).striptags()
        anchor = "-".join(re.findall(r"\w+", title.lower()))
        anchor += f"-{len(sections)}" * (anchor in sections)
        sections[anchor] = title
        return f'<h2 id="{anchor}">{heading[1]}</h2>'

    return Markup(_HEADING.sub(anchored, body)), list(sections.items())


def pieces(
    columns: Sequence[str],
    rows: Sequence[Mapping[str, Any]],
    text: Collection[str],
    headings: Mapping[str, str],
) -> list[list[str]]:
    """The columns in runs that each fit a sheet of paper, and each start with the rows' names."""

    def width(column: str) -> float:
        cells = (row.get(column, "") for row in rows)
        shown = (str(c) if column in text or isinstance(c, Markup) else number(c) for c in cells)
        words = str(headings.get(column, column)).split()
        return _PADDING + min(_WRAPPED, max(map(len, [*shown, *words])))

    named = 2 if list(columns[1:2]) == ["row"] else 1
    names, widths = list(columns[:named]), {column: width(column) for column in columns}

    def runs_within(letters: int) -> list[list[str]]:
        runs = [list(names)]
        for column in columns[named:]:
            if len(runs[-1]) > named and sum(widths[c] for c in (*runs[-1], column)) > letters:
                runs.append(list(names))
            runs[-1].append(column)
        return runs

    fewest = len(runs_within(_LETTERS_ACROSS))
    ways = map(runs_within, range(_LETTERS_ACROSS // 2, _LETTERS_ACROSS + 1, 5))
    return next(runs for runs in ways if len(runs) == fewest)  # the narrowest is the most even
