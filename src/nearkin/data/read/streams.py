"""A file's bytes, decompressed, and its text, decoded."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TextIO

from nearkin.common.errors import InputError, listing
from nearkin.data.read.limits import require_decompressed_size
from nearkin.data.read.table import Source

_COMPRESSED = (".gz", ".bz2", ".xz")
_SAMPLE_BYTES = 8 * 2**20
# A table has too few words to tell the rarer encodings from these, or cp1250 from cp1252.
_COMMON_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp1253
cp1254 cp1255 cp1256 cp874 mac-roman gb18030 big5 cp932 euc-jp cp949"""


@dataclass(frozen=True)
class DataFile:
    """A file or a folder that is ready to read. In a message it is what the user called it."""

    path: Path  # a temporary copy, if the file was compressed
    origin: str

    def __str__(self) -> str:
        return self.origin

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def first_bytes(self, count: int) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(count)


def is_clutter(path: Path) -> bool:
    """Whether a file in a folder or an archive was left there by the operating system."""
    is_hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return is_hidden or path.name.lower() in ("thumbs.db", "desktop.ini")


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if name[-1] != "/" and not is_clutter(Path(name))]
    if len(names) != 1:
        raise InputError(
            f"{archive.filename} holds {len(names)} files ({listing(names, most=5)}). "
            "Unpack it, and name a file or the folder."
        )
    if archive.getinfo(names[0]).flag_bits & 1:
        raise InputError(f"{archive.filename} has a password. Unpack it, and name the file.")
    return names[0]


def require_small_archive(file: DataFile) -> None:
    """Workbooks and .npz files are zip archives, which declare their decompressed size."""
    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            require_decompressed_size(sum(m.file_size for m in archive.infolist()), file)


@contextmanager
def unpacked(path: Path) -> Iterator[DataFile]:
    """The file itself, or a decompressed copy, so that no reader need know of compression."""
    suffix = path.suffix.lower()
    if path.is_dir() or suffix not in (".zip", *_COMPRESSED):
        yield DataFile(path, str(path))
        return
    from tempfile import TemporaryDirectory

    stream: IO[bytes]
    with TemporaryDirectory(prefix="nearkin-") as folder, ExitStack() as stack:
        if suffix == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(path))
            stream = archive.open(name := _only_member(archive))
        else:
            import smart_open

            stream, name = smart_open.open(path.absolute(), "rb", compression=suffix), path.stem
        copy = Path(folder, f"data{Path(name).suffix}")
        with stream, copy.open("wb") as plain:
            while plain.write(stream.read(2**20)):
                require_decompressed_size(plain.tell(), path)
        yield DataFile(copy, str(path))


def find_encoding(file: DataFile, source: Source) -> str:
    if "encoding" in source:
        return source["encoding"]
    from chardet import detect

    found = detect(
        file.first_bytes(_SAMPLE_BYTES),
        max_bytes=_SAMPLE_BYTES,
        include_encodings=_COMMON_ENCODINGS.split(),
        compat_names=False,
    )
    if found["encoding"] is None and not source.keys() & {"format", "delimiter"}:
        kind = str(found["mime_type"]).replace("application/octet-stream", "of an unknown kind")
        raise InputError(
            f"{file} is a binary file ({kind}), which is not read. Save the table as CSV or "
            "Parquet."
        )
    return "utf-8" if found["encoding"] in (None, "ascii", "utf-8-sig") else found["encoding"]


@contextmanager
def open_text(file: DataFile, encoding: str) -> Iterator[TextIO]:
    """The text after any byte-order mark, with lines ending in \\n whatever system wrote them."""
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"`encoding: {encoding}` is unknown. Try utf-8 or cp1252.") from None
    try:
        with file.path.open(encoding=encoding) as text:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
    except UnicodeError:
        if encoding.startswith(("utf-16-", "utf-32-")):  # binary numbers are as full of zeros
            raise InputError(
                f"{file} is a binary file, or damaged {encoding} text. Save the table as CSV."
            ) from None
        raise InputError(
            f"{file} is not {encoding} text throughout. Set `encoding:` under `data:` "
            "(cp1252 for Western Windows), or `format:` if it is no text file."
        ) from None
