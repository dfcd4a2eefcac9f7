"""Tabulate the predictions by class."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import read_table, write_table
from nearkin.jobs.script import run
from nearkin.knn.evaluate import classes as by_class


def main(summary: Path, predictions: Path, classes: Path, confusion: Path, curves: Path) -> None:
    results = read_json(summary)
    names = list(results["training_rows"])
    outcome = by_class.outcome_of(read_table(predictions, text=["actual", "predicted"]), names)
    matrix = by_class.confusion_matrix(outcome, results["repeats"])
    write_table(confusion, by_class.confusion_table(matrix, names))
    write_table(classes, by_class.classes_table(matrix, results["training_rows"]))
    write_table(curves, by_class.curves_table(outcome, names, results["positive"]))


run(main)
