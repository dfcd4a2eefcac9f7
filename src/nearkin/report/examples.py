"""Single rows as a page shows them: by number, with their text or their picture."""

import base64
import io

import numpy as np
from markupsafe import Markup, escape

from nearkin.data.dataset import FROM_DATA, FROM_TEST_FILE, FROM_VALIDATION_FILE, Dataset
from nearkin.report.privacy import without_contacts

_FILES = {"": FROM_DATA, "test": FROM_TEST_FILE, "validation": FROM_VALIDATION_FILE}
_WORDS_SHOWN = 12


def data_url(picture: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(picture).decode()


def as_example(row: dict[str, str], dataset: Dataset) -> dict[str, str]:
    """A row of a result table, with what it looks like. `row` may be `12` or `test:12`."""
    file, _, number = row["row"].rpartition(":")
    [position] = np.flatnonzero((dataset.source == _FILES[file]) & (dataset.row == int(number)))
    description = dataset.description
    if description.image:
        pixels = set(description.numeric)
        shown = {name: cell for name, cell in row.items() if name not in pixels}
        return shown | {"picture": _picture(dataset, int(position))}
    if dataset.excerpts is not None:
        return row | {"text": escape(without_contacts(dataset.excerpts[position].decode()))}
    if dataset.vocabulary is not None and dataset.features.counts is not None:
        counts = dataset.features.counts[[position]]
        commonest = counts.indices[np.argsort(-counts.data, kind="stable")[:_WORDS_SHOWN]]
        words = ", ".join(dataset.vocabulary[commonest])
        return row | {"commonest words": escape(without_contacts(words))}
    return row


def _picture(dataset: Dataset, position: int) -> Markup:
    from PIL import Image  # here, because few studies have pictures

    row = dataset.features.take(slice(position, position + 1))
    pixels = np.nan_to_num((row.numbers if row.counts is None else row.counts.toarray()) * 1.0)
    darkness = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
    grey = (255 - 255 * darkness).astype(np.uint8).reshape(dataset.description.image or [])
    picture, stream = Image.fromarray(grey), io.BytesIO()
    picture.thumbnail((112, 112))
    picture.save(stream, "png")
    tag = Markup('<img class="example" src="{}" alt="The picture in row {}">')
    return tag.format(data_url(stream.getvalue()), dataset.row[position])
