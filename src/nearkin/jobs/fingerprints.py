"""Hashes of data and code, which notice the changes that Snakemake misses."""

import ast
import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import nearkin
from nearkin.common.files import writing

_SOURCE_ROOT = Path(nearkin.__file__).parents[1]
# Libraries that can change a result, by the name that they are imported under.
_LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "numba": "numba",
    "pandas": "pandas",
    "pyarrow": "pyarrow",
    "chardet": "chardet",
    "python_calamine": "python-calamine",
    "matplotlib": "matplotlib",
    "sklearn": "scikit-learn",
}
_CLOCK_TICK_NS = 2 * 10**9  # the coarsest time stamps of common file systems


class Fingerprints:
    """Hashes files, and remembers the answers on disk so that planning stays cheap."""

    def __init__(self, memory: Path) -> None:
        self._memory = memory
        self._known: dict[str, Any] = {}
        self._learnt = False
        self._of_script: dict[tuple[Any, ...], str] = {}
        with suppress(OSError, ValueError):
            self._known = json.loads(memory.read_bytes())

    def data(self, path: Path) -> str | None:
        """The hash of a file or a folder. None if it is unreadable, which `load` then reports."""
        try:
            if not path.is_dir():
                return self._remembered(path, _content_hash) if path.is_file() else None
            files = sorted(file for file in path.rglob("*") if file.is_file())
            return _hash((str(file.relative_to(path)), self.data(file)) for file in files)
        except OSError:
            return None

    def code(self, script: Path, *loaded_by_name: str) -> str:
        """The hash of a script, of the modules that it imports, and of its libraries' versions."""
        if (key := (script, *loaded_by_name)) not in self._of_script:
            hashes, waiting = {}, [("script", script)]
            waiting += [(module, file) for module in loaded_by_name if (file := _file(module))]
            while waiting:
                name, path = waiting.pop()
                if name not in hashes:
                    hashes[name], imported = self._remembered(path, _hash_and_imports)
                    waiting += [(module, file) for module in imported if (file := _file(module))]
                    hashes |= {top: _version(top) for top in imported if top in _LIBRARIES}
            self._of_script[key] = _hash(sorted(hashes.items()))
        return self._of_script[key]

    def save(self) -> None:
        if self._learnt:
            with writing(self._memory, "w") as stream:
                stream.write(json.dumps(self._known))  # unindented, which is ten times quicker
            self._learnt = False

    def _remembered(self, path: Path, examine: Callable[[Path], Any]) -> Any:
        status = path.stat()
        # The change time exposes a replacement that kept its size and its modification time.
        identity = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        key = f"{examine.__name__} {path.absolute()}"
        if key in self._known and self._known[key][0] == identity:
            return self._known[key][1]
        settled = time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS
        answer = examine(path)
        if settled:  # a newer file could change again within the same time stamp
            self._known[key] = [identity, answer]
            self._learnt = True
        return answer


def _hash(parts: Iterable[Any]) -> str:
    return hashlib.sha256(json.dumps(list(parts)).encode()).hexdigest()


def _content_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth. Expressions are most of a module, and hold no import."""
    yield node
    for part in ("body", "orelse", "finalbody", "handlers", "cases"):
        for inner in getattr(node, part, ()):
            yield from _statements(inner)


def _hash_and_imports(path: Path) -> tuple[str, list[str]]:
    names = set()
    for node in _statements(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    # Importing a.b.c also runs a and a.b.
    modules = {name.rsplit(".", cut)[0] for name in names for cut in range(name.count(".") + 1)}
    return _content_hash(path), sorted(m for m in modules if m in _LIBRARIES or _file(m))


@cache
def _file(module: str) -> Path | None:
    if module.partition(".")[0] != "nearkin":
        return None
    stem = _SOURCE_ROOT.joinpath(*module.split("."))
    return next((f for f in (stem.with_suffix(".py"), stem / "__init__.py") if f.is_file()), None)


@cache
def _version(library: str) -> str | None:
    try:
        return metadata.version(_LIBRARIES[library])
    except metadata.PackageNotFoundError:
        return None
