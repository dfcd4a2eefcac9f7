"""The command line. It imports the rest late, so that --help and --version are instant."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nearkin import __version__
from nearkin.common.errors import InputError

# Snakemake's options that run no job.
_ONLY_PLANS = re.compile(r"-[a-z]*n[a-z]*|-[SD]|--(dry-?run|\w*(dag|graph)|.*summary|list.*)(=.*)?")


def _column(text: str) -> str | int:
    return int(text) if re.fullmatch(r"-?[1-9]\d*", text) else text


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nearkin", description="Turn a data file into a finished k-NN or k-means study."
    )
    parser.add_argument("--version", action="version", version=f"nearkin {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    _add_run(commands)
    _add_predict(commands)
    return parser


def _add_run(commands: Any) -> None:
    run = commands.add_parser(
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


def _add_predict(commands: Any) -> None:
    predict = commands.add_parser(
        "predict",
        help="apply a saved model to a file",
        description="Writes a line of CSV for each row of FILE: its prediction, the grounds for "
        "it, and any caution. It needs neither the study's config nor its data.",
        allow_abbrev=False,
    )
    predict.add_argument("model", metavar="MODEL", type=Path, help="a study's model.npz")
    predict.add_argument("file", metavar="FILE", type=Path, help="the rows to predict")
    predict.add_argument(
        "-o", "--output", metavar="OUT.csv", type=Path, help="by default, standard output"
    )


def _take_file(others: list[str]) -> Path | None:
    """FILE comes before Snakemake's options, or last. A word between may be an option's value."""
    if others and not others[0].startswith("-"):
        return Path(others.pop(0))
    return Path(others.pop()) if others and Path(others[-1]).exists() else None


def _run(parser: argparse.ArgumentParser, arguments: argparse.Namespace, others: list[str]) -> int:
    choices = {key: getattr(arguments, key) for key in ("target", "labels", "task", "name")}
    file = None if arguments.configfile else _take_file(others)
    if not (file or arguments.configfile):
        parser.error("run needs a data FILE, or --configfile")
    if arguments.configfile and any(value is not None for value in choices.values()):
        parser.error("with --configfile, the target, labels, task and name are set in the config")

    from nearkin.cli.launch import run_workflow
    from nearkin.cli.starter import config_for

    configs = arguments.configfile
    if file:
        only_plans = any(map(_ONLY_PLANS.fullmatch, others))
        configs = [config_for(file, arguments.directory, **choices, only_plans=only_plans)]
    return run_workflow(configs, arguments.directory, ["--cores", arguments.cores, *others])


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, others = parser.parse_known_args(argv)
    is_run = arguments.command == "run"
    if others and not is_run:
        parser.error(f"predict takes one MODEL and one FILE, and not {' '.join(others)}")
    try:
        if is_run:
            return _run(parser, arguments, others)
        from nearkin.cli.predict import predict

        predict(arguments.model, arguments.file, arguments.output)
        return 0
    except BrokenPipeError:  # a reader such as `head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"nearkin: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        resume = " The same command carries on from here." * is_run
        print(f"nearkin: stopped.{resume}", file=sys.stderr)
        return 130
