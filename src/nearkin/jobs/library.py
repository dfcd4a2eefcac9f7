"""Lending an installed nearkin to jobs that run in a conda environment of their own."""

from contextlib import suppress
from pathlib import Path

import nearkin


def lent_library() -> Path:
    """A folder with nearkin alone, since the libraries installed beside it would hide conda's."""
    package = Path(nearkin.__file__).resolve().parent
    # Each installation gets its own folder, so a link never has to change under a running job.
    folder = Path(".snakemake", "nearkin", *package.parts[1:-1]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / package.name).symlink_to(package)
    return folder
