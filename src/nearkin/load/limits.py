"""Sizes past which loading is refused at once, instead of exhausting the machine."""

from nearkin.errors import InputError

MOST_CLASSES = 1_000
MOST_DECOMPRESSED_BYTES = 16 * 2**30
_ALWAYS_FITS = 2**28


def require_memory(needed: float, what: str) -> None:
    if needed <= _ALWAYS_FITS:
        return
    import psutil

    if needed > (installed := psutil.virtual_memory().total):
        raise InputError(
            f"{what} needs about {needed / 2**30:,.1f} GB of memory, and this machine has "
            f"{installed / 2**30:,.1f} GB. Use fewer rows or columns, or a larger machine."
        )


def require_decompressed_size(size: int, name: object) -> None:
    if size > MOST_DECOMPRESSED_BYTES:
        raise InputError(
            f"{name} decompresses to more than the limit of "
            f"{MOST_DECOMPRESSED_BYTES / 2**30:g} GB. Unpack it first, or use a part of it."
        )
