"""The data sets that the cases share."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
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


def customers(rows: int, seed: int = 0, towns: int = 8) -> pd.DataFrame:
    """A generated table in four segments: 12 numbers, three categories, `spend` and `churned`."""
    random = np.random.default_rng(seed)
    numbers = gaussian(rows, 12, seed + 1) + gaussian(4, 12, seed=97)[random.integers(4, size=rows)]
    signal = numbers[:, 0] + numbers[:, 3] * numbers[:, 4] / 2 + np.abs(numbers[:, 5])
    numbers[:, :3] = np.exp(numbers[:, :3])
    table = pd.DataFrame(numbers.round(3)).add_prefix("x")
    for name, levels in {"plan": 3, "channel": 5, "town": towns}.items():
        drawn = random.integers(levels, size=rows)
        table[name] = np.char.add(f"{name} ", drawn.astype(str))
        signal += 0.7 * gaussian(levels, 1, seed=levels)[drawn, 0]
    spend = (signal + random.normal(0, 0.5, rows)).round(3)
    return table.assign(spend=spend, churned=np.where(spend > np.quantile(spend, 0.7), "yes", "no"))
