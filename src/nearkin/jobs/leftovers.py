"""Removing what earlier settings left in a study's folder, so that it matches a clean build."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

# Besides the rules' outputs: settings files, logs, and what a killed job was writing.
_BYPRODUCTS = (r"settings/.+\.json", r"logs/.+\.log", r"(.+/)?\.[^/]+\.\d+\.partial")


def remove_leftovers(folder: Path, in_use: Collection[Path], outputs: Iterable[str]) -> None:
    """`outputs` are the rules' patterns within a study. A file that fits none is a user's.

    Predictions stay too, since the file that they were made for may be gone.
    """
    made = ["[^/]+".join(map(re.escape, re.split(r"\{.*?\}", output))) for output in outputs]
    ours = re.compile(f"(variants/[^/]+/)?({'|'.join([*made, *_BYPRODUCTS])})")
    for path in sorted(folder.rglob("*"), reverse=True):
        name = path.relative_to(folder).as_posix()
        is_kept = path in in_use or (name.startswith("predicted/") and name.endswith(".csv"))
        if not is_kept and ours.fullmatch(name) and path.is_file():
            path.unlink()
            with suppress(OSError):  # each folder above goes if that has emptied it
                for parent in path.relative_to(folder).parents[:-1]:
                    (folder / parent).rmdir()
