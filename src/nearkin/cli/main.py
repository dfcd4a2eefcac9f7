"""The command line. It imports the rest late, so that --help and --version are instant."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from nearkin import __version__

# Snakemake's options that run no job.
_ONLY_PLANS = re.compile(r"-[a-z]*n[a-z]*|-[SD]|--(dry-?run|\w*(dag|graph)|.*summary|list.*)(=.*)?")


def _column(text: str) -> str | int:
    return int(text) if re.fullmatch(r"-?[1-9]\d*", text) else text


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nearkin", description="Turn a data file into a finished k-NN or k-means study."
    )
    parser.add_argument("--version", action="version", version=f"nearkin {__version__}")
    run = parser.add_subparsers(dest="command", required=True).add_parser(
        "run",
        help="study a file, or run a config",
        usage="nearkin run FILE [--target COLUMN] [options]\n"
        "       nearkin run --configfile CONFIG [options]",
        description="Writes a config for FILE that you can edit, runs it, and prints the result. "
        "Without a target, the rows are clustered.",
        epilog="Any other option goes to Snakemake, such as --dry-run or --keep-going.",
        allow_abbrev=False,
    )
    run.add_argument(
        "--target",
        metavar="COLUMN",
        type=_column,
        help="the column to predict: a name, or a position (1 is the first, -1 the last)",
    )
    run.add_argument("--labels", metavar="FILE", help="the labels of a matrix")
    run.add_argument(
        "--task", choices=["classify", "regress", "cluster"], help="by default, inferred"
    )
    run.add_argument("--name", help="the study's name; by default, the file's")
    run.add_argument(
        "--configfile",
        metavar="CONFIG",
        nargs="+",
        action="extend",
        type=Path,
        help="run these studies instead of a FILE",
    )
    run.add_argument("-c", "--cores", default="all", help="cores to use; by default, all")
    run.add_argument(
        "-d",
        "--directory",
        type=Path,
        default=Path(),
        help="where to write the config and results/",
    )
    return parser


def _take_file(others: list[str]) -> Path | None:
    """FILE comes before Snakemake's options, or last. A word between may be an option's value."""
    if others and not others[0].startswith("-"):
        return Path(others.pop(0))
    return Path(others.pop()) if others and Path(others[-1]).exists() else None


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, others = parser.parse_known_args(argv)
    choices = {key: getattr(arguments, key) for key in ("target", "labels", "task", "name")}
    file = None if arguments.configfile else _take_file(others)
    if not (file or arguments.configfile):
        parser.error("run needs a data FILE, or --configfile")
    if arguments.configfile and any(value is not None for value in choices.values()):
        parser.error("with --configfile, the target, labels, task and name are set in the config")

    from nearkin.cli.launch import run_workflow
    from nearkin.cli.starter import config_for
    from nearkin.common.errors import InputError

    try:
        configs = arguments.configfile
        if file:
            only_plans = any(map(_ONLY_PLANS.fullmatch, others))
            configs = [config_for(file, arguments.directory, **choices, only_plans=only_plans)]
        return run_workflow(configs, arguments.directory, ["--cores", arguments.cores, *others])
    except (InputError, OSError) as error:
        print(f"nearkin: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("nearkin: stopped. The same command carries on from here.", file=sys.stderr)
        return 130
