"""Sizes past which loading is refused at once, instead of exhausting the machine."""

from nearkin.common.errors import InputError

MOST_CLASSES = 1_000
MOST_DECOMPRESSED_BYTES = 16 * 2**30


def require_decompressed_size(size: int, name: object) -> None:
    if size > MOST_DECOMPRESSED_BYTES:
        raise InputError(
            f"{name} decompresses to more than the limit of "
            f"{MOST_DECOMPRESSED_BYTES / 2**30:g} GB. Unpack it first, or use a part of it."
        )
