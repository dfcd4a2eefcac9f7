"""Draw the variants side by side."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.figures import variants as draw
from nearkin.figures.style import save
from nearkin.jobs.script import run


def main(gathered: Path, variants: list[Path]) -> None:
    save(draw.variants(read_json(gathered)), variants)


run(main)
