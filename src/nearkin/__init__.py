"""Exact, fast k-NN and k-means. Names load on first use, so a job imports only what it needs."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "study": "nearkin.api.study",
    "InputError": "nearkin.common.errors",
    "Caution": "nearkin.common.errors",
    "nearest": "nearkin.engine.search.nearest",
    "pairwise": "nearkin.engine.search.pairwise",
    "Index": "nearkin.engine.search.index",
    "kmeans": "nearkin.engine.kmeans.fit",
    "SNAKEFILE": "nearkin.common.home",
    "load_model": "nearkin.model.saved",
}


def __getattr__(name: str) -> Any:
    if name in ("textbook", "estimators"):
        return import_module(f"nearkin.{name}")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'nearkin' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, "textbook", "estimators", "__version__"]
