"""A study's settings as text that runs it again: a config, or Python if it had no file."""

from collections.abc import Collection, Mapping
from typing import Any

import yaml

from nearkin.report.privacy import paths_of, with_paths


class _Variable(str):
    def __repr__(self) -> str:
        return str(self)


def as_config(name: str, config: Mapping[str, Any]) -> str:
    content = {"studies": {name: dict(config)}}
    return yaml.safe_dump(
        content, sort_keys=False, default_flow_style=None, allow_unicode=True, width=88
    )


def as_python(config: Mapping[str, Any], frames: Collection[str], target_is_apart: bool) -> str:
    """`frames` are the names that stand for rows from Python. Each becomes a variable."""
    variables = {
        name: _Variable(name.removeprefix("the ").replace(" ", "_"))
        for name in paths_of(config)
        if name in frames
    }
    settings = _unwrapped(with_paths(config, variables))
    if target_is_apart:
        settings["target"] = _Variable("target")
    lines = [repr(settings.pop("data")), *(f"{key}={value!r}" for key, value in settings.items())]
    return "result = nearkin.study(\n" + "".join(f"    {line},\n" for line in lines) + ")"


def _unwrapped(value: Any) -> Any:
    """`{path: [rows]}` as plain `rows`."""
    if isinstance(value, list):
        return list(map(_unwrapped, value))
    if not isinstance(value, Mapping):
        return value
    path = value.get("path")
    if isinstance(path, list) and isinstance(path[0], _Variable):
        return path[0] if len(value) == 1 else {**value, "path": path[0]}
    return {key: _unwrapped(item) for key, item in value.items()}
