import pytest

from nearkin.common.plain import from_plain
from nearkin.config.settings import LoadSettings
from nearkin.data.prepare.study import load_dataset


def as_source(given):
    if not isinstance(given, dict):
        return {"path": [str(given)]}
    if "path" not in given:
        return given
    paths = given["path"] if isinstance(given["path"], list) else [given["path"]]
    return given | {"path": [str(path) for path in paths]}


def load_study(data, target=None, **settings):
    request = {"task": "classify"} | settings | {"data": data, "target": target}
    for key in ("data", "test_file", "validation_file"):
        request[key] = request.get(key) and as_source(request[key])
    return load_dataset(from_plain(LoadSettings, request))


@pytest.fixture
def load():
    """`load_dataset`, with a default for every setting that a test leaves out."""
    return load_study


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
