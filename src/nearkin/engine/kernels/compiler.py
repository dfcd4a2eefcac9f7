"""How every kernel is compiled and cached."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

# The system, CPU name and features that Numba compiles for, after NUMBA_CPU_NAME and the like.
_TARGET = cpu_target.target_context.codegen().magic_tuple()
_SWITCHES = {feature[1:]: feature[:1] for feature in _TARGET[2].split(",")}
CPU_FEATURES = frozenset(name for name, sign in _SWITCHES.items() if sign == "+")


def _cache_key() -> str:
    """Numba misses an edit to a callee in another file, and mixes up two CPUs' files in a race."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(sources + repr((numba.__version__, _TARGET)).encode()).hexdigest()[:16]


def _private_temporary_folder() -> Path:
    """The cache is code that will be run, so no other user may be able to fill or replace it."""
    folder = Path(tempfile.gettempdir()).resolve() / f"nearkin-{os.geteuid()}"
    for parent in folder.parents:
        status = parent.stat()
        # In a sticky folder such as /tmp, only an entry's owner can rename or remove it.
        is_shared = status.st_mode & 0o022 and not status.st_mode & stat.S_ISVTX
        if is_shared or status.st_uid not in (0, os.geteuid()):
            raise PermissionError(parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(folder)
    return folder


def cache_folder() -> str | None:
    """The first place that can be written. With none, each process compiles for itself."""
    key = _cache_key()
    for root in (
        lambda: Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("nearkin")).absolute(),
        _private_temporary_folder,
    ):
        with suppress(OSError, RuntimeError):
            folder = root() / key
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return str(folder)
    return None


_CACHE_FOLDER = cache_folder()


class _QuickCache(FunctionCache):
    """Numba readies its whole compiler before it loads cached code, which takes half a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        load = getattr(self, "_load_overload", None)
        if load is None:  # another version of Numba
            return super().load_overload(sig, target_context)
        rtsys.initialize(target_context)
        return load(sig, target_context)


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Decorator: compile without the GIL, and keep the machine code on disk."""

    def decorate(function: Callable[..., Any]) -> Any:
        compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
        if _CACHE_FOLDER is None:
            return compiled
        # Numba reads the folder as it makes a cache; the caller's own functions keep theirs.
        config: Any = numba.config
        usual, config.CACHE_DIR = config.CACHE_DIR, _CACHE_FOLDER
        try:
            compiled._cache = _QuickCache(function)
        finally:
            config.CACHE_DIR = usual
        return compiled

    return decorate


# Kernels allocate nothing, so they skip reference counting, which would dominate their inner loops.
entry = kernel(_nrt=False, no_cfunc_wrapper=True)
helper = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
inlined = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
