"""What a split does, or fails to do, about related rows and the order in time."""

import numpy as np

from nearkin.common.errors import listing
from nearkin.config.settings import SplitRule
from nearkin.data.dataset import Dataset
from nearkin.knn.split.splits import Splits


def structure_cautions(dataset: Dataset, scored: Splits, rule: SplitRule) -> list[str]:
    description, cautions = dataset.description, []
    if names := description.groups:
        groups, held = dataset.groups(names), scored.held
        first = groups[held.rows[held.split == 0]]
        if scored.leaves_one_out or np.isin(first, groups[scored.trains(0)]).any():
            setting = names[0] if len(names) == 1 else f"[{listing(names)}]"
            cautions.append(
                f"Rows with the same {' or '.join(map(repr, names))} are on both sides of the "
                "split, which flatters the score for new ones. To keep them together, give a "
                f"random split `group: {setting}`."
            )
    if description.in_time and not rule.file:
        time = description.time
        changes = f"The target changes with {repr(time) if time else 'the order of the rows'}"
        if rule.last:
            is_input = time in description.numeric or not time
            cautions.append(
                f"{changes}{'' if is_input else ', which is no feature'}, so the score is that "
                "of predicting the latest rows from earlier ones. If new rows will lie among the "
                "old, set `test: {fraction: 0.2}`."
            )
        else:
            cautions.append(
                f"{changes}. This split trains on later rows too, which flatters a forecast: "
                f"hold out the latest with `test: {{last: 0.2{f', by: {time}' if time else ''}}}`."
            )
    return cautions
