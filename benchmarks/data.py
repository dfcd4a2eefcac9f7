"""The data sets that the cases share."""

import gzip
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


def fashion_mnist(part: str = "train") -> np.ndarray:
    """The pixels of "train" (60,000 rows) or "t10k", as uint8."""
    content = gzip.decompress((FASHION_MNIST / f"{part}-images-idx3-ubyte.gz").read_bytes())
    return np.frombuffer(content, np.uint8, offset=16).reshape(-1, 784)


def gaussian(rows: int, columns: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((rows, columns))


def word_counts(documents: int, words: int, length: int = 100, seed: int = 0) -> csr_array:
    """Generated documents of `length` words, drawn by Zipf's law."""
    shares = 1 / np.arange(1, words + 1)
    drawn = np.random.default_rng(seed).choice(words, documents * length, p=shares / shares.sum())
    owners = np.repeat(np.arange(documents, dtype=np.int32), length)
    return csr_array((np.ones(len(drawn)), (owners, drawn.astype(np.int32))), (documents, words))
