"""JSON and YAML files as plain dicts, lists and scalars. Nothing in a file is ever constructed or run."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bounds.errors import InputError

LARGEST_FILE = 50_000_000
_DEEPEST = 64
_MOST_MERGED = 1_000_000
_PICKLES = (b"PK\x03\x04", b"\x80")
_LOG_OPENS, _LOG_CLOSES = b'\n  "log_history": [\n    {', b"\n    }\n  ]"
_WORDS = {"": None, "~": None, "null": None}
_STRING_OR_EXTRA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|(?://|#)[^\n]*|/\*(?s:.*?)(?:\*/|\Z)')
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*+[]}])')


@dataclass(eq=False)
class Repeated:
    """The values of a key that a mapping has more than once. That matters only if the key is read."""

    values: list[Any]


def load(path: Path) -> Any:
    """The contents of a JSON or YAML file."""
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(str(path), f"cannot be read: {error.strerror}") from None
    if data.startswith(_PICKLES):
        raise InputError(
            str(path),
            "is a pickle or an archive, which is never opened because loading it could run code: "
            "for training_args.bin, save args.to_json_string() instead",
        )
    if len(data) > LARGEST_FILE:
        raise InputError(str(path), f"is larger than the limit of {LARGEST_FILE // 10**6} MB")
    # Text that is pasted from a web page has no-break spaces, which YAML takes for letters.
    text = _without_log(data).decode(json.detect_encoding(data), "replace").replace("\N{NO-BREAK SPACE}", " ")
    try:
        return _parse(text, "json" in path.suffix.lower())
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON at {_line(text, error.lineno - 1)}: {error.msg}"
    except yaml.MarkedYAMLError as error:
        cause = f"is not valid YAML at {_line(text, getattr(error.problem_mark, 'line', 0))}: {error.problem}"
    except yaml.YAMLError:
        cause = "is not a JSON or YAML text file"
    except RecursionError:
        cause = "is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise InputError(str(path), cause)


def mapping(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """`dict(pairs)`, except that no value of a repeated key is lost."""
    found = dict(pairs)
    if len(found) < len(pairs):
        every: dict[Any, list[Any]] = {}
        for key, value in pairs:
            every.setdefault(key, []).append(value)
        found |= {key: Repeated(values) for key, values in every.items() if len(values) > 1}
    return found


def _without_log(data: bytes) -> bytes:
    """Nearly all of a trainer_state.json is its log, which the indent marks out. Blank lines replace it."""
    start = data.find(_LOG_OPENS)
    end = data.find(_LOG_CLOSES, start) if start >= 0 else -1
    if end < 0:
        return data
    start += len(_LOG_OPENS)
    return data[:start] + b"\n" * data.count(b"\n", start, end) + data[end:]


def _line(text: str, index: int) -> str:
    shown = "".join(text.split("\n", index + 1)[index : index + 1])
    return f"line {index + 1}, {shown[:60].rstrip()!r}"


def _parse(text: str, is_json: bool) -> Any:
    try:
        return json.loads(text, object_pairs_hook=mapping)
    except json.JSONDecodeError:
        if not is_json or not text.strip():
            return _Yaml(text).document()
    # DeepSpeed reads its files as Hjson, so they come with comments and trailing commas.
    text = _STRING_OR_EXTRA.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    return json.loads(_STRING_OR_LAST_COMMA.sub(r"\1", text), object_pairs_hook=mapping)


class _Yaml:
    """Builds from the parser's events: tags are dropped, aliases share one object, and scalars stay text."""

    def __init__(self, text: str) -> None:
        self.events: Iterator[Any] = yaml.parse(text, yaml.CSafeLoader)
        self.anchors: dict[str, Any] = {}
        self.merged = 0

    def document(self) -> Any:
        starts = (event for event in self.events if isinstance(event, yaml.DocumentStartEvent))
        documents = [tree for _ in starts if (tree := self._node(next(self.events), 0)) is not None]
        if len(documents) > 1:
            raise ValueError("holds several YAML documents, separated by ---: keep one")
        return documents[0] if documents else None

    def _node(self, event: Any, depth: int) -> Any:
        node: Any
        if isinstance(event, yaml.ScalarEvent):
            node = _WORDS.get(event.value.lower(), event.value)
        elif isinstance(event, yaml.AliasEvent):
            return self.anchors.get(event.anchor or "", f"*{event.anchor}")
        elif depth > _DEEPEST:
            raise RecursionError
        else:
            node = list(self._children(depth + 1))
            if isinstance(event, yaml.MappingStartEvent):
                node = self._mapping(zip(node[::2], node[1::2], strict=True))
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _children(self, depth: int) -> Iterator[Any]:
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield self._node(event, depth)

    def _mapping(self, pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
        own, bases = [], []
        for key, value in pairs:
            if key == "<<":
                bases += value if isinstance(value, list) else [value]
                self._spend(len(bases))
            elif isinstance(key, str):
                own.append((key, value))
        found: dict[Any, Any] = {}
        for base in reversed(bases):
            if not isinstance(base, dict):
                raise ValueError("merges something that is not a mapping with <<")
            self._spend(len(base))
            found |= base
        return found | mapping(own)

    def _spend(self, keys: int) -> None:
        self.merged += keys
        if self.merged > _MOST_MERGED:
            raise ValueError(f"merges more than {_MOST_MERGED} keys with <<")
