"""The part that each column plays in a study: as the user set it, or else as its kind suggests."""

from dataclasses import dataclass, field

from nearkin.common.errors import InputError, listing
from nearkin.config.settings import LoadSettings
from nearkin.data.prepare.kinds import Guess, Kind, guess_kind, is_counter_name
from nearkin.data.read.table import Table

_ROLE_SETTINGS = {"numeric": "number", "categorical": "category", "text": "text"}
_LAST_RESORTS = {
    Kind.PROSE: "text",
    Kind.NAMES: "text",
    Kind.COUNTER: "number",
    Kind.DATE: "number",
}
_MANY_CATEGORIES = 1 / 3  # of the columns; more than this shape a clustering
SPLIT_SETTINGS = {"group_columns": "group", "fold_columns": "column", "order_columns": "by"}
COLUMN_LISTS = ("ignore", "features", "describe", *_ROLE_SETTINGS, *SPLIT_SETTINGS)


@dataclass
class Roles:
    """The role and its reason, by column name in file order."""

    assigned: dict[str, tuple[str, str]] = field(default_factory=dict)
    id: str | None = None  # may also be a split's column
    guesses: dict[str, Guess] = field(default_factory=dict)  # of every column but the target
    stated: set[str] = field(default_factory=set)  # the columns whose role the settings decide
    predicting: dict[str, str] = field(default_factory=dict)  # how to use a column that is left out
    dates: list[str] = field(default_factory=list)  # number columns that are written as dates
    only_described: list[str] = field(default_factory=list)  # they profile clusters, and no more
    cautions: list[str] = field(default_factory=list)

    def having(self, *roles: str) -> list[str]:
        return [name for name, (role, _) in self.assigned.items() if role in roles]

    def having_features(self) -> list[str]:
        return self.shaping("number", "category", "text")

    def shaping(self, *roles: str) -> list[str]:
        return [name for name in self.having(*roles) if name not in self.only_described]

    def left_out(self, *kinds: Kind) -> list[str]:
        """The columns of these kinds that only a guess keeps from being features."""
        unused = (name for name in self.having("unused", "id") if name not in self.stated)
        return [name for name in unused if self.guesses[name].kind in kinds]

    def described(self) -> list[dict[str, str]]:
        return [
            {"name": name, "role": role, "reason": reason}
            for name, (role, reason) in self.assigned.items()
        ]


def named_in(table: Table, settings: LoadSettings, setting: str) -> list[str]:
    shown = SPLIT_SETTINGS.get(setting, setting)
    return [table.find(reference, shown) for reference in getattr(settings, setting) or ()]


def _set_by_user(table: Table, settings: LoadSettings, target: str | None, roles: Roles) -> None:
    """Give out the roles that leave a column out of the features."""
    assigned = roles.assigned
    for name in named_in(table, settings, "ignore"):
        assigned[name] = ("unused", "listed under `ignore`")
    for setting in ("group_columns", "fold_columns"):
        for name in named_in(table, settings, setting):
            assigned[name] = ("split", f"the `{SPLIT_SETTINGS[setting]}` of a split")
    if settings.id is not None and settings.id is not False:
        roles.id = table.find(settings.id, "id")
        assigned[roles.id] = ("id", "set by `id`")
    if target is not None:
        use = "compared with the clusters" if settings.task == "cluster" else "to be predicted"
        assigned[target] = ("target", use)
        if target in named_in(table, settings, "features"):
            raise InputError(f"'{target}' is the target, so it cannot be one of the `features`.")


def _forced_roles(table: Table, settings: LoadSettings) -> dict[str, tuple[str, str]]:
    forced: dict[str, tuple[str, str]] = {}
    for setting, role in _ROLE_SETTINGS.items():
        for name in named_in(table, settings, setting):
            if forced.setdefault(name, (role, f"listed under `{setting}`"))[0] != role:
                raise InputError(f"'{name}' is {forced[name][1]} and `{setting}`. Keep one.")
    return forced


def _role_when_wanted(guess: Guess) -> str:
    if guess.kind is Kind.CATEGORY:
        return "category"
    if guess.numeric or guess.kind is Kind.DATE:
        return "number"
    return "text" if guess.kind is Kind.PROSE else "category"


def _use_what_is_left(roles: Roles, spare: dict[str, Guess], clustering: bool) -> None:
    """With no other feature, use the text; failing that, a counter is a measurement after all."""
    for kind, role in _LAST_RESORTS.items():
        # A category or two beside texts are their labels, and the texts are what to cluster.
        enough = 3 if clustering and role == "text" else 1
        if roles.shaping("number", "text") or len(roles.shaping("category")) >= enough:
            return
        for name in (name for name, guess in spare.items() if guess.kind is kind):
            if role == "text" or spare[name].numeric:
                roles.assigned[name] = (role, f"{spare[name].reason}, and there is nothing else")


