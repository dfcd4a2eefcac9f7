"""`nearkin.study`."""

from typing import Any

import numpy as np

from nearkin.api.arguments import Arguments
from nearkin.api.progress import Say, showing_progress
from nearkin.api.result import Result
from nearkin.config.parse import AnyConfig
from nearkin.config.resolve import resolve
from nearkin.config.study import KnnConfig


def study(data: Any, target: Any = None, *, progress: bool = True, **settings: Any) -> Any:
    """Run a whole study in memory. Nothing is written until the result's `save` is called.

    `data` is a data frame, a matrix, a list of texts, a path, or a source with reader options.
    `target` is a column's name, or a value for each row; without it the rows are clustered.
    `settings` are a study's keys, as in config/README.md. `task` is inferred unless it is given,
    and a frame may stand wherever a file does. `progress=False` keeps the terminal quiet.
    """
    if isinstance(data, np.ndarray) and data.flags.writeable and not isinstance(data, np.memmap):
        data = data.copy()  # the model keeps the rows, and must not change with the caller's
    with showing_progress(progress) as say:
        say("reading the data")
        arguments = Arguments.of(data, target, settings)
        parsed = arguments.parse()
        result = _run(parsed.config, arguments, say)
        for variant in parsed.variants:
            say(f"the variant {variant.setting} = {variant.value}")
            result.add_variant(variant, _run(variant.config, arguments, lambda text: None))
    return result


def _run(config: AnyConfig, arguments: Arguments, say: Say) -> Result:
    dataset = arguments.load(config)
    if isinstance(config, KnnConfig):
        from nearkin.api.knn import knn_study  # here, so that each task imports only its own

        return knn_study(resolve(config, dataset.description), dataset, arguments, say)
    from nearkin.api.cluster import cluster_study

    return cluster_study(resolve(config, dataset.description), dataset, arguments, say)
