"""Checking the guessed roles against the target, so that nothing leaks and nothing useful goes."""

from dataclasses import dataclass, field

import numpy as np

from nearkin.common.errors import listing
from nearkin.data.prepare import order
from nearkin.data.prepare.evidence import bands, explained, said_by_columns, said_by_words
from nearkin.data.prepare.groups import find_groups, fixes_target, own_groups
from nearkin.data.prepare.kinds import Kind, is_counter_name, is_in_order
from nearkin.data.prepare.roles import Roles
from nearkin.data.prepare.survey import Survey
from nearkin.data.read.table import Table

_FEWEST_ROWS = 20
_FEWEST_IDS = 20  # fewer are sites or batches, and too few to split by on their name alone
_ROWS_TO_LEARN, _LEVELS_TO_LEARN, _MOST_LEVELS = 10, 40, 1000


@dataclass
class Structure:
    """What a default split must respect."""

    groups: list[str] = field(default_factory=list)
    in_time: bool = False
    time: str | None = None


def review_roles(table: Table, target: np.ndarray, roles: Roles) -> Structure:
    """Revise `roles` in place, and give it a caution for each doubtful column."""
    if len(table) < _FEWEST_ROWS:
        return Structure()
    survey = Survey(table, target, roles)
    _review_texts(survey)
    names, groups = find_groups(survey)
    repeating_ids = _review_ids(survey, names)
    if not names and repeating_ids:
        names, groups = repeating_ids[:1], own_groups(survey.levels(repeating_ids[0]))
    _leave_out_groups(survey, names, groups)
    structure = Structure(names)
    _review_order_columns(survey)
    _review_time(survey, groups, structure)
    _name_what_predicts(survey, groups, structure)
    return structure


def _review_texts(survey: Survey) -> None:
    """Free text is used when it says more about the target than all the other columns do."""
    roles = survey.roles
    for name in roles.left_out(Kind.PROSE, Kind.NAMES):
        said = said_by_words(survey.column(name), survey.target_axes)
        if not said.is_real:
            continue
        is_prose = roles.guesses[name].kind is Kind.PROSE
        if is_prose and said.size > said_by_columns(survey.features(), survey.target_axes).size:
            roles.assigned[name] = ("text", "free text that predicts the target")
        else:
            roles.predicting[name] = "text"


def _review_ids(survey: Survey, groups: list[str]) -> list[str]:
    """An id that repeats and predicts is a category. Returns the others that repeat."""
    roles, repeating = survey.roles, []
    for name, guess in roles.guesses.items():
        if name in groups or not (guess.kind is Kind.IDENTIFIER or name == roles.id):
            continue
        codes = survey.levels(name)
        levels, filled = codes.max() + 1, np.count_nonzero(codes >= 0)
        if not _FEWEST_IDS <= levels < filled:
            continue
        is_common = filled >= _ROWS_TO_LEARN * levels and levels <= _MOST_LEVELS
        # A few rows with one class each are the records of one case, not a kind of case.
        is_few = levels <= _LEVELS_TO_LEARN and not (
            survey.classes and fixes_target(codes, survey.target)
        )
        is_category = (is_common or is_few) and explained(codes, survey.target_axes).is_real
        if is_category and name in roles.left_out(Kind.IDENTIFIER):
            roles.assigned[name] = ("category", f"{levels:,} codes that predict the target")
        elif roles.assigned[name][0] in ("unused", "id"):
            repeating.append(name)
    features = survey.features()
    return sorted(repeating, key=lambda n: -explained(own_groups(survey.levels(n)), features).size)


def _leave_out_groups(survey: Survey, names: list[str], groups: np.ndarray) -> None:
    roles, one_of_each = survey.roles, np.unique(groups, return_index=True)[1]
    for name in names:
        if name in roles.stated or name == roles.id or roles.having_features() == [name]:
            continue
        if roles.guesses[name].kind is Kind.NUMBER:
            numbers = survey.column(name).numbers()
            amount = explained(bands(numbers[one_of_each]), survey.target_axes[one_of_each])
            if amount.is_real and not is_in_order(numbers):
                continue  # an amount that predicts the target of other groups too
        roles.assigned[name] = ("split", "marks related rows, which stay on one side of a split")


def _review_order_columns(survey: Survey) -> None:
    """A key that rises through a sorted file is no feature. A dose that sets the target is one."""
    roles = survey.roles
    for name in roles.having("number") if survey.is_sorted_by_target else ():
        numbers = survey.column(name).numbers()
        is_key = is_in_order(numbers) and not (numbers % 1).any() and len(np.unique(numbers)) > 10
        if is_key and name not in roles.stated and roles.having_features() != [name]:
            roles.assigned[name] = ("unused", "rises or falls with the file's order")
    if survey.classes or survey.is_sorted_by_target:
        return
    for name in roles.left_out(Kind.COUNTER):
        numbers = survey.column(name).numbers()
        if is_counter_name(name) or not explained(bands(numbers), survey.target_axes).is_real:
            continue
        if not order.wanders(numbers, survey.target_axes):
            roles.assigned[name] = ("number", "different in every row, and predicts the target")
            roles.id = None if roles.id == name else roles.id


def _review_time(survey: Survey, groups: np.ndarray, structure: Structure) -> None:
    name: str | None = None
    if found := order.find_time(survey, groups):
        name, times = found
    elif order.is_a_series(survey, groups):
        times = survey.rows.astype(float)
    else:
        return
    if order.can_hold_out_latest(survey, times, groups):
        structure.in_time, structure.time = True, name
    elif name:
        survey.roles.cautions.append(
            f"The target changes with '{name}', but the latest rows cannot be held out alone: "
            "they lack classes, or belong with earlier rows. The score may be too good for "
            "later rows."
        )


def _name_what_predicts(survey: Survey, groups: np.ndarray, structure: Structure) -> None:
    """A caution about the columns that a guess left out, although they predict the target."""
    roles, rows = survey.roles, np.unique(groups, return_index=True)[1]
    for name in roles.left_out(Kind.COUNTER, Kind.NUMBER, Kind.IDENTIFIER, Kind.EMPTY, Kind.NAMES):
        guess, codes = roles.guesses[name], survey.levels(name)
        ways = {"categorical": codes}
        if guess.numeric and guess.kind is Kind.EMPTY:
            ways = {"categorical": np.minimum(codes, 0)}  # whether it is filled
        elif guess.numeric and not (guess.kind is Kind.IDENTIFIER and survey.is_sorted_by_target):
            ways["numeric"] = bands(survey.column(name).numbers())
        for setting, codes in ways.items():
            if explained(codes[rows], survey.target_axes[rows]).is_real:
                roles.predicting[name] = setting
    names = [
        n for n in roles.left_out(*Kind) if n in roles.predicting and n not in structure.groups
    ]
    if names:
        left_out = listing(f"'{name}' ({roles.assigned[name][1]})" for name in names)
        remedies = listing(f"`{roles.predicting[name]}: [{name}]`" for name in names)
        roles.cautions.append(
            f"Left out, although related to the target: {left_out}. To use a column that is a "
            f"real input, state its kind: {remedies}."
        )
