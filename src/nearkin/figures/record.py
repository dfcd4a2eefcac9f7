"""All there is to know of a figure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nearkin.data.description import Description

CLASSIFY, REGRESS, CLUSTER = ("classify",), ("regress",), ("cluster",)
KNN = CLASSIFY + REGRESS


def has_pictures(config: Any, data: Description) -> bool:
    return bool(data.image)


@dataclass(frozen=True)
class FigureRecord:
    name: str
    draw: str  # a function in this package, as module.function
    reads: tuple[str, ...]  # its arguments: result files, `dataset` or `interpolation`
    tasks: tuple[str, ...]
    job: str  # figures with the same job are drawn in one process, by the rule plot_<job>
    section: str  # of the report
    caption: str  # true of every study; the function adds the rest with `remark`
    applies: Callable[[Any, Description], bool] = lambda config, data: True  # by resolved config
    shows_rows: bool = False  # it draws single rows, so `examples: false` keeps it off the page
    shows_averages: bool = False  # of each cluster, which are a single row if the cluster is
    is_trivial: Callable[[Any], bool] = lambda written: False  # under this config, as a page has it

    @property
    def module(self) -> str:
        return f"nearkin.figures.{self.draw.partition('.')[0]}"

    @property
    def files(self) -> list[str]:
        return [f"figures/{self.name}.png", f"figures/{self.name}.pdf", f"phone/{self.name}.png"]

    def is_for(self, config: Any, data: Description) -> bool:
        return config.task in self.tasks and self.applies(config, data)
