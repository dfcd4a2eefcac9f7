"""How every kernel is compiled and cached."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path


def _cache_folder() -> str:
    """Keyed by every kernel's source, since Numba misses an edit to a callee in another file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("nearkin")
    return str(Path(root, hashlib.sha256(sources + numba.__version__.encode()).hexdigest()[:16]))


_CACHE_FOLDER = _cache_folder()


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Decorator: compile without the GIL, and keep the machine code on disk."""

    def decorate(function: Callable[..., Any]) -> Any:
        # Numba reads the folder as it decorates; the caller's own functions keep theirs.
        config: Any = numba.config
        usual, config.CACHE_DIR = config.CACHE_DIR, _CACHE_FOLDER
        try:
            return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
        finally:
            config.CACHE_DIR = usual

    return decorate
