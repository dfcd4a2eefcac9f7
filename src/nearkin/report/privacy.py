"""What a report leaves out, so that it can be sent on."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any

_PATH_KEYS = ("data", "path", "labels", "file", "predict")
_IN_WORDS = re.compile(r"(?:^|(?<=: )|(?<=\[)|(?<=, ))(?:/|~|\.\./)[^,{}\[\]]+")
_CONTACTS = {
    "[address]": re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]*)*"),
    "[link]": re.compile(r"(https?://|www\.)\S+", re.IGNORECASE),
    "[number]": re.compile(r"\+?\(?\d(?:[ ().-]{0,2}\d){6,}"),
    "[path]": re.compile(r"(?<![\w/])(~?(/[\w.-]+){2,}|[A-Z]:\\\S+)"),
}


def _is_outside(path: str) -> bool:
    """Whether a path names folders that are not below the one where the study ran."""
    return path.startswith(("/", "~")) or ".." in PurePath(path).parts


def short_paths(paths: Iterable[str]) -> dict[str, str]:
    """Each outside path as its file's name, with just enough folders to tell two files apart."""
    parts = {path: PurePath(path).parts for path in paths}
    short = {}
    for path, own in parts.items():
        others = [other for other in parts.values() if other != own]
        depths = (n for n in range(1, len(own)) if all(own[-n:] != o[-n:] for o in others))
        short[path] = "/".join(own[-next(depths, 1) :]) if _is_outside(path) else path
    return short


def _names_a_file(key: object) -> bool:
    return str(key).rpartition(".")[2] in _PATH_KEYS


def _paths_in(value: Any, key: object = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for inner, item in value.items():
            yield from _paths_in(item, inner) if inner != "missing" else ()
    elif isinstance(value, list):
        for item in value:
            yield from _paths_in(item, key)
    elif isinstance(value, str) and _names_a_file(key):
        yield value


def paths_of(config: Mapping[str, Any]) -> dict[str, str]:
    """How the page writes each file that a config names."""
    return short_paths(_paths_in(config))


def with_paths(value: Any, paths: Mapping[str, Any], key: object = "") -> Any:
    """A config with these stand-ins for its files. A class may look like a path, and stays."""
    if isinstance(value, Mapping):
        return {inner: with_paths(item, paths, inner) for inner, item in value.items()}
    if isinstance(value, list):
        return [with_paths(item, paths, key) for item in value]
    return paths.get(value, value) if isinstance(value, str) and _names_a_file(key) else value


def variant_labels(varied: Iterable[Iterable[str]]) -> list[str]:
    """Each varied setting's value in words, without the folders of the files in it."""
    values = [
        (value, _names_a_file(setting) or setting in ("test", "validation"))
        for setting, value in varied
    ]
    found = {
        value: [value] if _is_outside(value) and value[0] not in "[{" else _IN_WORDS.findall(value)
        for value, has_files in values
        if has_files
    }
    short = short_paths(path for paths in found.values() for path in paths)
    labels = []
    for value, _ in values:
        for path in found.get(value, ()):
            value = value.replace(path, short[path])
        labels.append(value)
    return labels


def without_contacts(text: str) -> str:
    """A text without the addresses, links and long numbers that could identify someone."""
    for stand_in, pattern in _CONTACTS.items():
        text = pattern.sub(stand_in, text)
    return text
