"""Seeded data whose right answer is known."""

from collections.abc import Callable

import numpy as np

from nearkin.common.errors import InputError, suggestion
from nearkin.common.memory import require_memory
from nearkin.data.read.column import Column
from nearkin.data.read.table import Source, Table

_TOPICS = ("markets", "science", "sport", "travel", "health", "music", "politics", "weather")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_OWN_TOPIC_SHARE = (6.0, 8.0)  # the shape of a Beta distribution, with a mean of 0.43
_OTHER_TOPIC_SHARE = 0.05


def _named(points: np.ndarray) -> list[Column]:
    return [Column(f"x{position}", cells) for position, cells in enumerate(points.T, 1)]


def _even_labels(random: np.random.Generator, rows: int, classes: int) -> np.ndarray:
    return random.permutation(np.arange(rows) % classes)


def two_gaussians(
    random: np.random.Generator, rows: int = 400, separation: float = 2.0
) -> list[Column]:
    """Two equally large classes of unit variance, at (0, 0) and (separation, separation)."""
    labels = _even_labels(random, rows, 2)
    points = random.standard_normal((rows, 2)) + separation * labels[:, None]
    return [*_named(points), Column("class", labels)]


def blobs(
    random: np.random.Generator,
    rows: int = 1000,
    columns: int = 2,
    clusters: int = 4,
    spread: float = 1.0,
) -> list[Column]:
    """Round clusters of deviation `spread`, whose centres are at least 8 apart."""
    # Distinct cells of a grid, with a jitter that cannot bring two centres closer than that.
    side = max(3, int(np.ceil((2 * clusters) ** (1 / columns))))
    cells: dict[tuple[int, ...], None] = {}
    while len(cells) < clusters:
        cells[tuple(random.integers(side, size=columns))] = None
    centres = 10.0 * np.array(list(cells)) + random.uniform(-1, 1, (clusters, columns))
    labels = _even_labels(random, rows, clusters)
    points = random.normal(0, spread, (rows, columns))
    points += centres[labels]
    return [*_named(points), Column("blob", labels + 1)]


def regression(
    random: np.random.Generator,
    rows: int = 2000,
    columns: int = 12,
    informative: int = 4,
    noise: float = 0.1,
) -> list[Column]:
    """A linear signal of variance 1 in the first `informative` columns, plus noise."""
    if informative > columns:
        raise InputError(f"`informative: {informative}` cannot exceed `columns: {columns}`.")
    points = random.standard_normal((rows, columns))
    slopes = np.linspace(2, 1, informative)
    signal = (points[:, :informative] * (slopes / np.linalg.norm(slopes))).sum(axis=1)
    return [*_named(points), Column("y", signal + random.normal(0, noise, rows))]


def _word(number: int) -> str:
    """A pronounceable word of two or more syllables, different for each number."""
    rest, last = divmod(number, len(_SYLLABLES))
    start = _SYLLABLES[rest] if rest < len(_SYLLABLES) else _word(rest)
    return start + _SYLLABLES[last]


def topics(
    random: np.random.Generator,
    rows: int = 800,
    topics: int = 4,
    words: int = 3000,
    length: int = 80,
) -> list[Column]:
    """Documents that mix common words with those of their own topic and of one other."""
    require_memory(50.0 * rows * length, "The generated corpus")
    zipf = 1 / (np.arange(words) + 2.0)
    spelling = np.array([_word(number) for number in random.permutation(words).tolist()], object)
    # Row 0 ranks the words for common use; each further row ranks them for one topic.
    rankings = np.array([np.arange(words), *(random.permutation(words) for _ in range(topics))])
    labels = _even_labels(random, rows, topics)
    lengths = np.maximum(5, random.lognormal(np.log(length) - 0.32, 0.8, rows).astype(int))
    own = np.repeat(random.beta(*_OWN_TOPIC_SHARE, rows), lengths)
    draw = random.random(len(own))
    ranking = np.select(
        [draw < own, draw < own + _OTHER_TOPIC_SHARE],
        [np.repeat(labels + 1, lengths), np.repeat(random.integers(1, topics + 1, rows), lengths)],
    )
    tokens = spelling[rankings[ranking, random.choice(words, len(own), p=zipf / zipf.sum())]]
    documents = map(" ".join, np.split(tokens, np.cumsum(lengths)[:-1]))
    names = [*_TOPICS, *(f"topic {number + 1}" for number in range(len(_TOPICS), topics))]
    return [
        Column.from_texts("text", documents),
        Column.from_texts("topic", names[:topics], labels),
    ]


GENERATORS: dict[str, Callable[..., list[Column]]] = {
    generator.__name__: generator for generator in (two_gaussians, blobs, regression, topics)
}


def generate(source: Source, seed: int) -> Table:
    options = dict(source)
    name, seed = options.pop("generate"), options.pop("seed", seed)
    if name not in GENERATORS:
        raise InputError(f"There is no generator '{name}'. {suggestion(name, GENERATORS)}")
    origin = f"the generated {name}"
    require_memory(
        24.0 * options.get("rows", 0) * options.get("columns", 12), f"`generate: {name}`"
    )
    columns = GENERATORS[name](np.random.default_rng(seed), **options)
    notes = [f"The rows are generated ({name}, seed {seed})."]
    return Table(origin, columns, labels=columns[-1].name, notes=notes)
