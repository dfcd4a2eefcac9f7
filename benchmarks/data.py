"""The data sets that the cases share."""

import gzip
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack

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


def embeddings(rows: int, columns: int, seed: int = 0) -> np.ndarray:
    """Generated float32 rows of length 1, in 200 loose groups, with a slowly falling spectrum."""
    random, spectrum = np.random.default_rng(seed), np.arange(1, columns + 1) ** -0.35
    centres = 0.6 * gaussian(200, columns, seed=99).astype(np.float32)
    axes = np.linalg.qr(gaussian(columns, columns, seed=98))[0]
    values = random.standard_normal((rows, columns), np.float32)
    values += centres[random.integers(len(centres), size=rows)]
    values = values @ (spectrum[:, None] * axes).astype(np.float32)
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def numbers_and_category(rows: int, numbers: int, levels: int, seed: int = 0) -> csr_array:
    """Generated Gaussian columns beside the one-hot columns of a category."""
    drawn = np.random.default_rng(seed).integers(levels, size=rows, dtype=np.int32)
    starts = np.arange(rows + 1, dtype=np.int32)
    one_hot = csr_array((np.ones(rows), drawn, starts), (rows, levels))
    return hstack([csr_array(gaussian(rows, numbers, seed)), one_hot], format="csr")
