"""Matching the columns of a further file to those of the study's data."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from nearkin.common.errors import InputError, listing
from nearkin.data.read.markers import mark_missing
from nearkin.data.read.matrices import as_columns
from nearkin.data.read.table import Table, match_name


def _by_name(table: Table, names: Sequence[str]) -> dict[str, str]:
    """The table's name for each of `names` that it has."""
    present, wanted = set(table.names), set(names)
    others = [name for name in table.names if name not in wanted]
    found = {name: name if name in present else match_name(name, others) for name in names}
    return {name: own for name, own in found.items() if own is not None}


def _by_position(
    table: Table, names: Sequence[str], needed: Collection[str], target: str | None
) -> dict[str, str]:
    """The table may hold every column, all but the target, or just the needed ones."""
    own = table.names
    if not table.named:  # a frame's index has names even where its columns have none
        own = [name for name in own if name not in table.index or name in names]
    full, least = list(names), [name for name in names if name in needed]
    layouts = [full, least] if target in needed else [full, [n for n in full if n != target], least]
    while len(own) > len(full) and table[own[-1]].is_blank().all():
        own = own[:-1]
    if table.labels is not None and target is not None:  # labels come apart from the columns
        own = [name for name in own if name != table.labels]
        layouts = [[name for name in layout if name != target] for layout in layouts]
    for layout in layouts:
        if len(layout) == len(own):
            found = dict(zip(layout, own, strict=True))
            return found | ({target: table.labels} if table.labels and target else {})
    widths = " or ".join(map(str, sorted({len(layout) for layout in layouts}, reverse=True)))
    raise InputError(
        f"{table.origin} has {len(own)} columns, and with no names to match them by it needs "
        f"{widths}, in the order of the study's data: {listing(names)}."
    )


def align(
    table: Table, names: Sequence[str], named: bool, needed: Collection[str], target: str | None
) -> Table:
    """The table under the data's `names`. Those not `needed` may be absent; extra ones go."""
    table, needed = as_columns(table), set(needed)
    if named and table.named:
        found = _by_name(table, names)
    else:
        found = _by_position(table, names, needed, target)
    if absent := [name for name in names if name in needed and name not in found]:
        raise InputError(
            f"{table.origin} lacks {listing(map(repr, absent))}, which the study uses. "
            f"Its columns are: {listing(table.names)}."
        )
    columns = table.select(list(found.values()))
    renamed = [replace(column, name=name) for name, column in zip(found, columns, strict=True)]
    table = replace(table, columns=renamed)
    if not table.missing:
        return table
    data = Table(table.origin, [replace(renamed[0], name=name) for name in names])
    return mark_missing(table, {data.find(c, "missing"): own for c, own in table.missing.items()})
