"""`nearkin predict`: a saved model applied to a file, without Snakemake or a config."""

import gc
import sys
from pathlib import Path

from nearkin.common.errors import InputError
from nearkin.common.files import writing
from nearkin.model.saved import load_model
from nearkin.model.whole_file import write_predictions


def predict(model_path: Path, file: Path, output: Path | None) -> None:
    if model_path.is_dir():  # a study's folder
        model_path /= "model.npz"
    if not model_path.is_file():
        raise InputError(f"{model_path} does not exist. Give a study's results/NAME/model.npz.")
    if output:
        _check_output(output, model_path, file)
    model, source = load_model(model_path), {"path": [str(file)]}
    if output and (output.is_file() or not output.exists()):
        with writing(output.resolve(), "w") as stream:
            cautions = write_predictions(model, source, stream)
    else:  # a pipe or a device cannot be written under another name and then renamed
        target = output or sys.stdout.fileno()
        with open(target, "w", encoding="utf-8", newline="", closefd=bool(output)) as stream:
            cautions = write_predictions(model, source, stream)
    for caution in cautions:
        print(f"Caution: {caution}", file=sys.stderr)
    if output:
        print(f"Wrote {output}.", file=sys.stderr)
    gc.freeze()  # or Python would sweep all of Numba's objects as it exits


def _check_output(output: Path, model: Path, file: Path) -> None:
    if output.is_dir():
        raise InputError(f"--output {output} is a folder. Name a file, such as predicted.csv.")
    for what, path in (("the model", model), ("the file to predict", file.expanduser())):
        is_same = output.exists() and path.exists() and output.samefile(path)
        if is_same or output.resolve().is_relative_to(path.resolve()):
            raise InputError(f"--output {output} would overwrite {what}. Choose another name.")
