"""How k-means fits, with every default. Planning a run reads this module, so it loads no NumPy."""

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

from nearkin.common.errors import InputError, suggestion

if TYPE_CHECKING:
    from numpy.random import Generator

ALGORITHMS = ("lloyd", "minibatch")
INITS = ("kmeans++", "random")


@dataclass(frozen=True)
class Method:
    restarts: int = 10  # runs from different starts; the best is kept
    iterations: int = 300  # the most of one run
    init: str = "kmeans++"
    refine: bool = True  # escape the local optimum after the restarts
    seed: int = 0
    algorithm: str = "lloyd"
    batch_size: int = 1024  # rows in a step of mini-batch

    def __post_init__(self) -> None:
        for name in ("restarts", "iterations", "batch_size"):
            check_whole(name, getattr(self, name), least=1)
        check_whole("seed", self.seed, least=0)
        for name, valid in (("init", INITS), ("algorithm", ALGORITHMS)):
            if (typed := getattr(self, name)) not in valid:
                raise InputError(f"Unknown {name} {typed!r}. {suggestion(typed, valid)}")

    def stream(self, k: int, restart: int) -> "Generator":
        """The random numbers of one run, which no other run's work can change."""
        from numpy.random import default_rng

        return default_rng([self.seed, k, restart])


def check_whole(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, at least {least}, not {value!r}.")
