"""A file's bytes, decompressed, and its text, decoded."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from nearkin.common.errors import InputError, listing
from nearkin.data.read.limits import require_decompressed_size

SAMPLE_BYTES = 8 * 2**20
# A table has too few words to tell the rarer encodings from these.
_COMMON_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251
cp1253 cp1254 cp1255 cp1256 cp874 mac-roman gb18030 big5 cp932 euc-jp cp949"""
_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def inner_suffix(path: Path) -> str:
    """The extension that is left once the file is decompressed, in lower case."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            path = Path(_only_member(archive).filename)
    elif path.suffix.lower() in _DECOMPRESSORS:
        path = path.with_suffix("")
    return path.suffix.lower()


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
    if len(members) != 1:
        raise InputError(
            f"{archive.filename} holds {len(members)} files "
            f"({listing((m.filename for m in members), most=5)}). Unpack it and name one."
        )
    require_decompressed_size(members[0].file_size, archive.filename)
    return members[0]


def require_small_archive(path: Path) -> None:
    """Workbooks and .npz files are zip archives, which declare their decompressed size."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            require_decompressed_size(sum(m.file_size for m in archive.infolist()), path)


class _Metered(io.RawIOBase):
    """A decompressing stream that stops at the limit, since its size is not known ahead."""

    def __init__(self, stream: IO[bytes], path: Path) -> None:
        self.stream, self.path = stream, path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self.stream.read(len(buffer))
        require_decompressed_size(self.stream.tell(), self.path)
        buffer[: len(block)] = block
        return len(block)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    suffix = path.suffix.lower()
    with ExitStack() as stack:
        if suffix == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(path))
            yield stack.enter_context(archive.open(_only_member(archive)))
        elif suffix in _DECOMPRESSORS:
            stream = stack.enter_context(_DECOMPRESSORS[suffix](path))
            yield io.BufferedReader(_Metered(stream, path), 2**20)
        else:
            yield stack.enter_context(path.open("rb"))


def first_bytes(path: Path, count: int) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(count)


def find_encoding(path: Path) -> str:
    from chardet import detect

    found = detect(
        first_bytes(path, SAMPLE_BYTES),
        max_bytes=SAMPLE_BYTES,
        include_encodings=_COMMON_ENCODINGS.split(),
        compat_names=False,
    )["encoding"]
    return "utf-8" if found in (None, "ascii", "utf-8-sig") else found


@contextmanager
def open_lines(path: Path, encoding: str) -> Iterator[Iterator[str]]:
    """The file's lines, ending in \\n whatever system wrote them, without a byte-order mark."""
    with open_bytes(path) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding)
        except LookupError:
            raise InputError(f"`encoding: {encoding}` is unknown. Try utf-8 or cp1252.") from None
        try:
            yield (line.removeprefix("\ufeff") for line in text)
        except UnicodeError:
            raise InputError(
                f"{path} is not {encoding} text throughout. Set `encoding:` under `data:` "
                "(cp1252 for Western Windows), or `format:` if it is no text file."
            ) from None
