"""Recognising dates and times, and putting them in order."""

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np

from nearkin.common.errors import InputError
from nearkin.data.read.column import Column
from nearkin.data.read.table import Table

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(st|nd|rd|th)?"
_TIME = r"\d\d?(:\d\d(:\d\d([.,]\d+)?)?|\.\d\d\.\d\d) ?([ap]\.?m\.?)? ?(z|utc|gmt|[+-]\d\d:?\d*)?"
_YEAR_LAST = r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>\d{4}|\d\d)"
_DATE = (
    rf"\d{{4}}[-/.年]\d\d?[-/.月]\d\d?日?|{_YEAR_LAST}|(19|20)\d\d[-/]\d\d|\d\d?/(19|20)\d\d"
    rf"|\d{{4}}[- ]?q[1-4]|([a-z]{{3,9}},? )?"
    rf"({_DAY}\.?[- /]?{_MONTH},?[- /]?\d{{2,4}}|{_MONTH}[- ]({_DAY},?[- ])?\d{{2,4}})"
)
_MOMENT = re.compile(rf"(?P<date>{_DATE})(,?[ t](?P<time>{_TIME}))?|{_TIME}", re.IGNORECASE)
_DATE_NAME = re.compile(r"\b(date(time)?|datum|fecha|dob|birthday|timestamp)\b|\w (at|on)$|^day$")
_SERIAL_OF_1970 = 25_569  # spreadsheets count days from the end of 1899
_SECONDS_A_DAY = 86_400


def _are_serials(numbers: np.ndarray) -> np.ndarray:
    return (numbers > 10_000) & (numbers < 80_000)  # from 1927 to 2119


def _are_run_together(numbers: np.ndarray) -> np.ndarray:
    return (numbers > 1800_00_00) & (numbers < 2200_00_00)


def holds_dates(column: Column, texts: Iterable[str]) -> bool:
    """Whether a column's distinct `texts` are dates or times of day."""
    sample = list(islice(texts, 200))
    found = sum(bool(_MOMENT.fullmatch(text)) for text in sample)
    if found > len(sample) / 10:  # a spreadsheet shows a date without its format as a number
        found += int(_are_serials(column.notation.read(sample)[0]).sum())
    if found <= 0.8 * len(sample) and (spelling := column.notation.date_format):
        found = int(np.isfinite(_parse(sample, spelling)).sum())
    return found > 0.8 * len(sample)


def holds_numbered_dates(name: str, numbers: np.ndarray) -> bool:
    """Whether a column called a date holds a spreadsheet's day numbers, or 20240131."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", name).lower().strip()
    if not _DATE_NAME.search(words):
        return False
    return bool(_are_serials(numbers).all() or _are_run_together(numbers).all())


def _parse(texts: list[str], spelling: str) -> np.ndarray:
    """Days since 1970, or NaN."""
    import pandas as pd

    try:
        moments = pd.to_datetime(texts, format=spelling, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise InputError(f"The date format {spelling} is not valid: {error}.") from error
    return np.asarray((moments - pd.Timestamp("1970", tz="UTC")).total_seconds()) / _SECONDS_A_DAY


def find_day_first(table: Table, column: Column, fallback: bool | None = None) -> bool | None:
    """Whether 01/02/2024 is in February, judged by the other dates. None if it never matters."""
    texts, cells = column.typed
    found = [_MOMENT.fullmatch(text) for text in texts]
    parts = [(int(m["first"]), int(m["second"])) if m and m["first"] else (0, 0) for m in found]
    first, second = np.array(parts).reshape(-1, 2).T
    if column.notation.date_format or (first == second).all():
        return fallback
    if first.max() > 12 or second.max() > 12:
        return bool((first > 12).sum() >= (second > 12).sum())
    if all(m["mark"] == "." for m in found if m and m["first"]):
        return True  # no country puts the month first between points
    if fallback is None:
        raise table.fault(
            column,
            (first != second)[cells],
            "may have the day or the month first. Under `data:`, set `date_format:` to "
            'its spelling, such as "%d/%m/%Y" or "%m/%d/%Y".',
        )
    return fallback


def _year_first(text: str, day_first: bool | None) -> str:
    """A spelling that pandas can read in one way only; empty for what is no date."""
    if not (found := _MOMENT.fullmatch(text)):
        return ""
    date, time = (found["date"], found["time"] or "") if found["date"] else ("1970-01-01", text)
    if found["first"]:
        day, month = found.group("first", "second")[:: 1 if day_first else -1]
        year = int(found["year"])
        if int(month) > 12:
            return ""
        date = f"{year + (0 if year > 99 else 2000 if year < 69 else 1900)}-{month:0>2}-{day:0>2}"
    elif short := re.fullmatch(r"([a-zA-Z]+)[- ](\d\d)", date):  # a spreadsheet's Jan-24
        date = f"1 {short[1]} {short[2]}"
    elif quarter := re.fullmatch(r"(\d{4}).?[qQ](\d)", date):
        date = f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}"
    date = re.sub("[年月]", "-", date).removesuffix("日")
    time = re.sub(r"^(\d+)\.(\d+)\.", r"\1:\2:", time)
    return f"{date} {time}".strip()


def read_dates(table: Table, column: Column, day_first: bool | None) -> np.ndarray:
    """Each row's days since 1970, NaN for a blank."""
    texts, cells = column.typed
    spelling = column.notation.date_format
    numbers = column.notation.read([text if ":" not in text else "" for text in texts])[0]
    days = _parse(texts, spelling) if spelling else np.full(len(texts), np.nan)
    days = np.where(np.isnan(days) & _are_serials(numbers), numbers - _SERIAL_OF_1970, days)
    # `date_format` is shared by all columns and files, and some may spell their dates out.
    rest = [
        position
        for position in np.flatnonzero(np.isnan(days)).tolist()
        if not (spelling and re.match(_YEAR_LAST, texts[position]))
    ]
    plain = _are_run_together(numbers)
    spelled = [texts[p][:8] if plain[p] else _year_first(texts[p], day_first) for p in rest]
    days[rest] = _parse(spelled, "mixed")
    blank = column.is_blank()
    if (wrong := np.isnan(days)[cells] & ~blank).any():
        fit = f"does not fit `date_format: {spelling}`" if spelling else "is no known form of date"
        raise table.fault(column, wrong, f"{fit}. Correct it, or set `date_format:` under `data:`.")
    return np.where(blank, np.nan, days[cells])


def respell_dates(table: Table, column: Column, spelling: str) -> Column:
    """Dates in a format that their file declares, written year first."""
    texts, cells = column.typed
    days = _parse(texts, spelling)
    if (wrong := np.isnan(days)[cells] & ~column.is_blank()).any():
        raise table.fault(column, wrong, f"does not fit its declared format, {spelling}.")
    moments = np.round(days * _SECONDS_A_DAY * 1000).astype("datetime64[ms]")
    spelled = np.where(np.isnan(days), "", np.datetime_as_string(moments, "auto"))
    return Column.from_texts(column.name, spelled.tolist(), cells, literal=True)
