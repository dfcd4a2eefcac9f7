"""A folder of text documents."""

from nearkin.common.errors import InputError, counted
from nearkin.common.memory import require_memory
from nearkin.data.read.column import Column
from nearkin.data.read.layout import Expectation
from nearkin.data.read.streams import DataFile, find_encoding, is_clutter, open_text
from nearkin.data.read.table import LABELS, Source, Table


def read_folder(folder: DataFile, source: Source, expected: Expectation) -> Table:
    """Each file is a row, and the sub-folder that it lies in is its class."""
    root = folder.path
    inside = sorted(path.relative_to(root) for path in root.rglob("*") if path.is_file())
    names = [name for name in inside if not is_clutter(name)]
    classed = [name for name in names if len(name.parts) > 1]
    loose = len(names) - len(classed)
    names = classed or names
    if not names or names[0].suffix.lower() in (".csv", ".tsv", ".xlsx", ".png", ".jpg", ".jpeg"):
        raise InputError(
            f"{folder} is a folder without text documents. Name the data file itself, or list "
            "several under `path:`."
        )
    files = [DataFile(root / name, str(root / name)) for name in names]
    require_memory(6.0 * sum(file.size for file in files), str(folder))
    documents = []
    for file in files:
        # Stating the format lets a stray control character pass, which mail and news often have.
        with open_text(file, find_encoding(file, source | {"format": "folder"})) as text:
            documents.append(text.read())
    columns = [
        Column.from_texts("file", (name.as_posix() for name in names)),
        Column.from_texts("text", documents),
    ]
    table = Table(str(folder), columns, documents=True)
    if classed:
        table.columns.append(Column.from_texts(LABELS, (name.parts[0] for name in names)))
        table.labels = LABELS
        if loose:
            table.notes.append(f"Skipped {counted(loose, 'file')} outside the class folders.")
    return table
