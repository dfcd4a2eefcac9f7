"""Finding whether the target depends on the rows' order in time."""

import numpy as np

from nearkin.common.errors import InputError
from nearkin.data.prepare.evidence import NOTHING, Share, bands, explained, serial_correlation
from nearkin.data.prepare.kinds import Kind, is_in_order
from nearkin.data.prepare.survey import Survey
from nearkin.data.read.column import Column
from nearkin.data.read.dates import find_day_first, read_dates
from nearkin.data.read.table import Table

_FEWEST_MOMENTS = 10
_NEAR_COPIES = 0.85  # the serial correlation of rows that hardly change from one to the next


def moments(table: Table, column: Column, numeric: bool) -> np.ndarray:
    """Each row's time as a number, and NaN where it has none that can be read."""
    if numeric:
        return column.numbers()
    readings = []
    for fallback in (False, True):
        try:
            day_first = find_day_first(table, column, fallback)
            readings.append(read_dates(table, column, day_first))
        except InputError:
            return np.full(len(column), np.nan)
        if day_first != fallback:  # the dates themselves settle it
            break
    # Where 01/02 could be either, the true reading is the one that jumps about less.
    return min(readings, key=lambda days: np.nansum(np.abs(np.diff(days))))


def wanders(values: np.ndarray, target: np.ndarray) -> bool:
    """Whether rows with near values share more than a smooth trend would give them."""
    order = np.argsort(values, kind="stable")
    place = np.linspace(-1, 1, len(order))
    trend = np.polynomial.legendre.legvander(place, 3)
    rest = target[order] - trend @ np.linalg.lstsq(trend, target[order])[0]
    return serial_correlation(rest).size > 0.3 and rest.var() > 1e-12


def dependence(survey: Survey, times: np.ndarray, groups: np.ndarray) -> Share:
    """How much the target follows the time. A group counts once."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(times)))
    rows = shuffled[np.unique(groups[shuffled], return_index=True)[1]]
    distinct, one_of_each = np.unique(times[rows], return_index=True)
    if len(distinct) < _FEWEST_MOMENTS:
        return NOTHING
    serial = serial_correlation(survey.target_axes[rows[one_of_each]])
    drift = explained(bands(times[rows]), survey.target_axes[rows])
    found = [serial] * (serial.size >= 0.1) + [drift]
    return max((share for share in found if share.is_real), default=NOTHING)


def _is_restated(survey: Survey, times: np.ndarray) -> bool:
    """Whether a feature says the same, as tenure does of the date of signing up."""
    known = np.isfinite(times)
    axes, centred = survey.features()[known], times[known] - times[known].mean()
    lengths = np.linalg.norm(axes, axis=0) * np.linalg.norm(centred)
    follows = np.abs(centred @ axes) >= 0.99 * lengths.clip(min=1e-300)
    return bool(follows.any()) and not wanders(times[known], survey.target_axes[known])


def find_time(survey: Survey, groups: np.ndarray) -> tuple[str, np.ndarray] | None:
    """The column of dates or times that the target follows most, with each sampled row's time."""
    found = []
    for name, guess in survey.roles.guesses.items():
        if guess.kind is Kind.DATE:
            times = moments(survey.table, survey.column(name), guess.numeric)
            is_time_of_day = not guess.numeric and not np.nanmax(np.abs(times), initial=0) >= 1
            if is_time_of_day and not is_in_order(times):
                continue
            share = dependence(survey, times, groups)
            if share.is_real and not _is_restated(survey, times):
                found.append((share.size, name, times))
    return max(found, key=lambda entry: entry[0])[1:] if found else None


def is_a_series(survey: Survey, groups: np.ndarray) -> bool:
    """Whether each row nearly repeats the one above, as readings over time do."""
    rows = np.sort(np.unique(groups, return_index=True)[1])
    target = serial_correlation(survey.target_axes[rows])
    if survey.is_sorted_by_target or not target.is_real or target.size < _NEAR_COPIES:
        return False
    features = survey.features()[rows]
    is_sorted_by_feature = any(is_in_order(axis) for axis in features.T)
    return not is_sorted_by_feature and serial_correlation(features).size >= _NEAR_COPIES


def can_hold_out_latest(survey: Survey, times: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the latest rows are whole groups, of the classes that earlier rows have."""
    times = np.nan_to_num(times, nan=np.nanmin(times))
    latest = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(latest, groups, times)
    if np.mean(latest[groups] - times) > np.ptp(times) / 4:
        return False  # the groups run side by side
    is_late = latest[groups] > np.quantile(latest[groups], 0.8)
    late, early = (set(survey.target[side].tolist()) for side in (is_late, ~is_late))
    if not survey.classes:
        return bool(late)
    return len(late) > 1 and np.isin(survey.target[is_late], list(early)).mean() > 0.9
