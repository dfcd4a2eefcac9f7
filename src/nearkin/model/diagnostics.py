"""What the fitted k-NN model shows about its data: doubtful labels, and decision regions."""

import numpy as np

from nearkin.common.tables import Columns
from nearkin.config.settings import SuspectSettings
from nearkin.data.dataset import Features
from nearkin.model.knn import KnnModel

_WITNESSES = 10
_FEWEST_EXAMINED, _MOST_WORK = 10_000, 2e12  # the work is in pairs of cells compared
_GRID_POINTS = 200


def find_suspects(model: KnnModel, settings: SuspectSettings) -> Columns:
    """Every row, with how much its nearest others disagree with it. Very large data is sampled."""
    target, classes = model.arrays["target"], np.array(model.description.classes, object)
    most = max(_FEWEST_EXAMINED, int(_MOST_WORK / model.description.cells))
    rows = np.sort(np.random.default_rng([settings.seed, 4]).permutation(len(target))[:most])
    depth = min(_WITNESSES + 1, len(target))
    found = model.search(model.features.take(rows), depth).without(rows)
    say = model.vote(found, "uniform").predicted
    if len(classes):
        disagreement = (target[found.rows] != target[rows, None]).mean(axis=1)
    else:
        disagreement = np.abs(target[rows] - say)
    # Among equals, the row whose neighbours are closest is the most surprising.
    worst = np.lexsort((found.distances.mean(axis=1), -disagreement))
    actual, say, ids = target[rows[worst]], say[worst], model.arrays.get("ids")
    return {
        "row": model.row_names[rows[worst]],
        **({} if ids is None else {model.description.id_column: ids[rows[worst]]}),
        "actual": classes[actual] if len(classes) else actual,
        "neighbours_say": classes[say] if len(classes) else say,
        "disagreement": disagreement[worst],
        "neighbours": model.name_neighbours(found.take(worst))["neighbours"],
    }


def map_regions(model: KnnModel) -> dict[str, np.ndarray]:
    """The model's answer at each point of a grid over its two features."""
    low, high = (
        extreme(model.features.numbers, axis=0).astype(float) for extreme in (np.nanmin, np.nanmax)
    )
    margin = np.where(high > low, 0.05 * (high - low), 0.5)
    x, y = np.linspace(low - margin, high + margin, _GRID_POINTS).T
    points = np.column_stack([axis.ravel() for axis in np.meshgrid(x, y)])
    found = model.search(Features(points, np.empty((len(points), 0), np.int32)))
    predicted = model.vote(found).predicted
    return {"x": x, "y": y, "predicted": predicted.reshape(len(y), len(x))}
