"""From text to word counts."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from nearkin.data.read.column import Column
from nearkin.data.read.matrices import tidy_sparse

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ASCII_WORD = re.compile(r"[a-z0-9]+")
# Python counts neither accents nor the vowel signs of Indian scripts and Thai as letters.
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0e4e])+")
_LONGEST_WORD = 100  # NumPy pads every word of the vocabulary to the longest

ENGLISH = """
a about above after again against all also although am among an and another any are aren as at
be because been before being below between both but by can cannot could couldn d did didn do
does doesn doing don down during each either else ever every few for from further had hadn has
hasn have haven having he her here hers herself him himself his how however i if in into is isn
it its itself just ll m may me might more most much must my myself neither no nor not now of off
on once only onto or other our ours ourselves out over own per re s same shall she should shouldn
since so some such t than that the their theirs them themselves then there these they this those
though through thus to too under until up upon us ve very via was wasn we were weren what when
where whether which while who whom whose why will with within without would wouldn yet you your
yours yourself yourselves
"""


def split_words(text: str) -> list[str]:
    """A word is a lower-cased run of letters and digits."""
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())


def stop_list(setting: str | Sequence[object] | None) -> set[str]:
    if setting == "english":
        return set(ENGLISH.split())
    entries = [setting] if isinstance(setting, str) else setting or ()
    return {word for entry in entries for word in split_words(str(entry))}


def count_words(
    columns: Sequence[Column],
    stop_words: Collection[str] = (),
    vocabulary: np.ndarray | None = None,
) -> tuple[csr_array, np.ndarray]:
    """Each row's counts over all the columns, and the vocabulary: as given, or every word found."""
    from scipy.sparse import csr_array

    numbering: dict[str, int] = defaultdict(count().__next__)
    documents = []
    for column in columns:
        tokens, ends = array("i"), [0]
        present = column.counts()
        for text in column.typed[0]:
            if text in present:
                tokens.extend(map(numbering.__getitem__, split_words(text)))
            ends.append(len(tokens))
        documents.append((np.frombuffer(tokens, np.int32), np.array(ends), column.typed[1]))
    if vocabulary is None:
        kept = (w for w in numbering if w not in stop_words and len(w) <= _LONGEST_WORD)
        vocabulary = np.array(sorted(kept), str)
    position = {word: place for place, word in enumerate(vocabulary.tolist())}
    places = np.array([position.get(word, -1) for word in numbering], np.int32)

    total = None
    for numbers, starts, cells in documents:
        indices = places[numbers]
        known = indices >= 0
        # An unknown word counts zero times towards column 0, and is then eliminated.
        parts = (known.astype(np.int32), indices * known, starts)
        counts = csr_array(parts, shape=(len(starts) - 1, max(1, len(vocabulary))))
        counts.sum_duplicates()
        counts.eliminate_zeros()
        total = counts[cells] if total is None else total + counts[cells]
    return tidy_sparse(total), vocabulary
