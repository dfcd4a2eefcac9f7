"""Refusing work that cannot fit in memory, before it starts."""

from nearkin.common.errors import InputError

_ALWAYS_FITS = 2**28


def require_memory(
    needed_bytes: float, what: str, remedy: str = "Use fewer rows or columns, or a larger machine."
) -> None:
    if needed_bytes <= _ALWAYS_FITS:
        return
    import psutil  # here, so that small jobs skip the import

    if needed_bytes > (installed := psutil.virtual_memory().total):
        raise InputError(
            f"{what} needs about {needed_bytes / 2**30:,.1f} GB of memory, and this machine has "
            f"{installed / 2**30:,.1f} GB. {remedy}"
        )