def _choose_id(roles: Roles, spare: dict[str, Guess]) -> None:
    unused = set(roles.having("unused"))
    for kind in (Kind.IDENTIFIER, Kind.COUNTER, Kind.NAMES):
        for name, guess in spare.items():
            if guess.kind is kind and guess.identifies and name in unused:
                roles.id, roles.assigned[name] = name, ("id", guess.reason)
                return


def _describe(table: Table, settings: LoadSettings, roles: Roles) -> None:
    """Note the columns under `describe`. The target profiles the clusters in any case."""
    wanted = named_in(table, settings, "features")
    for name in named_in(table, settings, "describe"):
        if name in wanted:
            raise InputError(f"'{name}' is listed under `features` and `describe`. Keep one.")
        if not roles.assigned[name][0] and name not in roles.only_described:
            roles.only_described.append(name)


def _settle_categories(roles: Roles, are_named: bool) -> None:
    """Categories shape the clusters when they are named, or are much of the table."""
    categories, numbers = roles.shaping("category"), roles.shaping("number")
    are_many = len(categories) > max(1, _MANY_CATEGORIES * len(numbers + categories))
    if roles.having("text") or not (are_named or are_many or not numbers):
        roles.only_described += categories
    for name in roles.only_described:
        role, reason = roles.assigned[name]
        if role == "text":
            raise InputError(f"describe: '{name}' is text. List numbers and categories only.")
        roles.assigned[name] = (role, f"{reason}; profiled, not clustered on")


def _counter_cautions(roles: Roles) -> list[str]:
    """A table that is sorted by an amount makes that amount look like a row counter."""
    names = [name for name in roles.left_out(Kind.COUNTER) if not is_counter_name(name)]
    if not names:
        return []
    return [
        f"Left out, because it seems only to number the rows: {listing(map(repr, names))}. To "
        f"cluster on a real measurement, set `numeric: [{listing(names)}]`."
    ]


def _check(table: Table, roles: Roles, clustering: bool) -> None:
    if clustering and roles.shaping("number") and (text := roles.having("text")):
        raise InputError(
            f"Clustering uses numbers or text, not both. Set `features: [{listing(text)}]` to "
            "cluster on the text, or leave it out."
        )
    if not roles.having_features():
        found = (f"{name} ({reason})" for name, (_, reason) in roles.assigned.items())
        need = "column to cluster on" if clustering else "column to learn from"
        raise InputError(
            f"{table.origin} has no {need}: {listing(found, most=8)}. Name columns under "
            "`features:` or `text:`, or set `delimiter:` under `data:` if they ran together."
        )


def _unit_cautions(spare: dict[str, Guess]) -> list[str]:
    units = [repr(name) for name, guess in spare.items() if guess.kind is Kind.WITH_UNITS]
    if not units:
        return []
    return [
        f"The numbers in {listing(units)} are left out, because their cells also hold units. "
        "Move the units to the header to use them."
    ]


def assign_roles(table: Table, settings: LoadSettings, target: str | None) -> Roles:
    roles = Roles(dict.fromkeys(table.names, ("", "")))
    _set_by_user(table, settings, target, roles)
    _describe(table, settings, roles)
    forced = _forced_roles(table, settings)
    wanted = set(named_in(table, settings, "features"))
    ordering = named_in(table, settings, "order_columns")
    clustering = settings.task == "cluster"
    spare: dict[str, Guess] = {}  # left out by a guess, which may yet be revised

    for column in table.columns:
        name = column.name
        if name == target:
            continue
        guess = roles.guesses[name] = guess_kind(table, column)
        if roles.assigned[name][0] or wanted or name in forced or name in ordering:
            roles.stated.add(name)
        if roles.assigned[name][0]:
            continue
        role, reason = forced.get(name) or (_role_when_wanted(guess), guess.reason)
        is_plain = name in forced or guess.kind in (Kind.NUMBER, Kind.CATEGORY)
        is_asked_for = name in wanted or (name in forced and role == "text")
        is_asked_for = is_asked_for or name in roles.only_described
        if name in ordering and not is_asked_for and not (is_plain and role == "number"):
            role, reason = "split", "the `by` of a split"
        elif not is_asked_for and not is_plain:
            role, spare[name] = "unused", guess
        elif not is_asked_for and wanted:
            role, reason = "unused", "not listed under `features`"
        if role == "number" and guess.kind is Kind.DATE and not (guess.numeric and name in forced):
            roles.dates.append(name)
            reason = "dates, as days since 1970"
        roles.assigned[name] = (role, reason)

    if not wanted:
        _use_what_is_left(roles, spare, clustering)
    if settings.id is None:
        _choose_id(roles, spare)
    if clustering:
        _settle_categories(roles, are_named=bool(wanted))
    _check(table, roles, clustering)
    roles.cautions = _unit_cautions(spare) + (_counter_cautions(roles) if clustering else [])
    return roles
