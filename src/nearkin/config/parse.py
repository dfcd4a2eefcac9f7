"""A whole config as checked studies, or one message that lists its mistakes."""

import copy
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from nearkin.common import limits
from nearkin.common.errors import InputError, suggestion
from nearkin.config.source import Source
from nearkin.config.split import DEFAULT_SPLITS, SPLIT_KINDS
from nearkin.config.study import TASKS, ClusterConfig, KnnConfig

AnyConfig = KnnConfig | ClusterConfig

_NAME = re.compile(r"\w([\w .-]{0,98}\w)?")
_TAKEN_NAMES = ("index.html", "readme.md")


@dataclass(frozen=True)
class Variant:
    setting: str
    value: str  # as a person would write it
    config: AnyConfig

    @property
    def folder(self) -> str:
        """Its place within its study's folder."""
        value = re.sub(r"[^a-z0-9_.-]+", "_", self.value)[:40].strip("_.")
        if value != self.value:  # so that two values never share a folder
            value += "-" + hashlib.sha256(self.value.encode()).hexdigest()[:6]
        return f"variants/{self.setting}={value}"


@dataclass(frozen=True)
class ParsedStudy:
    config: AnyConfig
    variants: list[Variant]


def parse_config(config: Mapping[str, Any]) -> dict[str, ParsedStudy]:
    for key in config.keys() - {"studies"}:
        raise InputError(
            f"Unknown key '{key}' at the top of the config. Studies go under `studies:`."
        )
    studies = config.get("studies")
    if not isinstance(studies, Mapping) or not studies:
        raise InputError("`studies:` must name at least one study, with its settings below it.")
    parsed: dict[str, ParsedStudy] = {}
    mistakes = []
    for key, settings in studies.items():
        try:
            parsed[_checked_name(str(key), parsed)] = parse_study(settings)
        except InputError as error:
            mistakes += [f"study '{key}': {line}" for line in str(error).splitlines()]
    if mistakes:
        raise InputError("\n".join(mistakes))
    return parsed


def _checked_name(name: str, earlier: Mapping[str, Any]) -> str:
    if not _NAME.fullmatch(name) or name.lower() in _TAKEN_NAMES:
        raise InputError(
            "The name becomes a folder in results/. Use up to 100 letters, digits and "
            "underscores, with spaces, dots or dashes between them."
        )
    if name.casefold() in map(str.casefold, earlier):
        raise InputError("Another study's name differs only in letter case. Rename one.")
    return name


def _in_key_order(value: Any) -> Any:
    """So that the order in which keys were typed reaches no settings file."""
    if isinstance(value, Mapping):
        return {key: _in_key_order(value[key]) for key in sorted(value, key=str)}
    return list(map(_in_key_order, value)) if isinstance(value, list) else value


def parse_study(settings: Any) -> ParsedStudy:
    settings = _in_key_order(settings)
    config = _validated(settings)
    if (count := sum(map(len, config.vary.values()))) > limits.VARIANTS:
        raise InputError(f"vary: {count} variants, and the limit is {limits.VARIANTS}.")
    variants = []
    for setting, values in config.vary.items():
        for value in values:
            try:
                varied = _validated(_with_value(settings, setting, value))
            except InputError as error:
                raise InputError(f"vary {setting} = {in_words(value)}: {error}") from None
            if "." in setting and setting.partition(".")[0] not in settings:
                varied._partly_varied.add(setting.partition(".")[0])
            variants.append(Variant(setting, in_words(value), varied))
    return ParsedStudy(config, variants)


def _validated(settings: Any) -> AnyConfig:
    if not isinstance(settings, Mapping):
        raise InputError("Indent its settings below its name; `task` and `data` are required.")
    task = str(settings.get("task")).strip().lower()
    if task not in TASKS:
        if "task" in settings:
            raise InputError(f"task: '{settings['task']}' is not known. {suggestion(task, TASKS)}")
        raise InputError(f"`task` is required. Choose from: {', '.join(TASKS)}.")
    try:
        config = (ClusterConfig if task == "cluster" else KnnConfig).model_validate(dict(settings))
    except ValidationError as error:
        # A value that fits no member of a union is reported once, not once for each member.
        by_place = {_place(mistake["loc"]): mistake for mistake in reversed(error.errors())}
        lines = [place + _complaint(mistake) for place, mistake in reversed(by_place.items())]
        raise InputError("\n".join(lines)) from None
    return config


def _place(location: tuple[int | str, ...]) -> str:
    keys = [key for key in location if isinstance(key, str) and key.isidentifier()]
    return ".".join(keys) + ": " if keys else ""


def _complaint(mistake: Any) -> str:
    if mistake["type"] == "value_error":
        return str(mistake["ctx"]["error"])
    if mistake["type"] == "missing":
        return "This key is required."
    if mistake["type"] in ("model_type", "dict_type"):
        return f"Write {{key: value}} here, not {in_words(mistake['input'])}."
    return f"{mistake['msg']}; it is {in_words(mistake['input'])}."


def _with_value(settings: Mapping[str, Any], setting: str, value: Any) -> dict[str, Any]:
    *parents, last = setting.split(".")
    if (parents or [last])[0] in ("task", "vary", "predict", "timings"):
        raise InputError("This setting cannot be varied. Write a study for each value.")
    varied = {k: copy.deepcopy(v) for k, v in settings.items() if k not in ("vary", "predict")}
    default = DEFAULT_SPLITS.get(".".join(parents))
    if default and (last in default or last not in SPLIT_KINDS):
        varied.setdefault(parents[0], dict(default))
    section = varied
    for key in parents:
        inner = section.get(key)
        inner = Source.spelled_out(inner) if key in ("data", "file") else inner
        section[key] = inner if isinstance(inner, dict) else {}
        section = section[key]
    section[last] = value
    return varied


def in_words(value: Any) -> str:
    """A value in YAML's one-line form."""
    if isinstance(value, str):
        return value
    return json.dumps(value, default=str, ensure_ascii=False).replace('"', "")
