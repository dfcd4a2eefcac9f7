"""Refusing work that cannot fit in memory, before it starts."""

import psutil

from nearkin.errors import InputError


def require_memory(needed_bytes: float, purpose: str, remedy: str) -> None:
    present = psutil.virtual_memory().total
    if needed_bytes > present:
        raise InputError(
            f"{purpose} would need about {needed_bytes / 1e9:,.0f} GB of memory, "
            f"and this machine has {present / 1e9:,.0f} GB. {remedy}"
        )
