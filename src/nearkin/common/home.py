"""Where the workflow is: inside an installed package, or around the source in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
HOME = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = str(HOME / "Snakefile")
TEMPLATES = HOME / "workflow" / "report"  # the pages, and the figures' captions
