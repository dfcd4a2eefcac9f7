import re
import tomllib

import jsonschema
import pytest
import yaml
from real_data import ROOT

from nearkin.common import limits
from nearkin.common.errors import InputError
from nearkin.config import document
from nearkin.config.parse import parse_config


def parsed(text, task="classify"):
    study = {"task": task, "data": "d.csv", "target": "y", **yaml.safe_load(text)}
    return parse_config({"studies": {"s": study}})["s"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scalres: [none]", "Unknown key 'scalres'. Did you mean 'scalers'?"),
        (
            "distances: [euclidian]",
            "distances: 'euclidian' is not known. Did you mean 'euclidean'?",
        ),
        ("scalers: [standard+corelation]", "Did you mean 'correlation'?"),
        ("test: {fracton: 0.2}", "test: Unknown key 'fracton'. Did you mean 'fraction'?"),
        (
            "data: {path: d.csv, delimeter: ';'}",
            "data: Unknown key 'delimeter'. Did you mean 'delimiter'?",
        ),
        ("data: {generate: blobs, separation: 2}", "blobs has no separation"),
        ("task: clasify", "Did you mean 'classify'?"),
        ("restarts: 3", "It belongs to another task."),
        ("test: {fraction: 20}", "test.fraction: Input should be less than 1; it is 20."),
        ("test: {fraction: 0.2, folds: 3}", "exactly one of fraction, folds"),
        ("test: {last: 0.2, repeats: 3}", "`last` is not random"),
        ("validation: none", "tuning needs a split"),
        ("validation: lo", "Did you mean 'loo'?"),
        ("k: {from: 1, too: 9}", "Did you mean 'to'?"),
        ("k: {to: 1000000000}", "at most 4,096"),
        ("k: [0]", "k: Input should be greater than or equal to 1"),
        ("k: []", "The list is empty"),
        ("k: {to: 4000}", "the limit is 100,000"),
        ("target: 0", "Positions count from 1"),
        ("target: no", "Put it in quotes"),
        ("score: r2", "r2 is not for `classify`"),
        ("{task: regress, weights: balanced}", "needs classes"),
        ("{task: cluster, scaler: relief}", "learns from a target"),
        ("compare: [{k: 1}]", "compare: List should have at least 2"),
        ("predict: [a/new.csv, b/new.csv]", "two files are named new"),
        (
            "vary: {validation.fold: [2]}",
            "vary validation.fold = 2: validation: Unknown key 'fold'",
        ),
        (f"vary: {{seed: {list(range(101))}}}", "101 variants"),
    ],
)
def test_a_mistake_names_the_study_the_key_and_the_remedy(text, message):
    with pytest.raises(InputError, match=f"^study 's': .*{re.escape(message)}"):
        parsed(text)


@pytest.mark.parametrize("name", ["..", "../x", "a/b", "/tmp/x", "", "-x", "a{b}", "index.html"])
def test_a_name_cannot_leave_results(name):
    with pytest.raises(InputError, match="becomes a folder"):
        parse_config({"studies": {name: {"task": "cluster", "data": "d.csv"}}})


def test_values_are_read_as_they_were_meant():
    config = parsed(
        "{temperature: 1e-4, test: None, validation: LOO, k: 3, distances: Cosine, "
        "scalers: [null], id: no}"
    ).config
    assert (config.temperature, config.test, config.validation.loo) == (1e-4, None, True)
    assert (config.k, config.distances, config.scalers, config.id) == (
        [3],
        ["cosine"],
        ["none"],
        False,
    )


def test_a_variant_changes_one_setting():
    study = parsed(
        "{validation: {folds: 3, repeats: 2}, vary: {validation.folds: [4], data.header: [true]}}"
    )
    header, folds = (variant.config for variant in study.variants)
    assert (folds.validation.folds, folds.validation.repeats, folds.data.header) == (4, 2, None)
    assert (header.validation.folds, header.data.path, header.data.header) == (3, ["d.csv"], True)


def test_the_order_of_keys_is_forgotten():
    first = parsed("vary: {seed: [1], validation: [{folds: 3, repeats: 2}]}")
    second = parsed("vary: {validation: [{repeats: 2, folds: 3}], seed: [1]}")
    assert repr(first) == repr(second)


def test_the_schema_and_the_settings_page_follow_the_model():
    page = document.SETTINGS_PAGE.read_text(encoding="utf-8")
    assert document.with_tables(page) == page, "run: python -m nearkin.config.document"
    assert document.SCHEMA_FILE.read_text(encoding="utf-8") == document.schema()
    assert all(f"{limit:,}" in page for name, limit in vars(limits).items() if name.isupper())


def test_the_schema_accepts_our_configs_and_refuses_a_typo():
    schema = yaml.safe_load(document.schema())
    for path in (ROOT / "config").rglob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_bytes()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"studies": {"s": {"task": "cluster", "data": "d", "kk": 3}}}, schema)


def test_the_conda_environment_has_every_dependency():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    environment = yaml.safe_load((ROOT / "workflow/envs/nearkin.yaml").read_bytes())
    assert set(needed) <= set(environment["dependencies"][-1]["pip"])
